package cuda

import (
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
)

type stream struct {
	context  *primaryContext
	handle   uintptr
	borrowed bool
	params   *paramBlock // made by the first launch
}

var _ driver.NativeStream = (*stream)(nil)

func (d *device) NewStream() (driver.Stream, error) {
	// Non-blocking, so that another library's use of the default stream stalls nothing here.
	s := &stream{context: d.context}
	if err := d.context.call(cuStreamCreate, uintptr(unsafe.Pointer(&s.handle)), streamNonBlocking); err != nil {
		return nil, err
	}
	return s, nil
}

// WrapStream accepts a live stream of the primary context, or 0 for its default
// stream. CUDA offers no safe way to test a handle that is neither.
func (d *device) WrapStream(handle uintptr) (driver.Stream, error) {
	if handle == streamPerThread {
		return nil, errPerThreadStream
	}
	var owner uintptr
	if err := d.context.call(cuStreamGetCtx, handle, uintptr(unsafe.Pointer(&owner))); err != nil {
		return nil, fmt.Errorf("wrapping stream %#x: %w", handle, err)
	}
	if owner != d.context.handle {
		return nil, fmt.Errorf("%w: stream %#x is not in the primary context of %s", driver.ErrInvalidArgument, handle, d.info)
	}
	return &stream{context: d.context, handle: handle, borrowed: true}, nil
}

var errPerThreadStream = fmt.Errorf("%w: the per-thread stream keeps no order for a goroutine, which moves between threads",
	driver.ErrInvalidArgument)

func (s *stream) Handle() uintptr { return s.handle }

func (s *stream) CallNative(call func(stream uintptr) error) error {
	if err := s.context.enter(); err != nil {
		return err
	}
	defer s.context.leave()
	return call(s.handle)
}

func (s *stream) Upload(dst driver.Range, src driver.HostMemory, srcOffset int) error {
	return s.context.invoke(cuMemcpyHtoDAsync, deviceAddress(dst), hostAddress(src, srcOffset), uintptr(dst.Size), s.handle)
}

func (s *stream) Download(dst driver.HostMemory, dstOffset int, src driver.Range) error {
	return s.context.invoke(cuMemcpyDtoHAsync, hostAddress(dst, dstOffset), deviceAddress(src), uintptr(src.Size), s.handle)
}

func (s *stream) Copy(dst, src driver.Range) error {
	return s.context.invoke(cuMemcpyDtoDAsync, deviceAddress(dst), deviceAddress(src), uintptr(src.Size), s.handle)
}

func (s *stream) Zero(dst driver.Range) error {
	return s.context.invoke(cuMemsetD8Async, deviceAddress(dst), 0, uintptr(dst.Size), s.handle)
}

func (s *stream) Record(e driver.Event) error {
	return s.context.invoke(cuEventRecord, e.(*event).handle, s.handle)
}

func (s *stream) Await(e driver.Event) error {
	return s.context.invoke(cuStreamWaitEvent, s.handle, e.(*event).handle, 0)
}

func (s *stream) Close() error {
	if s.borrowed {
		return nil
	}
	return unlessLost(s.context.invoke(cuStreamDestroy, s.handle))
}
