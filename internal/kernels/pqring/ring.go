// Package pqring holds the arithmetic of Z_q[X]/(X^256+1) for the moduli of ML-KEM and ML-DSA.
//
// A group of 64 threads has one polynomial, and a thread four of its coefficients, each below q.
// They are [Spread] in the ordinary form and [Adjacent] in the transformed one. Nothing here
// branches on a coefficient, divides one, or uses one as an index.
package pqring

import (
	"math/bits"

	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/kernels/simt"
)

// GroupSize is the threads that share a polynomial.
const GroupSize = pq.Degree / 4

// The distances between a thread's coefficients.
const (
	Spread   = GroupSize
	Adjacent = 1
)

// Quad is a thread's coefficients.
type Quad [4]uint32

// Index returns which coefficient is element j of a lane's Quad. distance is a power of 4.
func Index(lane, distance, j uint32) uint32 {
	return lane&^(distance-1)*4 + lane&(distance-1) + j*distance
}

// Ring is one modulus. With R = 2^32, a table of roots goes with it: the standard's zetas, times R.
type Ring struct {
	Q, QInverse, RSquared uint32
	// Scale is R over the length of the transform.
	Scale uint32
	// Pairs marks a transform that stops a layer early, at polynomials of degree one.
	Pairs bool
}

// Reduce returns x mod q, for x below 2q.
func (r *Ring) Reduce(x uint32) uint32 { return min(x, x-r.Q) }

// Add returns a+b.
func (r *Ring) Add(a, b uint32) uint32 { return r.Reduce(a + b) }

// Sub returns a-b.
func (r *Ring) Sub(a, b uint32) uint32 { return min(a-b, a-b+r.Q) }

// Mul returns a×b/R. a may be any number.
func (r *Ring) Mul(a, b uint32) uint32 {
	high, low := bits.Mul32(a, b)
	excess, _ := bits.Mul32(low*r.QInverse, r.Q)
	return r.Sub(high, excess)
}

// Times returns x×factor/R.
func (r *Ring) Times(x Quad, factor uint32) Quad {
	return Quad{r.Mul(x[0], factor), r.Mul(x[1], factor), r.Mul(x[2], factor), r.Mul(x[3], factor)}
}

// Sum returns a+b.
func (r *Ring) Sum(a, b Quad) Quad {
	return Quad{r.Add(a[0], b[0]), r.Add(a[1], b[1]), r.Add(a[2], b[2]), r.Add(a[3], b[3])}
}

// Difference returns a-b.
func (r *Ring) Difference(a, b Quad) Quad {
	return Quad{r.Sub(a[0], b[0]), r.Sub(a[1], b[1]), r.Sub(a[2], b[2]), r.Sub(a[3], b[3])}
}

// Product returns a lane's part of a×b/R, in the transformed form.
func (r *Ring) Product(roots []uint32, lane uint32, a, b Quad) Quad {
	p := Quad{r.Mul(a[0], b[0]), r.Mul(a[1], b[1]), r.Mul(a[2], b[2]), r.Mul(a[3], b[3])}
	if !r.Pairs {
		return p
	}
	root := roots[GroupSize+lane]
	return Quad{
		r.Add(p[0], r.Mul(p[1], root)), r.Add(r.Mul(a[0], b[1]), r.Mul(a[1], b[0])),
		r.Sub(p[2], r.Mul(p[3], root)), r.Add(r.Mul(a[2], b[3]), r.Mul(a[3], b[2])),
	}
}

// Load returns a lane's four words of the polynomial that starts at a word.
func Load(memory []uint32, at, lane uint32) Quad { return simt.Load[Quad](memory, int(at+4*lane)) }

// Store is the reverse of [Load].
func Store(memory []uint32, at, lane uint32, x Quad) { simt.Store(memory, int(at+4*lane), x) }

// Dot returns a lane's part of the inner product of two vectors of transformed polynomials.
func (r *Ring) Dot(memory, roots []uint32, lane, a, b, terms uint32) (sum Quad) {
	for term := range terms {
		sum = r.Sum(sum, r.Product(roots, lane, Load(memory, a+term*pq.Degree, lane), Load(memory, b+term*pq.Degree, lane)))
	}
	return r.Times(sum, r.RSquared)
}

// Place returns a thread's item, its polynomial among each that an item has, and its lane.
func Place(t *simt.Thread, each uint32) (item, polynomial, lane uint32) {
	return uint32(t.GroupX()) / each, uint32(t.GroupX()) % each, uint32(t.LocalX())
}
