package device

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Tensor is an array of up to 8 axes on a device. A view is a Tensor of its own
// that shares memory, which is freed when the last of them is closed.
type Tensor struct {
	handle handle
	dtype  dtype.Type
	layout layout.Layout
}

// Layout is where a tensor's elements lie in its storage.
type Layout struct {
	Rank int
	// Dims and Strides have Rank entries that count. Strides and Offset are in elements.
	Dims    [8]int
	Strides [8]int
	Offset  int
}

// Uninitialized returns a row-major tensor in the given shape, with undefined
// contents, for work that writes all of it.
func (q Queue) Uninitialized(t dtype.Type, shape *Layout) (*Tensor, error) {
	q, l := q.within("Uninitialized"), (*layout.Layout)(shape)
	if err := cmp.Or(q.checkType(t), l.Check()); err != nil {
		return nil, q.Fail(err)
	}
	result := &Tensor{dtype: t, layout: l.Packed()}
	if err := q.own(&result.handle, "tensor", l.Count()*t.Size()); err != nil {
		return nil, err
	}
	return result, nil
}

func (q Queue) checkType(t dtype.Type) error {
	if !t.IsValid() {
		return errs.BadArgument("%s is no element type", t)
	}
	if d := q.Device(); t == dtype.Float64 && d != nil && !d.info.Capabilities.Float64 {
		return errs.Unsupported("%s has no float64", d.info.Name)
	}
	return nil
}

// View returns a tensor over existing memory, whose positions count from the start of storage.
func (q Queue) View(storage Span, t dtype.Type, placement *Layout) (*Tensor, error) {
	q, l := q.within("View"), (*layout.Layout)(placement)
	if err := l.Check(); err != nil {
		return nil, q.Fail(err)
	}
	view := &Tensor{dtype: t, layout: *l}
	err := q.locked(func(d *Device) error {
		if err := cmp.Or(storage.check(d), q.checkType(t)); err != nil {
			return err
		}
		if start, end := l.Extent(); start < 0 || end > storage.size/t.Size() {
			return errs.BadShape("%s%v does not fit in %d bytes", t, *l, storage.size)
		}
		if storage.isPinned() || storage.offset%t.Size() != 0 {
			return errs.BadArgument("a %s tensor needs device memory aligned to %d bytes", t, t.Size())
		}
		if l.Count() == 0 {
			view.layout = l.Packed()
			q.attach(&view.handle, "tensor", nil, 0)
			return nil
		}
		view.layout.Offset += storage.offset / t.Size()
		q.attach(&view.handle, "tensor", storage.handle.block, storage.handle.size)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return view, nil
}

// Check returns why the queue cannot take work on these tensors, or nil.
func (q Queue) Check(tensors ...*Tensor) error {
	return q.locked(func(d *Device) error {
		for _, t := range tensors {
			if err := t.Storage().check(d); err != nil {
				return err
			}
		}
		return nil
	})
}

// DType returns the type of the elements.
func (t *Tensor) DType() dtype.Type {
	if t == nil {
		return 0
	}
	return t.dtype
}

// Layout returns where the elements lie in Storage.
func (t *Tensor) Layout() Layout {
	if t == nil {
		return Layout{}
	}
	return Layout(t.layout)
}

// Shape returns the size of each axis.
func (t *Tensor) Shape() []int {
	l := t.Layout()
	return append([]int{}, l.Dims[:l.Rank]...)
}

// Strides returns the distance, in elements, between neighbours along each axis.
func (t *Tensor) Strides() []int {
	l := t.Layout()
	return slices.Clone(l.Strides[:l.Rank])
}

// Rank returns the number of axes.
func (t *Tensor) Rank() int { return t.Layout().Rank }

// Len returns the number of elements.
func (t *Tensor) Len() int {
	if t == nil || t.handle.device == nil {
		return 0
	}
	return t.layout.Count()
}

// IsContiguous reports whether the elements lie in row-major order with no gaps.
func (t *Tensor) IsContiguous() bool { return t != nil && t.layout.IsContiguous() }

// Device describes the device that holds the tensor.
func (t *Tensor) Device() driver.Info {
	if t == nil || t.handle.device == nil {
		return driver.Info{}
	}
	return t.handle.device.info
}

// Queue returns a queue on the tensor's own device, on the stream that last wrote it.
func (t *Tensor) Queue() Queue {
	if t == nil {
		return Broken(errs.BadArgument("the tensor is nil"))
	}
	return t.handle.home()
}

// OnOwnQueue calls read with the tensor's Queue. That stream may be another
// caller's, so read is called again, with another, if it is closed meanwhile.
func (t *Tensor) OnOwnQueue(read func(q Queue) error) error {
	switch {
	case read == nil:
		return t.Queue().For("OnOwnQueue").Fail(errNilFunction)
	case t == nil:
		return read(t.Queue())
	}
	return t.handle.atHome(read)
}

// Storage returns all the memory that the tensor shares with its views.
func (t *Tensor) Storage() Span {
	if t == nil {
		return Span{err: errs.BadArgument("the tensor is nil")}
	}
	return Span{handle: &t.handle, size: t.handle.size}
}

// Span returns the elements of a contiguous tensor. For any other it fails on use.
func (t *Tensor) Span() Span {
	if t != nil && !t.IsContiguous() {
		return Span{err: errs.BadArgument("the tensor %v with strides %v is not contiguous", t.layout, t.Strides())}
	}
	return t.Extent()
}

// Extent returns the bytes from the tensor's lowest element to its highest.
func (t *Tensor) Extent() Span {
	if t == nil || t.handle.device == nil {
		return t.Storage()
	}
	start, end := t.layout.Extent()
	return t.Storage().Range(start*t.dtype.Size(), (end-start)*t.dtype.Size())
}

// Describe names the tensor without reading it, as in "float32[2 3] on cuda:0".
func (t *Tensor) Describe() string {
	if t == nil || t.handle.device == nil {
		return "<nil>"
	}
	return fmt.Sprintf("%s%v on %s:%d", t.dtype, t.layout, t.Device().Backend, t.Device().Index)
}

// Keep marks the tensor to outlive the scope that it was made in, and returns it.
func (t *Tensor) Keep() *Tensor {
	if t != nil {
		t.handle.kept.Store(true)
	}
	return t
}

// Close frees the tensor after the work that is queued on it. Closing twice does nothing.
func (t *Tensor) Close() error {
	if t != nil {
		t.handle.close()
	}
	return nil
}
