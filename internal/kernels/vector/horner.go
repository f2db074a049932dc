package vector

import (
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Runs cuts polynomials into runs of coefficients, one to a thread. The values of a polynomial's
// runs at x are the coefficients of a shorter one, which has the same value at x^Length.
type Runs struct {
	Coefficients, Length, Count int // of one polynomial; of a run; of one polynomial's runs
	// Stride is the distance between the points' polynomials, or 0 if they share one.
	Stride int
	// Sweep stores every step of Horner's rule and not only the last, starting each
	// run from the carry of the next. It takes one point.
	Sweep bool
}

func horner[E any, F field.Finite[E]](t *simt.Thread, f F, dst, src, points, carries []uint32, runs Runs) {
	thread := t.GlobalX()
	point := thread / runs.Count
	if point >= f.Len(points) {
		return
	}
	run, x := thread-point*runs.Count, f.Load(points, point)
	var value E
	if run+1 < f.Len(carries) {
		value = f.Load(carries, run+1)
	}
	for i := min((run+1)*runs.Length, runs.Coefficients) - 1; i >= run*runs.Length; i-- {
		value = f.Add(f.Mul(value, x), f.Load(src, point*runs.Stride+i))
		if runs.Sweep {
			f.Store(dst, i, value)
		}
	}
	if !runs.Sweep {
		f.Store(dst, thread, value)
	}
}

// Horner256 is horner on 32-byte elements.
//
//simt:kernel group=256
func Horner256(t *simt.Thread, dst, src, points, carries []uint32, runs Runs, m field.Modulus) {
	horner[field.Words](t, m.Mod256(), dst, src, points, carries, runs)
}

// Horner64 is horner on 8-byte elements.
//
//simt:kernel group=256
func Horner64(t *simt.Thread, dst, src, points, carries []uint32, runs Runs, m field.Modulus) {
	horner[uint64](t, m.Mod64(), dst, src, points, carries, runs)
}

// Horner32 is horner on 4-byte elements.
//
//simt:kernel group=256
func Horner32(t *simt.Thread, dst, src, points, carries []uint32, runs Runs, m field.Modulus) {
	horner[uint32](t, m.Mod32(), dst, src, points, carries, runs)
}
