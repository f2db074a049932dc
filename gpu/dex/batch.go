package dex

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/parallel"
)

// untypedBatch is a Batch of bytes.
type untypedBatch struct {
	count             int
	requests, results *device.Buffer
	answered          atomic.Bool
}

func (f untypedFormula) upload(requests []byte) (_ *untypedBatch, err error) {
	if err := f.check(); err != nil {
		return nil, f.queue.Fail(err)
	}
	b := &untypedBatch{count: len(requests) / f.requestSize}
	if b.requests, err = batch.UploadInScope(f.queue, requests); err == nil {
		b.results, err = f.queue.NewBuffer(b.count * f.rawSize)
	}
	if err == nil && b.count > 0 {
		err = f.queue.Write(b.results.Range(0, f.rawSize), f.noAnswer())
	}
	if err != nil {
		return nil, cmp.Or(err, b.close())
	}
	return b, nil
}

// noAnswer stands first among the results until a launch runs, which one that is only recorded has not. No status looks like it.
func (f untypedFormula) noAnswer() []byte { return bytes.Repeat([]byte{0xff}, f.rawSize) }

func (f untypedFormula) checkBatch(b *untypedBatch) error {
	if b.results == nil {
		return cmp.Or(f.check(), errs.BadArgument("the batch is nil"))
	}
	return cmp.Or(f.check(), f.queue.CheckSpan(b.results.Span()))
}

func (f untypedFormula) launchBatch(b *untypedBatch) (err error) {
	if err := f.checkBatch(b); err != nil {
		return f.queue.Fail(err)
	}
	defer f.table.hold()()
	if f.table != nil && f.queue.IsRecording() {
		f.table.recorded.Store(true)
	}
	results, requests, tables := b.results.Span(), b.requests.Span(), f.table.spans()
	if !f.queue.OnHost() {
		err = f.onDevice(f.queue, results, requests)
	} else if b.count > 0 {
		task := device.HostTask{Run: func(ctx context.Context) error { return f.onHostMemory(ctx, results, requests, tables) }}
		err = f.queue.WithCost(b.count*f.cost*divisionCost).RunHost(task, []device.Span{results}, append(tables, requests)...)
	}
	b.answered.Store(err == nil)
	return err
}

func (f untypedFormula) onHostMemory(ctx context.Context, results, requests device.Span, spans []device.Span) error {
	raw, inputs, tables, grain := results.HostBytes(), requests.HostBytes(), make([][]byte, len(spans)), f.grain()
	for i, span := range spans {
		tables[i] = span.HostBytes()
	}
	parallel.For(len(inputs)/f.requestSize, grain, func(start, end int) {
		for ; start < end && ctx.Err() == nil; start += grain {
			f.compute(raw[start*f.rawSize:], inputs[start*f.requestSize:min(start+grain, end)*f.requestSize], tables)
		}
	})
	return ctx.Err()
}

func (f untypedFormula) read(dst results, b *untypedBatch) error {
	err := cmp.Or(f.checkBatch(b), sameLength(dst.count, b.count))
	if err == nil && !b.answered.Load() {
		err = errs.BadArgument("the batch has not been queued")
	}
	if err != nil {
		return f.queue.Fail(err)
	}
	return f.inWindows(dst, func(raw []byte, start, _ int) error {
		err := f.queue.Read(raw, b.results.Range(start*f.rawSize, len(raw)))
		if err == nil && start == 0 && bytes.HasPrefix(raw, f.noAnswer()) {
			return f.queue.Fail(errs.BadArgument("the batch is in a graph that has not been replayed"))
		}
		return err
	})
}

func (b *untypedBatch) keep() {
	b.requests.Keep()
	b.results.Keep()
}

func (b *untypedBatch) close() error { return errors.Join(b.requests.Close(), b.results.Close()) }
