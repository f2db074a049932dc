package tensor

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/arith"
)

// Sum adds along the given axes, or with none along all, and drops them. The
// result keeps t's type: narrow floats accumulate in float32, and integers wrap.
func (o Ops) Sum(t *Tensor, axes ...int) (*Tensor, error) {
	return reduce(o.queue.For("Sum"), arith.Sum, plan.Numbers, t, axes)
}

// Mean averages floats along axes, as Sum does. The mean of nothing is NaN.
func (o Ops) Mean(t *Tensor, axes ...int) (*Tensor, error) {
	return reduce(o.queue.For("Mean"), arith.Mean, plan.Floats, t, axes)
}

// Max returns the greatest element along axes, as Sum does, or NaN if there is one.
func (o Ops) Max(t *Tensor, axes ...int) (*Tensor, error) {
	return reduce(o.queue.For("Max"), arith.Max, plan.Ordered, t, axes)
}

// Min returns the least element along axes, as Sum does, or NaN if there is one.
func (o Ops) Min(t *Tensor, axes ...int) (*Tensor, error) {
	return reduce(o.queue.For("Min"), arith.Min, plan.Ordered, t, axes)
}

func reduce(q device.Queue, op arith.Reduction, kinds plan.Kinds, t *Tensor, axes []int) (*Tensor, error) {
	if err := plan.Check(q, kinds, t); err != nil {
		return nil, err
	}
	src := plan.Of(t)
	set, err := src.Axes(axes)
	if err != nil {
		return nil, q.Fail(err)
	}
	kept, reduced := src.Split(set)
	if reduced.Count() == 0 && (op == arith.Max || op == arith.Min) {
		return nil, q.Fail(plan.BadShape("shape %v has no elements along the reduced axes", src.Layout))
	}
	return plan.Produce(q, src.Type, &kept, func(dst plan.Operand) error { return plan.Reduce(q, op, dst, src, set) })
}
