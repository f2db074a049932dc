package device

import (
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// HostBuffer is pinned host memory, which [Queue.Copy] moves to and from the
// device at the full speed of the bus, without blocking.
type HostBuffer struct {
	handle handle
}

// NewHostBuffer returns size zeroed bytes of pinned memory.
func (q Queue) NewHostBuffer(size int) (*HostBuffer, error) {
	h := &HostBuffer{}
	err := q.within("NewHostBuffer").locked(func(d *Device) (err error) {
		var b *block
		if size < 0 {
			return errs.BadArgument("the size %d is negative", size)
		} else if size > 0 {
			err = q.insist(size, func() (err error) {
				b, err = d.adopt(pinnedBlock, size, func() (driver.Memory, error) {
					memory, err := d.driver.AllocHost(size)
					if err == nil {
						clear(memory.Bytes())
					}
					return memory, err
				})
				return err
			})
			if err != nil {
				return err
			}
			b.mutable = true
		}
		q.attach(&h.handle, "host buffer", b, size)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return h, nil
}

// Size returns the number of bytes.
func (h *HostBuffer) Size() int { return h.Span().size }

// Span returns all of the buffer.
func (h *HostBuffer) Span() Span {
	if h == nil {
		return Span{err: errs.BadArgument("the host buffer is nil")}
	}
	return Span{handle: &h.handle, size: h.handle.size}
}

// Range returns size bytes of the buffer, starting at offset.
func (h *HostBuffer) Range(offset, size int) Span { return h.Span().Range(offset, size) }

// Access waits for the copies queued on the buffer, and calls visit with its
// memory. The slice is valid until visit returns, even if the buffer or the
// session is closed meanwhile.
func (h *HostBuffer) Access(visit func(memory []byte) error) error {
	span := h.Span()
	if span.err != nil || h.handle.device == nil || visit == nil {
		return Queue{}.For("Access").Fail(errs.BadArgument("the host buffer or the function is nil"))
	}
	d := h.handle.device
	defer d.finishClosing()
	return h.handle.queue().For("Access").onHost(writing(span), func(memory []byte) error {
		d.addVisitors(1)
		defer d.addVisitors(-1)
		return visit(memory)
	})
}

// Keep marks the buffer to outlive the scope that it was made in, and returns it.
func (h *HostBuffer) Keep() *HostBuffer {
	if h != nil {
		h.handle.kept.Store(true)
	}
	return h
}

// Close frees the buffer after the copies that are queued on it. Closing twice does nothing.
func (h *HostBuffer) Close() error {
	if h != nil {
		h.handle.close()
	}
	return nil
}

// onHost calls visit with host-visible memory, once no queued work conflicts with that.
func (q Queue) onHost(u use, visit func(memory []byte) error) error {
	return q.immediate(func(d *Device) error {
		if err := u.check(d); err != nil {
			return err
		}
		if u.size == 0 {
			return d.unlocked(func() error { return visit(nil) })
		}
		b := u.handle.block
		b.refs++ // so that a concurrent Close cannot free it
		defer d.dropBlock(b)
		err := q.settle(b)
		if err == nil && u.writes {
			err = q.waitUntilIdle(b)
		}
		if err != nil {
			return err
		}
		return d.unlocked(func() error { return visit(u.HostBytes()) })
	})
}
