package arith

import (
	"math"

	"github.com/puregpu/puregpu/kernels/fmath"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Unary selects a function of one value.
type Unary uint32

// The unary operations. A test gives 1 or 0.
const (
	// The activations that other kernels fuse, through Activate.

	Unchanged Unary = iota
	ReLU
	GELU
	GELUTanh
	SiLU
	Tanh
	Sigmoid

	// For integers too, as Unchanged and ReLU are.

	Neg
	Abs
	Sign
	Square
	LogicalNot

	// For integers alone.

	BitwiseNot

	// For floats alone.

	IsNaN
	IsInf
	IsFinite
	Floor
	Ceil
	Round
	Trunc
	Recip
	Sqrt
	Rsqrt
	Exp
	Exp2
	Exp10
	Expm1
	Log
	Log2
	Log10
	Log1p
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Sinh
	Cosh
	Asinh
	Acosh
	Atanh
	Erf
	SELU
	Softplus
	Softsign
	Mish
	HardSigmoid
	HardSiLU
)

// Activate is ApplyUnary for the operations up to Sigmoid, in much less code.
func Activate[F fmath.Float](op Unary, x F) F {
	switch op {
	case Unchanged:
		return x
	case ReLU:
		return max(x, 0)
	case GELU:
		return x * fmath.FastNormalCDF(x)
	case Tanh:
		return fmath.Tanh(x)
	}
	gate, factor := x, x
	switch op {
	case GELUTanh: // (1 + tanh u) / 2 is the sigmoid of 2u
		const slope = 2 * math.Sqrt2 / math.SqrtPi
		gate = x * (slope + slope*0.044715*x*x)
	case Sigmoid:
		factor = 1
	}
	return factor * fmath.Sigmoid(gate)
}

// ApplyUnary returns op of a float.
func ApplyUnary[F fmath.Float](op Unary, x F) F {
	switch {
	case op <= Sigmoid:
		return Activate(op, x)
	case op <= Rsqrt:
		return algebraic(op, x)
	case op <= Erf:
		return transcendental(op, x)
	}
	return rarerActivation(op, x)
}

func algebraic[F fmath.Float](op Unary, x F) F {
	switch op {
	case Abs:
		return simt.Abs(x)
	case IsNaN:
		return truth[F](fmath.IsNaN(x))
	case IsInf:
		return truth[F](simt.Abs(x) == fmath.Inf[F]())
	case IsFinite:
		return truth[F](fmath.IsFinite(x))
	case Floor:
		return simt.Floor(x)
	case Ceil:
		return simt.Ceil(x)
	case Round:
		return simt.RoundToEven(x)
	case Trunc:
		return simt.Trunc(x)
	case Recip:
		return 1 / x
	case Sqrt:
		return simt.Sqrt(x)
	case Rsqrt:
		return 1 / simt.Sqrt(x)
	}
	return applyToAny(op, x)
}

func transcendental[F fmath.Float](op Unary, x F) F {
	switch op {
	case Exp:
		return fmath.Exp(x)
	case Exp2:
		return fmath.Exp2(x)
	case Exp10:
		return fmath.Exp10(x)
	case Expm1:
		return fmath.Expm1(x)
	case Log:
		return fmath.Log(x)
	case Log2:
		return fmath.Log2(x)
	case Log10:
		return fmath.Log10(x)
	case Log1p:
		return fmath.Log1p(x)
	case Sin:
		return fmath.Sin(x)
	case Cos:
		return fmath.Cos(x)
	case Tan:
		return fmath.Tan(x)
	case Asin:
		return fmath.Asin(x)
	case Acos:
		return fmath.Acos(x)
	case Atan:
		return fmath.Atan(x)
	case Sinh:
		return fmath.Sinh(x)
	case Cosh:
		return fmath.Cosh(x)
	case Asinh:
		return fmath.Asinh(x)
	case Acosh:
		return fmath.Acosh(x)
	case Atanh:
		return fmath.Atanh(x)
	}
	return fmath.Erf(x)
}

func rarerActivation[F fmath.Float](op Unary, x F) F {
	switch op {
	case SELU:
		const scale, alpha = 1.0507009873554804934193349852946, 1.6732632423543772848170429916717
		if x > 0 {
			return scale * x
		}
		return scale * alpha * fmath.Expm1(x)
	case Softplus:
		return max(x, 0) + fmath.Log1p(fmath.Exp(-simt.Abs(x)))
	case Softsign:
		return x / (1 + simt.Abs(x))
	case Mish: // tanh(ln(1+e)) is n/(n+2), for n = e(e+2)
		e := fmath.Exp(min(x, 20))
		n := e * (e + 2)
		return x * (n / (n + 2))
	}
	gate := min(max(x+3, 0), 6) / 6
	if op == HardSiLU {
		return x * gate
	}
	return gate
}

// ApplyIntegerUnary returns op of an integer.
func ApplyIntegerUnary[I Integer](op Unary, x I) I {
	switch op {
	case ReLU:
		return max(x, 0)
	case BitwiseNot:
		return ^x
	case Abs:
		if x < 0 {
			return -x
		}
	}
	return applyToAny(op, x)
}

func applyToAny[N Number](op Unary, x N) N {
	switch op {
	case Neg:
		return -x
	case Sign:
		return truth[N](x > 0) - truth[N](x < 0)
	case Square:
		return x * x
	case LogicalNot:
		return truth[N](x == 0)
	}
	return x
}

func truth[N Number](holds bool) N {
	if holds {
		return 1
	}
	return 0
}
