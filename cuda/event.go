package cuda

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
	context *primaryContext
	handle  uintptr
}

func (d *device) NewEvent(timed bool) (driver.Event, error) {
	flags := uintptr(eventBlockingSync)
	if !timed {
		flags |= eventDisableTiming
	}
	e := &event{context: d.context}
	if err := d.context.call(cuEventCreate, uintptr(unsafe.Pointer(&e.handle)), flags); err != nil {
		return nil, err
	}
	return e, nil
}

func (e *event) Done() (bool, error) {
	if err := e.context.enter(); err != nil {
		return false, err
	}
	code := e.context.api.invoke(cuEventQuery, e.handle)
	e.context.leave()
	if code == errNotReady {
		return false, nil
	}
	return code == success, e.context.api.check(cuEventQuery, code)
}

func (e *event) Wait() error {
	err := e.pollThenSleep()
	if err == nil {
		return nil
	}
	// The caller will reuse the work's memory, so the work must have ended. If
	// this fails too, the context is dead and runs nothing.
	if drainErr := e.context.invoke(cuCtxSynchronize); drainErr != nil && !errors.Is(err, driver.ErrDeviceLost) {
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
			return e.context.invoke(cuEventSynchronize, e.handle)
		case waited > yieldAfter:
			runtime.Gosched()
		}
	}
}

func (e *event) Since(start driver.Event) (time.Duration, error) {
	var milliseconds float32
	err := e.context.call(cuEventElapsedTime, uintptr(unsafe.Pointer(&milliseconds)), start.(*event).handle, e.handle)
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}

func (e *event) Close() error { return unlessLost(e.context.invoke(cuEventDestroy, e.handle)) }
