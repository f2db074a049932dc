// Package torus holds the kernels of TFHE over the 32-bit torus: linear
// combinations, blind rotation and key switching.
//
// A sample is its mask a and then its body b, and its phase under a key s is b − a·s.
// An accumulator is the same of polynomials modulo X^Degree + 1.
package torus

import "github.com/puregpu/puregpu/kernels/simt"

const (
	// Degree is the coefficients in a polynomial.
	Degree = 512
	// Points is the values in a polynomial's transform.
	Points = Degree / 2
	// Width is the polynomials in an accumulator: those of the mask, and the body.
	Width = 4
	// AccumulatorWords is the coefficients of an accumulator.
	AccumulatorWords = Width * Degree
	// MaskWords is those of its mask.
	MaskWords = AccumulatorWords - Degree
	// GroupSize is the threads in a group.
	GroupSize = Points
)

// Gadget splits the leading bits of a word into signed digits.
type Gadget struct{ BaseLog, Levels uint32 }

// Shift returns the place of a digit. Level 0 is the most significant.
func (g Gadget) Shift(level uint32) uint32 { return 32 - (level+1)*g.BaseLog }

// Offset is added to a word before Digit. It rounds, and makes the carries between signed digits.
func (g Gadget) Offset() uint32 {
	offset := uint32(1) << (g.Shift(g.Levels-1) - 1)
	for level := range g.Levels {
		offset += 1 << (g.Shift(level) + g.BaseLog - 1)
	}
	return offset
}

// Digit is from −base/2 to base/2 − 1.
func (g Gadget) Digit(offsetWord, level uint32) int32 {
	base := uint32(1) << (g.BaseLog & 31)
	return int32(offsetWord>>(g.Shift(level)&31)&(base-1) - base>>1)
}

// Turn rounds a point of the torus to an exponent of X, whose order is 2·Degree.
func Turn(word uint32) int32 { return int32((word + 1<<21) >> 22) }

// Rotated returns a coefficient of X^turn times the polynomial that starts at first.
func Rotated(words []uint32, first, coefficient, turn int32) uint32 {
	from := coefficient - turn
	sign := -uint32(from >> 9 & 1) // X^Degree is −1
	return (words[first+from&(Degree-1)] ^ sign) - sign
}

// Sum is the weights of two samples, and a constant for the body.
type Sum struct{ A, B, Constant uint32 }

// Combine computes a word of a sample in each thread.
//
//simt:kernel group=256
func Combine(t *simt.Thread, out, a, b []uint32, sum Sum, sampleWords uint32) {
	if i := t.GlobalX(); i < len(out) {
		word := sum.A*a[i] + sum.B*b[i]
		if uint32(i)%sampleWords == sampleWords-1 {
			word += sum.Constant
		}
		out[i] = word
	}
}
