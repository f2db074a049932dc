package ml

import (
	"cmp"
	"math"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/rows"
	"github.com/puregpu/puregpu/internal/plan"
)

// Softmax returns exp(x) / Σ exp(x) along an axis.
func (o Ops) Softmax(x *Tensor, axis int) (*Tensor, error) {
	return alongAxis(o.queue.For("Softmax"), plan.Rows{Op: rows.Softmax}, x, axis)
}

// LogSoftmax returns the logarithm of Softmax, without its underflow.
func (o Ops) LogSoftmax(x *Tensor, axis int) (*Tensor, error) {
	return alongAxis(o.queue.For("LogSoftmax"), plan.Rows{Op: rows.LogSoftmax}, x, axis)
}

func alongAxis(q device.Queue, op plan.Rows, x *Tensor, axis int) (*Tensor, error) {
	src, axis, err := plan.CheckAxis(q, plan.Floats, x, axis)
	if err != nil {
		return nil, err
	}
	return plan.Produce(q, src.Type, &src.Layout, func(dst plan.Operand) error {
		op.Dst, op.Src = dst.Last(axis), src.Last(axis)
		return op.Queue(q)
	})
}

// NormOptions holds the learned parameters of a norm. Each has one axis, or is nil.
type NormOptions struct {
	Weight, Bias *Tensor
	// Epsilon is added to the variance; 0 means 1e-5.
	Epsilon float64
}

func (options NormOptions) epsilon() float64 { return cmp.Or(options.Epsilon, 1e-5) }

// check makes sure that the parameters, and any further ones, fit an axis of x.
func (options NormOptions) check(q device.Queue, x *Tensor, axis int, further ...*Tensor) error {
	src, axis, err := plan.CheckAxis(q, plan.Floats, x, axis)
	if err != nil {
		return err
	}
	if !(options.Epsilon >= 0 && options.Epsilon < math.Inf(1)) {
		return q.Fail(errs.BadArgument("epsilon is %v", options.Epsilon))
	}
	for i, parameter := range append([]*Tensor{options.Weight, options.Bias}, further...) {
		if parameter == nil && i < 2 {
			continue
		}
		if err := plan.Check(q, plan.Floats, x, parameter); err != nil {
			return err
		}
		if parameter.Rank() != 1 || parameter.Len() != src.Dims[axis] {
			return q.Fail(errs.BadShape("a parameter of shape %v does not fit axis %d of %v", parameter.Shape(), axis, src.Layout))
		}
	}
	return nil
}

// LayerNorm gives each run along the last axis a mean of 0 and a variance of 1, and then applies the weight and the bias.
func (o Ops) LayerNorm(x *Tensor, options NormOptions) (*Tensor, error) {
	return normalise(o.queue.For("LayerNorm"), rows.LayerNorm, x, options)
}

// RMSNorm is LayerNorm that only divides by the root mean square.
func (o Ops) RMSNorm(x *Tensor, options NormOptions) (*Tensor, error) {
	return normalise(o.queue.For("RMSNorm"), rows.RMSNorm, x, options)
}

func normalise(q device.Queue, op rows.Op, x *Tensor, options NormOptions) (*Tensor, error) {
	if err := options.check(q, x, -1); err != nil {
		return nil, err
	}
	return alongAxis(q, plan.Rows{Op: op, Epsilon: options.epsilon(), Gain: plan.Of(options.Weight), Bias: plan.Of(options.Bias)}, x, -1)
}

// BatchNorm normalises each channel, which is axis 1 of x, by its running mean
// and variance, and then applies the weight and the bias.
func (o Ops) BatchNorm(x, mean, variance *Tensor, options NormOptions) (*Tensor, error) {
	q := o.queue.For("BatchNorm")
	if err := options.check(q, x, 1, mean, variance); err != nil {
		return nil, err
	}
	perChannel := func(t *Tensor) *plan.Operand {
		parameter := plan.Of(t)
		for range x.Rank() - 2 {
			parameter.Append(1, 0)
		}
		return &parameter
	}
	scale := plan.Map(arith.Rsqrt, plan.Combine(arith.Add, perChannel(variance), options.epsilon()))
	result := plan.Combine(arith.Mul, plan.Combine(arith.Sub, x, perChannel(mean)), scale)
	if options.Weight != nil {
		result = plan.Combine(arith.Mul, result, perChannel(options.Weight))
	}
	if options.Bias != nil {
		result = plan.Combine(arith.Add, result, perChannel(options.Bias))
	}
	return plan.Eval(q, result)
}
