package tensor

import (
	"math"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/generate"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Eye returns a matrix with ones on its diagonal.
func (o Ops) Eye(t DType, rows, columns int) (*Tensor, error) {
	q := o.queue.For("Eye")
	return create(q, t, []int{rows, columns}, func(dst plan.Operand) error {
		if err := q.Zero(dst.Storage); err != nil {
			return err
		}
		var diagonal layout.Layout
		diagonal.Append(min(rows, columns), columns+1)
		return plan.Fill(q, dst.With(diagonal), dtype.Convert(t, dtype.Int64, 1))
	})
}

// Arange returns start, start+step and so on, up to but not including end.
func (o Ops) Arange(t DType, start, end, step Scalar) (*Tensor, error) {
	q, wide := o.queue.For("Arange"), dtype.Int64
	if t.IsFloat() {
		wide = dtype.Float64
	}
	var bounds [3]uint64
	for i, scalar := range []Scalar{start, end, step} {
		var err error
		if bounds[i], err = plan.ScalarBits(wide, scalar); err != nil {
			return nil, q.Fail(err)
		}
	}
	count, ok := stepsBetween(wide, bounds[0], bounds[1], bounds[2])
	if !ok {
		return nil, q.Fail(errs.BadArgument("steps of %v do not lead from %v to %v", step, start, end))
	}
	if last := bounds[0] + uint64(count-1)*bounds[2]; t.IsInteger() && count > 0 {
		for _, extreme := range []uint64{bounds[0], last} {
			if _, err := plan.ScalarBits(t, int64(extreme)); err != nil {
				return nil, q.Fail(err)
			}
		}
	}
	return sequence(q, plan.Numbers, t, []int{count}, plan.Sequence{Kind: generate.Progression, Start: bounds[0], Step: bounds[2]})
}

// stepsBetween counts the elements of a range whose bounds are the bits of int64s or float64s.
func stepsBetween(t DType, start, end, step uint64) (count int, ok bool) {
	const tooMany = 1 << 60
	if t == dtype.Float64 {
		steps := math.Ceil((math.Float64frombits(end) - math.Float64frombits(start)) / math.Float64frombits(step))
		return int(min(max(steps, 0), tooMany)), math.Abs(steps) < math.Inf(1)
	}
	if int64(step) < 0 {
		start, end, step = end, start, -step
	}
	if step == 0 || int64(end) <= int64(start) {
		return 0, step != 0
	}
	return int(min((end-start-1)/step+1, tooMany)), true
}

// Uniform returns random floats in [0, 1). They depend only on the seed and on
// their row-major positions, and are the same on every backend. They are not for cryptography.
func (o Ops) Uniform(t DType, seed uint64, shape ...int) (*Tensor, error) {
	return sequence(o.queue.For("Uniform"), plan.Floats, t, shape, plan.Sequence{Kind: generate.Uniform, Seed: seed})
}

// Normal is Uniform for the standard normal distribution. Backends agree to within rounding.
func (o Ops) Normal(t DType, seed uint64, shape ...int) (*Tensor, error) {
	return sequence(o.queue.For("Normal"), plan.Floats, t, shape, plan.Sequence{Kind: generate.Normal, Seed: seed})
}

func sequence(q device.Queue, kinds plan.Kinds, t DType, shape []int, s plan.Sequence) (*Tensor, error) {
	if !kinds.Include(t) {
		return nil, q.Fail(errs.BadArgument("it makes %s, not %s", kinds.Name, t))
	}
	return create(q, t, shape, func(dst plan.Operand) error { return s.Queue(q, dst) })
}
