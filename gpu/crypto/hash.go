package crypto

import (
	"cmp"
	"context"
	"crypto/sha256"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/kernels/hash"
)

// SHA256 returns the digest of each message. It is Hash for the commonest case.
func (o Ops) SHA256(messages [][]byte) ([][32]byte, error) {
	h, digests := SHA256(), make([][sha256.Size]byte, len(messages))
	if err := h.onSlices(o.queue.For("SHA256"), device.Bytes(digests), List(messages).batch); err != nil {
		return nil, err
	}
	return digests, nil
}

// Hash returns the digests of the messages, one after another.
//
// A message over 256 KiB is a host step, except under BLAKE3: it is one serial
// chain, which a GPU thread would take far too long over. So is a digest over 256 KiB.
func (o Ops) Hash(h Hash, messages Messages) ([]byte, error) {
	q := o.queue.For("Hash")
	if err := cmp.Or(h.check(), messages.check(), batch.CheckResultSize(messages.Len(), h.size)); err != nil {
		return nil, q.Fail(err)
	}
	digests := make([]byte, messages.Len()*h.size)
	if err := h.onSlices(q, digests, messages.batch); err != nil {
		return nil, err
	}
	return digests, nil
}

// HashInto is Hash into digests, which has just the room for them and shares no memory with the messages.
func (o Ops) HashInto(digests []byte, h Hash, messages Messages) error {
	q := o.queue.For("HashInto")
	if err := cmp.Or(h.check(), messages.check(), batch.CheckResultSize(messages.Len(), h.size)); err != nil {
		return q.Fail(err)
	}
	if len(digests) != messages.Len()*h.size {
		return q.Fail(errs.BadArgument("%d bytes are not %d digests of %d", len(digests), messages.Len(), h.size))
	}
	return h.onSlices(q, digests, messages.batch)
}

func (h *Hash) onSlices(q device.Queue, digests []byte, messages host.Messages) error {
	onHost := func(ctx context.Context) error { return h.onHost(ctx, digests, messages) }
	if h.size == 0 {
		return q.CallHost(func(context.Context) error { return nil })
	} else if h.size > batch.MaxDeviceMessage {
		return q.CallHost(onHost)
	}
	return batch.Route(q, h.workload(h.name, &messages), onHost, func(q device.Queue) error { return h.stream(h.queue(q), digests, messages) })
}

func (h *Hash) workload(op string, messages *host.Messages) batch.Workload {
	w := batch.Workload{Op: op, Items: messages.Count, Bytes: messages.Count * (messages.TypicalLength() + h.size)}
	if h.splitter != nil {
		w.Items = max(w.Items, w.Bytes/hash.BLAKE3ChunkSize)
	}
	return w
}

// splitter hashes messages of more than a BLAKE3 chunk, with a thread for each chunk.
type splitter interface {
	hashMessage(q device.Queue, digest, message []byte) error
	hashRows(q device.Queue, digests device.Span, in hashInput) error
}

// threadLimit returns the longest message that is given to one thread, in a batch
// of count. In one of few, splitting shorter ones keeps the device from idling.
func (h *Hash) threadLimit(count, few int) int {
	if h.splitter != nil && count <= few {
		return 4 * hash.BLAKE3ChunkSize
	}
	return min(batch.MaxDeviceMessage, hash.BLAKE3MaxMessage)
}

// hashJobs cuts a batch in Go memory into jobs.
type hashJobs struct {
	*Hash
	batch.Packer
	q        device.Queue
	messages host.Messages
	// first is the place of the batch in its call.
	first int
}

func (h *Hash) jobs(q device.Queue, messages host.Messages, first int) *hashJobs {
	const few = 4 // each message that is split costs round trips of its own
	return &hashJobs{h, batch.Packer{Limit: h.threadLimit(messages.Count, few)}, q, messages, first}
}

func (j *hashJobs) at(first int) batch.Job {
	m := j.messages.Range(first, j.messages.Count-first)
	if !m.IsRows() || m.Length > j.Limit {
		next := j.Plan(j.q, j.messages, first, j.size)
		next.Launch = func(out, in device.Span) error {
			return j.launch(j.q, out, hashInput{Batch: hash.Batch{Count: next.Count, Size: j.size}, data: in, table: in.Range(0, next.Count*batch.MessageEntrySize)})
		}
		return next
	}
	count := min(batch.JobSize/max(m.Length, j.size), m.Count)
	data := m.Data[m.Start:min(m.Start+count*m.Length, len(m.Data))]
	return batch.Job{
		Count: count, Size: len(data),
		Upload: func(in device.Span) error { return j.q.Write(in, data) },
		Launch: func(out, in device.Span) error {
			input := denseRows(in, count, m.Length, j.size)
			if input.first = j.first + first; len(data) < count*m.Length {
				input.Length, input.Cut, input.Parts = len(data), m.Length, count
			}
			return j.launch(j.q, out, input)
		},
	}
}

func denseRows(data device.Span, count, length, size int) hashInput {
	return hashInput{Batch: hash.Batch{Rows: hash.Rows{Length: length, Stride: length}, Count: count, Size: size}, data: data}
}

// finish hashes the messages that were too long for a thread.
func (j *hashJobs) finish(store func(i int, digest []byte) error) (err error) {
	if len(j.TooLong) == 0 {
		return nil
	}
	long, digests := make([][]byte, len(j.TooLong)), make([]byte, len(j.TooLong)*j.size)
	defer clear(digests)
	for n, i := range j.TooLong {
		long[n] = j.messages.At(i)
	}
	if j.splitter == nil {
		err = j.q.CallHost(func(ctx context.Context) error { return j.onHost(ctx, digests, List(long).batch) })
	}
	for n := 0; n < len(long) && err == nil; n++ {
		digest := digests[n*j.size:][:j.size]
		if j.splitter != nil {
			err = j.splitter.hashMessage(j.q, digest, long[n])
		}
		if err == nil {
			err = store(j.TooLong[n], digest)
		}
	}
	return err
}

// stream hashes on the device, from and to Go memory.
func (h *Hash) stream(q device.Queue, digests []byte, messages host.Messages) error {
	jobs := h.jobs(q, messages, 0)
	if err := batch.Run(q, digests, h.size, jobs.at); err != nil {
		return err
	}
	return jobs.finish(func(i int, digest []byte) error {
		copy(digests[i*h.size:], digest)
		return nil
	})
}

// streamTo is stream for digests that stay on the device.
func (h *Hash) streamTo(q device.Queue, digests device.Span, messages host.Messages, first int) error {
	jobs := h.jobs(q, messages, first)
	for done := 0; done < messages.Count; {
		next := jobs.at(done)
		if err := next.Run(q, digests.Range(done*h.size, next.Count*h.size)); err != nil {
			return err
		}
		done += next.Count
	}
	return jobs.finish(func(i int, digest []byte) error { return q.Write(digests.Range(i*h.size, h.size), digest) })
}
