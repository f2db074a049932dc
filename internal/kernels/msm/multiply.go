package msm

import (
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/kernels/simt"
)

// multiply sets results[i] to k·points[i] + addends[i]. There may be no addends. k is
// scalars[i] or, if there are none, common; it is a plain number below 2²⁵⁵.
func multiply[M products[E], E field.Arithmetic[E]](results, points, addends []Affine[E], scalars []field.Words, common field.Words, i int) {
	if i >= len(results) {
		return
	}
	k := common
	if len(scalars) > 0 {
		k = simt.Load[field.Words](scalars, i)
	}
	// k is ⌊3k/2⌋ - ⌊k/2⌋, and those two differ in only a third of their bits.
	minus := field.ShiftRight(k, 1)
	plus, _ := simt.AddChain(k, minus)
	place := int32(32*len(k) - 1)
	for place >= 0 && !hasBit(&plus, place) {
		place--
	}
	// A turn doubles or adds, so threads with different scalars stay together. The last takes the addend.
	var sum Sum[E]
	for double := false; place >= -1; {
		var term Affine[E]
		if place >= 0 {
			if term = simt.Load[Affine[E]](points, i); !hasBit(&plus, place) {
				term.Y = term.Y.Neg()
			}
		} else if len(addends) > 0 {
			term = simt.Load[Affine[E]](addends, i)
		}
		sum = addAffine[M](sum, term, double)
		if double && hasBit(&plus, place) != hasBit(&minus, place) {
			double = false
		} else {
			place--
			double = place >= 0
		}
	}
	simt.Store(results, i, sum.affine())
}

func hasBit(n *field.Words, place int32) bool { return n[place>>5&7]>>(place&31)&1 != 0 }
