package cuda

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/cudalike"
	"github.com/puregpu/puregpu/internal/errs"
)

// Runtime is NVIDIA's runtime library, libcudart, at work in the primary context
// of one device. Nothing else in puregpu needs it.
//
// Its addresses and streams can be wrapped through [driver.MemoryWrapper] and
// [driver.StreamWrapper], and it accepts those of [driver.Addressable] and
// [driver.NativeStream]. A stream is a live handle, or 0 for the default stream,
// which is not ordered with the streams that this package makes.
//
// It is safe for concurrent use.
type Runtime struct {
	api     *cudalike.Library
	version Version

	mu      sync.RWMutex
	context *primaryContext // nil after Close
}

// RuntimeVersion returns the version of the installed runtime library, which
// needs no GPU, or [driver.ErrBackendNotAvail] if there is none.
func (d *Driver) RuntimeVersion() (Version, error) {
	api, err := d.made().bindRuntime()
	if err != nil {
		return 0, err
	}
	var version int32
	err = api.Call(cudaRuntimeGetVersion, uintptr(unsafe.Pointer(&version)))
	return Version(version), unavailable(err)
}

// OpenRuntime binds the runtime library, of CUDA 11, 12 or 13, to a device. It
// looks on the system's library path, and then in the toolkit that CUDA_PATH or
// CUDA_HOME names or at /usr/local/cuda. Without the library, the driver or the
// device it returns [driver.ErrBackendNotAvail].
func (d *Driver) OpenRuntime(index int) (*Runtime, error) {
	api, err := d.made().bindRuntime()
	if err != nil {
		return nil, err
	}
	// This is the cheapest call that makes the runtime look for the driver.
	var count int32
	if err := api.Call(cudaGetDeviceCount, uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, unavailable(err)
	}
	version, err := d.RuntimeVersion()
	if err != nil {
		return nil, err
	}
	s, _, err := d.find(index)
	if err != nil {
		return nil, err
	}
	context, err := retainContext(s.api, index)
	if err != nil {
		return nil, unavailable(err)
	}
	return &Runtime{api: api, version: version, context: context}, nil
}

func (r *Runtime) orClosed() *Runtime {
	if r == nil {
		return &Runtime{}
	}
	return r
}

// call calls f with the context current. The runtime adopts a current context,
// which spares the lasting change to the thread that cudaSetDevice would make.
//
//go:uintptrescapes
func (r *Runtime) call(f cudalike.Function, args ...uintptr) error {
	r = r.orClosed()
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.context == nil {
		return fmt.Errorf("CUDA runtime: %w", driver.ErrSessionClosed)
	}
	return r.context.Do(func() error {
		err := r.api.Call(f, args...)
		if err != nil {
			// The thread remembers the error, and another library would take it for its own.
			r.api.Invoke(cudaGetLastError)
		}
		return err
	})
}

// Version returns the version of the runtime library.
func (r *Runtime) Version() Version { return r.orClosed().version }

// Malloc allocates device memory and returns its address.
func (r *Runtime) Malloc(size int) (address uint64, err error) {
	if err := checkSize(size); err != nil {
		return 0, err
	}
	if err := r.call(cudaMalloc, uintptr(unsafe.Pointer(&address)), uintptr(size)); err != nil {
		return 0, err
	}
	return address, nil
}

// Free releases memory from Malloc.
func (r *Runtime) Free(address uint64) error {
	return cudalike.UnlessLost(r.call(cudaFree, uintptr(address)))
}

// Upload copies src to the device after the stream's earlier work, and waits.
func (r *Runtime) Upload(dst uint64, src []byte, stream uintptr) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	return r.copyAndWait(uintptr(dst), pin(&pinner, src), len(src), copyHostToDevice, stream)
}

// Download fills dst from the device after the stream's earlier work, and waits.
func (r *Runtime) Download(dst []byte, src uint64, stream uintptr) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	return r.copyAndWait(pin(&pinner, dst), uintptr(src), len(dst), copyDeviceToHost, stream)
}

func (r *Runtime) copyAndWait(dst, src uintptr, size int, direction, stream uintptr) error {
	if err := checkWork(size, stream); err != nil {
		return err
	}
	if err := r.call(cudaMemcpyAsync, dst, src, uintptr(size), direction, stream); err != nil {
		return err
	}
	return r.SyncStream(stream)
}

// Copy queues a copy between two ranges of device memory that do not overlap.
func (r *Runtime) Copy(dst, src uint64, size int, stream uintptr) error {
	if err := checkWork(size, stream); err != nil {
		return err
	}
	return r.call(cudaMemcpyAsync, uintptr(dst), uintptr(src), uintptr(size), copyDeviceToDevice, stream)
}

// Memset queues the filling of device memory with a byte.
func (r *Runtime) Memset(dst uint64, value byte, size int, stream uintptr) error {
	if err := checkWork(size, stream); err != nil {
		return err
	}
	return r.call(cudaMemsetAsync, uintptr(dst), uintptr(value), uintptr(size), stream)
}

// NewStream returns the handle of a new non-blocking stream.
func (r *Runtime) NewStream() (stream uintptr, err error) {
	if err := r.call(cudaStreamCreateWithFlags, uintptr(unsafe.Pointer(&stream)), cudalike.StreamNonBlocking); err != nil {
		return 0, err
	}
	return stream, nil
}

// SyncStream waits for the work on a stream.
func (r *Runtime) SyncStream(stream uintptr) error {
	if err := checkWork(0, stream); err != nil {
		return err
	}
	return r.call(cudaStreamSynchronize, stream)
}

// DestroyStream releases a stream from NewStream.
func (r *Runtime) DestroyStream(stream uintptr) error {
	return cudalike.UnlessLost(r.call(cudaStreamDestroy, stream))
}

// Close lets go of the primary context. Release memory and streams first.
// Afterwards Close does nothing, and other calls give [driver.ErrSessionClosed].
func (r *Runtime) Close() error {
	r = r.orClosed()
	r.mu.Lock()
	defer r.mu.Unlock()
	context := r.context
	if context == nil {
		return nil
	}
	r.context = nil
	return context.release()
}

// pin returns the address of data, which stays valid until the pinner is released.
func pin(pinner *runtime.Pinner, data []byte) uintptr {
	if len(data) == 0 {
		return 0
	}
	pinner.Pin(&data[0])
	return uintptr(unsafe.Pointer(&data[0]))
}

func checkSize(size int) error {
	if size < 0 {
		return errs.BadArgument("negative size %d", size)
	}
	return nil
}

func checkWork(size int, stream uintptr) error {
	if stream == cudalike.StreamPerThread {
		return cudalike.ErrPerThreadStream
	}
	return checkSize(size)
}
