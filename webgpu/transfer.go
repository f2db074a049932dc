package webgpu

import (
	"cmp"
	"encoding/binary"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/ints"
)

// WebGPU copies and clears whole words, and copies only between different buffers.
// Two small kernels do the rest.

const (
	// maxStagedUpload is the most that travels through scratch, without ending the batch.
	maxStagedUpload = 16 << 10
	// The mover's grid has rows of moverRow groups, of moverGroup threads for one word each.
	moverGroup, moverRow = 256, 1024
)

// split cuts a range into the bytes before its first whole word, those words, and the rest.
func split(r driver.Range) (head, words, tail driver.Range) {
	head, words, tail = r, r, r
	head.Size = min(-r.Offset&(wordSize-1), r.Size)
	words.Offset, words.Size = r.Offset+head.Size, (r.Size-head.Size)&^(wordSize-1)
	tail.Offset, tail.Size = words.Offset+words.Size, r.Size-head.Size-words.Size
	return head, words, tail
}

func handleOf(r driver.Range) handle { return r.Memory.(*memory).handle }

func (d *device) copyWords(b *batch, dst handle, dstOffset int, src handle, srcOffset, size int) error {
	return d.encode(b, func() {
		d.call(d.wgpu.CommandEncoderCopyBufferToBuffer, b.encoder, src, uintptr(srcOffset), dst, uintptr(dstOffset), uintptr(size))
	})
}

// Upload reads src at once, so it waits in the rare case that a queued download still has to write there.
func (s *stream) Upload(dst driver.Range, src driver.HostMemory, srcOffset int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	bytes := src.Bytes()[srcOffset:][:dst.Size]
	s.awaitDownloadsTo(bytes)
	head, words, tail := split(dst)
	return cmp.Or(s.uploadWords(words, bytes[head.Size:][:words.Size]), s.patch(head, bytes), s.patch(tail, bytes[dst.Size-tail.Size:]))
}

func (s *stream) uploadWords(dst driver.Range, bytes []byte) error {
	if len(bytes) == 0 {
		return nil
	}
	if len(bytes) <= maxStagedUpload {
		b, err := s.batchFor(s, len(bytes))
		if err != nil {
			return err
		}
		offset, slot := s.stage(len(bytes))
		copy(slot, bytes)
		return s.copyWords(b, handleOf(dst), dst.Offset, s.scratch, offset, dst.Size)
	}
	s.submit() // the write happens before the next submission's commands
	if _, err := s.batchFor(s, 0); err != nil {
		return err
	}
	return checked(driver.ErrOutOfMemory, func() {
		s.wgpu.QueueWriteBuffer.Call(s.queue, handleOf(dst), uintptr(dst.Offset), uintptr(unsafe.Pointer(&bytes[0])), uintptr(dst.Size))
	})
}

func (s *stream) Download(dst driver.HostMemory, dstOffset int, src driver.Range) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	b, err := s.batchFor(s, 0)
	if err != nil {
		return err
	}
	return s.download(b, dst.Bytes()[dstOffset:][:src.Size], handleOf(src), src.Offset)
}

func (s *stream) Copy(dst, src driver.Range) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if dst.Memory == src.Memory || (dst.Offset|src.Offset|dst.Size)%wordSize != 0 {
		groups := ints.RoundUp(dst.Offset%wordSize+dst.Size, wordSize*moverGroup) / (wordSize * moverGroup)
		grid := [3]int{min(groups, moverRow), ints.RoundUp(groups, moverRow) / moverRow, 1}
		return s.runOwn(&s.mover, "move_bytes", grid, [3]int{dst.Offset, src.Offset, dst.Size}, dst, src)
	}
	b, err := s.batchFor(s, 0)
	if err != nil {
		return err
	}
	return s.copyWords(b, handleOf(dst), dst.Offset, handleOf(src), src.Offset, dst.Size)
}

func (s *stream) Zero(dst driver.Range) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	head, words, tail := split(dst)
	var zeros [wordSize]byte
	if err := cmp.Or(s.patch(head, zeros[:]), s.patch(tail, zeros[:])); err != nil || words.Size == 0 {
		return err
	}
	b, err := s.batchFor(s, 0)
	if err != nil {
		return err
	}
	return s.encode(b, func() {
		s.call(s.wgpu.CommandEncoderClearBuffer, b.encoder, handleOf(dst), uintptr(words.Offset), uintptr(words.Size))
	})
}

// patch writes the first of bytes to a range within one word.
func (s *stream) patch(dst driver.Range, bytes []byte) error {
	if dst.Size == 0 {
		return nil
	}
	var word [wordSize]byte
	copy(word[dst.Offset%wordSize:], bytes[:dst.Size])
	return s.runOwn(&s.patcher, "patch_word", [3]int{1, 1, 1}, [3]int{dst.Offset, int(binary.LittleEndian.Uint32(word[:])), dst.Size}, dst, dst)
}

// runOwn launches an entry point of transfer.wgsl, which it compiles on first use.
func (s *stream) runOwn(k **kernel, entry string, grid, args [3]int, dst, src driver.Range) (err error) {
	if *k == nil {
		if *k, err = s.compile(transferSource, entry, 2, false, driver.ErrKernelFailed); err != nil {
			return err
		}
	}
	b, slot, err := s.bindUniform(vectorSize, dst.Memory.(*memory).whole(), src.Memory.(*memory).whole())
	if err != nil {
		return err
	}
	for i, arg := range args {
		binary.LittleEndian.PutUint32(slot[wordSize*i:], uint32(arg))
	}
	return s.dispatch(b, *k, grid, driver.ErrKernelFailed)
}
