package torus

import "github.com/puregpu/puregpu/kernels/simt"

// A transform splits X^Points − i again and again by X^2n − w² = (X^n − w)(X^n + w).
// In a table of roots, the split with the number m has its w at m, and leads to the
// splits 2m and 2m+1; 1/w is at Points+m. Entry 0 scales a key, so that products come back whole.
const (
	// Roots is the length of such a table.
	Roots = 2 * Points

	passes = 4          // of two splits each
	span   = Points / 4 // threads for each polynomial
)

// spectra is the transforms of an accumulator's polynomials, in shared memory.
type spectra[V any] [Width * Points]V

// spread moves a value so that no pass has threads that wait for one bank of shared memory.
func spread(index int32) int32 { return index ^ index>>3&3 ^ index>>2&4 }

// quartet returns the four values that a thread works on in a pass, and the number of their split.
func quartet(thread, pass int32) (first, stride, split int32) {
	shift := 6 - 2*pass
	stride = 1 << shift
	return thread>>shift<<(shift+2) + thread&(stride-1), stride, 1<<(2*pass) + thread&(span-1)>>shift
}

// forward transforms the polynomials of a group. Thread t gives the values t%span, span apart, of polynomial t/span.
func forward[V Value[V]](t *simt.Thread, shared *spectra[V], x [4]V, roots []V) {
	//simt:unroll
	for pass := range int32(passes) {
		first, stride, split := quartet(int32(t.LocalX()), pass)
		if pass > 0 {
			x = gather(shared, first, stride)
		}
		w := root(roots, split)
		x[0], x[2] = butterfly(x[0], x[2].Mul(w))
		x[1], x[3] = butterfly(x[1], x[3].Mul(w))
		x[0], x[1] = butterfly(x[0], x[1].Mul(root(roots, 2*split)))
		x[2], x[3] = butterfly(x[2], x[3].Mul(root(roots, 2*split+1)))
		scatter(shared, first, stride, x)
		t.Barrier()
	}
}

// backward undoes forward, but for a factor of Points.
func backward[V Value[V]](t *simt.Thread, shared *spectra[V], roots []V) (x [4]V) {
	//simt:unroll
	for pass := int32(passes - 1); pass >= 0; pass-- {
		first, stride, split := quartet(int32(t.LocalX()), pass)
		t.Barrier()
		x = gather(shared, first, stride)
		w := root(roots, Points+split)
		x[0], x[1] = x[0].Add(x[1]), x[0].Sub(x[1]).Mul(root(roots, Points+2*split))
		x[2], x[3] = x[2].Add(x[3]), x[2].Sub(x[3]).Mul(root(roots, Points+2*split+1))
		x[0], x[2] = x[0].Add(x[2]), x[0].Sub(x[2]).Mul(w)
		x[1], x[3] = x[1].Add(x[3]), x[1].Sub(x[3]).Mul(w)
		if pass > 0 {
			scatter(shared, first, stride, x)
		}
	}
	return x
}

func butterfly[V Value[V]](a, b V) (sum, difference V) { return a.Add(b), a.Sub(b) }

func root[V any](roots []V, index int32) V { return simt.Load[V](roots, int(index)) }

func gather[V any](shared *spectra[V], first, stride int32) (x [4]V) {
	//simt:unroll
	for m := range int32(4) {
		x[m] = shared[spread(first+m*stride)]
	}
	return x
}

func scatter[V any](shared *spectra[V], first, stride int32, x [4]V) {
	//simt:unroll
	for m := range int32(4) {
		shared[spread(first+m*stride)] = x[m]
	}
}
