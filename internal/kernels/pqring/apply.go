package pqring

import (
	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Steps is the parts of an operation on polynomials a and b, which run in this order.
type Steps uint32

// The steps.
const (
	ForwardA Steps = 1 << iota
	ForwardB
	MultiplyByB
	AddB
	InverseA
)

// UsesB reports whether there is a second operand.
func (s Steps) UsesB() bool { return s&(MultiplyByB|AddB) != 0 }

// Canonical returns any numbers modulo q.
func (r *Ring) Canonical(x Quad) Quad { return r.Times(x, r.Mul(1, r.RSquared)) }

// Combine returns a lane's result of the steps between the transforms.
func (r *Ring) Combine(roots []uint32, lane uint32, a, b Quad, steps Steps) Quad {
	switch {
	case steps&MultiplyByB != 0:
		return r.Times(r.Product(roots, lane, a, b), r.RSquared)
	case steps&AddB != 0:
		return r.Sum(a, b)
	}
	return a
}

// Apply has a group for each polynomial of result. An operand has as many, or one for all.
//
//simt:kernel group=64
func Apply(t *simt.Thread, result, a, b, roots []uint32, r Ring, steps Steps) {
	e, at, lane := simt.Shared[Exchange](t), t.GroupX()*pq.Degree, uint32(t.LocalX())
	var x, y Quad
	if steps.UsesB() {
		y = r.operand(t, e, b, roots, steps&ForwardB != 0)
		t.Barrier()
	}
	x = r.Combine(roots, lane, r.operand(t, e, a, roots, steps&ForwardA != 0), y, steps)
	distance := uint32(Adjacent)
	if steps&InverseA != 0 {
		t.Barrier()
		x, distance = r.Inverse(t, e, roots, x), Spread
	}
	//simt:unroll
	for j := range uint32(len(x)) {
		result[at+int(Index(lane, distance, j))] = x[j]
	}
}

// operand returns Adjacent coefficients.
func (r *Ring) operand(t *simt.Thread, e *Exchange, polynomials, roots []uint32, transform bool) (x Quad) {
	at, distance := min(t.GroupX()*pq.Degree, len(polynomials)-pq.Degree), uint32(Adjacent)
	if transform {
		distance = Spread
	}
	//simt:unroll
	for j := range uint32(len(x)) {
		x[j] = polynomials[at+int(Index(uint32(t.LocalX()), distance, j))]
	}
	if x = r.Canonical(x); transform {
		x = r.Forward(t, e, roots, x)
	}
	return x
}
