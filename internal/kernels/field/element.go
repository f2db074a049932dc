// Package field is arithmetic modulo the primes of the curves in use, for kernels.
// It is written once, and instantiated for each prime.
//
// Shading languages inline every call, and a kernel with many more than 16 inlined
// products compiles and runs slowly. So each method here has one product at most.
package field

import "github.com/puregpu/puregpu/kernels/simt"

//go:generate go run -C ../../../tools ./fieldgen ../internal/kernels/field/primes.go

// Prime names an odd prime p that fits in L. R is 2 to the power of L's bits.
type Prime[L simt.Limbs] interface {
	comparable
	modulus() L
	r() L // modulo p
	rSquared() L
	negatedInverse() uint32 // -1/p modulo 2³²
}

// Element is a number x modulo P. Its zero value is 0.
type Element[P Prime[L], L simt.Limbs] struct {
	// Montgomery is x·R modulo p, fully reduced. In memory it equals gnark-crypto's element.
	Montgomery L
}

// Arithmetic is what formulas need of a field, prime or not. The receivers of
// One and of other constructors only name the type.
type Arithmetic[E any] interface {
	comparable
	One() E
	Add(E) E
	Sub(E) E
	Neg() E
	Double() E
	Mul(E) E
	Inverse() E
	IsZero() bool
}

// PrimeArithmetic adds what is particular to a prime field.
type PrimeArithmetic[E any, L simt.Limbs] interface {
	Arithmetic[E]
	Modulus() L
	FromInteger(L) E
	FromMontgomery(L) E
	Integer() L
	TimesInteger(L) L
	Pow(L) E
	SqrtCandidate() E
}

// Modulus returns p.
func (Element[P, L]) Modulus() L {
	var p P
	return p.modulus()
}

// One returns 1.
func (Element[P, L]) One() Element[P, L] {
	var p P
	return Element[P, L]{p.r()}
}

// FromInteger returns n modulo p, for any n.
func (Element[P, L]) FromInteger(n L) Element[P, L] {
	var p P
	return Element[P, L]{montgomery[P](p.rSquared(), n)}
}

// FromMontgomery returns the element with the given form, which is below p.
func (Element[P, L]) FromMontgomery(form L) Element[P, L] { return Element[P, L]{form} }

// Integer returns x as a number below p.
func (x Element[P, L]) Integer() L { return x.TimesInteger(Small[L](1)) }

// TimesInteger returns x·n as a number below p, for any n.
func (x Element[P, L]) TimesInteger(n L) L { return montgomery[P](x.Montgomery, n) }

// IsZero reports whether x is 0.
func (x Element[P, L]) IsZero() bool { return IsZero(x.Montgomery) }

// Add returns x + y.
func (x Element[P, L]) Add(y Element[P, L]) Element[P, L] {
	sum, carry := simt.AddChain(x.Montgomery, y.Montgomery)
	return Element[P, L]{reduceOnce[P](sum, carry)}
}

// Double returns 2x.
func (x Element[P, L]) Double() Element[P, L] { return x.Add(x) }

// Sub returns x - y.
func (x Element[P, L]) Sub(y Element[P, L]) Element[P, L] {
	difference, borrow := simt.SubChain(x.Montgomery, y.Montgomery)
	correction := x.Modulus()
	//simt:unroll
	for i := range len(correction) {
		correction[i] &= -borrow
	}
	difference, _ = simt.AddChain(difference, correction)
	return Element[P, L]{difference}
}

// Neg returns -x.
func (x Element[P, L]) Neg() Element[P, L] { return Element[P, L]{}.Sub(x) }

// Mul returns x·y.
func (x Element[P, L]) Mul(y Element[P, L]) Element[P, L] {
	return Element[P, L]{montgomery[P](x.Montgomery, y.Montgomery)}
}

// Pow returns x to a power, four bits of it at a time. Its time does not depend on either.
func (x Element[P, L]) Pow(exponent L) Element[P, L] {
	const window = 4
	var powers [1 << window]Element[P, L]
	result := x.One()
	// The steps below 0 fill the table, and all share one product.
	for step := int32(1 - len(powers)); step < int32(len(exponent))*32/window*(window+1); step++ {
		factor := result
		if step <= 0 {
			powers[step+int32(len(powers))-1], factor = result, x
		}
		if step == 0 {
			result, factor = x.One(), x.One()
		} else if step > 0 && step%(window+1) == window {
			factor = powers[exponent[len(exponent)-1]>>(32-window)]
			exponent = ShiftLeft(exponent, window)
		}
		result = result.Mul(factor)
	}
	return result
}

// Inverse returns 1/x, or 0 for 0.
func (x Element[P, L]) Inverse() Element[P, L] {
	exponent, _ := simt.SubChain(x.Modulus(), Small[L](2))
	return x.Pow(exponent)
}

// SqrtCandidate returns a square root of x, if p is 3 modulo 4 and x has one. The caller squares it to tell.
func (x Element[P, L]) SqrtCandidate() Element[P, L] {
	exponent, _ := simt.AddChain(ShiftRight(x.Modulus(), 2), Small[L](1))
	return x.Pow(exponent)
}
