// Package vector holds the kernels on vectors of field elements, and on polynomials.
package vector

import (
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/kernels/simt"
)

// GroupSize is the threads in a group.
const GroupSize = 256

// Op is an operation on each element.
type Op int32

// The operations. Scale and Pow take no second vector.
const (
	Add Op = iota
	Sub
	Mul
	Scale
	Pow
)

// Formula is an operation with its constant.
type Formula struct {
	Op Op
	// Constant is Scale's factor, or Pow's exponent shifted to the top.
	Constant     field.Words
	ExponentBits int32
}

func apply[E any, F field.Finite[E]](t *simt.Thread, f F, dst, a, b []uint32, formula Formula) {
	i := t.GlobalX()
	if i >= f.Len(dst) {
		return
	}
	x, y := f.Load(a, i), f.FromWords(formula.Constant)
	if formula.Op < Scale {
		y = f.Load(b, i)
	}
	switch formula.Op {
	case Add:
		x = f.Add(x, y)
	case Sub:
		x = f.Sub(x, y)
	case Pow:
		x = power(f, x, formula.Constant, formula.ExponentBits)
	default:
		x = f.Mul(x, y)
	}
	f.Store(dst, i, x)
}

// power has one product for its squarings and its multiplications.
func power[E any, F field.Finite[E]](f F, x E, exponent field.Words, bits int32) E {
	if bits == 0 {
		return f.One()
	}
	result, multiply := x, false
	for bits > 1 || multiply {
		factor := x
		if multiply {
			multiply = false
		} else {
			exponent = field.ShiftLeft(exponent, 1)
			factor, multiply, bits = result, exponent[len(exponent)-1]>>31 != 0, bits-1
		}
		result = f.Mul(result, factor)
	}
	return result
}

// Apply256 is apply on 32-byte elements.
//
//simt:kernel group=256
func Apply256(t *simt.Thread, dst, a, b []uint32, formula Formula, m field.Modulus) {
	apply[field.Words](t, m.Mod256(), dst, a, b, formula)
}

// Apply64 is apply on 8-byte elements.
//
//simt:kernel group=256
func Apply64(t *simt.Thread, dst, a, b []uint32, formula Formula, m field.Modulus) {
	apply[uint64](t, m.Mod64(), dst, a, b, formula)
}

// Apply32 is apply on 4-byte elements.
//
//simt:kernel group=256
func Apply32(t *simt.Thread, dst, a, b []uint32, formula Formula, m field.Modulus) {
	apply[uint32](t, m.Mod32(), dst, a, b, formula)
}
