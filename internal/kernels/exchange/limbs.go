package exchange

import (
	"math"
	"math/bits"

	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Limbs is the [Arithmetic] of devices. It indexes no array by a variable, so that all stay in registers.
type Limbs struct{}

type limbs = [8]uint32

func (x Word) limbs() limbs {
	return limbs{
		uint32(x.W0), uint32(x.W0 >> 32), uint32(x.W1), uint32(x.W1 >> 32),
		uint32(x.W2), uint32(x.W2 >> 32), uint32(x.W3), uint32(x.W3 >> 32),
	}
}

func wordOf(x limbs) Word {
	return Word{
		uint64(x[1])<<32 | uint64(x[0]), uint64(x[3])<<32 | uint64(x[2]),
		uint64(x[5])<<32 | uint64(x[4]), uint64(x[7])<<32 | uint64(x[6]),
	}
}

// Mul implements [Arithmetic].
func (Limbs) Mul(x, y Word) (_ Word, fits bool) {
	low, high := multiply(x.limbs(), y.limbs())
	return wordOf(low), field.IsZero(high)
}

// Div implements [Arithmetic].
func (Limbs) Div(x, d Word, roundUp bool) Word {
	quotient, _ := divide(x.limbs(), limbs{}, d.limbs(), roundUp)
	return wordOf(quotient)
}

// MulDiv implements [Arithmetic].
func (Limbs) MulDiv(x, y, d Word, roundUp bool) (_ Word, fits bool) {
	low, high := multiply(x.limbs(), y.limbs())
	quotient, fits := divide(low, high, d.limbs(), roundUp)
	return wordOf(quotient), fits
}

//simt:noinline
func multiply(x, y limbs) (low, high limbs) { return field.MulWide(x, y) }

// push moves x up by a limb.
func push(x limbs, lowest uint32) limbs {
	return limbs{lowest, x[0], x[1], x[2], x[3], x[4], x[5], x[6]}
}

// shift moves x up by under 32 bits, and takes the new ones from the top of below.
func shift(x limbs, below, count uint32) limbs {
	//simt:unroll
	for i := range len(x) {
		x[i], below = x[i]<<count|below>>1>>(31-count), x[i]
	}
	return x
}

// divide is long division of 512 bits, a limb at a time. The quotient moves into low as the dividend leaves it.
//
//simt:noinline
func divide(low, high, d limbs, roundUp bool) (quotient limbs, fits bool) {
	if !field.Less(high, d) {
		return limbs{}, false
	}
	for d[7] == 0 {
		d, high, low = push(d, 0), push(high, low[7]), push(low, 0)
	}
	spare := uint32(bits.LeadingZeros32(d[7])) & 31
	d, high, low = shift(d, 0, spare), shift(high, low[7], spare), shift(low, 0, spare)
	reciprocal := uint32(math.MaxUint64 / uint64(d[7]))
	for range len(low) {
		top, digit := high[7], uint32(0)
		if high = push(high, low[7]); top != 0 || high[7] >= d[7] {
			digit = guessDigit(top, high[7], d[7], reciprocal)
			multiple, above := times(d, digit)
			var carry uint32
			high, carry = simt.SubChain(high, multiple)
			for top -= above + carry; top != 0; top += carry {
				high, carry = simt.AddChain(high, d)
				digit--
			}
		}
		low = push(low, digit)
	}
	var increment limbs
	if roundUp && !field.IsZero(high) {
		increment[0] = 1
	}
	quotient, carry := simt.AddChain(low, increment)
	return quotient, carry == 0
}

func times(x limbs, y uint32) (product limbs, above uint32) {
	//simt:unroll
	for i := range len(x) {
		wide := uint64(x[i])*uint64(y) + uint64(above)
		product[i], above = uint32(wide), uint32(wide>>32)
	}
	return product, above
}

// guessDigit divides two limbs by the divisor's top one, by Möller and Granlund's
// method. That is at most 2 above the true digit, and never below it.
func guessDigit(top, next, d, reciprocal uint32) uint32 {
	if top >= d {
		return math.MaxUint32
	}
	wide := uint64(reciprocal)*uint64(top) + (uint64(top)<<32 | uint64(next))
	digit := uint32(wide>>32) + 1
	remainder := next - digit*d
	if remainder > uint32(wide) {
		digit, remainder = digit-1, remainder+d
	}
	if remainder >= d {
		digit++
	}
	return digit
}
