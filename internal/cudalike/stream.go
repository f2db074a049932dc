package cudalike

import (
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

type stream struct {
	context  *Context
	handle   uintptr
	borrowed bool
	params   *paramBlock // made by the first launch
}

var _ driver.NativeStream = (*stream)(nil)

// NewStream returns a non-blocking stream, which another library's use of the default stream does not stall.
func (d *Device) NewStream() (driver.Stream, error) {
	s := &stream{context: d.Context}
	if err := d.Context.Call(StreamCreate, uintptr(unsafe.Pointer(&s.handle)), StreamNonBlocking); err != nil {
		return nil, err
	}
	return s, nil
}

// BorrowStream is WrapStream of [driver.StreamWrapper]. check asks the library
// whether the stream is this device's.
func (d *Device) BorrowStream(handle uintptr, check func(handle uintptr) error) (driver.Stream, error) {
	if handle == StreamPerThread {
		return nil, ErrPerThreadStream
	}
	if err := check(handle); err != nil {
		return nil, fmt.Errorf("wrapping stream %#x: %w", handle, err)
	}
	return &stream{context: d.Context, handle: handle, borrowed: true}, nil
}

// ErrPerThreadStream refuses the handle [StreamPerThread].
var ErrPerThreadStream = errs.BadArgument("the per-thread stream keeps no order for a goroutine, which moves between threads")

func (s *stream) Handle() uintptr { return s.handle }

func (s *stream) CallNative(call func(stream uintptr) error) error {
	return s.context.Do(func() error { return call(s.handle) })
}

func (s *stream) Upload(dst driver.Range, src driver.HostMemory, srcOffset int) error {
	return s.context.Invoke(CopyToDevice, deviceAddress(dst), hostAddress(src, srcOffset), uintptr(dst.Size), s.handle)
}

func (s *stream) Download(dst driver.HostMemory, dstOffset int, src driver.Range) error {
	return s.context.Invoke(CopyToHost, hostAddress(dst, dstOffset), deviceAddress(src), uintptr(src.Size), s.handle)
}

func (s *stream) Copy(dst, src driver.Range) error {
	return s.context.Invoke(CopyOnDevice, deviceAddress(dst), deviceAddress(src), uintptr(src.Size), s.handle)
}

func (s *stream) Zero(dst driver.Range) error {
	return s.context.Invoke(Memset, deviceAddress(dst), 0, uintptr(dst.Size), s.handle)
}

func (s *stream) Record(e driver.Event) error {
	return s.context.Invoke(EventRecord, e.(*event).handle, s.handle)
}

func (s *stream) Await(e driver.Event) error {
	return s.context.Invoke(StreamWaitEvent, s.handle, e.(*event).handle, 0)
}

func (s *stream) Close() error {
	if s.borrowed {
		return nil
	}
	return UnlessLost(s.context.Invoke(StreamDestroy, s.handle))
}
