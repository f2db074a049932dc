package cuda

import (
	"runtime"
	"unsafe"
)

// primaryContext is one reference to the context that every user of a device in
// this process shares, the CUDA runtime included.
type primaryContext struct {
	api    *library
	device int32
	handle uintptr
}

func retainContext(api *library, index int) (*primaryContext, error) {
	c := &primaryContext{api: api}
	if err := api.call(cuDeviceGet, uintptr(unsafe.Pointer(&c.device)), uintptr(index)); err != nil {
		return nil, err
	}
	if err := api.call(cuDevicePrimaryCtxRetain, uintptr(unsafe.Pointer(&c.handle)), uintptr(c.device)); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *primaryContext) release() error {
	return unlessLost(c.api.call(cuDevicePrimaryCtxRelease, uintptr(c.device)))
}

// enter makes the context current until leave. Go lends the same threads to
// other libraries, so it pushes and pops, which leaves a thread as it was found.
func (c *primaryContext) enter() error {
	runtime.LockOSThread()
	if code := c.api.invoke(cuCtxPushCurrent, c.handle); code != success {
		runtime.UnlockOSThread()
		return c.api.check(cuCtxPushCurrent, code)
	}
	return nil
}

func (c *primaryContext) leave() {
	// After a push this fails only with a fatal error, which the next call reports.
	c.api.invoke(cuCtxPopCurrent, 0)
	runtime.UnlockOSThread()
}

// invoke calls f in the context without allocating. Any Go memory that args
// point to is pinned.
func (c *primaryContext) invoke(f function, args ...uintptr) error {
	if err := c.enter(); err != nil {
		return err
	}
	code := c.api.invoke(f, args...)
	c.leave()
	return c.api.check(f, code)
}

// call calls f in the context. A Go pointer stays valid if it is converted in
// the argument list.
//
//go:uintptrescapes
func (c *primaryContext) call(f function, args ...uintptr) error { return c.invoke(f, args...) }
