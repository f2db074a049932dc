package field

import "github.com/puregpu/puregpu/kernels/simt"

// Quadratic is A0 + A1·u, where u² = -1, over a prime that is 3 modulo 4.
// In memory it equals gnark-crypto's E2.
type Quadratic[P Prime[L], L simt.Limbs] struct{ A0, A1 Element[P, L] }

// BN254Quadratic is the field of the coordinates of BN254's G2.
type BN254Quadratic = Quadratic[BN254BasePrime, [8]uint32]

// BLS12381Quadratic is the field of the coordinates of BLS12-381's G2.
type BLS12381Quadratic = Quadratic[BLS12381BasePrime, [12]uint32]

// One returns 1.
func (x Quadratic[P, L]) One() Quadratic[P, L] { return Quadratic[P, L]{A0: x.A0.One()} }

// IsZero reports whether x is 0.
func (x Quadratic[P, L]) IsZero() bool { return x.A0.IsZero() && x.A1.IsZero() }

// Add returns x + y.
func (x Quadratic[P, L]) Add(y Quadratic[P, L]) Quadratic[P, L] {
	return Quadratic[P, L]{x.A0.Add(y.A0), x.A1.Add(y.A1)}
}

// Double returns 2x.
func (x Quadratic[P, L]) Double() Quadratic[P, L] { return x.Add(x) }

// Sub returns x - y.
func (x Quadratic[P, L]) Sub(y Quadratic[P, L]) Quadratic[P, L] {
	return Quadratic[P, L]{x.A0.Sub(y.A0), x.A1.Sub(y.A1)}
}

// Neg returns -x.
func (x Quadratic[P, L]) Neg() Quadratic[P, L] { return Quadratic[P, L]{x.A0.Neg(), x.A1.Neg()} }

// Conjugate returns A0 - A1·u, which is x to the power p.
func (x Quadratic[P, L]) Conjugate() Quadratic[P, L] { return Quadratic[P, L]{x.A0, x.A1.Neg()} }

// Mul returns x·y, in Karatsuba's three products, which share one copy of the code.
func (x Quadratic[P, L]) Mul(y Quadratic[P, L]) Quadratic[P, L] {
	var low, high, mixed Element[P, L]
	left, right := x.A0, y.A0
	for step := range int32(3) {
		low, high, mixed = high, mixed, left.Mul(right)
		switch step {
		case 0:
			left, right = x.A1, y.A1
		case 1:
			left, right = left.Add(x.A0), right.Add(y.A0)
		}
	}
	return Quadratic[P, L]{low.Sub(high), mixed.Sub(low).Sub(high)}
}

func (x Quadratic[P, L]) norm() Element[P, L] { return x.Mul(x.Conjugate()).A0 }

// Inverse returns 1/x, or 0 for 0. It inlines three products.
func (x Quadratic[P, L]) Inverse() Quadratic[P, L] {
	return x.Conjugate().Mul(Quadratic[P, L]{A0: x.norm().Inverse()})
}

// SqrtCandidate returns a square root of x, if x has one. The caller squares it to tell.
// It takes two powers in the prime field, and inlines three products.
//
// With n² the norm, d = (A0 + n)/2 is the square of the root's first part, or else -d is
// that of its second. The power (p-3)/4 of d gives that part and its inverse, and so the other.
func (x Quadratic[P, L]) SqrtCandidate() Quadratic[P, L] {
	exponent, square := ShiftRight(x.A0.Modulus(), 2), x.norm()
	var root, other, symbol Element[P, L]
	for range int32(2) {
		inverse, factor := square.Pow(exponent), square
		for step := range int32(3) {
			root, symbol, other = symbol, other, inverse.Mul(factor)
			if factor = other; step == 1 {
				factor = x.A1.half()
			}
		}
		if square = x.A0.Add(root).half(); square.IsZero() {
			square = x.A0
		}
	}
	if symbol == symbol.One() {
		return Quadratic[P, L]{root, other}
	}
	return Quadratic[P, L]{other.Neg(), root}
}

// ExceedsNegative reports whether x comes after -x, comparing A1 first.
func (x Quadratic[P, L]) ExceedsNegative() bool {
	return Element[P, L]{Select(x.A1.IsZero(), x.A0.Montgomery, x.A1.Montgomery)}.ExceedsNegative()
}

// ExceedsNegative reports whether x is above p/2.
func (x Element[P, L]) ExceedsNegative() bool { return Less(ShiftRight(x.Modulus(), 1), x.Integer()) }

func (x Element[P, L]) half() Element[P, L] {
	var zero L
	even, carry := simt.AddChain(x.Montgomery, Select(x.Montgomery[0]&1 != 0, x.Modulus(), zero))
	even = ShiftRight(even, 1)
	even[len(even)-1] |= carry << 31
	return Element[P, L]{even}
}
