package rns

import (
	"math/big"
	"math/bits"

	kernel "github.com/puregpu/puregpu/internal/kernels/rns"
)

// conversion is the constants that take count polynomials, or one polynomial's digits, to another basis.
type conversion struct {
	shape   kernel.Shape
	factors []uint64 // q/Q, for each limb of the source
	sources []kernel.Source
	weights []uint64
	// division has the weights of (a − b)/Q.
	division []kernel.Weights
}

type conversionKey struct {
	from, to          Basis
	count, digitLimbs int32
}

func (r *Ring) conversionFor(key conversionKey) *conversion {
	if known, ok := r.conversions.Load(key); ok {
		return known.(*conversion)
	}
	c := &conversion{shape: kernel.Shape{Basis: key.to, LogN: r.logN, DigitLimbs: key.digitLimbs}, factors: make([]uint64, key.from.Limbs)}
	for polynomial := range int(key.count) {
		if width, first := int(key.digitLimbs), polynomial*int(key.digitLimbs); width > 0 {
			c.addPolynomial(r, key.from, first, first, min(width, int(key.from.Limbs)-first), width)
		} else {
			c.addPolynomial(r, key.from, polynomial*int(key.from.Limbs), 0, int(key.from.Limbs), int(key.from.Limbs))
		}
	}
	for limb, q := 0, r.Product(key.from); limb < int(key.to.Limbs) && key.digitLimbs == 0; limb++ {
		m := r.Modulus(key.to, limb)
		overQ := raised(inverse(residue(q, m), m), m)
		c.division = append(c.division, kernel.Weights{A: [2]uint64{overQ, overQ}, B: m.Sub(0, overQ)})
	}
	r.conversions.Store(key, c)
	return c
}

// addPolynomial adds one that has some limbs of a run, from a row on, and pads it to width sources.
func (c *conversion) addPolynomial(r *Ring, from Basis, row, firstLimb, limbs, width int) {
	own := Run(int(from.First)+firstLimb, limbs)
	q := r.Product(own)
	addWeights := func(x *big.Int) {
		for limb := range int(c.shape.Limbs) {
			m := r.Modulus(c.shape.Basis, limb)
			c.weights = append(c.weights, raised(residue(x, m), m))
		}
	}
	for limb := range width {
		source, others := kernel.Source{Row: uint64(row)}, new(big.Int)
		if limb < limbs {
			m := r.Modulus(own, limb)
			others.Div(q, others.SetUint64(m.Prime))
			c.factors[firstLimb+limb] = raised(inverse(residue(others, m), m), m)
			high, remainder := bits.Div64(1, 0, m.Prime)
			low, _ := bits.Div64(remainder, 0, m.Prime)
			source = kernel.Source{Row: uint64(row + limb), High: high, Low: low}
		}
		c.sources = append(c.sources, source)
		addWeights(others)
	}
	addWeights(q.Neg(q))
}

func (w *Work) convert(dst, src Polys, from, to Basis, digitLimbs int32) *conversion {
	defer w.Block()()
	c, scaled := w.conversionFor(conversionKey{from, to, dst.Count, digitLimbs}), w.New(int(src.Count), int(from.Limbs))
	w.transform(scaled, src, w.shape(from), true, c.factors)
	w.extend(dst, scaled, src, c)
	w.transform(dst, Polys{}, c.shape, false, nil)
	return c
}

// Convert takes transforms from a run of moduli to another basis, as the integers nearest to zero.
func (w *Work) Convert(dst, src Polys, from, to Basis) { w.convert(dst, src, from, to, 0) }

// Division is polynomials that are known modulo two runs, Kept and Dropped.
type Division struct {
	Kept, Dropped           Polys
	KeptBasis, DroppedBasis Basis
	// Addend, if any, is added to the quotient, and then Galois applied as in a [Sum].
	Addend Polys
	Galois uint64
}

// Divide divides by the dropped primes, and rounds.
func (w *Work) Divide(dst Polys, d Division) {
	defer w.Block()()
	remainder := w.New(int(dst.Count), int(dst.Limbs))
	c := w.convert(remainder, d.Dropped, d.DroppedBasis, d.KeptBasis, 0)
	w.Combine(dst, d.KeptBasis, Sum{A: d.Kept, B: remainder, C: d.Addend, Weights: c.division, Galois: d.Galois})
}

// DivideInPlace takes transforms that are known modulo two runs, and leaves in x their quotient by the primes of its
// own, rounded. It is Divide and then Convert back, but stays with coefficients in between. It overwrites wide.
func (w *Work) DivideInPlace(x, wide Polys, basis, wideBasis Basis) {
	defer w.Block()()
	there := w.conversionFor(conversionKey{from: basis, to: wideBasis, count: x.Count})
	back := w.conversionFor(conversionKey{from: wideBasis, to: basis, count: x.Count})
	weights := make([]kernel.Weights, len(there.division))
	for limb, division := range there.division {
		m := w.Modulus(wideBasis, limb)
		scaled := m.Mul(division.A[0], back.factors[limb])
		weights[limb] = kernel.Weights{A: [2]uint64{scaled, scaled}, B: m.Sub(0, scaled)}
	}
	remainder, quotient := w.New(int(x.Count), int(wide.Limbs)), w.New(int(x.Count), int(wide.Limbs))
	w.transform(x, Polys{}, w.shape(basis), true, there.factors)
	w.extend(remainder, x, Polys{}, there)
	w.Backward(wide, Polys{}, wideBasis)
	w.Combine(quotient, wideBasis, Sum{A: wide, B: remainder, Weights: weights})
	w.extend(x, quotient, Polys{}, back)
	w.Forward(x, Polys{}, basis)
}

// Digits splits a polynomial over the run q into digits of as many limbs as the run p has, each over both runs.
func (w *Work) Digits(src Polys, q, p Basis) Polys {
	digits := w.New(int((q.Limbs+p.Limbs-1)/p.Limbs), int(q.Limbs+p.Limbs))
	w.convert(digits, src, q, Join(q, p), p.Limbs)
	return digits
}

// ApplyKey returns the two sums, over both runs, of digits times their pairs of polynomials in a key.
func (w *Work) ApplyKey(digits, key Polys, both Basis) Polys {
	sums, terms := w.New(2, int(both.Limbs)), make([]kernel.Term, 2*digits.Count)
	for digit := range digits.Count {
		terms[digit], terms[digits.Count+digit] = kernel.Term{A: digit, B: 2 * digit}, kernel.Term{A: digit, B: 2*digit + 1}
	}
	w.Multiply(sums, both, Products{A: digits, B: key, Terms: terms})
	return sums
}
