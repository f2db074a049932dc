// Package rns holds the kernels on polynomials modulo X^N + 1 whose coefficients are
// residues modulo many primes. A row is one polynomial's N residues modulo one prime.
//
// Groups cover a row along X, the primes along Y and the polynomials along Z.
package rns

import "math/bits"

// GroupSize is the threads in a group.
const GroupSize = 256

// Modulus is an odd prime below 2⁶², and its inverse modulo 2⁶⁴.
type Modulus struct{ Prime, Inverse uint64 }

// Each min below picks the one of two numbers, a prime apart, that has not wrapped.

// Add returns a + b.
func (m Modulus) Add(a, b uint64) uint64 { return min(a+b, a+b-m.Prime) }

// Sub returns a − b.
func (m Modulus) Sub(a, b uint64) uint64 { return min(a-b, a-b+m.Prime) }

// Mul returns a·b/2⁶⁴. Only b has to be reduced.
func (m Modulus) Mul(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return m.Reduce(Wide{high, low})
}

// Wide is a sum of products, whose high word is reduced.
type Wide struct{ High, Low uint64 }

// MulAdd returns sum + a·b, for a below 2⁶³ and a reduced b.
func (m Modulus) MulAdd(sum Wide, a, b uint64) Wide {
	high, low := bits.Mul64(a, b)
	low, carry := bits.Add64(low, sum.Low, 0)
	return Wide{m.Add(sum.High, high+carry), low}
}

// Reduce returns sum/2⁶⁴.
func (m Modulus) Reduce(sum Wide) uint64 {
	excess, _ := bits.Mul64(sum.Low*m.Inverse, m.Prime)
	return m.Sub(sum.High, excess)
}

// Basis is two runs in a table of moduli: Split from First on, and the rest of its Limbs from Second on.
type Basis struct{ First, Split, Second, Limbs int32 }

// Index returns the place of a limb's modulus in the table.
func (b Basis) Index(limb int32) int32 {
	if limb < b.Split {
		return b.First + limb
	}
	return b.Second + limb - b.Split
}

// Layout is how many polynomials an operand has, the limbs of each, and the rows from one to the next.
type Layout struct{ Count, Limbs, Stride int32 }

// Has reports whether the operand has a row. Those that it lacks are zero.
func (l Layout) Has(polynomial, limb int32) bool { return polynomial < l.Count && limb < l.Limbs }

// Start returns where a row starts.
func (l Layout) Start(polynomial, limb int32, logN uint32) int {
	return int(polynomial*l.Stride+limb) << (logN & 31)
}

// Shape is what every launch has.
type Shape struct {
	Basis
	LogN uint32
	// DigitLimbs, unless 0, says that polynomial d is a digit: it stands for
	// that many limbs, from d·DigitLimbs on, of a transformed polynomial.
	DigitLimbs int32
}

// IsOwn reports a limb that a digit has in common with its source.
func (s *Shape) IsOwn(polynomial, limb int32) bool {
	return limb < s.Split && uint32(limb-polynomial*s.DigitLimbs) < uint32(s.DigitLimbs)
}
