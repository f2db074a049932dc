package vector

import (
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/kernels/simt"
)

// invert is half of a batch inversion, in which thread i has every len(totals)-th element from i on.
// The first half leaves the product of those before each element in prefixes, and that of all in
// totals. Once totals has been inverted, the second unwinds them into dst. Zeros are passed over.
func invert[E any, F field.Finite[E]](t *simt.Thread, f F, dst, src, prefixes, totals []uint32, unwind bool) {
	first, stride := t.GlobalX(), f.Len(totals)
	if first >= stride {
		return
	}
	running, i, step := f.One(), first, stride
	if unwind {
		running, i, step = f.Load(totals, first), first+(f.Len(src)-1-first)/stride*stride, -stride
	}
	for ; i >= 0 && i < f.Len(src); i += step {
		x := f.Load(src, i)
		switch {
		case !unwind:
			f.Store(prefixes, i, running)
		case f.IsZero(x):
			f.Store(dst, i, x)
		default:
			f.Store(dst, i, f.Mul(running, f.Load(prefixes, i)))
		}
		if !f.IsZero(x) {
			running = f.Mul(running, x)
		}
	}
	if !unwind {
		f.Store(totals, first, running)
	}
}

// Invert256 is invert on 32-byte elements.
//
//simt:kernel group=256
func Invert256(t *simt.Thread, dst, src, prefixes, totals []uint32, unwind bool, m field.Modulus) {
	invert[field.Words](t, m.Mod256(), dst, src, prefixes, totals, unwind)
}

// Invert64 is invert on 8-byte elements.
//
//simt:kernel group=256
func Invert64(t *simt.Thread, dst, src, prefixes, totals []uint32, unwind bool, m field.Modulus) {
	invert[uint64](t, m.Mod64(), dst, src, prefixes, totals, unwind)
}

// Invert32 is invert on 4-byte elements.
//
//simt:kernel group=256
func Invert32(t *simt.Thread, dst, src, prefixes, totals []uint32, unwind bool, m field.Modulus) {
	invert[uint32](t, m.Mod32(), dst, src, prefixes, totals, unwind)
}
