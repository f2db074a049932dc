package rns

import (
	"math/bits"

	"github.com/puregpu/puregpu/kernels/simt"
)

// Weights is one limb's part in A·a + B·b + c + Constant. A and B are times 2⁶⁴. Where there
// are two, each serves half of a row: that is how a transform holds x + y·X^(N/2).
type Weights struct {
	A, Constant [2]uint64
	B           uint64
}

// Sum describes a launch of Combine.
type Sum struct {
	Shape
	Dst, A, B, C Layout
	// Galois maps X to this power of it.
	Galois uint32
}

// Preimage returns which value of a transform X → X^galois moves to the place i.
func Preimage(i, galois, logN uint32) uint32 {
	shift := (32 - logN) & 31
	exponent := bits.Reverse32(i)>>shift*2 + 1
	return bits.Reverse32(exponent*galois>>1) >> shift
}

// Combine computes a value of a weighted sum in each thread. Only polynomial 0 gets the constant.
//
//simt:kernel group=256
func Combine(t *simt.Thread, dst, a, b, c []uint64, moduli []Modulus, weights []Weights, sum Sum) {
	i, limb, polynomial := uint32(t.GlobalX()), int32(t.GroupY()), int32(t.GroupZ())
	if i>>sum.LogN != 0 {
		return
	}
	m, from := moduli[sum.Index(limb)], int(Preimage(i, sum.Galois, sum.LogN))
	half := from >> (sum.LogN - 1)
	var total Wide
	if sum.A.Has(polynomial, limb) {
		total = m.MulAdd(total, a[sum.A.Start(polynomial, limb, sum.LogN)+from], weights[limb].A[half])
	}
	if sum.B.Has(polynomial, limb) {
		total = m.MulAdd(total, b[sum.B.Start(polynomial, limb, sum.LogN)+from], weights[limb].B)
	}
	value := m.Reduce(total)
	if sum.C.Has(polynomial, limb) {
		value = m.Add(value, c[sum.C.Start(polynomial, limb, sum.LogN)+from])
	}
	if polynomial == 0 {
		value = m.Add(value, weights[limb].Constant[half])
	}
	dst[sum.Dst.Start(polynomial, limb, sum.LogN)+int(i)] = value
}

// Term is the product of two polynomials. A negative A marks none.
type Term struct{ A, B int32 }

// Products describes a launch of Multiply.
type Products struct {
	Shape
	Dst, A, B Layout
	// Terms is how many each result has. Gap is the rows that B has between the basis's two runs.
	Terms, Gap int32
}

// LimbOfB returns where B has a limb.
func (p *Products) LimbOfB(limb int32) int32 {
	if limb < p.Split {
		return limb
	}
	return limb + p.Gap
}

// Multiply computes a value of a sum of products, times its limb's factor over 2¹²⁸, in each thread.
//
//simt:kernel group=256
func Multiply(t *simt.Thread, dst, a, b []uint64, moduli []Modulus, factors []uint64, terms []Term, products Products) {
	i, limb, polynomial, logN := t.GlobalX(), int32(t.GroupY()), int32(t.GroupZ()), products.LogN
	if i>>logN != 0 {
		return
	}
	m := moduli[products.Index(limb)]
	var total Wide
	for n := range products.Terms {
		if term := terms[polynomial*products.Terms+n]; term.A >= 0 {
			total = m.MulAdd(total, a[products.A.Start(term.A, limb, logN)+i], b[products.B.Start(term.B, products.LimbOfB(limb), logN)+i])
		}
	}
	dst[products.Dst.Start(polynomial, limb, logN)+i] = m.Mul(m.Reduce(total), factors[limb])
}
