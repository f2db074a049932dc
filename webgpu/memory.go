package webgpu

import (
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/ints"
)

const (
	// wordSize divides every offset and size that WebGPU takes.
	wordSize = 4
	// vectorSize is that of a kernel's widest access.
	vectorSize = 16
)

type memory struct {
	device *device
	handle handle
	size   int
}

func (d *device) newBuffer(usage uint64, size int) (buffer handle, err error) {
	err = checked(driver.ErrOutOfMemory, func() {
		buffer = d.wgpu.DeviceCreateBuffer.Call(d.handle, uintptr(unsafe.Pointer(&bufferDescriptor{usage: usage, size: uint64(size)})))
	})
	if lost := d.usable(); lost != nil {
		err = lost
	}
	if err != nil {
		release(d.wgpu.BufferRelease, buffer)
		return 0, err
	}
	return buffer, nil
}

func (d *device) newMemory(size int) (*memory, error) {
	size = ints.RoundUp(size, vectorSize)
	buffer, err := d.newBuffer(usageStorage|usageCopySource|usageCopyTarget, size)
	if err != nil {
		return nil, err
	}
	return &memory{d, buffer, size}, nil
}

func (d *device) Alloc(size int) (driver.Memory, error) {
	if limit := d.info.Capabilities.MaxBufferSize; uint64(size) > limit {
		return nil, fmt.Errorf("%w: %d bytes are over the limit of %d for one buffer", driver.ErrOutOfMemory, size, limit)
	}
	m, err := d.newMemory(size)
	if err != nil {
		return nil, err
	}
	d.allocated.Add(uint64(m.size))
	return m, nil
}

func (m *memory) Free() error {
	m.device.allocated.Add(-uint64(m.size))
	release(m.device.wgpu.BufferRelease, m.handle)
	return nil
}

func (m *memory) whole() groupEntry { return groupEntry{buffer: m.handle, size: uint64(m.size)} }

// hostMemory is ordinary memory, since WebGPU cannot use a buffer while it is mapped.
type hostMemory []byte

func (d *device) AllocHost(size int) (driver.HostMemory, error) {
	if uint64(size) > d.info.TotalMemory { // Go's allocator would end the process
		return nil, fmt.Errorf("%w: %d bytes are more than the device has", driver.ErrOutOfMemory, size)
	}
	return new(hostMemory(make([]byte, ints.RoundUp(size, vectorSize))[:size:size])), nil
}

func (m *hostMemory) Bytes() []byte { return *m }

func (m *hostMemory) Free() error {
	*m = nil
	return nil
}
