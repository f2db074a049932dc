package fmath

import (
	"math"
	"unsafe"

	"github.com/puregpu/puregpu/kernels/simt"
)

// ln2 returns ln 2 in two parts, of which the first has an exact product with any exponent.
func ln2[F Float]() (high, low F) {
	const single, double = 0x1.62e4p-1, 0x1.62e42fefa4p-1
	return byWidth[F](single, double), byWidth[F](math.Ln2-single, math.Ln2-double)
}

// confine limits x to [-limit, limit], and lets a NaN through.
func confine[F Float](x, limit F) F {
	if simt.Abs(x) > limit {
		return Copysign(limit, x)
	}
	return x
}

// reduceExp returns n and q such that e**(x+tail) = 2**n * (1+q), for a small tail.
func reduceExp[F Float](x, tail F) (n int32, q F) {
	x = confine(x, byWidth[F](150, 1200))
	high, low := ln2[F]()
	k := simt.RoundToEven(x * math.Log2E)
	return int32(k), smallExpm1((x - k*high) + (tail - k*low))
}

func smallExpm1[F Float](r F) F { return r + r*r*expSeries(r) }

func expOfSum[F Float](x, tail F) F {
	n, q := reduceExp(x, tail)
	return scale(1+q, n)
}

// Exp returns e**x.
func Exp[F Float](x F) F { return expOfSum(x, 0) }

// Exp2 returns 2**x.
func Exp2[F Float](x F) F {
	x = confine(x, byWidth[F](200, 1200))
	k := simt.RoundToEven(x)
	return scale(1+smallExpm1((x-k)*math.Ln2), int32(k))
}

// Exp10 returns 10**x.
func Exp10[F Float](x F) F {
	const log2, single, double = math.Ln2 / math.Ln10, 0x1.344p-2, 0x1.34413509f8p-2
	x = confine(x, byWidth[F](60, 400))
	k := simt.RoundToEven(x * (1 / log2))
	r := x - k*byWidth[F](single, double) - k*byWidth[F](log2-single, log2-double)
	return scale(1+smallExpm1(r*math.Ln10), int32(k))
}

// Expm1 returns e**x - 1, accurately near zero too.
func Expm1[F Float](x F) F {
	n, q := reduceExp(x, 0)
	if n > 60 || n < -60 {
		return scale(1+q, n) - 1
	}
	power := powerOfTwo[F](n)
	return Copysign(power*q+(power-1), x)
}

// saturated is where e**-x no longer counts beside e**x.
const saturated = 20

// halfExp returns e**x / 2, which is finite a little further than e**x.
func halfExp[F Float](x F) F {
	n, q := reduceExp(x, 0)
	return scale(1+q, n-1)
}

// Sinh returns the hyperbolic sine of x.
func Sinh[F Float](x F) F {
	a := simt.Abs(x)
	if a > saturated {
		return Copysign(halfExp(a), x)
	}
	t := Expm1(a)
	return Copysign(0.5*(t+t/(t+1)), x)
}

// Cosh returns the hyperbolic cosine of x.
func Cosh[F Float](x F) F {
	half := halfExp(simt.Abs(x))
	return half + 0.25/half
}

// Tanh returns the hyperbolic tangent of x.
func Tanh[F Float](x F) F {
	n, q := reduceExp(2*simt.Abs(confine(x, saturated)), 0)
	power := powerOfTwo[F](n)
	t := power*q + (power - 1)
	return Copysign(t/(t+2), x)
}

// Sigmoid returns 1 / (1 + e**-x).
func Sigmoid[F Float](x F) F {
	small, numerator := Exp(-simt.Abs(x)), F(1)
	if x < 0 {
		numerator = small
	}
	return numerator / (1 + small)
}

// Erf returns the error function of x.
func Erf[F Float](x F) F {
	a := simt.Abs(x)
	if a < 1 {
		return x + x*erfSeries(x*x)
	}
	return Copysign(1-scaledErfc(a)*Exp(-a*a), x)
}

// scaledErfc returns erfc(x) * e**(x²), for x from 0 until erfc underflows.
func scaledErfc[F Float](x F) F {
	t := 3 / (3 + x)
	return t * erfcSeries(t-0.5)
}

// NormalCDF returns Φ(x), the standard normal distribution function, within 8
// units in the last place even far into the lower tail.
func NormalCDF[F Float](x F) F {
	a := simt.Abs(confine(x, byWidth[F](14.5, 39)))
	high := upperHalf(a)
	return fromTail(x, 0.5*scaledErfc(a*(1/math.Sqrt2))*expOfSum(-0.5*high*high, -0.5*(a-high)*(a+high)))
}

// FastNormalCDF is NormalCDF in a quarter of the instructions on a GPU. In
// float32 its error is under 2**-22, and under 2**-16 of the result.
func FastNormalCDF[F Float](x F) F {
	if unsafe.Sizeof(F(0)) != singleBytes {
		return NormalCDF(x)
	}
	a := simt.Abs(float32(x))
	if a > 5.5 {
		return farTail(x)
	}
	return fromTail(x, F(simt.FastExp2(a*tailSeries(a)-1)))
}

//simt:noinline
func farTail[F Float](x F) F {
	if x > 0 {
		return 1
	}
	return NormalCDF(x)
}

// fromTail returns Φ(x), given Φ(-|x|).
func fromTail[F Float](x, tail F) F {
	if x > 0 {
		return 1 - tail
	}
	return tail
}
