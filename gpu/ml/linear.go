package ml

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/quant"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
)

// LinearOptions is what a linear layer does to its product, in this order, before it rounds and stores it.
type LinearOptions struct {
	// Bias has the shape [out].
	Bias       *Tensor
	Activation Activation
	// Residual is added last, and broadcasts to the result. It may be the destination.
	Residual *Tensor
}

// Linear returns x [..., in] times the transpose of weight [out, in], as [..., out].
// For a weight that is stored as [in, out], pass its Transpose: that is as fast.
func (o Ops) Linear(x, weight *Tensor, options LinearOptions) (*Tensor, error) {
	q := o.queue.For("Linear")
	l, err := newLinear(q, x, weight, options)
	if err != nil {
		return nil, err
	}
	return l.produce(q)
}

// LinearInto sets dst to the result of Linear.
func (o Ops) LinearInto(dst, x, weight *Tensor, options LinearOptions) error {
	q := o.queue.For("LinearInto").InPlace()
	l, err := newLinear(q, x, weight, options)
	if err != nil {
		return err
	}
	return l.into(q, dst)
}

// linear is the checked arguments of a layer.
type linear struct {
	x, weight plan.Operand
	format    quant.Format // if the weight holds blocks
	epilogue  plan.Epilogue
	shape     layout.Layout
}

func newLinear(q device.Queue, x, weight *Tensor, options LinearOptions) (l linear, err error) {
	if err := plan.Check(q, plan.Floats, x, weight); err != nil {
		return l, err
	}
	l.weight = plan.Of(weight)
	err = l.check(q, x, &l.weight.Layout, options)
	return l, err
}

// check completes a layer whose weight stands for a matrix of the given shape.
func (l *linear) check(q device.Queue, x *Tensor, weight *layout.Layout, options LinearOptions) (err error) {
	for _, addend := range []*Tensor{options.Bias, options.Residual} {
		if addend == nil {
			continue
		}
		if err := plan.Check(q, plan.Floats, x, addend); err != nil {
			return err
		}
	}
	l.x = plan.Of(x)
	l.epilogue = plan.Epilogue{
		Alpha: 1, Beta: 1, Activation: arith.Unary(options.Activation), Bias: plan.Of(options.Bias), Residual: plan.Of(options.Residual),
	}
	switch bias := &l.epilogue.Bias; {
	case !options.Activation.IsValid():
		return q.Fail(errs.BadArgument("%d is no activation", options.Activation))
	case l.x.Rank == 0 || weight.Rank != 2 || l.x.Dims[l.x.Rank-1] != weight.Dims[1]:
		return q.Fail(errs.BadShape("the input %v and the weight %v are not [..., in] and [out, in]", x.Shape(), *weight))
	case options.Bias != nil && (bias.Rank != 1 || bias.Dims[0] != weight.Dims[0]):
		return q.Fail(errs.BadShape("the bias %v and the weight %v are not [out] and [out, in]", bias.Layout, *weight))
	}
	l.shape = l.x.Layout
	l.shape.Dims[l.shape.Rank-1] = weight.Dims[0]
	if l.shape, err = layout.Dense(l.shape.Shape()...); err == nil && options.Residual != nil {
		_, err = l.epilogue.Residual.BroadcastTo(&l.shape)
	}
	return q.Fail(err)
}

func (l *linear) produce(q device.Queue) (*Tensor, error) {
	return plan.Produce(q, l.x.Type, &l.shape, func(dst plan.Operand) error { return l.queue(q, dst) })
}

func (l *linear) into(q device.Queue, dst *Tensor) error {
	if err := plan.CheckResult(q, dst, l.x.Type, &l.shape); err != nil {
		return err
	}
	return q.Fail(l.queue(q, plan.Of(dst)))
}

func (l *linear) queue(q device.Queue, dst plan.Operand) (err error) {
	var temps plan.Temps
	defer temps.Close()
	if err := temps.SeparateProduct(q, &dst, &l.x, &l.weight, &l.epilogue); err != nil {
		return err
	}
	for _, o := range []*plan.Operand{&dst, &l.x, &l.epilogue.Bias, &l.epilogue.Residual} {
		if o.Rank == 1 {
			o.Insert(0, 1, 0)
		}
	}
	if l.format != 0 {
		return plan.QuantizedMatMul(q, dst, l.x, l.weight, l.format, &l.epilogue)
	}
	plan.SwapLastAxes(&l.weight.Layout)
	for axis := range dst.Rank - 2 {
		l.weight.Insert(axis, dst.Dims[axis], 0)
	}
	return plan.FusedMatMul(q, dst, l.x, l.weight, &l.epilogue)
}
