package opencl

import (
	"encoding/binary"
	"errors"
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
)

func (s *stream) Launch(loaded driver.Kernel, l *driver.Launch) error {
	k, bind := loaded.(*kernel), s.bindTranslated
	if k.foreign != nil {
		bind = s.bindForeign
	}
	err := bind(k, l)
	if err == nil {
		for axis, groups := range l.Groups {
			s.threads[axis] = groups * k.groupSize[axis]
		}
		result := s.cl.EnqueueNDRangeKernel.Call(s.queue, k.handle, 3, 0, uintptr(unsafe.Pointer(&s.threads)), uintptr(unsafe.Pointer(&k.groupSize)), 0, 0, 0)
		err = failure("clEnqueueNDRangeKernel", status(result), driver.ErrKernelFailed)
	}
	for _, buffer := range s.transient { // the driver keeps each while it is in use
		err = errors.Join(err, s.releaseBuffer(buffer))
	}
	if s.transient = s.transient[:0]; err != nil {
		return fmt.Errorf("launching %s: %w", k.name, err)
	}
	return check("clFlush", s.cl.Flush.Call(s.queue))
}

// bindTranslated passes the arguments in a constant buffer of their own: as a
// parameter they could be too large, and indexing them would copy them for each thread.
func (s *stream) bindTranslated(k *kernel, l *driver.Launch) error {
	s.arguments = s.arguments[:0]
	for i, r := range l.Buffers {
		s.arguments = binary.LittleEndian.AppendUint64(s.arguments, uint64(r.Offset))
		if err := s.setBuffer(k, i, handleOf(r)); err != nil {
			return err
		}
	}
	s.arguments = append(s.arguments, l.Args...)
	arguments, err := s.newBuffer(memoryReadOnly|memoryCopied, len(s.arguments), &s.arguments[0])
	if err != nil {
		return err
	}
	s.transient = append(s.transient, arguments)
	return s.setBuffer(k, len(l.Buffers), arguments)
}

func (s *stream) setBuffer(k *kernel, index int, buffer uintptr) error {
	s.handle = buffer
	return setParam(s.cl, k.handle, index, unsafe.Slice((*byte)(unsafe.Pointer(&s.handle)), unsafe.Sizeof(buffer)))
}

func setParam(cl *functions, kernel uintptr, index int, value []byte) error {
	result := cl.SetKernelArg.Call(kernel, uintptr(index), uintptr(len(value)), uintptr(unsafe.Pointer(&value[0])))
	return failure("clSetKernelArg", status(result), driver.ErrKernelFailed)
}
