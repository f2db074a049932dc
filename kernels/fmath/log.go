package fmath

import (
	"math"
	"unsafe"

	"github.com/puregpu/puregpu/kernels/simt"
)

// reduceLog returns k and f such that x = 2**k * (1+f), with 1+f between √½ and
// √2, for a positive and finite x.
func reduceLog[F Float](x F) (k, f F) {
	if x < byWidth[F](0x1p-126, 0x1p-1022) {
		x, k = x*0x1p54, -54
	}
	if unsafe.Sizeof(F(0)) == singleBytes {
		b := int32(math.Float32bits(float32(x)))
		n := (b - 0x3f3504f3) >> 23
		return k + F(n), F(math.Float32frombits(uint32(b-n<<23))) - 1
	}
	b := int64(math.Float64bits(float64(x)))
	n := (b - 0x3fe6a09e667f3bcd) >> 52
	return k + F(int32(n)), F(math.Float64frombits(uint64(b-n<<52))) - 1
}

// splitLog returns k and m such that ln x = k ln 2 + m.
func splitLog[F Float](x F) (k, m F) {
	switch {
	case x == 0:
		return 0, -Inf[F]()
	case x < 0:
		return 0, NaN[F]()
	case !IsFinite(x):
		return 0, x
	}
	k, f := reduceLog(x)
	s := f / (2 + f) // ln(1+f) is 2 atanh(s), and 2s is f - sf
	z := s * s
	return k, f - s*(f-z*(2.0/3+z*logSeries(z)))
}

// Log returns the natural logarithm of x.
func Log[F Float](x F) F {
	k, m := splitLog(x)
	high, low := ln2[F]()
	return k*high + (k*low + m)
}

// Log2 returns the binary logarithm of x.
func Log2[F Float](x F) F {
	k, m := splitLog(x)
	return k + m*math.Log2E
}

// Log10 returns the decimal logarithm of x.
func Log10[F Float](x F) F {
	const log2, high = math.Ln2 / math.Ln10, 0x1.344p-2
	k, m := splitLog(x)
	return k*high + (k*(log2-high) + m*math.Log10E)
}

// Log1p returns ln(1 + x), accurately near zero too.
func Log1p[F Float](x F) F {
	u := 1 + x
	if u == 1 {
		return x
	}
	result := Log(u)
	if u > 0 && u < 0x1p60 {
		result += (x - (u - 1)) / u // what rounding u dropped
	}
	return result
}

// large is where 1 no longer counts beside x².
const large = 0x1p28

// Asinh returns the inverse hyperbolic sine of x.
func Asinh[F Float](x F) F {
	a, doubling := simt.Abs(x), F(math.Ln2)
	if a < large {
		a, doubling = a+a*a/(1+simt.Sqrt(1+a*a)), 0
	} else {
		a--
	}
	return Copysign(Log1p(a)+doubling, x)
}

// Acosh returns the inverse hyperbolic cosine of x.
func Acosh[F Float](x F) F {
	if x < 1 {
		return NaN[F]()
	}
	t, doubling := x-1, F(math.Ln2)
	if x < large {
		t, doubling = t+simt.Sqrt(t*(x+1)), 0
	}
	return Log1p(t) + doubling
}

// Atanh returns the inverse hyperbolic tangent of x.
func Atanh[F Float](x F) F {
	a := simt.Abs(x)
	if a > 1 {
		return NaN[F]()
	}
	return Copysign(0.5*Log1p(2*a/(1-a)), x)
}
