package device

import (
	"context"
	"errors"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// Queue says where work goes and on whose behalf: a stream, a context, a scope
// and the name of an operation. It is a small value, and its With methods return copies.
type Queue struct {
	stream    *Stream
	ctx       context.Context
	scope     *Scope
	recording *recording
	op        string
	inPlace   bool
	secret    bool
	cost      float32 // see WithCost
	err       error   // why every use fails
}

// Broken returns a queue on which everything fails with err.
func Broken(err error) Queue { return Queue{err: err} }

// For names the operation that errors and faults are reported under.
func (q Queue) For(op string) Queue {
	q.op = op
	return q
}

// Op returns the name that For gave.
func (q Queue) Op() string { return q.op }

// within is For, unless the work is part of an operation that already has a name.
func (q Queue) within(op string) Queue {
	if q.op == "" {
		q.op = op
	}
	return q
}

// WithContext makes calls fail, and waits return, once ctx has ended. The work of calls that have returned still runs.
func (q Queue) WithContext(ctx context.Context) Queue {
	q.ctx = ctx
	return q
}

// WithStream sends work to another stream of the same device.
func (q Queue) WithStream(s *Stream) Queue {
	switch {
	case q.err != nil:
	case s == nil || s.device == nil:
		q.err = errs.BadArgument("the stream is nil")
	case q.stream != nil && s.device != q.stream.device:
		q.err = errs.BadArgument("the stream belongs to another session or device, %s", s.device.info)
	default:
		q.stream = s
	}
	return q
}

// WithScope gives the tensors and buffers that are made to a scope, or to none.
func (q Queue) WithScope(scope *Scope) Queue {
	q.scope = scope
	return q
}

// InPlace says that the work updates values that were valid before it. If it
// fails, they are readable again once the failure has been reported.
func (q Queue) InPlace() Queue {
	q.inPlace = true
	return q
}

// Context returns the queue's context.
func (q Queue) Context() context.Context {
	if q.ctx == nil {
		return context.Background()
	}
	return q.ctx
}

// Device returns the queue's device, or nil for a broken queue.
func (q Queue) Device() *Device {
	if q.stream == nil {
		return nil
	}
	return q.stream.device
}

// Err returns why the queue takes no work, or nil.
func (q Queue) Err() error {
	return q.locked(func(*Device) error { return nil })
}

// Fail returns err as a *driver.Error of the queue's operation, or nil for nil.
func (q Queue) Fail(err error) error {
	if err == nil {
		return nil
	}
	if named, ok := errors.AsType[*driver.Error](err); ok && error(named) == err { //nolint:errorlint // only the outermost counts
		return err
	}
	failure := &driver.Error{Op: q.op, Err: err}
	if q.stream != nil {
		failure.Backend = q.stream.device.info.Backend
	}
	return failure
}

// locked runs body under the device's lock, if the queue takes work.
func (q Queue) locked(body func(d *Device) error) error {
	switch {
	case q.err != nil:
		return q.Fail(q.err)
	case q.stream == nil:
		return q.Fail(errs.BadArgument("the queue was not made by a device"))
	case q.ctx != nil && q.ctx.Err() != nil:
		return q.Fail(q.ctx.Err())
	}
	d := q.stream.device
	d.mu.Lock()
	defer d.unlock()
	err := q.stream.usable()
	if err == nil {
		err = body(d)
	}
	return q.Fail(err)
}

// immediate is locked for what involves the host, and so cannot be part of a graph.
func (q Queue) immediate(body func(d *Device) error) error {
	if q.recording != nil {
		return q.Fail(errNotRecordable)
	}
	return q.locked(body)
}

// Sync waits for the stream's work, and returns the first failure in it that
// has not been reported yet.
func (q Queue) Sync() error {
	return q.within("Sync").immediate(func(*Device) error {
		last, position := q.stream.last(), q.stream.batches
		if err := q.wait(last); err != nil {
			return err
		}
		return q.stream.takeFailure(position)
	})
}

// wait lets go of the lock until b, which may be nil, has retired or the context has ended.
func (q Queue) wait(b *batch) error {
	if b == nil || b.done {
		return nil
	}
	d := b.stream.device
	b.stream.sealIfOpen(b)
	if b.stream.poll(); q.ctx == nil || q.ctx.Done() == nil || b.done {
		b.stream.finish(b)
		return d.closedMeanwhile()
	}
	// A driver's wait cannot be interrupted, so it is left to a goroutine, which Close waits for.
	if !b.watched {
		b.watched = true
		go func() {
			d.mu.Lock()
			defer d.unlock()
			b.stream.finish(b)
		}()
	}
	return q.waitUntil(func() bool { return b.done })
}

// waitUntil lets go of the lock until another goroutine has made done true, or the context has ended.
func (q Queue) waitUntil(done func() bool) error {
	d, ctx := q.stream.device, q.Context()
	defer context.AfterFunc(ctx, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.changed.Broadcast()
	})()
	for !done() {
		if err := ctx.Err(); err != nil {
			return err
		}
		d.changed.Wait()
	}
	return d.closedMeanwhile()
}

func (d *Device) closedMeanwhile() error {
	if d.closed {
		return d.usable()
	}
	return nil
}

// use is a span that queued work reads, or also writes.
type use struct {
	Span
	writes bool
	// replaces says that the work makes all of the block anew, whatever it held.
	replaces bool
}

func reading(s Span) use { return use{Span: s} }

func writing(s Span) use { return use{Span: s, writes: true} }

// submit queues one piece of work, which a trace calls name, after all that it depends on. The lock is held.
func (q Queue) submit(name string, uses []use, work func(b *batch) error) error {
	s := q.stream
	for len(s.pending) >= maxPendingBatches {
		if err := q.wait(s.pending[0]); err != nil {
			return err
		}
	}
	if err := s.usable(); err != nil {
		return err
	}
	for _, u := range uses {
		if err := q.admit(u); err != nil {
			return err
		}
	}
	b := s.openBatch()
	checksBefore := len(b.checks)
	err := s.device.observe(s.device.trace.around(b, q.op, name, work))
	// Even failed work may have been queued in part.
	b.note(q.op)
	q.track(uses, b, b.checks[checksBefore:], err)
	if b.isFull() {
		s.seal()
	}
	return err
}

// admit checks a use, and makes the stream wait for other streams' conflicting work.
func (q Queue) admit(u use) error {
	if err := u.check(q.stream.device); err != nil || u.size == 0 {
		return err
	}
	b := u.handle.block
	if !u.replaces {
		if err := b.failure(); err != nil {
			return err
		}
	}
	if err := q.stream.await(b.writer); err != nil || !u.writes {
		return err
	}
	for _, reader := range b.readers {
		if err := q.stream.await(reader); err != nil {
			return err
		}
	}
	return nil
}
