package cuda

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

// checkRange asks the driver whether kernels on this device can use a range.
func (d *device) checkRange(address uint64, size int) error {
	var err error
	attribute := func(which uintptr, at uint64) uint64 {
		var value uint64 // A narrower attribute fills the low bytes.
		if err == nil {
			err = d.context.Call(cudalike.PointerGetAttribute, uintptr(unsafe.Pointer(&value)), which, uintptr(at))
		}
		return value
	}
	memoryType := attribute(pointerMemoryType, address)
	owner := int32(attribute(pointerDeviceOrdinal, address))
	available := attribute(pointerRangeStart, address) + attribute(pointerRangeSize, address) - address
	switch {
	case errors.Is(err, driver.ErrInvalidArgument):
		return fmt.Errorf("CUDA knows no such allocation: %w", err)
	case err != nil:
		return err
	case memoryType != memoryTypeDevice:
		return errs.BadArgument("it is not device memory")
	case int(owner) != d.Facts.Index:
		return errs.BadArgument("it is on device %d, not %d", owner, d.Facts.Index)
	case uint64(size) > available:
		return errs.BadArgument("its allocation ends after %d bytes", available)
	}
	// The range may belong to another context, or be reserved and only partly mapped.
	attribute(pointerDeviceAddress, address)
	attribute(pointerDeviceAddress, address+uint64(size)-1)
	if err != nil {
		return fmt.Errorf("the primary context cannot reach it: %w", err)
	}
	return nil
}

// WrapStream accepts a live stream of the primary context, or 0 for its default
// stream. CUDA offers no safe way to test a handle that is neither.
func (d *device) WrapStream(handle uintptr) (driver.Stream, error) {
	return d.BorrowStream(handle, func(handle uintptr) error {
		var owner uintptr
		err := d.context.Call(cuStreamGetCtx, handle, uintptr(unsafe.Pointer(&owner)))
		if err == nil && owner != d.context.handle {
			return errs.BadArgument("it is not in the primary context of %s", d.Facts)
		}
		return err
	})
}
