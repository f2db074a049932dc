// Package exchange holds the kernels of swaps, liquidity, average prices, order matching and settlement.
//
// Each formula is written once, over an [Arithmetic]: devices run it on [Limbs], and the CPU on uint256.
// A request has the layout of its namesake in package gpu/dex, which documents it.
package exchange

import "math/bits"

// GroupSize is the threads in a group.
const GroupSize = 128

// Word is a 256-bit number in the layout of a uint256.Int. Go keeps a struct, unlike an array, in registers.
type Word struct{ W0, W1, W2, W3 uint64 }

// Arithmetic is the operations that are worth a form of their own on each kind of processor.
type Arithmetic interface {
	// Mul returns x·y modulo 2²⁵⁶, and whether that is all of it.
	Mul(x, y Word) (_ Word, fits bool)
	// Div returns x/d, for a d that is not 0.
	Div(x, d Word, roundUp bool) Word
	// MulDiv returns x·y/d from the whole product, for a d that is not 0.
	MulDiv(x, y, d Word, roundUp bool) (_ Word, fits bool)
}

func small(n uint64) Word { return Word{W0: n} }

func (x Word) isZero() bool { return x.W0|x.W1|x.W2|x.W3 == 0 }

func (x Word) fits128() bool { return x.W2|x.W3 == 0 }

func (x Word) fits160() bool { return x.W2>>32|x.W3 == 0 }

func (x Word) add(y Word) (sum Word, carry uint64) {
	sum.W0, carry = bits.Add64(x.W0, y.W0, 0)
	sum.W1, carry = bits.Add64(x.W1, y.W1, carry)
	sum.W2, carry = bits.Add64(x.W2, y.W2, carry)
	sum.W3, carry = bits.Add64(x.W3, y.W3, carry)
	return
}

func (x Word) sub(y Word) (difference Word, borrow uint64) {
	difference.W0, borrow = bits.Sub64(x.W0, y.W0, 0)
	difference.W1, borrow = bits.Sub64(x.W1, y.W1, borrow)
	difference.W2, borrow = bits.Sub64(x.W2, y.W2, borrow)
	difference.W3, borrow = bits.Sub64(x.W3, y.W3, borrow)
	return
}

// plus and minus wrap.
func (x Word) plus(y Word) Word {
	sum, _ := x.add(y)
	return sum
}

func (x Word) minus(y Word) Word {
	difference, _ := x.sub(y)
	return difference
}

func (x Word) less(y Word) bool {
	_, borrow := x.sub(y)
	return borrow != 0
}

func lesser(x, y Word) Word {
	if y.less(x) {
		return y
	}
	return x
}

func ordered(x, y Word) (low, high Word) {
	if y.less(x) {
		return y, x
	}
	return x, y
}

func (x Word) times2to96() Word {
	return Word{0, x.W0 << 32, x.W1<<32 | x.W0>>32, x.W2<<32 | x.W1>>32}
}

func (x Word) over2to32() Word {
	return Word{x.W0>>32 | x.W1<<32, x.W1>>32 | x.W2<<32, x.W2>>32 | x.W3<<32, x.W3 >> 32}
}

func (x Word) over2to96() Word { return Word{x.W1, x.W2, x.W3, 0}.over2to32() }

func (x Word) low96() Word { return Word{W0: x.W0, W1: x.W1 << 32 >> 32} }
