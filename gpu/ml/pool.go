package ml

import (
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/plan"
)

// PoolOptions places the window of a pooling. Each slice has one value for all spatial axes, or one for each.
type PoolOptions struct {
	// Stride is the kernel's size if empty.
	Stride []int
	// Padding is added at both ends, and is at most half of what the window spans.
	Padding []int
	// Dilation is the distance between the window's elements, and 1 if empty.
	Dilation []int
	// ExcludePadding makes AvgPool divide by the number of elements that are not padding.
	ExcludePadding bool
}

// MaxPool returns the greatest element, or NaN if there is one, in each position
// of a window that slides over x [batch, channels, 1 to 3 spatial axes]. The kernel
// is the window's size, for all axes or for each. The result's sizes are those of
// [Ops.Conv]. Padding counts as -Inf, or as an integer type's least value.
func (o Ops) MaxPool(x *Tensor, kernel []int, options PoolOptions) (*Tensor, error) {
	return o.pool("MaxPool", arith.Max, plan.Numbers, x, kernel, options)
}

// MinPool is [Ops.MaxPool] for the least element. Padding counts as the greatest value.
func (o Ops) MinPool(x *Tensor, kernel []int, options PoolOptions) (*Tensor, error) {
	return o.pool("MinPool", arith.Min, plan.Numbers, x, kernel, options)
}

// SumPool is [Ops.MaxPool] for the sum. Padding counts as 0, and integers wrap.
func (o Ops) SumPool(x *Tensor, kernel []int, options PoolOptions) (*Tensor, error) {
	return o.pool("SumPool", arith.Sum, plan.Numbers, x, kernel, options)
}

// AvgPool is [Ops.MaxPool] for the mean of floats. Padding counts as 0 unless the options exclude it.
func (o Ops) AvgPool(x *Tensor, kernel []int, options PoolOptions) (*Tensor, error) {
	return o.pool("AvgPool", arith.Mean, plan.Floats, x, kernel, options)
}

func (o Ops) pool(name string, op arith.Reduction, kinds plan.Kinds, x *Tensor, kernel []int, options PoolOptions) (*Tensor, error) {
	q := o.queue.For(name)
	if err := plan.Check(q, kinds, x); err != nil {
		return nil, err
	}
	if len(options.Stride) == 0 {
		options.Stride = kernel
	}
	src := plan.Of(x)
	s, err := newSliding(&src.Layout, kernel, options.Stride, options.Padding, options.Dilation)
	if err != nil {
		return nil, q.Fail(err)
	}
	for axis, slide := range s.slides {
		if 2*slide.Padding > s.span(axis) {
			return nil, q.Fail(errs.BadArgument("the padding %v is over half of the window of the kernel %v", options.Padding, kernel))
		}
		if s.input[axis] == 0 {
			return nil, q.Fail(errs.BadShape("the input %v has an empty spatial axis", src.Layout))
		}
	}
	shape, err := s.shape(src.Dims[0], src.Dims[channelAxis], s.stops)
	if err != nil {
		return nil, q.Fail(err)
	}
	return plan.Produce(q, src.Type, &shape, func(dst plan.Operand) error {
		return plan.Pool(q, dst, src, &plan.Pooling{Op: op, Kernel: s.kernel, Slides: s.slides, SkipPadding: options.ExcludePadding})
	})
}
