package fmath

import "github.com/puregpu/puregpu/kernels/simt"

// pair is high + low, where high has at most half of F's bits, so that the
// product of two such is exact without a fused multiply-add.
type pair[F Float] struct{ high, low F }

// newPair returns x + tail, for a tail that is no larger.
func newPair[F Float](x, tail F) pair[F] {
	high := upperHalf(x + tail)
	return pair[F]{high, (x - high) + tail}
}

func (p pair[F]) times(q pair[F]) pair[F] {
	return newPair(p.high*q.high, p.high*q.low+p.low*(q.high+q.low))
}

// plus returns p + q, for a q that is smaller unless p is zero.
func (p pair[F]) plus(q pair[F]) pair[F] {
	high := upperHalf((p.high + q.high) + (p.low + q.low))
	return pair[F]{high, ((p.high - high) + q.high) + (p.low + q.low)}
}

// longLog returns ln x with the extra bits that a large power magnifies.
func longLog[F Float](x F) pair[F] {
	k, f := reduceLog(x)
	quotient, divisor := f/(2+f), newPair(2, f)
	s := pair[F]{high: upperHalf(quotient)}
	s.low = ((f - s.high*divisor.high) - s.high*divisor.low) / (2 + f)
	z := quotient * quotient
	const twoThirds = 0x1.554p-1
	series := newPair(twoThirds, (2.0/3-twoThirds)+z*logSeries(z))
	m := s.times(pair[F]{high: 2}.plus(s.times(s).times(series)))
	high, low := ln2[F]()
	return newPair(k*high, k*low).plus(m)
}

// Pow returns x**y.
func Pow[F Float](x, y F) F {
	a, isInteger := simt.Abs(x), simt.Trunc(y) == y
	var result F
	switch {
	case y == 0 || x == 1:
		return 1
	case IsNaN(x) || IsNaN(y) || x < 0 && IsFinite(x) && !isInteger:
		return NaN[F]()
	case isInteger && y > 0 && y <= 6: // exact where it can be, and quick
		result = a
		for range int32(y) - 1 {
			result *= a
		}
	case a == 1:
		result = 1
	case a == 0 || !IsFinite(a) || simt.Abs(y) > 0x1p64:
		if (a > 1) == (y > 0) {
			result = Inf[F]()
		}
	default:
		exponent := longLog(a).times(newPair(y, 0))
		sum := exponent.high + exponent.low
		result = expOfSum(sum, confine((exponent.high-sum)+exponent.low, 0x1p-10))
	}
	if isInteger && simt.Trunc(y*0.5) != y*0.5 {
		return Copysign(result, x)
	}
	return result
}
