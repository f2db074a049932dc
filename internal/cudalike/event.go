package cudalike

import (
	"errors"
	"fmt"
	"runtime"
	"time"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
)

// Waking from sleep in the driver takes many times as long as a small kernel, so
// a wait polls first: flat out, then letting other goroutines run.
const (
	yieldAfter = 50 * time.Microsecond
	sleepAfter = time.Millisecond
)

type event struct {
	context *Context
	handle  uintptr
}

// NewEvent returns an event, for which a long wait sleeps.
func (d *Device) NewEvent(timed bool) (driver.Event, error) {
	flags := uintptr(eventBlockingSync)
	if !timed {
		flags |= eventDisableTiming
	}
	e := &event{context: d.Context}
	if err := d.Context.Call(EventCreate, uintptr(unsafe.Pointer(&e.handle)), flags); err != nil {
		return nil, err
	}
	return e, nil
}

func (e *event) Done() (bool, error) {
	code, err := e.context.try(EventQuery, e.handle)
	if err != nil || code == NotReady {
		return false, err
	}
	return code == Success, e.context.API.Check(EventQuery, code)
}

func (e *event) Wait() error {
	err := e.pollThenSleep()
	if err == nil {
		return nil
	}
	// The caller will reuse the work's memory, so the work must have ended. If
	// this fails too, the context is dead and runs nothing.
	if drainErr := e.context.Invoke(Synchronize); drainErr != nil && !errors.Is(err, driver.ErrDeviceLost) {
		return fmt.Errorf("%w: %w, and then %w", driver.ErrDeviceLost, err, drainErr)
	}
	return err
}

func (e *event) pollThenSleep() error {
	for start := time.Now(); ; {
		if done, err := e.Done(); done || err != nil {
			return err
		}
		switch waited := time.Since(start); {
		case waited > sleepAfter:
			return e.context.Invoke(EventSynchronize, e.handle)
		case waited > yieldAfter:
			runtime.Gosched()
		}
	}
}

func (e *event) Since(start driver.Event) (time.Duration, error) {
	var milliseconds float32
	err := e.context.Call(EventElapsedTime, uintptr(unsafe.Pointer(&milliseconds)), start.(*event).handle, e.handle)
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}

func (e *event) Close() error { return UnlessLost(e.context.Invoke(EventDestroy, e.handle)) }
