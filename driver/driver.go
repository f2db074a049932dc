// Package driver is the contract between puregpu and its backends. A backend
// knows no operation: it allocates, copies, loads and launches.
//
// Package gpu/device, the only caller, owns validation, pooling, staging and
// ordering, so a backend may rely on these rules:
//
//   - Sizes are positive, and ranges lie inside their memory. The two ranges of
//     a copy do not overlap.
//   - Objects come from the device that they are used with, are released once,
//     and are released only when no queued work uses them.
//   - Calls to the methods of a device's streams never overlap, but come from
//     any goroutine. Every other method may be called at any time.
//   - Device.Close comes last, after every object is released.
//
// In return, a backend never panics or aborts, and each error wraps one of this
// package's sentinels.
package driver

import "time"

// Driver finds and opens the devices of one backend.
type Driver interface {
	Backend() Backend
	// Requirements says what the backend looks for on this platform.
	Requirements() Requirements
	// Devices lists at least one device, or returns ErrBackendNotAvail with the reason.
	Devices() ([]Info, error)
	// Open opens the device with the given index. A device may be open several times.
	Open(index int) (Device, error)
}

// Requirements is a backend's advice to a user on whose machine it does not start.
type Requirements struct {
	Libraries []string `json:"libraries,omitempty"` // in the order tried
	Install   string   `json:"install,omitempty"`   // what provides them
}

// Device is an open device.
type Device interface {
	Info() Info
	MemoryInfo() (free, total uint64, err error)
	// Alloc returns memory with undefined contents, aligned to at least 16 bytes.
	Alloc(size int) (Memory, error)
	// AllocHost returns host memory that the device copies to and from at full speed.
	AllocHost(size int) (HostMemory, error)
	NewStream() (Stream, error)
	// NewEvent returns an event. Only a timed one supports Since.
	NewEvent(timed bool) (Event, error)
	Load(p *Program) (Kernel, error)
	Close() error
}

// Memory is one allocation on a device.
type Memory interface {
	Free() error
}

// HostMemory is an allocation that the host reads and writes directly. The
// Memory of a device that computes in the host's memory implements it too.
type HostMemory interface {
	Memory
	Bytes() []byte
}

// Range is a span of device memory, in bytes. In a launch it may be empty, and
// Memory is then nil.
type Range struct {
	Memory       Memory
	Offset, Size int
}

// Commands is the work that a stream queues, or a graph records.
type Commands interface {
	// Upload copies dst.Size bytes from src, starting at srcOffset.
	Upload(dst Range, src HostMemory, srcOffset int) error
	// Download copies src.Size bytes to dst, starting at dstOffset.
	Download(dst HostMemory, dstOffset int, src Range) error
	// Copy copies between two ranges of equal size.
	Copy(dst, src Range) error
	// Zero clears a range of any alignment.
	Zero(dst Range) error
	// Launch queues a kernel. It keeps no reference to l or to l's slices.
	Launch(k Kernel, l *Launch) error
}

// Stream is a queue. Its methods add work and return without waiting; the work
// runs in order, and starts without any further call.
type Stream interface {
	Commands
	// Record makes e stand for all work queued so far. An event is recorded
	// again only after it is done, but another stream's Await may still be queued.
	Record(e Event) error
	// Await holds back later work until what e now stands for is done.
	Await(e Event) error
	// Close releases a stream, which is idle unless Record has failed on it. The
	// memory that its work uses is freed later, which must then be safe.
	Close() error
}

// Event marks a point in a stream. It is recorded before any other use but Close.
type Event interface {
	// Done reports, without blocking, whether the work has finished.
	Done() (bool, error)
	// Wait blocks until the work has finished and its downloads are visible.
	// After an error, the work no longer touches memory.
	Wait() error
	// Since returns the device's time from start to this event. Both are done.
	Since(start Event) (time.Duration, error)
	// Close releases an event that is done. An Await on it may still be queued.
	Close() error
}

// Kernel is a loaded program.
type Kernel interface {
	Close() error
}
