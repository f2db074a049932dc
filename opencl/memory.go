package opencl

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
)

type memory struct {
	device *device
	handle uintptr
	size   int
}

func (d *device) newBuffer(flags uintptr, size int, contents *byte) (uintptr, error) {
	var code status
	handle := d.cl.CreateBuffer.Call(d.context, flags, uintptr(size), uintptr(unsafe.Pointer(contents)), uintptr(unsafe.Pointer(&code)))
	return handle, failure("clCreateBuffer", code, driver.ErrOutOfMemory)
}

func (d *device) releaseBuffer(handle uintptr) error {
	return check("clReleaseMemObject", d.cl.ReleaseMemObject.Call(handle))
}

func (d *device) Alloc(size int) (_ driver.Memory, err error) {
	m := &memory{device: d, size: size}
	if d.allocated.Add(uint64(size)) > d.info.TotalMemory {
		err = fmt.Errorf("%w: the device has %d bytes", driver.ErrOutOfMemory, d.info.TotalMemory)
	} else if m.handle, err = d.newBuffer(memoryReadWrite, size, nil); err == nil {
		err = m.commit()
	}
	if err != nil {
		return nil, errors.Join(err, m.Free())
	}
	return m, nil
}

// commit makes the driver allocate now. Most wait for the first use, and would fail a launch.
func (m *memory) commit() error {
	d := m.device
	result := d.cl.EnqueueMigrateMemObjects.Call(d.service, 1, uintptr(unsafe.Pointer(&m.handle)), migrateUndefined, 0, 0, 0)
	if status(result) == success {
		result = d.cl.Finish.Call(d.service)
	}
	return failure("clEnqueueMigrateMemObjects", status(result), driver.ErrOutOfMemory)
}

func (m *memory) Free() error {
	if m.device.allocated.Add(-uint64(m.size)); m.handle == 0 {
		return nil
	}
	return m.device.releaseBuffer(m.handle)
}

func handleOf(r driver.Range) uintptr {
	if r.Memory == nil {
		return 0
	}
	return r.Memory.(*memory).handle
}

// hostMemory is a buffer that stays mapped, which is how OpenCL gives pinned memory.
type hostMemory struct {
	device          *device
	handle, address uintptr
	size            int
}

func (d *device) AllocHost(size int) (driver.HostMemory, error) {
	handle, err := d.newBuffer(memoryReadWrite|memoryOnHost, size, nil)
	if err != nil {
		return nil, err
	}
	const blocking = 1
	var code status
	address := d.cl.EnqueueMapBuffer.Call(d.service, handle, blocking, mapRead|mapWrite, 0, uintptr(size), 0, 0, 0, uintptr(unsafe.Pointer(&code)))
	if err := failure("clEnqueueMapBuffer", code, driver.ErrOutOfMemory); err != nil {
		return nil, errors.Join(err, d.releaseBuffer(handle))
	}
	return &hostMemory{d, handle, address, size}, nil
}

func (m *hostMemory) Bytes() []byte { return unsafe.Slice((*byte)(dl.Pointer(m.address)), m.size) }

func (m *hostMemory) Free() error {
	d := m.device
	return errors.Join(
		check("clEnqueueUnmapMemObject", d.cl.EnqueueUnmapMemObject.Call(d.service, m.handle, m.address, 0, 0, 0)),
		check("clFinish", d.cl.Finish.Call(d.service)),
		d.releaseBuffer(m.handle))
}
