package rocm

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/cudalike"
	"github.com/puregpu/puregpu/internal/errs"
)

func (d *device) WrapMemory(address uint64, size int) (driver.Memory, error) {
	return d.BorrowMemory(address, size, d.checkRange)
}

// checkRange asks HIP whether kernels on this device can use a range.
func (d *device) checkRange(address uint64, size int) error {
	var start, length uint64
	var memoryType, owner int32
	err := d.Context.Call(hipMemGetAddressRange, uintptr(unsafe.Pointer(&start)), uintptr(unsafe.Pointer(&length)), uintptr(address))
	if err == nil {
		err = d.Context.Call(cudalike.PointerGetAttribute, uintptr(unsafe.Pointer(&memoryType)), pointerMemoryType, uintptr(address))
	}
	if err == nil {
		err = d.Context.Call(cudalike.PointerGetAttribute, uintptr(unsafe.Pointer(&owner)), pointerDeviceOrdinal, uintptr(address))
	}
	onDevice := int32(memoryTypeDevice6)
	if d.hip.version.major() == 5 {
		onDevice = memoryTypeDevice5
	}
	switch available := start + length - address; {
	case errors.Is(err, driver.ErrInvalidArgument):
		return fmt.Errorf("HIP knows no such allocation: %w", err)
	case err != nil:
		return err
	case memoryType != onDevice:
		return errs.BadArgument("it is not device memory")
	case int(owner) != d.Facts.Index:
		return errs.BadArgument("it is on device %d, not %d", owner, d.Facts.Index)
	case uint64(size) > available:
		return errs.BadArgument("its allocation ends after %d bytes", available)
	}
	return nil
}

// WrapStream accepts a live stream of this device, or 0 for its default stream.
func (d *device) WrapStream(handle uintptr) (driver.Stream, error) {
	return d.BorrowStream(handle, func(handle uintptr) error {
		return d.Context.Do(func() error {
			if owner := d.hip.api.Invoke(hipGetStreamDeviceId, handle); int(owner) != d.Facts.Index {
				return errs.BadArgument("it is not a stream of %s", d.Facts)
			}
			return nil
		})
	})
}
