package dex

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/plan"
)

// Batch is requests that stay on the device, with room for their results. Any formula of its types can run it.
type Batch[Q, R any] struct {
	requests, results *device.Buffer
	answered          atomic.Bool
}

// Upload returns a copy of requests on the device.
func (f Formula[Q, R]) Upload(requests []Q) (_ *Batch[Q, R], err error) {
	if err := f.check(); err != nil {
		return nil, f.queue.Fail(err)
	}
	b := &Batch[Q, R]{}
	if b.requests, err = batch.UploadInScope(f.queue, device.Bytes(requests)); err == nil {
		b.results, err = f.queue.NewBuffer(len(requests) * f.rawSize)
	}
	if err != nil {
		return nil, cmp.Or(err, b.Close())
	}
	return b, nil
}

func (f Formula[Q, R]) checkBatch(b *Batch[Q, R]) error {
	if b == nil || b.results == nil {
		return cmp.Or(f.check(), plan.BadArgument("the batch is nil"))
	}
	return cmp.Or(f.check(), f.queue.CheckSpan(b.results.Span()))
}

// Queue queues the answering of a batch, which crosses no bus. Read waits for it.
func (f Formula[Q, R]) Queue(b *Batch[Q, R]) (err error) {
	if err := f.checkBatch(b); err != nil {
		return f.queue.Fail(err)
	}
	defer f.table.hold()()
	results, requests, tables := b.results.Span(), b.requests.Span(), f.table.spans()
	if !f.queue.OnHost() {
		err = f.onDevice(f.queue, results, requests)
	} else if b.Len() > 0 {
		task := device.HostTask{Run: func(ctx context.Context) error { return f.onHostMemory(ctx, results, requests, tables) }}
		err = f.queue.RunHost(task, []device.Span{results}, append(tables, requests)...)
	}
	b.answered.Store(err == nil)
	return err
}

func (f Formula[Q, R]) onHostMemory(ctx context.Context, results, requests device.Span, spans []device.Span) error {
	raw, inputs, tables, grain := results.HostBytes(), device.Elements[Q](requests.HostBytes()), make([][]byte, len(spans)), f.grain()
	for i, span := range spans {
		tables[i] = span.HostBytes()
	}
	parallel.For(len(inputs), grain, func(start, end int) {
		for ; start < end && ctx.Err() == nil; start += grain {
			f.compute(raw[start*f.rawSize:], inputs[start:min(start+grain, end)], tables)
		}
	})
	return ctx.Err()
}

// Read waits for a batch that has been queued, and copies its results into a slice of its length.
func (f Formula[Q, R]) Read(dst []R, b *Batch[Q, R]) error {
	err := cmp.Or(f.checkBatch(b), sameLength(len(dst), b.Len()))
	if err == nil && !b.answered.Load() {
		err = plan.BadArgument("the batch has not been queued")
	}
	if err != nil {
		return f.queue.Fail(err)
	}
	raw := make([]byte, min(len(dst), window)*f.rawSize)
	for first := 0; first < len(dst); first += window {
		n := min(window, len(dst)-first)
		if err := f.queue.Read(raw[:n*f.rawSize], b.results.Range(first*f.rawSize, n*f.rawSize)); err != nil {
			return err
		}
		f.decodeAll(dst[first:][:n], raw)
	}
	return nil
}

// Len returns the number of requests.
func (b *Batch[Q, R]) Len() int { return b.Requests().Size() / sizeOf[Q]() }

// Requests returns the memory of the requests, which a session's Write, or a kernel of one's own, may change.
func (b *Batch[Q, R]) Requests() device.Span { return cmp.Or(b, &Batch[Q, R]{}).requests.Span() }

// Keep marks the batch to outlive the scope that it was made in, and returns it.
func (b *Batch[Q, R]) Keep() *Batch[Q, R] {
	if b != nil {
		b.requests.Keep()
		b.results.Keep()
	}
	return b
}

// Close frees the batch after the work that is queued on it. Closing twice does nothing.
func (b *Batch[Q, R]) Close() error {
	if b == nil {
		return nil
	}
	return errors.Join(b.requests.Close(), b.results.Close())
}
