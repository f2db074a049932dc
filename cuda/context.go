package cuda

import (
	"unsafe"

	"github.com/puregpu/puregpu/internal/cudalike"
)

// primaryContext is one reference to the context that every user of a device in
// this process shares, the CUDA runtime included.
type primaryContext struct {
	cudalike.Context
	device int32
	handle uintptr
}

func retainContext(api *cudalike.Library, index int) (*primaryContext, error) {
	c := new(primaryContext)
	c.Context = cudalike.Context{API: api, Switcher: c}
	if err := api.Call(cudalike.DeviceGet, uintptr(unsafe.Pointer(&c.device)), uintptr(index)); err != nil {
		return nil, err
	}
	if err := api.Call(cuDevicePrimaryCtxRetain, uintptr(unsafe.Pointer(&c.handle)), uintptr(c.device)); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *primaryContext) release() error {
	return cudalike.UnlessLost(c.API.Call(cuDevicePrimaryCtxRelease, uintptr(c.device)))
}

// Enter pushes the context, so that Leave's pop leaves the thread as it was found.
func (c *primaryContext) Enter() (int, error) {
	return 0, c.API.Check(cuCtxPushCurrent, c.API.Invoke(cuCtxPushCurrent, c.handle))
}

// Leave fails only with a fatal error, which the next call reports.
func (c *primaryContext) Leave(int, result) { c.API.Invoke(cuCtxPopCurrent, 0) }
