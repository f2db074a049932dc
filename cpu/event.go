package cpu

import (
	"sync/atomic"
	"time"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

type event struct {
	timed  bool
	latest atomic.Pointer[mark]
}

// mark is one recording of an event. Each has its own, since a queued Await may outlive it.
type mark struct {
	reached chan struct{} // closed once the other fields are set
	at      time.Time
	fault   error
}

// plainMark serves every untimed recording on an idle stream that has no fault to report.
var plainMark = func() *mark {
	m := &mark{reached: make(chan struct{})}
	close(m.reached)
	return m
}()

func (m *mark) isReached() bool {
	select {
	case <-m.reached:
		return true
	default:
		return false
	}
}

func (s *stream) Record(e driver.Event) error {
	recorded := e.(*event)
	if !recorded.timed && s.idle() && s.fault == nil {
		recorded.latest.Store(plainMark)
		return nil
	}
	m := &mark{reached: make(chan struct{})}
	recorded.latest.Store(m)
	return s.Run(func() {
		m.at, m.fault, s.fault = time.Now(), s.fault, nil
		close(m.reached)
	}, true)
}

func (s *stream) Await(e driver.Event) error {
	if m := e.(*event).latest.Load(); !m.isReached() {
		s.enqueue(func() { <-m.reached })
	}
	return nil
}

func (e *event) Done() (bool, error) {
	if m := e.latest.Load(); m.isReached() {
		return true, m.fault
	}
	return false, nil
}

func (e *event) Wait() error {
	m := e.latest.Load()
	<-m.reached
	return m.fault
}

func (e *event) Since(start driver.Event) (time.Duration, error) {
	first := start.(*event)
	if !e.timed || !first.timed {
		return 0, errs.BadArgument("only timed events measure time")
	}
	return e.latest.Load().at.Sub(first.latest.Load().at), nil
}

func (*event) Close() error { return nil }
