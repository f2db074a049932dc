package tensor

import (
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/plan"
)

// AddScalar is Add with one value for all of b.
func (o Ops) AddScalar(a *Tensor, b Scalar) (*Tensor, error) {
	return o.combined("AddScalar", arith.Add, a, b)
}

// SubScalar is Sub with one value for all of b.
func (o Ops) SubScalar(a *Tensor, b Scalar) (*Tensor, error) {
	return o.combined("SubScalar", arith.Sub, a, b)
}

// MulScalar is Mul with one value for all of b.
func (o Ops) MulScalar(a *Tensor, b Scalar) (*Tensor, error) {
	return o.combined("MulScalar", arith.Mul, a, b)
}

// DivScalar is Div with one value for all of b.
func (o Ops) DivScalar(a *Tensor, b Scalar) (*Tensor, error) {
	return o.combined("DivScalar", arith.Div, a, b)
}

// PowScalar is Pow with one value for all of b.
func (o Ops) PowScalar(a *Tensor, b Scalar) (*Tensor, error) {
	return o.combined("PowScalar", arith.Pow, a, b)
}

// RemScalar is Rem with one value for all of b.
func (o Ops) RemScalar(a *Tensor, b Scalar) (*Tensor, error) {
	return o.combined("RemScalar", arith.Rem, a, b)
}

// MaximumScalar is Maximum with one value for all of b.
func (o Ops) MaximumScalar(a *Tensor, b Scalar) (*Tensor, error) {
	return o.combined("MaximumScalar", arith.Maximum, a, b)
}

// MinimumScalar is Minimum with one value for all of b.
func (o Ops) MinimumScalar(a *Tensor, b Scalar) (*Tensor, error) {
	return o.combined("MinimumScalar", arith.Minimum, a, b)
}

// EqualScalar is Equal with one value for all of b.
func (o Ops) EqualScalar(a *Tensor, b Scalar) (*Tensor, error) {
	return o.combined("EqualScalar", arith.Equal, a, b)
}

// NotEqualScalar is NotEqual with one value for all of b.
func (o Ops) NotEqualScalar(a *Tensor, b Scalar) (*Tensor, error) {
	return o.combined("NotEqualScalar", arith.NotEqual, a, b)
}

// LessScalar is Less with one value for all of b.
func (o Ops) LessScalar(a *Tensor, b Scalar) (*Tensor, error) {
	return o.combined("LessScalar", arith.Less, a, b)
}

// LessEqualScalar is LessEqual with one value for all of b.
func (o Ops) LessEqualScalar(a *Tensor, b Scalar) (*Tensor, error) {
	return o.combined("LessEqualScalar", arith.LessEqual, a, b)
}

// GreaterScalar is Greater with one value for all of b.
func (o Ops) GreaterScalar(a *Tensor, b Scalar) (*Tensor, error) {
	return o.combined("GreaterScalar", arith.Greater, a, b)
}

// GreaterEqualScalar is GreaterEqual with one value for all of b.
func (o Ops) GreaterEqualScalar(a *Tensor, b Scalar) (*Tensor, error) {
	return o.combined("GreaterEqualScalar", arith.GreaterEqual, a, b)
}

// ShiftLeftScalar is ShiftLeft with one value for all of b.
func (o Ops) ShiftLeftScalar(a *Tensor, b Scalar) (*Tensor, error) {
	return o.combined("ShiftLeftScalar", arith.ShiftLeft, a, b)
}

// ShiftRightScalar is ShiftRight with one value for all of b.
func (o Ops) ShiftRightScalar(a *Tensor, b Scalar) (*Tensor, error) {
	return o.combined("ShiftRightScalar", arith.ShiftRight, a, b)
}

// AddScalarInto sets dst to a + b.
func (o Ops) AddScalarInto(dst, a *Tensor, b Scalar) error {
	return o.evalInto("AddScalarInto", dst, Lazy(a).Add(b))
}

// MulScalarInto sets dst to a * b.
func (o Ops) MulScalarInto(dst, a *Tensor, b Scalar) error {
	return o.evalInto("MulScalarInto", dst, Lazy(a).Mul(b))
}

// Clamp returns x limited to [low, high]. A nil bound is no limit, a NaN stays
// one, and high wins if the bounds cross.
func (o Ops) Clamp(x *Tensor, low, high Operand) (*Tensor, error) {
	return plan.Eval(o.queue.For("Clamp"), Lazy(x).Clamp(low, high).node)
}

// ClampInto sets dst to Clamp(x, low, high).
func (o Ops) ClampInto(dst, x *Tensor, low, high Operand) error {
	return o.evalInto("ClampInto", dst, Lazy(x).Clamp(low, high))
}
