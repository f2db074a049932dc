package fmath

import (
	"math"
	"math/bits"

	"github.com/puregpu/puregpu/kernels/simt"
)

// reduceAngle returns n and r such that a = nπ/2 + r modulo 2π, with |r| up to
// π/4, for an angle that is not negative.
func reduceAngle[F Float](a F) (n int32, r F) {
	if a < byWidth[F](0x1p10, 0x1p20) {
		// The first three parts of π/2 have exact products with k.
		k := simt.RoundToEven(a * (2 / math.Pi))
		r = a - k*byWidth[F](0x1.922p0, 0x1.921fb544p0)
		r -= k * byWidth[F](-0x1.2afp-18, 0x1.0b4611a6p-34)
		r -= k * byWidth[F](0x1.0b48p-34, 0x1.3198a2ep-69)
		return int32(k), r - k*byWidth[F](-1.7151244994428828e-15, 8.4784276603688996e-32)
	}
	if !IsFinite(a) {
		return 0, NaN[F]()
	}
	return reduceLargeAngle(a)
}

// reduceLargeAngle is Payne and Hanek's method: of the bits of 2/π, the earlier
// ones add whole turns, so 192 of them give the product in fixed point.
//
//simt:noinline
func reduceLargeAngle[F Float](a F) (n int32, r F) {
	mantissa, exponent := unpack(a)
	word, shift := (exponent+62)>>6, uint32(exponent+62)&63
	carry, _ := bits.Mul64(mantissa, twoOverPiFrom(word+2, shift))
	high, low := bits.Mul64(mantissa, twoOverPiFrom(word+1, shift))
	low, carry = bits.Add64(low, carry, 0)
	high += mantissa*twoOverPiFrom(word, shift) + carry
	fraction := F(int64(high<<2|low>>62)) + F(low<<2)*0x1p-64
	return int32((high + 1<<61) >> 62), fraction * (math.Pi * 0x1p-65)
}

func twoOverPiFrom(word int32, shift uint32) uint64 {
	return twoOverPi[word]<<shift | twoOverPi[word+1]>>(64-shift)
}

// SinCos returns the sine and the cosine of x.
func SinCos[F Float](x F) (sin, cos F) {
	n, r := reduceAngle(simt.Abs(x))
	z := r * r
	sin, cos = r+r*z*sinSeries(z), 1+z*cosSeries(z)
	if n&1 != 0 {
		sin, cos = cos, -sin
	}
	if n&2 != 0 {
		sin, cos = -sin, -cos
	}
	return sin * Copysign(1, x), cos
}

// Sin returns the sine of x.
func Sin[F Float](x F) F {
	sin, _ := SinCos(x)
	return sin
}

// Cos returns the cosine of x.
func Cos[F Float](x F) F {
	_, cos := SinCos(x)
	return cos
}

// Tan returns the tangent of x.
func Tan[F Float](x F) F {
	sin, cos := SinCos(x)
	return sin / cos
}

// angle returns the arctangent of y/x, where neither is negative.
func angle[F Float](y, x F) F {
	const tanEighth = math.Sqrt2 - 1
	var base F
	switch {
	case x < tanEighth*y:
		base, y, x = math.Pi/2, -x, y
	case y > tanEighth*x:
		base, y, x = math.Pi/4, y-x, y+x
	}
	r := y / x
	z := r * r
	return base + (r + r*z*atanSeries(z))
}

// Atan returns the arctangent of x.
func Atan[F Float](x F) F { return Copysign(angle(simt.Abs(x), 1), x) }

// Asin returns the arcsine of x.
func Asin[F Float](x F) F { return Copysign(angle(simt.Abs(x), otherLeg(x)), x) }

// Acos returns the arccosine of x.
func Acos[F Float](x F) F {
	acute := angle(otherLeg(x), simt.Abs(x))
	if x < 0 {
		return math.Pi - acute
	}
	return acute
}

// otherLeg returns √(1 - x²).
func otherLeg[F Float](x F) F {
	if simt.Abs(x) > 1 {
		return NaN[F]()
	}
	return simt.Sqrt((1 - x) * (1 + x))
}
