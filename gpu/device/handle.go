package device

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// handle is one owner of a block: a buffer, a tensor or a view.
type handle struct {
	device *Device
	block  *block // nil for no bytes
	size   int
	noun   string // for errors

	closed atomic.Bool // set under the device's lock
	kept   atomic.Bool
}

// attach makes h an owner of b. h is the first field of its allocation, which its finalizer needs.
func (q Queue) attach(h *handle, noun string, b *block, size int) {
	h.device, h.noun, h.block, h.size = q.stream.device, noun, b, size
	h.device.handles++
	if b != nil {
		b.refs++
	}
	runtime.SetFinalizer(h, (*handle).release)
	q.scope.add(h)
}

// release gives up h's share of its block, without waiting for work that uses it.
func (h *handle) release() {
	d := h.device
	d.mu.Lock()
	defer d.unlock()
	if h.closed.Swap(true) {
		return
	}
	d.handles--
	if h.block != nil {
		d.dropBlock(h.block)
	}
}

func (d *Device) dropBlock(b *block) {
	if b.refs--; b.refs == 0 && !d.closed {
		if b.secret && !d.wipe(b) {
			d.pool.discard(b)
		} else {
			d.pool.put(b)
		}
		for _, retained := range b.retains {
			d.dropBlock(retained)
		}
	}
}

func (h *handle) close() {
	if h.device == nil {
		return
	}
	runtime.SetFinalizer(h, nil)
	h.release()
	if h.block != nil && h.block.touchesForeignMemory() {
		// The memory's owner may free it as soon as this returns.
		d := h.device
		d.mu.Lock()
		defer d.unlock()
		_ = d.Queue().waitUntilIdle(h.block) // fails only if the device closed, which also waits
	}
}

func (b *block) touchesForeignMemory() bool {
	return b.kind == foreignBlock || slices.ContainsFunc(b.retains, (*block).touchesForeignMemory)
}

// check returns why h cannot be used on d, or nil. The lock is held.
func (h *handle) check(d *Device) error {
	switch {
	case h.device == nil:
		return errs.BadArgument("a tensor or buffer was not made by a session")
	case h.device != d:
		return errs.BadArgument("the %s is on %s of another session or backend; move it first", h.noun, h.device.info)
	case h.closed.Load():
		return fmt.Errorf("the %s is %w", h.noun, driver.ErrSessionClosed)
	}
	return nil
}

// queue returns a queue on the default stream of h's device.
func (h *handle) queue() Queue {
	if h.device == nil {
		return Broken(errs.BadArgument("a tensor or buffer was not made by a session"))
	}
	return h.device.Queue()
}

// home returns a queue on the stream that last wrote h, where reading it waits for the least.
func (h *handle) home() Queue {
	if h.block == nil {
		return h.queue()
	}
	h.device.mu.Lock()
	defer h.device.mu.Unlock()
	if writer := h.block.writer; writer != nil && !writer.stream.closed {
		return Queue{stream: writer.stream}
	}
	return h.queue()
}

// atHome calls read with h's home, and again if that stream's owner closes it meanwhile.
func (h *handle) atHome(read func(q Queue) error) error {
	for {
		q := h.home()
		if err := read(q); !errors.Is(err, errStreamClosed) || !errors.Is(q.Err(), errStreamClosed) {
			return err
		}
	}
}
