package curve

import "github.com/puregpu/puregpu/internal/kernels/field"

// AddRolled is Add with one copy of the product's code, for fields in which twelve
// would take too long to compile. The price is that operands pass through local memory.
func (p Point[C, E]) AddRolled(q Point[C, E]) Point[C, E] {
	left, right := p.firstFactors(), q.firstFactors()
	// Mesa would unroll a loop that ran once through the arrays.
	for step := range uint32(2 * perRound) {
		i := step % perRound
		if left[i] = left[i].Mul(right[i]); step == perRound-1 {
			left, right = secondFactors[C](left)
		}
	}
	return fromProducts[C](left)
}

// ShortScalar is a 128-bit number, least significant word first.
type ShortScalar = [4]uint32

// MultiplyAdd returns k·points[factor] plus the sum of points[first:end]. Each step
// is one AddRolled, so threads with different tasks stay together. k is public.
func MultiplyAdd[C Shape[E], E field.Arithmetic[E]](points []Point[C, E], k ShortScalar, factor, first, end uint32) (sum Point[C, E]) {
	bitsLeft := 32 * int32(len(k))
	for ; bitsLeft > 0 && k[len(k)-1]>>31 == 0; bitsLeft-- {
		k = field.ShiftLeft(k, 1)
	}
	sum = sum.Identity()
	// A turn doubles, or adds a point: the factor for a set bit, and at last the others.
	for started, adds := false, true; bitsLeft > 0 || first < end; started = true {
		addend := sum
		if bitsLeft == 0 {
			factor, first, adds = first, first+1, true
		}
		if adds {
			addend = points[factor]
		}
		if started {
			addend = sum.AddRolled(addend)
		}
		sum, adds = addend, !adds && k[len(k)-1]>>31 != 0
		if !adds && bitsLeft > 0 {
			k, bitsLeft = field.ShiftLeft(k, 1), bitsLeft-1
		}
	}
	return sum
}
