package opencl

import (
	"errors"
	"fmt"
	"time"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
)

// event holds the marker that was last recorded. OpenCL makes a new one each time.
type event struct {
	cl     *functions
	handle uintptr
}

func (d *device) NewEvent(bool) (driver.Event, error) { return &event{cl: d.cl}, nil }

// errFault is how OpenCL's reports of failed work are read: it leaves the context's state undefined.
var errFault = fmt.Errorf("%w: %w", driver.ErrDeviceLost, driver.ErrKernelFailed)

func faultOf(function string, code status) error {
	if code == success {
		return nil
	}
	return fmt.Errorf("%w: %s gave %d", errFault, function, code)
}

func (e *event) Done() (bool, error) {
	var state status
	result := e.cl.GetEventInfo.Call(e.handle, eventStatus, unsafe.Sizeof(state), uintptr(unsafe.Pointer(&state)), 0)
	err := faultOf("clGetEventInfo", min(status(result), state, success))
	return state == complete || err != nil, err
}

func (e *event) Wait() error {
	return faultOf("clWaitForEvents", status(e.cl.WaitForEvents.Call(1, uintptr(unsafe.Pointer(&e.handle)))))
}

func (e *event) Since(start driver.Event) (time.Duration, error) {
	from, fromErr := start.(*event).nanoseconds()
	to, toErr := e.nanoseconds()
	return time.Duration(to - from), errors.Join(fromErr, toErr)
}

func (e *event) nanoseconds() (time int64, err error) {
	result := e.cl.GetEventProfilingInfo.Call(e.handle, profilingEnd, unsafe.Sizeof(time), uintptr(unsafe.Pointer(&time)), 0)
	return time, failure("clGetEventProfilingInfo", status(result), driver.ErrNotSupported)
}

func (e *event) Close() error {
	handle := e.handle
	if e.handle = 0; handle == 0 {
		return nil
	}
	return check("clReleaseEvent", e.cl.ReleaseEvent.Call(handle))
}
