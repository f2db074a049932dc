package metal

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"github.com/puregpu/puregpu/driver"
)

// event is a point in the device's queue. It owns no Metal object.
type event struct {
	queue *queue
	timed bool

	mu    sync.Mutex
	point point
}

// point is what an event was last recorded to stand for. Either part may be nil.
type point struct {
	batch   *batch
	verdict *verdict
}

func (d *device) NewEvent(timed bool) (driver.Event, error) {
	if timed {
		d.queue.timedEvents.Add(1)
	}
	return &event{queue: &d.queue, timed: timed}, nil
}

func (e *event) set(p point) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.point = p
}

func (e *event) get() point {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.point
}

func (e *event) Done() (bool, error) { return e.outcome(false) }

func (e *event) Wait() error {
	_, err := e.outcome(true)
	return err
}

func (e *event) outcome(block bool) (done bool, err error) {
	p := e.get()
	if !e.queue.reached(p.batch, block) {
		return false, nil
	}
	return true, cmp.Or(e.queue.lostError(), p.verdict.err())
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
		return 0, fmt.Errorf("%w: the event is not timed", driver.ErrInvalidArgument)
	}
	b := e.get().batch
	if b == nil || !b.done.Load() || b.endTime == 0 {
		return 0, fmt.Errorf("%w: Metal gave no time for the work", driver.ErrNotSupported)
	}
	return b.endTime, nil
}

func (e *event) Close() error {
	if e.timed {
		e.queue.timedEvents.Add(-1)
	}
	return nil
}
