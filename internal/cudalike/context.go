package cudalike

import "runtime"

// Switcher makes a device current on a locked thread. Go lends the same threads
// to other libraries, so Leave puts back what Enter found.
type Switcher interface {
	Enter() (previous int, err error)
	Leave(previous int, last Result)
}

// Context calls a library on behalf of one device.
type Context struct {
	API      *Library
	Switcher Switcher
}

// Do runs call with the device current.
func (c *Context) Do(call func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	previous, err := c.Switcher.Enter()
	if err != nil {
		return err
	}
	defer c.Switcher.Leave(previous, Success)
	return call()
}

// try returns the result of f, or else why it could not be called.
func (c *Context) try(f Function, args ...uintptr) (code Result, err error) {
	runtime.LockOSThread()
	previous, err := c.Switcher.Enter()
	if err == nil {
		code = c.API.Invoke(f, args...)
		c.Switcher.Leave(previous, code)
	}
	runtime.UnlockOSThread()
	return code, err
}

// Invoke calls f without allocating. Any Go memory that args point to is pinned.
func (c *Context) Invoke(f Function, args ...uintptr) error {
	code, err := c.try(f, args...)
	if err != nil {
		return err
	}
	return c.API.Check(f, code)
}

// Call calls f. A Go pointer stays valid if it is converted in the argument list.
//
//go:uintptrescapes
func (c *Context) Call(f Function, args ...uintptr) error { return c.Invoke(f, args...) }
