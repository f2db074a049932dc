// Package fmath holds the elementary functions for kernels, in float32 and
// float64. They are built from arithmetic alone, so they are as accurate on every
// device as in Go: within 4 units in the last place unless stated, with or
// without fused multiply-adds. NaNs, infinities and signed zeros follow package
// math. A device may treat subnormal numbers as zero.
package fmath

import (
	"math"
	"unsafe"

	"github.com/puregpu/puregpu/kernels/simt"
)

// Float is a type that the functions compute in.
type Float interface{ float32 | float64 }

// singleBytes is the size of a float32. Comparing sizes in the condition itself lets
// the translator drop the other branch, which keeps float64 out of a float32 kernel.
const singleBytes = 4

func byWidth[F Float](single, double F) F {
	if unsafe.Sizeof(F(0)) == singleBytes {
		return single
	}
	return double
}

// Inf returns positive infinity.
func Inf[F Float]() F { return F(math.Float32frombits(0x7f800000)) }

// NaN returns a quiet NaN.
func NaN[F Float]() F { return F(math.Float32frombits(0x7fc00000)) }

// IsNaN reports whether x is not a number.
func IsNaN[F Float](x F) bool { return x != x } //nolint:gocritic // the definition of a NaN

// IsFinite reports whether x is neither infinite nor a NaN.
func IsFinite[F Float](x F) bool { return simt.Abs(x) < Inf[F]() }

// Copysign returns the magnitude of x with the sign of y.
func Copysign[F Float](x, y F) F {
	if unsafe.Sizeof(F(0)) == singleBytes {
		return F(math.Float32frombits(math.Float32bits(float32(x))&^(1<<31) | math.Float32bits(float32(y))&(1<<31)))
	}
	return F(math.Float64frombits(math.Float64bits(float64(x))&^(1<<63) | math.Float64bits(float64(y))&(1<<63)))
}

// powerOfTwo returns 2**n, which must be a normal number.
func powerOfTwo[F Float](n int32) F {
	if unsafe.Sizeof(F(0)) == singleBytes {
		return F(math.Float32frombits(uint32(n+127) << 23))
	}
	return F(math.Float64frombits(uint64(n+1023) << 52))
}

// scale returns x * 2**n, for n up to twice the range of exponents.
func scale[F Float](x F, n int32) F { return x * powerOfTwo[F](n>>1) * powerOfTwo[F](n-n>>1) }

// unpack returns |x| as mantissa * 2**exponent, for a finite x.
func unpack[F Float](x F) (mantissa uint64, exponent int32) {
	if unsafe.Sizeof(F(0)) == singleBytes {
		b := math.Float32bits(float32(x)) &^ (1 << 31)
		biased := max(b>>23, 1)
		return uint64(b - (biased-1)<<23), int32(biased) - 150
	}
	b := math.Float64bits(float64(x)) &^ (1 << 63)
	biased := max(b>>52, 1)
	return b - (biased-1)<<52, int32(biased) - 1075
}

// upperHalf clears enough low bits of x that the product of two results is exact.
func upperHalf[F Float](x F) F {
	if unsafe.Sizeof(F(0)) == singleBytes {
		return F(math.Float32frombits(math.Float32bits(float32(x)) &^ (1<<12 - 1)))
	}
	return F(math.Float64frombits(math.Float64bits(float64(x)) &^ (1<<27 - 1)))
}

// Mod returns the exact remainder of x / y, with the sign of x.
func Mod[F Float](x, y F) F {
	switch {
	case !IsFinite(x) || IsNaN(y) || y == 0:
		return NaN[F]()
	case simt.Abs(x) < simt.Abs(y):
		return x
	}
	rest, from := unpack(x)
	divisor, to := unpack(y)
	for {
		shift := min(from-to, 11) // the bits that a mantissa leaves free
		rest = rest << uint32(shift) % divisor
		if from -= shift; from == to {
			return Copysign(scale(F(rest), to), x)
		}
	}
}
