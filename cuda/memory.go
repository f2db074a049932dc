package cuda

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
)

// memoryAlignment is what kernels assume of an allocation. A wide load from a
// less aligned one would end the context.
const memoryAlignment = 16

type memory struct {
	context  *primaryContext
	address  uint64
	borrowed bool
}

var _ driver.Addressable = (*memory)(nil)

func (d *device) Alloc(size int) (driver.Memory, error) {
	m := &memory{context: d.context}
	if err := d.context.call(cuMemAlloc, uintptr(unsafe.Pointer(&m.address)), uintptr(size)); err != nil {
		return nil, fmt.Errorf("allocating %d bytes: %w", size, err)
	}
	return m, nil
}

func (m *memory) Address() uint64 { return m.address }

func (m *memory) Free() error {
	if m.borrowed {
		return nil
	}
	return unlessLost(m.context.invoke(cuMemFree, uintptr(m.address)))
}

// deviceAddress returns where a range starts, or 0 for one without memory.
func deviceAddress(r driver.Range) uintptr {
	if r.Memory == nil {
		return 0
	}
	return uintptr(r.Memory.(*memory).address) + uintptr(r.Offset)
}

func (d *device) WrapMemory(address uint64, size int) (driver.Memory, error) {
	if err := d.checkRange(address, size); err != nil {
		return nil, fmt.Errorf("wrapping %d bytes at %#x: %w", size, address, err)
	}
	return &memory{context: d.context, address: address, borrowed: true}, nil
}

// checkRange asks the driver whether kernels on this device can use a range.
func (d *device) checkRange(address uint64, size int) error {
	if size <= 0 || address%memoryAlignment != 0 {
		return fmt.Errorf("%w: the size must be positive and the address aligned to %d bytes",
			driver.ErrInvalidArgument, memoryAlignment)
	}
	var err error
	attribute := func(which uintptr, at uint64) uint64 {
		var value uint64 // A narrower attribute fills the low bytes.
		if err == nil {
			err = d.context.call(cuPointerGetAttribute, uintptr(unsafe.Pointer(&value)), which, uintptr(at))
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
		return fmt.Errorf("%w: it is not device memory", driver.ErrInvalidArgument)
	case int(owner) != d.info.Index:
		return fmt.Errorf("%w: it is on device %d, not %d", driver.ErrInvalidArgument, owner, d.info.Index)
	case uint64(size) > available:
		return fmt.Errorf("%w: its allocation ends after %d bytes", driver.ErrInvalidArgument, available)
	}
	// The range may belong to another context, or be reserved and only partly mapped.
	attribute(pointerDeviceAddress, address)
	attribute(pointerDeviceAddress, address+uint64(size)-1)
	if err != nil {
		return fmt.Errorf("the primary context cannot reach it: %w", err)
	}
	return nil
}

// hostMemory is page-locked, so the device copies it without staging.
type hostMemory struct {
	context *primaryContext
	address uintptr
	size    int
}

func (d *device) AllocHost(size int) (driver.HostMemory, error) {
	m := &hostMemory{context: d.context, size: size}
	err := d.context.call(cuMemHostAlloc, uintptr(unsafe.Pointer(&m.address)), uintptr(size), hostAllocPortable)
	if err != nil {
		return nil, fmt.Errorf("allocating %d pinned bytes: %w", size, err)
	}
	return m, nil
}

func (m *hostMemory) Bytes() []byte { return unsafe.Slice((*byte)(dl.Pointer(m.address)), m.size) }

func (m *hostMemory) Free() error { return unlessLost(m.context.invoke(cuMemFreeHost, m.address)) }

func hostAddress(m driver.HostMemory, offset int) uintptr {
	return m.(*hostMemory).address + uintptr(offset)
}
