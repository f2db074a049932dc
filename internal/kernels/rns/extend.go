package rns

import (
	"math/bits"

	"github.com/puregpu/puregpu/kernels/simt"
)

// A number x modulo Q, the product of some primes q, is Σ y·Q/q − v·Q, where each y is
// x·q/Q modulo its q. Rounding Σ y/q gives the v for which x is nearest to zero.

// Source is a row of such y, and 2¹²⁸/q.
type Source struct{ Row, High, Low uint64 }

// Add returns a sum of fractions, in units of 2⁻⁶⁴, with y/q added.
func (s *Source) Add(sum Wide, y uint64) Wide {
	fraction, _ := bits.Mul64(y, s.Low)
	low, carry := bits.Add64(sum.Low, fraction+y*s.High, 0)
	return Wide{sum.High + carry, low}
}

// Half starts a sum of fractions, whose high word is then the rounded sum.
func Half() Wide { return Wide{0, 1 << 63} }

// ExtendTile is the limbs that one thread of Extend computes.
const ExtendTile = 4

// Extension describes a launch of Extend.
type Extension struct {
	Shape
	Dst Layout
	// Sources is how many each polynomial has.
	Sources int32
}

// Weight returns where a polynomial's Q/q is, modulo a limb. After those of its sources comes −Q.
func (e *Extension) Weight(polynomial, source, limb int32) int32 {
	return (polynomial*(e.Sources+1)+source)*e.Limbs + limb
}

// Extend computes a coefficient modulo other primes in each thread. A digit's own limbs are copied from transformed.
//
//simt:kernel group=256
func Extend(t *simt.Thread, dst, src, transformed []uint64, moduli []Modulus, sources []Source, weights []uint64, extension Extension) {
	i, first, polynomial, logN := t.GlobalX(), int32(t.GroupY())*ExtendTile, int32(t.GroupZ()), extension.LogN
	if i>>logN != 0 {
		return
	}
	var totals [ExtendTile]Wide
	var m [ExtendTile]Modulus
	//simt:unroll
	for n := range int32(ExtendTile) {
		m[n] = moduli[extension.Index(min(first+n, extension.Limbs-1))]
	}
	fractions := Half()
	for s := range extension.Sources + 1 {
		y := fractions.High
		if s < extension.Sources {
			source := sources[polynomial*extension.Sources+s]
			y = src[int(source.Row)<<logN+i]
			fractions = source.Add(fractions, y)
		}
		//simt:unroll
		for n := range int32(ExtendTile) {
			totals[n] = m[n].MulAdd(totals[n], y, weights[extension.Weight(polynomial, s, min(first+n, extension.Limbs-1))])
		}
	}
	//simt:unroll
	for n := range int32(ExtendTile) {
		if limb := first + n; limb < extension.Limbs {
			value := m[n].Reduce(totals[n])
			if extension.IsOwn(polynomial, limb) {
				value = transformed[int(limb)<<logN+i]
			}
			dst[extension.Dst.Start(polynomial, limb, logN)+i] = value
		}
	}
}
