package opencl

import (
	"errors"
	"sync/atomic"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/diskcache"
)

type device struct {
	*adapter
	context uintptr
	// service takes the commands that allocation needs, so that they wait for no stream.
	service   uintptr
	cache     *diskcache.Cache
	userFlags string
	// allocated counts device memory, of which OpenCL itself reports no use.
	allocated atomic.Uint64
}

func openDevice(a *adapter, options Options) (driver.Device, error) {
	d := &device{adapter: a, cache: diskcache.Open(options.CacheDir), userFlags: options.CompilerFlags}
	properties := [...]uintptr{contextPlatform, a.platform, 0}
	var code status
	d.context = a.cl.CreateContext.Call(uintptr(unsafe.Pointer(&properties)), 1, uintptr(unsafe.Pointer(&a.handle)), 0, 0, uintptr(unsafe.Pointer(&code)))
	if err := failure("clCreateContext", code, driver.ErrBackendNotAvail); err != nil {
		return nil, err
	}
	var err error
	if d.service, err = d.newQueue(); err != nil {
		return nil, errors.Join(err, check("clReleaseContext", a.cl.ReleaseContext.Call(d.context)))
	}
	return d, nil
}

func (d *device) newQueue() (uintptr, error) {
	var code status
	queue := d.cl.CreateCommandQueue.Call(d.context, d.handle, queueProfiling, uintptr(unsafe.Pointer(&code)))
	return queue, failure("clCreateCommandQueue", code, driver.ErrOutOfMemory)
}

func (d *device) Info() driver.Info { return d.info }

func (d *device) MemoryInfo() (free, total uint64, err error) {
	total = d.info.TotalMemory
	return total - min(d.allocated.Load(), total), total, nil
}

func (d *device) Close() error {
	return errors.Join(
		check("clReleaseCommandQueue", d.cl.ReleaseCommandQueue.Call(d.service)),
		check("clReleaseContext", d.cl.ReleaseContext.Call(d.context)))
}
