package simt

import "math"

// Float16 is an IEEE 754 half-precision number, held as its bits.
type Float16 uint16

// BFloat16 is the upper half of a float32, held as its bits.
type BFloat16 uint16

// Float8E4M3 has 4 exponent and 3 fraction bits, a NaN, and no infinity.
type Float8E4M3 uint8

// Float8E5M2 has 5 exponent and 2 fraction bits, with infinities and NaNs.
type Float8E5M2 uint8

const (
	float32Sign     = 1 << 31
	float32Infinity = 0xff << 23
)

// ToFloat16 rounds x to nearest, ties to even.
//
//simt:intrinsic
func ToFloat16(x float32) Float16 {
	bits := math.Float32bits(x)
	sign, magnitude := bits&float32Sign>>16, bits&^float32Sign
	if magnitude > float32Infinity {
		return 0x7fff
	}
	return Float16(sign | min(narrowMagnitude(magnitude, 15, 10), 0x7c00))
}

// Float32 widens h exactly.
//
//simt:intrinsic
func (h Float16) Float32() float32 {
	sign, magnitude := uint32(h&0x8000)<<16, uint32(h&0x7fff)
	if magnitude >= 0x7c00 {
		return math.Float32frombits(sign | float32Infinity | magnitude<<13)
	}
	return math.Float32frombits(sign | widenMagnitude(magnitude, 15, 10))
}

// ToBFloat16 rounds x to nearest, ties to even.
func ToBFloat16(x float32) BFloat16 {
	bits := math.Float32bits(x)
	if bits&^float32Sign > float32Infinity {
		return 0x7fff
	}
	return BFloat16((bits + 0x7fff + bits>>16&1) >> 16)
}

// Float32 widens b exactly.
func (b BFloat16) Float32() float32 { return math.Float32frombits(uint32(b) << 16) }

// ToFloat8E4M3 rounds x to nearest, ties to even. What rounds past 448 becomes NaN.
func ToFloat8E4M3(x float32) Float8E4M3 {
	bits := math.Float32bits(x)
	return Float8E4M3(bits&float32Sign>>24 | min(narrowMagnitude(bits&^float32Sign, 7, 3), 0x7f))
}

// Float32 widens f exactly.
func (f Float8E4M3) Float32() float32 {
	sign, magnitude := uint32(f&0x80)<<24, uint32(f&0x7f)
	if magnitude == 0x7f {
		return math.Float32frombits(sign | 0x7fc00000)
	}
	return math.Float32frombits(sign | widenMagnitude(magnitude, 7, 3))
}

// ToFloat8E5M2 rounds x to nearest, ties to even.
func ToFloat8E5M2(x float32) Float8E5M2 {
	bits := math.Float32bits(x)
	sign, magnitude := bits&float32Sign>>24, bits&^float32Sign
	if magnitude > float32Infinity {
		return 0x7f
	}
	return Float8E5M2(sign | min(narrowMagnitude(magnitude, 15, 2), 0x7c))
}

// Float32 widens f exactly.
func (f Float8E5M2) Float32() float32 { return (Float16(f) << 8).Float32() }

// narrowMagnitude rounds the bits of a non-negative float32 to a format with
// the given exponent bias and fraction width. The result is not yet clamped.
func narrowMagnitude(magnitude, bias, fraction uint32) uint32 {
	dropped := 23 - fraction
	if magnitude < (128-bias)<<23 {
		// Adding a power of two whose last place is the format's smallest
		// subnormal makes the hardware do the rounding.
		anchor := (128 - bias + dropped) << 23
		return math.Float32bits(math.Float32frombits(magnitude)+math.Float32frombits(anchor)) - anchor
	}
	rebiased := magnitude - (127-bias)<<23
	return (rebiased + 1<<(dropped-1) - 1 + rebiased>>dropped&1) >> dropped
}

// widenMagnitude returns the float32 bits of a finite, non-negative narrow float.
func widenMagnitude(magnitude, bias, fraction uint32) uint32 {
	if magnitude < 1<<fraction {
		// No float32 subnormal appears here, since some devices flush them.
		return math.Float32bits(float32(magnitude) * math.Float32frombits((128-bias-fraction)<<23))
	}
	return magnitude<<(23-fraction) + (127-bias)<<23
}
