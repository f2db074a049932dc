package lattice

import (
	"context"
	"crypto/rand"
	"encoding/binary"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/internal/parallel"
)

// maxFraming is the most that goes before a message.
const maxFraming = 2 + maxContext

// stream does a call on host slices on the device, a job at a time.
func (op *operation) stream(q device.Queue, out *outcomes, in *items) error {
	shape := jobShape{count: in.count, sharedKey: in.sharesKey()}
	var tooLong []int
	for i, message := range in.messages {
		if len(message) > batch.MaxDeviceMessage {
			tooLong, message = append(tooLong, i), nil
		}
		shape.longestMessage = max(shape.longestMessage, len(message)+maxFraming)
	}
	err := op.inWorkspace(q, shape, func(w *workspace) error {
		var packer messagePacker
		return batch.Run(w.q, out.rows, out.rowSize, func(first int) batch.Job { return w.jobAt(first, out, in, &packer) })
	})
	if err != nil {
		return err
	}
	batch.ForEach(in.count, func(i int) {
		marked := binary.LittleEndian.Uint32(out.rows[(i+1)*out.rowSize-alignment:]) != 0
		if marked && out.errs[i] == nil && len(entry(in.messages, i)) <= batch.MaxDeviceMessage {
			out.errs[i] = op.fault
		}
	})
	return op.finishLongMessages(q, out, in, tooLong)
}

// finishLongMessages redoes the items whose message would keep one thread busy for too long.
func (op *operation) finishLongMessages(q device.Queue, out *outcomes, in *items, indices []int) error {
	for _, i := range indices {
		if out.errs[i] = op.checkLengths(in, i); out.errs[i] == nil && op.kernelsOnly {
			out.errs[i] = errs.Unsupported("these options take messages of up to %d bytes", batch.MaxDeviceMessage)
		}
	}
	if len(indices) == 0 || op.kernelsOnly {
		return nil
	}
	return q.CallHost(func(ctx context.Context) error {
		return op.runOnHost(ctx, out, in, len(indices), func(n int) int { return indices[n] })
	})
}

// jobAt returns the job that takes as many items from first on as the workspace holds.
func (w *workspace) jobAt(first int, out *outcomes, in *items, packer *messagePacker) batch.Job {
	count := min(w.capacity, in.count-first)
	var messages batch.Job
	if in.messages != nil {
		messages = packer.plan(w.q, in, first, first+count)
		count = messages.Count
	}
	return batch.Job{Count: count, Launch: func(results, _ device.Span) error {
		w.begin(first, count)
		w.errs = out.errs[first:][:count]
		if messages.Upload != nil {
			w.try(func() error { return messages.Upload(w.span(w.messages, 1).Range(0, messages.Size)) })
		}
		w.upload(w.key, w.keyCount, in.keys)
		w.upload(w.input, count, in.inputs)
		w.uploadRandomness(in.randomness)
		w.compute()
		w.try(func() error { return w.q.Copy(results, w.span(w.outcomes, count)) })
		return w.err
	}}
}

// upload fills a field from the job's part of a list. An entry of the wrong length is cut or filled, as its result is not used.
func (w *workspace) upload(f pq.Field, count int, list [][]byte) {
	w.writeRows(f, count, func(row []byte, i int) { clear(row[copy(row, list[w.first+i]):]) })
}

func (w *workspace) uploadRandomness(given [][]byte) {
	if given != nil {
		w.upload(w.randomness, w.count, given)
		return
	}
	w.try(func() error {
		return w.q.WriteFunc(w.span(w.randomness, w.count), func(piece []byte, _ int) error {
			fillRandom(piece)
			return nil
		})
	})
}

func fillRandom(memory []byte) {
	const grain = 16 << 10
	parallel.For(len(memory), grain, func(start, end int) { _, _ = rand.Read(memory[start:end]) }) // it never fails
}

func (w *workspace) writeRows(f pq.Field, count int, fill func(row []byte, i int)) {
	if f.Words != 0 {
		w.try(func() error { return batch.WriteRows(w.q, w.span(f, count), rowSize(f), fill) })
	}
}

// messagePacker puts each message behind its context, and packs those.
type messagePacker struct {
	batch.Packer
	framed  []byte
	offsets []int
}

// frame appends what goes before a message in the pure mode of either standard.
func frame(framed, context []byte) []byte {
	return append(append(framed, 0, byte(len(context))), context...)
}

func (p *messagePacker) plan(q device.Queue, in *items, first, end int) batch.Job {
	p.Limit, p.framed, p.offsets = batch.MaxDeviceMessage+maxFraming, p.framed[:0], append(p.offsets[:0], 0)
	for i := first; i < end && len(p.framed) < batch.JobSize; i++ {
		if context := entry(in.contexts, i); len(in.messages[i]) <= batch.MaxDeviceMessage && len(context) <= maxContext {
			if !in.unframed {
				p.framed = frame(p.framed, context)
			}
			p.framed = append(p.framed, in.messages[i]...)
		}
		p.offsets = append(p.offsets, len(p.framed))
	}
	return p.Plan(q, host.Messages{Count: len(p.offsets) - 1, Data: p.framed, Offsets: p.offsets}, 0, 0)
}
