package device

import (
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// Buffer is untyped device memory.
type Buffer struct {
	handle handle
}

// NewBuffer returns size zeroed bytes on the device.
func (q Queue) NewBuffer(size int) (*Buffer, error) {
	q = q.within("NewBuffer")
	b, err := q.Scratch(size)
	if err != nil {
		return nil, err
	}
	if err := q.InPlace().Zero(b.Span()); err != nil {
		b.handle.close()
		return nil, err
	}
	return b, nil
}

// Scratch returns size bytes with undefined contents, for work that writes before it reads.
func (q Queue) Scratch(size int) (*Buffer, error) {
	b := &Buffer{}
	if err := q.within("Scratch").own(&b.handle, "buffer", size); err != nil {
		return nil, err
	}
	return b, nil
}

// own gives h a block from the pool.
func (q Queue) own(h *handle, noun string, size int) error {
	return q.locked(func(*Device) (err error) {
		var b *block
		if size < 0 {
			return errs.BadArgument("the size %d is negative", size)
		} else if size > 0 {
			if b, err = q.recording.allocate(q, size); err != nil {
				return err
			}
			b.secret = b.secret || q.secret
		}
		q.attach(h, noun, b, size)
		return nil
	})
}

// WrapMemory returns a buffer over device memory that another library owns and
// keeps alive until the buffer, its tensors and the graphs that use them are
// closed. The address is a multiple of 16.
func (q Queue) WrapMemory(address uint64, size int) (*Buffer, error) {
	wrapped := &Buffer{}
	err := q.within("WrapMemory").locked(func(d *Device) error {
		wrapper, ok := d.driver.(driver.MemoryWrapper)
		if !ok {
			return errs.Unsupported("the backend cannot wrap foreign memory")
		}
		if address == 0 || size <= 0 || address+uint64(size) < address || address%16 != 0 {
			return errs.BadArgument("%d bytes at address %#x are not memory aligned to 16 bytes", size, address)
		}
		b, err := d.adopt(foreignBlock, size, func() (driver.Memory, error) { return wrapper.WrapMemory(address, size) })
		if err == nil {
			b.mutable = true
			q.attach(&wrapped.handle, "buffer", b, size)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return wrapped, nil
}

// Size returns the number of bytes.
func (b *Buffer) Size() int { return b.Span().size }

// Span returns all of the buffer.
func (b *Buffer) Span() Span {
	if b == nil {
		return Span{err: errs.BadArgument("the buffer is nil")}
	}
	return Span{handle: &b.handle, size: b.handle.size}
}

// Range returns size bytes of the buffer, starting at offset.
func (b *Buffer) Range(offset, size int) Span { return b.Span().Range(offset, size) }

// Address returns the raw device address, as [Span.Address] does.
func (b *Buffer) Address() (uint64, error) { return b.Span().Address() }

// Keep marks the buffer to outlive the scope that it was made in, and returns it.
func (b *Buffer) Keep() *Buffer {
	if b != nil {
		b.handle.kept.Store(true)
	}
	return b
}

// Close frees the buffer after the work that is queued on it. Closing twice does nothing.
func (b *Buffer) Close() error {
	if b != nil {
		b.handle.close()
	}
	return nil
}

// Address returns the raw device address of the span, or 0 if it is empty. Work
// that others queue on that memory is theirs to order.
func (s Span) Address() (address uint64, err error) {
	if s.handle == nil {
		return 0, Queue{}.For("Address").Fail(s.err)
	}
	err = s.handle.queue().For("Address").locked(func(d *Device) error {
		if err := s.check(d); err != nil || s.size == 0 {
			return err
		}
		memory, ok := s.handle.block.memory.(driver.Addressable)
		if !ok {
			return errs.Unsupported("this memory has no raw address")
		}
		address = memory.Address() + uint64(s.offset)
		return nil
	})
	return address, err
}
