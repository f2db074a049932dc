package metal

import (
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
)

// memory is an MTLBuffer that only the GPU reaches.
type memory struct {
	api    *api
	handle object
}

// sharedMemory is one that the host reaches too.
type sharedMemory struct {
	memory
	bytes []byte
}

// Alloc returns [driver.HostMemory] where memory is unified, so that the host reads and writes it in place.
func (d *device) Alloc(size int) (driver.Memory, error) {
	d.allocating.Lock()
	defer d.allocating.Unlock()
	// Metal would go on allocating, and then page, or fail the work that uses too much.
	if free, total, _ := d.MemoryInfo(); uint64(size) > free {
		return nil, fmt.Errorf("%w: %d of the device's %d bytes are free", driver.ErrOutOfMemory, free, total)
	}
	if d.info.IsUnifiedMemory {
		return d.AllocHost(size)
	}
	handle, err := d.newBuffer(size, storagePrivate)
	if err != nil {
		return nil, err
	}
	return &memory{d.api, handle}, nil
}

func (d *device) AllocHost(size int) (driver.HostMemory, error) {
	handle, err := d.newBuffer(size, storageShared)
	if err != nil {
		return nil, err
	}
	var address uintptr
	if d.Pooled(func() { address = d.Send(handle, d.sel.Contents) }); address == 0 {
		d.release(handle)
		return nil, fmt.Errorf("%w: Metal could not map %d bytes", driver.ErrOutOfMemory, size)
	}
	return &sharedMemory{memory{d.api, handle}, unsafe.Slice((*byte)(dl.Pointer(address)), size)}, nil
}

func (d *device) newBuffer(size int, options uintptr) (handle object, err error) {
	if uint64(size) <= d.info.Capabilities.MaxBufferSize {
		d.Pooled(func() { handle = d.Send(d.handle, d.sel.NewBuffer, uintptr(size), options) })
	}
	if handle == 0 {
		return 0, fmt.Errorf("%w: Metal gave no buffer of %d bytes", driver.ErrOutOfMemory, size)
	}
	return handle, nil
}

func (m *memory) Free() error {
	m.api.release(m.handle)
	return nil
}

func (m *sharedMemory) Bytes() []byte { return m.bytes }

// place is a byte of a buffer.
type place struct {
	buffer object
	offset int
}

func (p place) plus(bytes int) place { return place{p.buffer, p.offset + bytes} }

func (d *device) locate(m driver.Memory, offset int) place {
	switch m := m.(type) {
	case *memory:
		return place{m.handle, offset}
	case *sharedMemory:
		return place{m.handle, offset}
	}
	return place{buffer: d.scratch}
}
