package cuda

import (
	"unsafe"

	"github.com/puregpu/puregpu/driver"
)

type device struct {
	context *primaryContext
	info    driver.Info
}

var (
	_ driver.MemoryWrapper = (*device)(nil)
	_ driver.StreamWrapper = (*device)(nil)
)

func (d *device) Info() driver.Info { return d.info }

func (d *device) MemoryInfo() (free, total uint64, err error) {
	err = d.context.call(cuMemGetInfo, uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, total, err
}

func (d *device) Close() error { return d.context.release() }
