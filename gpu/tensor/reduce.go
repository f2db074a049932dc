package tensor

import (
	"math"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/rows"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/dtype"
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

// Prod multiplies along axes, as Sum adds.
func (o Ops) Prod(t *Tensor, axes ...int) (*Tensor, error) {
	return reduce(o.queue.For("Prod"), arith.Prod, plan.Numbers, t, axes)
}

// All reports along axes, as Sum does, whether no element is zero.
func (o Ops) All(t *Tensor, axes ...int) (*Tensor, error) {
	return test(o.queue.For("All"), arith.Min, t, axes)
}

// Any reports along axes, as Sum does, whether some element is not zero.
func (o Ops) Any(t *Tensor, axes ...int) (*Tensor, error) {
	return test(o.queue.For("Any"), arith.Max, t, axes)
}

// LogSumExp returns log(Σ exp(t)) along axes, as Sum does, without overflow.
func (o Ops) LogSumExp(t *Tensor, axes ...int) (*Tensor, error) {
	return summarise(o.queue.For("LogSumExp"), rows.LogSumExp, math.Inf(-1), t, axes)
}

// Norm returns the Euclidean norm along axes, as Sum does, without overflow.
func (o Ops) Norm(t *Tensor, axes ...int) (*Tensor, error) {
	return summarise(o.queue.For("Norm"), rows.Norm, 0, t, axes)
}

// CumSum returns the running sums along an axis, in t's type.
func (o Ops) CumSum(t *Tensor, axis int) (*Tensor, error) {
	q := o.queue.For("CumSum")
	src, axis, err := plan.CheckAxis(q, plan.Numbers, t, axis)
	if err != nil {
		return nil, err
	}
	return plan.Produce(q, src.Type, &src.Layout, func(dst plan.Operand) error { return plan.CumSum(q, dst.Last(axis), src.Last(axis)) })
}

// reduction is a tensor with the checked axes that it loses.
type reduction struct {
	src           plan.Operand
	axes          layout.AxisSet
	kept, reduced layout.Layout
}

func newReduction(q device.Queue, kinds plan.Kinds, t *Tensor, axes []int) (r reduction, err error) {
	if err := plan.Check(q, kinds, t); err != nil {
		return r, err
	}
	r.src = plan.Of(t)
	if r.axes, err = r.src.Axes(axes); err != nil {
		return r, q.Fail(err)
	}
	r.kept, r.reduced = r.src.Split(r.axes)
	return r, nil
}

func (r *reduction) needElements(q device.Queue) error {
	if r.reduced.Count() == 0 {
		return q.Fail(errs.BadShape("shape %v has no elements along the reduced axes", r.src.Layout))
	}
	return nil
}

func test(q device.Queue, op arith.Reduction, t *Tensor, axes []int) (*Tensor, error) {
	r, err := newReduction(q, plan.AnyType, t, axes)
	if err != nil {
		return nil, err
	}
	if r.reduced.Count() == 0 {
		return full(q, dtype.Bool, op == arith.Min, r.kept.Shape())
	}
	return plan.Produce(q, dtype.Bool, &r.kept, func(dst plan.Operand) (err error) {
		var temps plan.Temps
		defer temps.Close()
		if r.src.Type != dtype.Bool {
			if r.src, err = temps.Packed(q, dtype.Bool, r.src); err != nil {
				return err
			}
		}
		return plan.Reduce(q, op, dst, r.src, r.axes)
	})
}

func summarise(q device.Queue, op rows.Op, ofNothing float64, t *Tensor, axes []int) (*Tensor, error) {
	r, err := newReduction(q, plan.Floats, t, axes)
	if err != nil {
		return nil, err
	}
	if r.reduced.Count() == 0 {
		return full(q, r.src.Type, ofNothing, r.kept.Shape())
	}
	return r.alongLines(q, r.src.Type, func(dst, lines plan.Operand) error { return plan.Rows{Op: op, Dst: dst, Src: lines}.Queue(q) })
}

// alongLines returns what queue makes of the source with its reduced axes joined into the last one.
func (r *reduction) alongLines(q device.Queue, t DType, queue func(dst, lines plan.Operand) error) (*Tensor, error) {
	return plan.Produce(q, t, &r.kept, func(dst plan.Operand) error {
		var temps plan.Temps
		defer temps.Close()
		lines, err := temps.Merged(q, r.src, r.axes)
		if err != nil {
			return err
		}
		dst.Append(1, 1)
		return queue(dst, lines)
	})
}

func reduce(q device.Queue, op arith.Reduction, kinds plan.Kinds, t *Tensor, axes []int) (*Tensor, error) {
	r, err := newReduction(q, kinds, t, axes)
	if err == nil && (op == arith.Max || op == arith.Min) {
		err = r.needElements(q)
	}
	if err != nil {
		return nil, err
	}
	return plan.Produce(q, r.src.Type, &r.kept, func(dst plan.Operand) error { return plan.Reduce(q, op, dst, r.src, r.axes) })
}
