package metal

import (
	"sync/atomic"
	"time"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// event is a point in the device's queue. It owns no Metal object.
type event struct {
	queue *queue
	timed bool

	// batch is what it was last recorded to stand for, or nil.
	batch atomic.Pointer[batch]
}

func (d *device) NewEvent(timed bool) (driver.Event, error) {
	if timed {
		d.queue.timedEvents.Add(1)
	}
	return &event{queue: &d.queue, timed: timed}, nil
}

func (e *event) Done() (bool, error) { return e.outcome(false) }

func (e *event) Wait() error {
	_, err := e.outcome(true)
	return err
}

func (e *event) outcome(block bool) (done bool, err error) {
	if !e.queue.reached(e.batch.Load(), block) {
		return false, nil
	}
	return true, e.queue.lostError()
}

func (e *event) Since(start driver.Event) (time.Duration, error) {
	from, err := start.(*event).seconds()
	if err != nil {
		return 0, err
	}
	to, err := e.seconds()
	return time.Duration((to - from) * float64(time.Second)), err
}

func (e *event) seconds() (float64, error) {
	if !e.timed {
		return 0, errs.BadArgument("the event is not timed")
	}
	b := e.batch.Load()
	if b == nil || !b.done.Load() || b.endTime == 0 {
		return 0, errs.Unsupported("Metal gave no time for the work")
	}
	return b.endTime, nil
}

func (e *event) Close() error {
	if e.timed {
		e.queue.timedEvents.Add(-1)
	}
	return nil
}
