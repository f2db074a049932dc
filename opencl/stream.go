package opencl

import (
	"encoding/binary"
	"errors"
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
)

// stream is an in-order command queue.
type stream struct {
	*device
	queue  uintptr
	launch []byte // reused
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

func (s *stream) Zero(dst driver.Range) error {
	pattern := new([16]byte)
	bounds := dst.Offset | dst.Size | len(pattern)
	widest := bounds & -bounds
	return s.queued("clEnqueueFillBuffer", s.cl.EnqueueFillBuffer.Call(s.queue, handleOf(dst),
		uintptr(unsafe.Pointer(pattern)), uintptr(widest), uintptr(dst.Offset), uintptr(dst.Size), 0, 0, 0))
}

// Launch passes the arguments in a constant buffer of their own: as a parameter
// they could be too large, and indexing them would copy them for each thread.
func (s *stream) Launch(loaded driver.Kernel, l *driver.Launch) error {
	k := loaded.(*kernel)
	s.launch = s.launch[:0]
	for _, r := range l.Buffers {
		s.launch = binary.LittleEndian.AppendUint64(s.launch, uint64(r.Offset))
	}
	s.launch = append(s.launch, l.Args...)
	arguments, err := s.newBuffer(memoryReadOnly|memoryCopied, len(s.launch), &s.launch[0])
	if err == nil {
		err = errors.Join(s.enqueue(k, l, arguments), s.releaseBuffer(arguments)) // the driver keeps it while it is in use
	}
	if err != nil {
		return fmt.Errorf("launching %s: %w", k.name, err)
	}
	return check("clFlush", s.cl.Flush.Call(s.queue))
}

func (s *stream) enqueue(k *kernel, l *driver.Launch, arguments uintptr) error {
	buffer := new(uintptr)
	for i := range len(l.Buffers) + 1 {
		if *buffer = arguments; i < len(l.Buffers) {
			*buffer = handleOf(l.Buffers[i])
		}
		result := s.cl.SetKernelArg.Call(k.handle, uintptr(i), unsafe.Sizeof(*buffer), uintptr(unsafe.Pointer(buffer)))
		if err := failure("clSetKernelArg", status(result), driver.ErrKernelFailed); err != nil {
			return err
		}
	}
	var threads [3]int
	for axis, groups := range l.Groups {
		threads[axis] = groups * k.groupSize[axis]
	}
	result := s.cl.EnqueueNDRangeKernel.Call(s.queue, k.handle, 3, 0, uintptr(unsafe.Pointer(&threads)), uintptr(unsafe.Pointer(&k.groupSize)), 0, 0, 0)
	return failure("clEnqueueNDRangeKernel", status(result), driver.ErrKernelFailed)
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
	return check("clReleaseCommandQueue", s.cl.ReleaseCommandQueue.Call(s.queue))
}
