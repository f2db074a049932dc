package tensor

import (
	"math"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
)

// view returns t's memory under the layout that change derives from t's.
func view(q device.Queue, t *Tensor, change func(l *layout.Layout) (layout.Layout, error)) (*Tensor, error) {
	if err := q.Check(t); err != nil {
		return nil, err
	}
	l := plan.LayoutOf(t)
	changed, err := change(&l)
	if err != nil {
		return nil, q.Fail(err)
	}
	return plan.View(q, t.Storage(), t.DType(), &changed)
}

// Transpose returns a view with the axes in the given order, or with none, reversed.
func (o Ops) Transpose(t *Tensor, axes ...int) (*Tensor, error) {
	return view(o.queue.For("Transpose"), t, func(l *layout.Layout) (layout.Layout, error) { return l.Transpose(axes) })
}

// Squeeze returns a view without the given axes, which have size 1, or with none, without all of that size.
func (o Ops) Squeeze(t *Tensor, axes ...int) (*Tensor, error) {
	return view(o.queue.For("Squeeze"), t, func(l *layout.Layout) (layout.Layout, error) {
		set, err := l.Axes(axes)
		for axis, dim := range l.Shape() {
			if set.Has(axis) && dim != 1 && len(axes) > 0 {
				err = errs.BadShape("axis %d of shape %v does not have size 1", axis, *l)
			} else if dim != 1 {
				set &^= 1 << axis
			}
		}
		kept, _ := l.Split(set)
		return kept, err
	})
}

// Unsqueeze returns a view with a new axis of size 1, at the given place among the result's.
func (o Ops) Unsqueeze(t *Tensor, axis int) (*Tensor, error) {
	return view(o.queue.For("Unsqueeze"), t, func(l *layout.Layout) (layout.Layout, error) {
		if l.Rank == layout.MaxRank || axis < -l.Rank-1 || axis > l.Rank {
			return *l, errs.BadShape("shape %v cannot get a new axis %d", *l, axis)
		}
		l.Insert((axis+l.Rank+1)%(l.Rank+1), 1, 1)
		return *l, nil
	})
}

// BroadcastTo returns a view in which t repeats to fill a shape. It cannot be written to.
func (o Ops) BroadcastTo(t *Tensor, shape ...int) (*Tensor, error) {
	return view(o.queue.For("BroadcastTo"), t, func(l *layout.Layout) (layout.Layout, error) {
		target, err := layout.Dense(shape...)
		if err != nil {
			return target, err
		}
		return l.BroadcastTo(&target)
	})
}

// Flip returns a view that runs backwards along the given axes, or with none, along all.
func (o Ops) Flip(t *Tensor, axes ...int) (*Tensor, error) {
	return view(o.queue.For("Flip"), t, func(l *layout.Layout) (layout.Layout, error) {
		set, err := l.Axes(axes)
		for axis := 0; axis < l.Rank && err == nil; axis++ {
			if set.Has(axis) {
				*l, err = l.Slice(axis, End, -End, -1)
			}
		}
		return *l, err
	})
}

// End is a bound of Slice that lies past the last index; -End lies before the first.
const End = math.MaxInt

// Slice returns the view start:end:step of one axis, by Python's rules: negative
// bounds count from the end, bounds are clamped, and the step may be negative.
func (o Ops) Slice(t *Tensor, axis, start, end, step int) (*Tensor, error) {
	return view(o.queue.For("Slice"), t, func(l *layout.Layout) (layout.Layout, error) { return l.Slice(axis, start, end, step) })
}

// Reshape returns the same elements in another shape, of which one size may be
// -1. The result is a view where strides allow it, and otherwise a copy.
func (o Ops) Reshape(t *Tensor, shape ...int) (*Tensor, error) {
	q := o.queue.For("Reshape")
	if err := q.Check(t); err != nil {
		return nil, err
	}
	src := plan.Of(t)
	target, err := src.Infer(shape)
	if err != nil {
		return nil, q.Fail(err)
	}
	if reshaped, ok := src.Reshape(&target); ok {
		return plan.View(q, src.Storage, src.Type, &reshaped)
	}
	return plan.Produce(q, src.Type, &target, func(dst plan.Operand) error { return plan.Copy(q, dst.With(src.Packed()), src) })
}

// Contiguous returns t in row-major order: a view if it already is, and otherwise a copy.
func (o Ops) Contiguous(t *Tensor) (*Tensor, error) {
	q := o.queue.For("Contiguous")
	if !t.IsContiguous() {
		return cast(q, t, t.DType())
	}
	return view(q, t, func(l *layout.Layout) (layout.Layout, error) {
		packed := l.Packed()
		packed.Offset = l.Offset
		return packed, nil
	})
}
