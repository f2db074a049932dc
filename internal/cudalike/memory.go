package cudalike

import (
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/errs"
)

// memoryAlignment is what kernels assume of an allocation. A wide load from a
// less aligned one would end the context.
const memoryAlignment = 16

type memory struct {
	context  *Context
	address  uint64
	borrowed bool
}

var _ driver.Addressable = (*memory)(nil)

// Alloc allocates device memory.
func (d *Device) Alloc(size int) (driver.Memory, error) {
	m := &memory{context: d.Context}
	if err := d.Context.Call(MemAlloc, uintptr(unsafe.Pointer(&m.address)), uintptr(size)); err != nil {
		return nil, fmt.Errorf("allocating %d bytes: %w", size, err)
	}
	return m, nil
}

func (m *memory) Address() uint64 { return m.address }

func (m *memory) Free() error {
	if m.borrowed {
		return nil
	}
	return UnlessLost(m.context.Invoke(MemFree, uintptr(m.address)))
}

// deviceAddress returns where a range starts, or 0 for one without memory.
func deviceAddress(r driver.Range) uintptr {
	if r.Memory == nil {
		return 0
	}
	return uintptr(r.Memory.(*memory).address) + uintptr(r.Offset)
}

// BorrowMemory is WrapMemory of [driver.MemoryWrapper]. Once the range is known to
// be aligned and not empty, check asks the library whether kernels can use it.
func (d *Device) BorrowMemory(address uint64, size int, check func(address uint64, size int) error) (driver.Memory, error) {
	var err error
	if size <= 0 || address%memoryAlignment != 0 {
		err = errs.BadArgument("the size must be positive and the address aligned to %d bytes", memoryAlignment)
	} else if err = check(address, size); err == nil {
		return &memory{context: d.Context, address: address, borrowed: true}, nil
	}
	return nil, fmt.Errorf("wrapping %d bytes at %#x: %w", size, address, err)
}

// hostMemory is page-locked, so the device copies it without staging.
type hostMemory struct {
	context *Context
	address uintptr
	size    int
}

// AllocHost allocates pinned memory.
func (d *Device) AllocHost(size int) (driver.HostMemory, error) {
	m := &hostMemory{context: d.Context, size: size}
	err := d.Context.Call(HostAlloc, uintptr(unsafe.Pointer(&m.address)), uintptr(size), hostAllocPortable)
	if err != nil {
		return nil, fmt.Errorf("allocating %d pinned bytes: %w", size, err)
	}
	return m, nil
}

func (m *hostMemory) Bytes() []byte { return unsafe.Slice((*byte)(dl.Pointer(m.address)), m.size) }

func (m *hostMemory) Free() error { return UnlessLost(m.context.Invoke(HostFree, m.address)) }

func hostAddress(m driver.HostMemory, offset int) uintptr {
	return m.(*hostMemory).address + uintptr(offset)
}
