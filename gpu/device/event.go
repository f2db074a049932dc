package device

import (
	"cmp"
	"fmt"
	"runtime"
	"time"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// Event is a point in a stream, for ordering other streams and for timing.
type Event struct {
	marker *marker
}

// marker is the part of an Event that the device keeps, so that a forgotten Event can be collected.
type marker struct {
	batch  *batch
	driver driver.Event
	closed bool
}

// RecordEvent returns an event that stands for all work queued on the stream so far.
func (q Queue) RecordEvent() (*Event, error) {
	m := &marker{}
	q = q.within("RecordEvent")
	err := q.immediate(func(d *Device) (err error) {
		return q.submit("", nil, func(b *batch) error {
			if m.driver, err = d.driver.NewEvent(true); err == nil {
				m.batch, b.marker, b.size = b, m, maxBatchSize // which ends the batch
				d.markers[m] = struct{}{}
			}
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	e := &Event{m}
	runtime.SetFinalizer(e, (*Event).Close)
	return e, nil
}

// Await holds back the stream's later work until e is done, without blocking the caller.
func (q Queue) Await(e *Event) error {
	return q.within("Await").immediate(func(d *Device) error {
		if err := e.check(d); err != nil {
			return err
		}
		return q.stream.await(e.marker.batch)
	})
}

func (e *Event) check(d *Device) error {
	switch {
	case e == nil || e.marker == nil:
		return errs.BadArgument("the event is nil")
	case e.marker.batch.stream.device != d:
		return errs.BadArgument("the event belongs to another session or device")
	case e.marker.closed:
		return fmt.Errorf("the event is %w", driver.ErrSessionClosed)
	}
	return nil
}

// locked runs body under the lock of e's device, if e is usable.
func (e *Event) locked(op string, body func(q Queue, b *batch) error) error {
	if e == nil || e.marker == nil {
		return Queue{}.For(op).Fail(errs.BadArgument("the event is nil"))
	}
	q := e.marker.batch.stream.device.Queue().For(op)
	return q.locked(func(d *Device) error {
		if err := e.check(d); err != nil {
			return err
		}
		return body(q, e.marker.batch)
	})
}

// Done reports, without blocking, whether the work before the event has finished.
func (e *Event) Done() (done bool, err error) {
	err = e.locked("Done", func(_ Queue, b *batch) error {
		b.stream.poll()
		done = b.done
		return nil
	})
	return done, err
}

// Sync waits for the work before the event, and reports a failure in it as [Queue.Sync] does.
func (e *Event) Sync() error {
	return e.locked("Sync", func(q Queue, b *batch) error {
		if err := q.wait(b); err != nil {
			return err
		}
		return b.stream.takeFailure(b.position)
	})
}

// Since waits for both events, and returns the device's time from start to e.
func (e *Event) Since(start *Event) (elapsed time.Duration, err error) {
	err = e.locked("Since", func(q Queue, b *batch) error {
		d := q.Device()
		if err := start.check(d); err != nil {
			return err
		}
		for _, event := range []*Event{start, e} {
			if err := q.wait(event.marker.batch); err != nil {
				return err
			}
		}
		// The waits let go of the lock.
		if err := cmp.Or(d.usable(), start.check(d), e.check(d), start.marker.batch.sealErr, b.sealErr); err != nil {
			return err
		}
		elapsed, err = e.marker.driver.Since(start.marker.driver)
		return d.observe(err)
	})
	return elapsed, err
}

// Close frees the event. Closing twice does nothing.
func (e *Event) Close() error {
	if e == nil || e.marker == nil {
		return nil
	}
	d := e.marker.batch.stream.device
	d.mu.Lock()
	defer d.unlock()
	if e.marker.closed || d.closed {
		return nil
	}
	e.marker.closed = true
	return d.Queue().For("Close").Fail(e.marker.releaseIfUnused())
}

func (m *marker) releaseIfUnused() error {
	if !m.closed || !m.batch.done {
		return nil
	}
	return m.release()
}

func (m *marker) release() error {
	delete(m.batch.stream.device.markers, m)
	return m.driver.Close()
}
