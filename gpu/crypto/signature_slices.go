package crypto

import (
	"bytes"
	"context"
	"strconv"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/hash"
	"github.com/puregpu/puregpu/internal/kernels/signature"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/verify"
)

const (
	numberSize      = verify.NumberSize
	pairSize        = 2 * numberSize
	uncompressedTag = 4
)

// scheme is one kind of signature check. Both the CPU and a device get an item as
// a row of fixed width, so that they cannot differ over what is malformed.
type scheme struct {
	signature.Batch
	signatureWidth, resultSize int
	// hashes marks a scheme that takes messages, and not digests.
	hashes, der bool
	check       func(result, key, message, signature []byte)
	kernels     schemeKernels
	err         error // from the call's options
}

// A row is a key, a signature and, unless the scheme hashes, a digest.
func (s *scheme) digestOffset() int { return s.KeyWidth + s.signatureWidth }

func (s *scheme) rowSize() int {
	if s.hashes {
		return s.digestOffset()
	}
	return s.digestOffset() + numberSize
}

// signedItems is a call's lists. keys is nil for recovery.
type signedItems struct{ keys, messages, signatures [][]byte }

// refusedPair has an s past every group's order.
var refusedPair = bytes.Repeat([]byte{0xff}, pairSize)

func (s *scheme) fillRow(row []byte, items *signedItems, i int) {
	clear(row)
	pair, given, sound := row[s.KeyWidth:s.digestOffset()], items.signatures[i], true
	if s.KeyWidth > 0 {
		key := items.keys[i]
		copy(row[:s.KeyWidth], key)
		sound = s.hashes && len(key) == s.KeyWidth || !s.hashes && verify.IsSEC1(key)
	}
	if digest := items.messages[i]; !s.hashes {
		copy(row[len(row)-min(len(digest), numberSize):], digest)
		sound = sound && (len(digest) == numberSize || len(digest) > 0 && s.Scheme == signature.ECDSA)
	}
	if s.der {
		sound = sound && parseDER(pair, given)
	} else {
		copy(pair, given)
		sound = sound && len(given) == len(pair)
	}
	if !sound {
		copy(pair, refusedPair)
	}
}

func parseDER(pair []byte, encoded cryptobyte.String) bool {
	var sequence cryptobyte.String
	var r, s []byte
	if !encoded.ReadASN1(&sequence, asn1.SEQUENCE) || !encoded.Empty() ||
		!sequence.ReadASN1Integer(&r) || !sequence.ReadASN1Integer(&s) || !sequence.Empty() || max(len(r), len(s)) > numberSize {
		return false
	}
	copy(pair[numberSize-len(r):], r)
	copy(pair[pairSize-len(s):], s)
	return true
}

func (s *scheme) onSlices(q device.Queue, results []byte, keys, messages, signatures [][]byte) error {
	if s.err != nil {
		return q.Fail(s.err)
	} else if s.KeyWidth > 0 && len(keys) != len(messages) {
		return q.Fail(errs.BadArgument("there are %d keys for %d messages", len(keys), len(messages)))
	} else if len(signatures) != len(messages) {
		return q.Fail(errs.BadArgument("there are %d signatures for %d messages", len(signatures), len(messages)))
	}
	items := &signedItems{keys, messages, signatures}
	w := batch.Workload{Op: s.kernels.name() + strconv.Itoa(int(s.Scheme)), Items: len(messages), Costly: true}
	if s.hashes {
		w.Bytes = batch.TotalSize(messages)
	}
	return batch.Route(q, w,
		func(ctx context.Context) error {
			return s.checkItems(ctx, results, items, len(messages), func(i int) int { return i })
		},
		func(q device.Queue) error { return s.streamItems(q, results, items) })
}

// checkItems checks count items on the CPU.
func (s *scheme) checkItems(ctx context.Context, results []byte, items *signedItems, count int, indexOf func(int) int) error {
	parallel.For(count, 1, func(start, end int) {
		row := make([]byte, s.rowSize())
		for n := start; n < end && ctx.Err() == nil; n++ {
			i := indexOf(n)
			s.fillRow(row, items, i)
			message := row[s.digestOffset():]
			if s.hashes {
				message = items.messages[i]
			}
			s.check(results[i*s.resultSize:][:s.resultSize], row[:s.KeyWidth], message, row[s.KeyWidth:s.digestOffset()])
		}
	})
	return ctx.Err()
}

func (s *scheme) streamItems(q device.Queue, results []byte, items *signedItems) error {
	if len(results) == 0 {
		return q.Err()
	}
	multiples, err := s.kernels.uploadMultiples(q)
	if err != nil {
		return err
	}
	defer batch.Free(multiples)
	var packer batch.Packer
	err = batch.Run(q, results, s.resultSize, func(first int) batch.Job {
		return s.jobAt(q, &packer, items, first, multiples.Span())
	})
	if err != nil || len(packer.TooLong) == 0 {
		return err
	}
	return q.CallHost(func(ctx context.Context) error {
		return s.checkItems(ctx, results, items, len(packer.TooLong), func(n int) int { return packer.TooLong[n] })
	})
}

// jobAt lays out a job's input as its packed messages, if it has any, and then its rows.
func (s *scheme) jobAt(q device.Queue, p *batch.Packer, items *signedItems, first int, multiples device.Span) batch.Job {
	end, rowSize := min(len(items.messages), first+signaturesPerLaunch(q)), s.rowSize()
	packed := batch.Job{Count: end - first, Upload: func(device.Span) error { return nil }}
	if s.hashes {
		packed = p.Plan(q, List(items.messages[:end]).batch, first, s.resultSize)
	}
	rowsOf := func(in device.Span) device.Span { return in.Range(packed.Size, packed.Count*rowSize) }
	return batch.Job{
		Count: packed.Count, Size: packed.Size + packed.Count*rowSize,
		Upload: func(in device.Span) error {
			if err := packed.Upload(in.Range(0, packed.Size)); err != nil {
				return err
			}
			return batch.WriteRows(q, rowsOf(in), rowSize, func(row []byte, i int) { s.fillRow(row, items, first+i) })
		},
		Launch: func(out, in device.Span) error {
			rows := rowsOf(in)
			input := schemeInput{Batch: s.Batch, count: packed.Count, hashedBytes: packed.Size, keys: rows, data: rows, signatures: rows}
			input.Keys, input.Signatures = hash.Rows{Stride: rowSize}, hash.Rows{Start: s.KeyWidth, Stride: rowSize}
			if input.Messages = (hash.Rows{Start: s.digestOffset(), Stride: rowSize}); s.hashes {
				input.data, input.table = in, in.Range(0, packed.Count*batch.MessageEntrySize)
			}
			return s.kernels.launch(q, out, &input, multiples)
		},
	}
}
