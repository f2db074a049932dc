package tensor

import (
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/plan"
)

func (o Ops) mapped(name string, op arith.Unary, x *Tensor) (*Tensor, error) {
	return plan.Eval(o.queue.For(name), plan.Map(op, x))
}

func (o Ops) mapInto(name string, op arith.Unary, dst, x *Tensor) error {
	return plan.EvalInto(o.queue.For(name), dst, plan.Map(op, x))
}

// Neg returns -x. Integers wrap.
func (o Ops) Neg(x *Tensor) (*Tensor, error) { return o.mapped("Neg", arith.Neg, x) }

// Abs returns |x|. The least signed integer stays as it is.
func (o Ops) Abs(x *Tensor) (*Tensor, error) { return o.mapped("Abs", arith.Abs, x) }

// Sign returns -1, 0 or 1 in the type of x, and 0 for a NaN.
func (o Ops) Sign(x *Tensor) (*Tensor, error) { return o.mapped("Sign", arith.Sign, x) }

// Square returns x². Integers wrap.
func (o Ops) Square(x *Tensor) (*Tensor, error) { return o.mapped("Square", arith.Square, x) }

// Recip returns 1/x.
func (o Ops) Recip(x *Tensor) (*Tensor, error) { return o.mapped("Recip", arith.Recip, x) }

// Sqrt returns the square root of x.
func (o Ops) Sqrt(x *Tensor) (*Tensor, error) { return o.mapped("Sqrt", arith.Sqrt, x) }

// Rsqrt returns 1/√x.
func (o Ops) Rsqrt(x *Tensor) (*Tensor, error) { return o.mapped("Rsqrt", arith.Rsqrt, x) }

// Floor returns x rounded down.
func (o Ops) Floor(x *Tensor) (*Tensor, error) { return o.mapped("Floor", arith.Floor, x) }

// Ceil returns x rounded up.
func (o Ops) Ceil(x *Tensor) (*Tensor, error) { return o.mapped("Ceil", arith.Ceil, x) }

// Round returns x rounded to the nearest integer, with ties to even.
func (o Ops) Round(x *Tensor) (*Tensor, error) { return o.mapped("Round", arith.Round, x) }

// Trunc returns x rounded toward zero.
func (o Ops) Trunc(x *Tensor) (*Tensor, error) { return o.mapped("Trunc", arith.Trunc, x) }

// Exp returns e**x.
func (o Ops) Exp(x *Tensor) (*Tensor, error) { return o.mapped("Exp", arith.Exp, x) }

// Exp2 returns 2**x.
func (o Ops) Exp2(x *Tensor) (*Tensor, error) { return o.mapped("Exp2", arith.Exp2, x) }

// Exp10 returns 10**x.
func (o Ops) Exp10(x *Tensor) (*Tensor, error) { return o.mapped("Exp10", arith.Exp10, x) }

// Expm1 returns e**x - 1, accurately near zero too.
func (o Ops) Expm1(x *Tensor) (*Tensor, error) { return o.mapped("Expm1", arith.Expm1, x) }

// Log returns the natural logarithm of x.
func (o Ops) Log(x *Tensor) (*Tensor, error) { return o.mapped("Log", arith.Log, x) }

// Log2 returns the binary logarithm of x.
func (o Ops) Log2(x *Tensor) (*Tensor, error) { return o.mapped("Log2", arith.Log2, x) }

// Log10 returns the decimal logarithm of x.
func (o Ops) Log10(x *Tensor) (*Tensor, error) { return o.mapped("Log10", arith.Log10, x) }

// Log1p returns ln(1 + x), accurately near zero too.
func (o Ops) Log1p(x *Tensor) (*Tensor, error) { return o.mapped("Log1p", arith.Log1p, x) }

// Sin returns the sine of x, in radians of any size.
func (o Ops) Sin(x *Tensor) (*Tensor, error) { return o.mapped("Sin", arith.Sin, x) }

// Cos returns the cosine of x, in radians of any size.
func (o Ops) Cos(x *Tensor) (*Tensor, error) { return o.mapped("Cos", arith.Cos, x) }

// Tan returns the tangent of x, in radians of any size.
func (o Ops) Tan(x *Tensor) (*Tensor, error) { return o.mapped("Tan", arith.Tan, x) }

// Asin returns the arcsine of x.
func (o Ops) Asin(x *Tensor) (*Tensor, error) { return o.mapped("Asin", arith.Asin, x) }

// Acos returns the arccosine of x.
func (o Ops) Acos(x *Tensor) (*Tensor, error) { return o.mapped("Acos", arith.Acos, x) }

// Atan returns the arctangent of x.
func (o Ops) Atan(x *Tensor) (*Tensor, error) { return o.mapped("Atan", arith.Atan, x) }

// Sinh returns the hyperbolic sine of x.
func (o Ops) Sinh(x *Tensor) (*Tensor, error) { return o.mapped("Sinh", arith.Sinh, x) }

// Cosh returns the hyperbolic cosine of x.
func (o Ops) Cosh(x *Tensor) (*Tensor, error) { return o.mapped("Cosh", arith.Cosh, x) }

// Tanh returns the hyperbolic tangent of x.
func (o Ops) Tanh(x *Tensor) (*Tensor, error) { return o.mapped("Tanh", arith.Tanh, x) }

// Asinh returns the inverse hyperbolic sine of x.
func (o Ops) Asinh(x *Tensor) (*Tensor, error) { return o.mapped("Asinh", arith.Asinh, x) }

// Acosh returns the inverse hyperbolic cosine of x.
func (o Ops) Acosh(x *Tensor) (*Tensor, error) { return o.mapped("Acosh", arith.Acosh, x) }

// Atanh returns the inverse hyperbolic tangent of x.
func (o Ops) Atanh(x *Tensor) (*Tensor, error) { return o.mapped("Atanh", arith.Atanh, x) }

// Erf returns the error function of x.
func (o Ops) Erf(x *Tensor) (*Tensor, error) { return o.mapped("Erf", arith.Erf, x) }

// ExpInto sets dst to Exp(x).
func (o Ops) ExpInto(dst, x *Tensor) error { return o.mapInto("ExpInto", arith.Exp, dst, x) }

// LogInto sets dst to Log(x).
func (o Ops) LogInto(dst, x *Tensor) error { return o.mapInto("LogInto", arith.Log, dst, x) }

// SqrtInto sets dst to Sqrt(x).
func (o Ops) SqrtInto(dst, x *Tensor) error { return o.mapInto("SqrtInto", arith.Sqrt, dst, x) }

// TanhInto sets dst to Tanh(x).
func (o Ops) TanhInto(dst, x *Tensor) error { return o.mapInto("TanhInto", arith.Tanh, dst, x) }
