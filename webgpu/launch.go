package webgpu

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/ints"
)

// The words that start the uniform buffer. The first two are zeros that a compiler cannot know.
const (
	watchRoundsWord = 2
	kernelWord      = 3
	headerWords     = 4
)

// usualBuffers is how many bindings a launch lists without allocating.
const usualBuffers = 9

// Launch binds whole allocations and passes the offsets, which may then have any alignment.
func (s *stream) Launch(loaded driver.Kernel, l *driver.Launch) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	k := loaded.(*kernel)
	if k.foreign {
		err = s.launchForeign(k, l)
	} else {
		err = s.launchTranslated(k, l)
	}
	if err != nil {
		return fmt.Errorf("launching %s: %w", k.name, err)
	}
	return nil
}

func (s *stream) launchTranslated(k *kernel, l *driver.Launch) error {
	buffers := make([]groupEntry, 0, usualBuffers)
	for _, r := range l.Buffers {
		if r.Memory == nil {
			r.Memory = s.nothing
		}
		buffers = append(buffers, r.Memory.(*memory).whole())
	}
	argsAt := wordSize * (headerWords + len(buffers))
	b, slot, err := s.bindUniform(argsAt+len(l.Args), buffers...)
	if err != nil {
		return err
	}
	binary.LittleEndian.PutUint32(slot[wordSize*watchRoundsWord:], 2)
	binary.LittleEndian.PutUint32(slot[wordSize*kernelWord:], k.number)
	for i, r := range l.Buffers {
		binary.LittleEndian.PutUint32(slot[wordSize*(headerWords+i):], uint32(r.Offset))
	}
	copy(slot[argsAt:], l.Args)
	if s.watch != nil {
		s.entries, b.watched = append(s.entries, s.watch.whole()), true
	}
	return s.dispatch(b, k, l.Groups, driver.ErrKernelFailed)
}

// launchForeign gives the kernel a batch of its own. The library compares a binding's size
// with the shader's only when a batch is finished, and then refuses all of that batch.
func (s *stream) launchForeign(k *kernel, l *driver.Launch) error {
	buffers, alignment := make([]groupEntry, 0, usualBuffers), int(s.limits.minStorageBufferOffsetAlignment)
	for i, r := range l.Buffers {
		if r.Size == 0 || r.Offset%alignment != 0 {
			return errs.BadArgument("buffer %d is empty, or does not start at a multiple of %d bytes", i, alignment)
		}
		buffers = append(buffers, groupEntry{buffer: handleOf(r), offset: uint64(r.Offset), size: uint64(ints.RoundUp(r.Size, wordSize))})
	}
	s.submit()
	b, slot, err := s.bindUniform(max(len(l.Args), 1), buffers...)
	if err != nil {
		return err
	}
	copy(slot, l.Args)
	if err := s.dispatch(b, k, l.Groups, driver.ErrInvalidArgument); err != nil {
		return err
	}
	return s.trySubmit(driver.ErrInvalidArgument)
}

// bindUniform sets the next dispatch's bindings to the buffers, and then a slot of scratch that it returns.
func (s *stream) bindUniform(size int, buffers ...groupEntry) (*batch, []byte, error) {
	size = ints.RoundUp(size, vectorSize)
	b, err := s.batchFor(s, size)
	if err != nil {
		return nil, nil, err
	}
	offset, slot := s.stage(size)
	s.entries = append(append(s.entries[:0], buffers...), groupEntry{buffer: s.scratch, offset: uint64(offset), size: uint64(size)})
	return b, slot, nil
}

// dispatch adds nothing to the batch if the library refuses the bindings.
func (d *device) dispatch(b *batch, k *kernel, groups [3]int, kind error) error {
	for i := range d.entries {
		d.entries[i].binding = uint32(i)
	}
	d.descriptor = groupDescriptor{layout: k.layout, entryCount: len(d.entries), entries: &d.entries[0]}
	var group handle
	err := checked(kind, func() { group = d.call(d.wgpu.DeviceCreateBindGroup, d.handle, uintptr(unsafe.Pointer(&d.descriptor))) })
	if err == nil {
		err = checked(kind, func() {
			if b.pass == 0 {
				b.pass = d.call(d.wgpu.CommandEncoderBeginComputePass, b.encoder, 0)
			}
			d.call(d.wgpu.ComputePassEncoderSetPipeline, b.pass, k.pipeline)
			d.call(d.wgpu.ComputePassEncoderSetBindGroup, b.pass, 0, group, 0, 0)
			d.call(d.wgpu.ComputePassEncoderDispatchWorkgroups, b.pass, uintptr(groups[0]), uintptr(groups[1]), uintptr(groups[2]))
		})
	}
	d.call(d.wgpu.BindGroupRelease, group)
	return err
}
