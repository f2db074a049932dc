package metal

import (
	_ "embed"
	"encoding/binary"
	"fmt"

	"github.com/puregpu/puregpu/driver"
)

//go:embed mover.metal
var moverSource string

const (
	moverThreads   = 256
	maxMoverGroups = 4096
	// leastSplit is the size from which a blit for the aligned middle of a range repays its own encoder.
	leastSplit = 64 << 10
)

func (a *adapter) loadMover() (*kernel, error) {
	library, err := a.compile(moverSource, kernelLanguage)
	if err != nil {
		return nil, err
	}
	return a.newKernel(library, &driver.Program{GroupSize: [3]int{moverThreads, 1, 1}})
}

func (d *device) needMover() (_ *kernel, err error) {
	d.moverMu.Lock()
	defer d.moverMu.Unlock()
	if d.mover == nil {
		if d.Pooled(func() { d.mover, err = d.loadMover() }); err != nil {
			return nil, fmt.Errorf("loading the kernel for unaligned copies: %w", err)
		}
	}
	return d.mover, nil
}

func (s *stream) Upload(dst driver.Range, src driver.HostMemory, srcOffset int) error {
	return s.Copy(dst, driver.Range{Memory: src, Offset: srcOffset, Size: dst.Size})
}

func (s *stream) Download(dst driver.HostMemory, dstOffset int, src driver.Range) error {
	return s.Copy(driver.Range{Memory: dst, Offset: dstOffset, Size: src.Size}, src)
}

func (s *stream) Copy(dst, src driver.Range) error {
	return s.transfer(s.device.locate(dst.Memory, dst.Offset), s.device.locate(src.Memory, src.Offset), dst.Size)
}

func (s *stream) Zero(dst driver.Range) error {
	return s.transfer(s.device.locate(dst.Memory, dst.Offset), place{offset: dst.Offset}, dst.Size)
}

// transfer copies size bytes, or clears them if src has no buffer.
func (s *stream) transfer(dst, src place, size int) (err error) {
	head := min(-dst.offset&(blitAlignment-1), size)
	middle := (size - head) &^ (blitAlignment - 1)
	if (dst.offset-src.offset)%blitAlignment != 0 || middle < min(size, leastSplit) {
		head, middle = size, 0
	}
	var mover *kernel
	if middle < size {
		if mover, err = s.device.needMover(); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if middle > 0 {
		s.list.blit(dst.plus(head), src.plus(head), middle)
	}
	s.move(mover, dst, src, head)
	s.move(mover, dst.plus(head+middle), src.plus(head+middle), size-head-middle)
	return s.added(size / bytesPerWork)
}

// move adds a launch of mover.metal, unless size is 0.
func (s *stream) move(mover *kernel, dst, src place, size int) {
	if size == 0 {
		return
	}
	list, clears := &s.list, 0
	if src.buffer == 0 {
		src.buffer, clears = s.device.scratch, 1
	}
	list.bindBuffer(place{buffer: dst.buffer})
	list.bindBuffer(place{buffer: src.buffer})
	start := len(list.bytes)
	for _, field := range [...]int{dst.offset, src.offset, size, clears} {
		list.bytes = binary.LittleEndian.AppendUint64(list.bytes, uint64(field))
	}
	list.bindBytes(start)
	list.dispatch(mover, [3]int{min((size+moverThreads-1)/moverThreads, maxMoverGroups), 1, 1})
}
