package cudalike

import (
	"unsafe"

	"github.com/puregpu/puregpu/driver"
)

// Device is a [driver.Device] but for Load and Close.
type Device struct {
	Context *Context
	Facts   driver.Info
	// EndOfOptions ends the options of LaunchKernel.
	EndOfOptions uintptr
}

// Info returns d.Facts.
func (d *Device) Info() driver.Info { return d.Facts }

// MemoryInfo returns the bytes that are free, and those that there are.
func (d *Device) MemoryInfo() (free, total uint64, err error) {
	err = d.Context.Call(MemGetInfo, uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, total, err
}

// Query reads the facts of a device without a context, which would take some of
// its memory. The first failure stays in Err.
type Query struct {
	Name   string
	Memory uint64
	Err    error

	api    *Library
	handle int32
}

// NewQuery starts with the name and the memory of the device with the given index.
func NewQuery(api *Library, index int) *Query {
	q := &Query{api: api}
	var name [256]byte
	q.Err = api.Call(DeviceGet, uintptr(unsafe.Pointer(&q.handle)), uintptr(index))
	if q.Err == nil {
		q.Err = api.Call(DeviceGetName, uintptr(unsafe.Pointer(&name[0])), uintptr(len(name)), uintptr(q.handle))
	}
	if q.Err == nil {
		q.Err = api.Call(DeviceTotalMem, uintptr(unsafe.Pointer(&q.Memory)), uintptr(q.handle))
	}
	q.Name = CString(name[:])
	return q
}

// Attribute returns an attribute, by the vendor's number for it.
func (q *Query) Attribute(which uintptr) int {
	var value int32
	if q.Err == nil {
		q.Err = q.api.Call(DeviceGetAttribute, uintptr(unsafe.Pointer(&value)), which, uintptr(q.handle))
	}
	return int(value)
}
