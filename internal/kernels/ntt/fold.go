package ntt

import (
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Folding is one round of FRI, on values in natural or bit-reversed order.
type Folding struct {
	LogHalf uint32 // of the result's size
	// Roots locates the powers of the root's inverse.
	Roots Powers
	// Challenge has been divided by the coset's shift.
	Challenge, Half field.Words
	Reversed        bool
}

func fold[E any, F field.Finite[E]](t *simt.Thread, f F, dst, src, table []uint32, folding Folding) {
	i := t.GlobalX()
	if i >= f.Len(dst) {
		return
	}
	exponent := uint32(i) & (1<<folding.LogHalf - 1)
	at, distance := 2*i-int(exponent), 1<<folding.LogHalf
	if folding.Reversed {
		exponent, at, distance = reverse(exponent, folding.LogHalf), 2*i, 1
	}
	x, y := f.Load(src, at), f.Load(src, at+distance)
	odd := f.Mul(timesPower(f, f.Sub(x, y), table, folding.Roots, exponent), f.FromWords(folding.Challenge))
	f.Store(dst, i, f.Mul(f.Add(f.Add(x, y), odd), f.FromWords(folding.Half)))
}

// Fold256 is fold on 32-byte elements.
//
//simt:kernel group=256
func Fold256(t *simt.Thread, dst, src, table []uint32, folding Folding, m field.Modulus) {
	fold[field.Words](t, m.Mod256(), dst, src, table, folding)
}

// Fold64 is fold on 8-byte elements.
//
//simt:kernel group=256
func Fold64(t *simt.Thread, dst, src, table []uint32, folding Folding, m field.Modulus) {
	fold[uint64](t, m.Mod64(), dst, src, table, folding)
}

// Fold32 is fold on 4-byte elements.
//
//simt:kernel group=256
func Fold32(t *simt.Thread, dst, src, table []uint32, folding Folding, m field.Modulus) {
	fold[uint32](t, m.Mod32(), dst, src, table, folding)
}
