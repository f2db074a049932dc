package ml

import (
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
)

// Activation is a function that a layer applies to its result before storing it.
type Activation uint32

// The activations that layers fuse. Each is the method of Ops with the same name.
const (
	NoActivation = Activation(arith.Unchanged)
	ReLU         = Activation(arith.ReLU)
	GELU         = Activation(arith.GELU)
	GELUTanh     = Activation(arith.GELUTanh)
	SiLU         = Activation(arith.SiLU)
	Tanh         = Activation(arith.Tanh)
	Sigmoid      = Activation(arith.Sigmoid)
)

// IsValid reports whether a is one of the activations.
func (a Activation) IsValid() bool { return a <= Sigmoid }

// Activate returns a of x.
func (o Ops) Activate(x *Tensor, a Activation) (*Tensor, error) {
	if !a.IsValid() {
		return nil, o.unknownActivation("Activate", a)
	}
	return o.activated("Activate", arith.Unary(a), x)
}

// ActivateInto sets dst, which may be x, to a of x.
func (o Ops) ActivateInto(dst, x *Tensor, a Activation) error {
	if !a.IsValid() {
		return o.unknownActivation("ActivateInto", a)
	}
	return plan.EvalInto(o.queue.For("ActivateInto"), dst, plan.Map(arith.Unary(a), x))
}

func (o Ops) unknownActivation(name string, a Activation) error {
	return o.queue.For(name).Fail(errs.BadArgument("%d is no activation", a))
}

func (o Ops) activated(name string, op arith.Unary, x *Tensor) (*Tensor, error) {
	return plan.Eval(o.queue.For(name), plan.Map(op, x))
}

// ReLU returns max(x, 0), for integers too. A NaN stays one.
func (o Ops) ReLU(x *Tensor) (*Tensor, error) { return o.activated("ReLU", arith.ReLU, x) }

// GELU returns x Φ(x), where Φ is the standard normal distribution function.
func (o Ops) GELU(x *Tensor) (*Tensor, error) { return o.activated("GELU", arith.GELU, x) }

// GELUTanh returns the approximation of GELU by tanh, which GPT-2 uses.
func (o Ops) GELUTanh(x *Tensor) (*Tensor, error) { return o.activated("GELUTanh", arith.GELUTanh, x) }

// SiLU returns x Sigmoid(x), also called swish.
func (o Ops) SiLU(x *Tensor) (*Tensor, error) { return o.activated("SiLU", arith.SiLU, x) }

// Sigmoid returns 1 / (1 + e**-x).
func (o Ops) Sigmoid(x *Tensor) (*Tensor, error) { return o.activated("Sigmoid", arith.Sigmoid, x) }

// Tanh returns the hyperbolic tangent of x.
func (o Ops) Tanh(x *Tensor) (*Tensor, error) { return o.activated("Tanh", arith.Tanh, x) }

// SELU returns ELU with the scale and alpha that make a network normalise itself.
func (o Ops) SELU(x *Tensor) (*Tensor, error) { return o.activated("SELU", arith.SELU, x) }

// Softplus returns ln(1 + e**x).
func (o Ops) Softplus(x *Tensor) (*Tensor, error) { return o.activated("Softplus", arith.Softplus, x) }

// Softsign returns x / (1 + |x|).
func (o Ops) Softsign(x *Tensor) (*Tensor, error) { return o.activated("Softsign", arith.Softsign, x) }

// Mish returns x tanh(Softplus(x)).
func (o Ops) Mish(x *Tensor) (*Tensor, error) { return o.activated("Mish", arith.Mish, x) }

// HardSigmoid returns x/6 + 1/2, limited to [0, 1].
func (o Ops) HardSigmoid(x *Tensor) (*Tensor, error) {
	return o.activated("HardSigmoid", arith.HardSigmoid, x)
}

// HardSiLU returns x HardSigmoid(x), which is PyTorch's hardswish.
func (o Ops) HardSiLU(x *Tensor) (*Tensor, error) { return o.activated("HardSiLU", arith.HardSiLU, x) }

// LeakyReLU returns x where it is positive, and slope*x elsewhere.
func (o Ops) LeakyReLU(x *Tensor, slope float64) (*Tensor, error) {
	return plan.Eval(o.queue.For("LeakyReLU"), plan.Combine(arith.LeakyReLU, x, slope))
}

// ELU returns x where it is positive, and alpha (e**x - 1) elsewhere.
func (o Ops) ELU(x *Tensor, alpha float64) (*Tensor, error) {
	return plan.Eval(o.queue.For("ELU"), plan.Combine(arith.ELU, x, alpha))
}

// CELU returns x where it is positive, and alpha (e**(x/alpha) - 1) elsewhere.
func (o Ops) CELU(x *Tensor, alpha float64) (*Tensor, error) {
	if alpha == 0 {
		return nil, o.queue.For("CELU").Fail(errs.BadArgument("alpha is 0"))
	}
	return plan.Eval(o.queue.For("CELU"), plan.Combine(arith.CELU, x, alpha))
}

// PReLU is LeakyReLU with learned slopes: one in all, or one for each channel,
// which is axis 1 of x.
func (o Ops) PReLU(x, slopes *Tensor) (*Tensor, error) {
	q := o.queue.For("PReLU")
	if err := plan.Check(q, plan.Floats, x, slopes); err != nil {
		return nil, err
	}
	shape, given := plan.LayoutOf(x), plan.LayoutOf(slopes)
	if given.Rank > 1 || given.Count() != 1 && (shape.Rank < 2 || given.Count() != shape.Dims[1]) {
		return nil, q.Fail(errs.BadShape("slopes of shape %v are neither one nor one for each channel of %v", given, shape))
	}
	perChannel := plan.Of(slopes)
	if given.Count() == 1 {
		perChannel.Layout = layout.Layout{Offset: given.Offset}
	}
	for range shape.Rank - 2 {
		perChannel.Append(1, 0)
	}
	return plan.Eval(q, plan.Combine(arith.LeakyReLU, x, &perChannel))
}
