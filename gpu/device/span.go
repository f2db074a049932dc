package device

import (
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// Span is a range of bytes in a buffer or a tensor. It owns nothing, and the
// zero Span is empty. A range that is out of bounds is an error when it is used.
type Span struct {
	handle       *handle
	offset, size int
	err          error
}

// Size returns the number of bytes.
func (s Span) Size() int { return s.size }

// Range returns size bytes of s, starting at offset.
func (s Span) Range(offset, size int) Span {
	if s.err != nil {
		return s
	}
	if offset < 0 || size < 0 || offset > s.size || size > s.size-offset {
		return Span{err: errs.BadArgument("%d bytes at offset %d do not lie within %d", size, offset, s.size)}
	}
	s.offset, s.size = s.offset+offset, size
	return s
}

// check returns why s cannot be used on d, or nil. The lock is held.
func (s Span) check(d *Device) error {
	if s.err != nil || s.handle == nil {
		return s.err
	}
	return s.handle.check(d)
}

func (s Span) isPinned() bool { return s.size > 0 && s.handle.block.kind == pinnedBlock }

func (s Span) driverRange() driver.Range {
	if s.size == 0 {
		return driver.Range{}
	}
	return driver.Range{Memory: s.handle.block.memory, Offset: s.offset, Size: s.size}
}

// HostBytes returns the memory behind a span of a device that computes on the
// host. Only a [HostTask] that lists the span may touch it.
func (s Span) HostBytes() []byte {
	if s.size == 0 || s.handle.block.host == nil {
		return nil
	}
	return s.handle.block.host[s.offset : s.offset+s.size : s.offset+s.size]
}

// Overlaps reports whether two spans share a byte.
func (s Span) Overlaps(other Span) bool {
	return s.size > 0 && other.size > 0 && s.handle.block == other.handle.block &&
		s.offset < other.offset+other.size && other.offset < s.offset+s.size
}

// Slice is a span that a kernel sees as a []T.
type Slice[T any] Span

// Len returns the number of elements.
func (s Slice[T]) Len() int {
	var element T
	return s.size / max(int(unsafe.Sizeof(element)), 1)
}

// Span returns the bytes of s, which fail on use unless they are whole, aligned elements.
func (s Slice[T]) Span() Span {
	var element T
	size, align := max(int(unsafe.Sizeof(element)), 1), int(unsafe.Alignof(element))
	if s.size%size != 0 || s.offset%align != 0 {
		return Span{err: errs.BadArgument("%d bytes at offset %d are not whole, aligned elements of %T", s.size, s.offset, element)}
	}
	return Span(s)
}

// Bytes returns the memory of a slice of plain data.
func Bytes[T any](values []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(element)))
}

// Elements returns aligned memory as a slice of plain data.
func Elements[T any](memory []byte) []T {
	var element T
	if len(memory) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), len(memory)/int(unsafe.Sizeof(element)))
}

// CheckSpan returns why work on the queue could not use a span, or nil.
func (q Queue) CheckSpan(s Span) error { return q.locked(s.check) }
