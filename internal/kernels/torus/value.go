package torus

import (
	"math/bits"

	"github.com/puregpu/puregpu/kernels/simt"
)

// Value is a ring that has an i with i² = −1. A polynomial modulo X^Degree + 1 is
// one of half as many values modulo X^Points − i, so one transform serves both such rings.
type Value[V any] interface {
	Add(V) V
	Sub(V) V
	Mul(V) V
	// Fold returns low + i·high. It ignores its receiver.
	Fold(low, high int32) V
	// Unfold is the inverse of Fold modulo 2³², up to a factor that a key's transform cancels.
	Unfold() (low, high uint32)
}

// Complex is a value of the floating-point FFT.
type Complex struct{ Re, Im float64 }

// Add returns a + b.
func (a Complex) Add(b Complex) Complex { return Complex{a.Re + b.Re, a.Im + b.Im} }

// Sub returns a − b.
func (a Complex) Sub(b Complex) Complex { return Complex{a.Re - b.Re, a.Im - b.Im} }

// Mul returns a·b.
func (a Complex) Mul(b Complex) Complex {
	return Complex{a.Re*b.Re - a.Im*b.Im, a.Re*b.Im + a.Im*b.Re}
}

// Fold returns low + i·high.
func (Complex) Fold(low, high int32) Complex { return Complex{float64(low), float64(high)} }

// Unfold rounds both parts.
func (a Complex) Unfold() (low, high uint32) {
	return uint32(int64(simt.RoundToEven(a.Re))), uint32(int64(simt.RoundToEven(a.Im)))
}

// The primes of the exact transform, whose product exceeds twice any sum that it has
// to hold, and a square root of −1 modulo each.
const (
	P     = 15<<27 + 1
	Q     = 127<<24 + 1
	RootP = 1728404513
	RootQ = 2113994754

	inverseOfP = 913159918 // modulo Q
)

// Residues is a value of the exact transform: x + iy and x − iy modulo P, and the same modulo Q.
type Residues [4]uint32

// Add returns a + b.
func (a Residues) Add(b Residues) Residues {
	return Residues{add(a[0], b[0], P), add(a[1], b[1], P), add(a[2], b[2], Q), add(a[3], b[3], Q)}
}

// Sub returns a − b.
func (a Residues) Sub(b Residues) Residues {
	return Residues{sub(a[0], b[0], P), sub(a[1], b[1], P), sub(a[2], b[2], Q), sub(a[3], b[3], Q)}
}

// Mul returns a·b/2³².
func (a Residues) Mul(b Residues) Residues {
	return Residues{mul(a[0], b[0], P), mul(a[1], b[1], P), mul(a[2], b[2], Q), mul(a[3], b[3], Q)}
}

// Fold returns low + i·high.
func (Residues) Fold(low, high int32) Residues {
	xp, yp := reduce(low, P), mul(reduce(high, P), RootP<<32%P, P)
	xq, yq := reduce(low, Q), mul(reduce(high, Q), RootQ<<32%Q, Q)
	return Residues{add(xp, yp, P), sub(xp, yp, P), add(xq, yq, Q), sub(xq, yq, Q)}
}

// Unfold returns twice each part.
func (a Residues) Unfold() (low, high uint32) {
	return lift(add(a[0], a[1], P), add(a[2], a[3], Q)),
		lift(mul(sub(a[1], a[0], P), RootP<<32%P, P), mul(sub(a[3], a[2], Q), RootQ<<32%Q, Q))
}

// lift returns the low word of the number nearest to zero that has the given residues.
func lift(modP, modQ uint32) uint32 {
	multiple := mul(sub(modQ, modP, Q), inverseOfP<<32%Q, Q)
	if multiple > Q/2 {
		multiple -= Q
	}
	return modP + multiple*P
}

// Each min below picks the one of two numbers, a prime apart, that has not wrapped.

func add(a, b, prime uint32) uint32 { return min(a+b, a+b-prime) }

func sub(a, b, prime uint32) uint32 { return min(a-b, a-b+prime) }

func reduce(x int32, prime uint32) uint32 { return add(uint32(x), uint32(x>>31)&(2*prime), prime) }

// mul is Montgomery's product. Both primes are 1 modulo 2¹⁶, so their inverse modulo 2³² is 2 − prime.
func mul(a, b, prime uint32) uint32 {
	high, low := bits.Mul32(a, b)
	excess, _ := bits.Mul32(low*(2-prime), prime)
	return sub(high, excess, prime)
}
