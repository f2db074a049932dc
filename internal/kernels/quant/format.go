// Package quant holds GGUF's block formats for weights. A block stands for 32
// values: a float16 scale, and then a small integer, its level, for each value.
package quant

import (
	"math"

	"github.com/puregpu/puregpu/kernels/simt"
)

// Format is a block layout. Its value is the bits in a level.
type Format int32

// The formats.
const (
	// Q8 is Q8_0, which has a signed byte for each value.
	Q8 Format = 8
	// Q4 is Q4_0, whose byte i holds value i in its low half and value i+16 in its high half, each plus 8.
	Q4 Format = 4
)

// The parts of a block.
const (
	BlockValues = 32
	ScaleBytes  = 2
)

// BlockBytes returns the size of a block.
func (f Format) BlockBytes() int { return ScaleBytes + int(f)*BlockValues/8 }

// Peak returns whichever of peak and x has the greater magnitude, and peak on a tie or a NaN.
func Peak(peak, x float32) float32 {
	if simt.Abs(x) > simt.Abs(peak) {
		return x
	}
	return peak
}

// Scale returns the scale of a block with the given peak, and the factor that turns its values into levels.
func (f Format) Scale(peak float32) (scale simt.Float16, factor float32) {
	exact := peak * -0.125
	if f == Q8 {
		exact = divide(simt.Abs(peak), 127)
	}
	// A device may lose the sign of a zero, which the peak of a block of zeros gives to Q4's scale.
	scale = simt.ToFloat16(simt.Abs(exact))
	if f == Q4 && peak >= 0 {
		scale |= 0x8000
	}
	if simt.Abs(exact) < 0x1p-126 || simt.Abs(exact) > math.MaxFloat32 {
		return scale, 0
	}
	return scale, divide(1, exact)
}

// divide returns x / y for a positive x, correctly rounded where both and the
// result are normal, which a GPU's division does not promise.
func divide(x, y float32) float32 {
	const one = 1 << 23
	top, bottom := math.Float32bits(x), math.Float32bits(y)
	remainder, divisor := top&(one-1)|one, bottom&(one-1)|one
	exponent := int32(top>>23) - int32(bottom>>23&0xff) + 127
	if remainder < divisor {
		remainder, exponent = remainder<<1, exponent-1
	}
	if exponent <= 0 || top>>23 == 0xff {
		return x / y
	}
	// The quotient of two floats is never halfway between two, so one more bit settles the rounding.
	quotient := uint32(uint64(remainder) << 24 / uint64(divisor))
	return math.Float32frombits(bottom&(1<<31) | (uint32(exponent-1)<<23 + (quotient+1)>>1))
}

// Level returns the bits that stand for x.
func (f Format) Level(x, factor float32) uint32 {
	scaled := float32(x * factor) // the conversion forbids fusing
	if math.Float32bits(scaled)<<1 > 0xff<<24 {
		scaled = 0 // a NaN
	}
	if f == Q4 {
		return uint32(min(int32(scaled+8.5), 15))
	}
	// Halves round away from zero.
	whole := int32(scaled)
	return uint32(whole+int32(2*(scaled-float32(whole)))) & 0xff
}

// Levels returns the levels in two pairs of a block's bytes: for Q4, those in their high halves or their low ones.
func (f Format) Levels(first, second uint16, high bool) [4]float32 {
	var shift uint32
	if f == Q4 && high {
		shift = 4
	}
	return [4]float32{f.levelAt(first, shift), f.levelAt(first, shift+8), f.levelAt(second, shift), f.levelAt(second, shift+8)}
}

// levelAt leaves a level where it lies, in the fraction of a power of two that
// makes its lowest bit worth 1. A subtraction then does a conversion's slow work.
func (f Format) levelAt(pair uint16, shift uint32) float32 {
	mask, zero := uint32(1)<<uint32(f)-1, uint32(1)<<uint32(f-1)
	anchor := (150 - shift) << 23
	bits := uint32(pair)&(mask<<shift) | anchor
	if f == Q8 {
		bits ^= zero << shift
	}
	return math.Float32frombits(bits) - math.Float32frombits(anchor|zero<<shift)
}
