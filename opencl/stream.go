package opencl

import (
	"unsafe"

	"github.com/puregpu/puregpu/driver"
)

// stream is an in-order command queue.
type stream struct {
	*device
	queue uintptr
	// What launches reuse.
	arguments []byte
	transient []uintptr // buffers that are released once the launch is queued
	handle    uintptr
	threads   [3]int
}

func (d *device) NewStream() (driver.Stream, error) {
	queue, err := d.newQueue()
	if err != nil {
		return nil, err
	}
	return &stream{device: d, queue: queue}, nil
}

// queued checks a command and flushes it, without which a driver may hold it back for ever.
func (s *stream) queued(function string, result uintptr) error {
	if err := check(function, result); err != nil {
		return err
	}
	return check("clFlush", s.cl.Flush.Call(s.queue))
}

func addressIn(m driver.HostMemory, offset int) uintptr {
	return m.(*hostMemory).address + uintptr(offset)
}

func (s *stream) Upload(dst driver.Range, src driver.HostMemory, srcOffset int) error {
	return s.queued("clEnqueueWriteBuffer",
		s.cl.EnqueueWriteBuffer.Call(s.queue, handleOf(dst), 0, uintptr(dst.Offset), uintptr(dst.Size), addressIn(src, srcOffset), 0, 0, 0))
}

func (s *stream) Download(dst driver.HostMemory, dstOffset int, src driver.Range) error {
	return s.queued("clEnqueueReadBuffer",
		s.cl.EnqueueReadBuffer.Call(s.queue, handleOf(src), 0, uintptr(src.Offset), uintptr(src.Size), addressIn(dst, dstOffset), 0, 0, 0))
}

func (s *stream) Copy(dst, src driver.Range) error {
	return s.queued("clEnqueueCopyBuffer",
		s.cl.EnqueueCopyBuffer.Call(s.queue, handleOf(src), handleOf(dst), uintptr(src.Offset), uintptr(dst.Offset), uintptr(src.Size), 0, 0, 0))
}

var zeros [16]byte

func (s *stream) Zero(dst driver.Range) error {
	bounds := dst.Offset | dst.Size | len(zeros)
	widest := bounds & -bounds
	return s.queued("clEnqueueFillBuffer", s.cl.EnqueueFillBuffer.Call(s.queue, handleOf(dst),
		uintptr(unsafe.Pointer(&zeros)), uintptr(widest), uintptr(dst.Offset), uintptr(dst.Size), 0, 0, 0))
}

func (s *stream) Record(marker driver.Event) error {
	e := marker.(*event)
	if err := e.Close(); err != nil {
		return err
	}
	return s.queued("clEnqueueMarkerWithWaitList", s.cl.EnqueueMarkerWithWaitList.Call(s.queue, 0, 0, uintptr(unsafe.Pointer(&e.handle))))
}

func (s *stream) Await(marker driver.Event) error {
	e := marker.(*event)
	return s.queued("clEnqueueBarrierWithWaitList", s.cl.EnqueueBarrierWithWaitList.Call(s.queue, 1, uintptr(unsafe.Pointer(&e.handle)), 0))
}

func (s *stream) Close() error {
	s.cl.Finish.Call(s.queue) // work is left only after a failure, which has been reported
	return check("clReleaseCommandQueue", s.cl.ReleaseCommandQueue.Call(s.queue))
}
