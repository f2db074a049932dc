package pqring

import (
	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Exchange is the shared memory through which a group's threads trade coefficients.
type Exchange [pq.Degree + pq.Degree/4]uint32

// slot leaves a gap after every 16 coefficients, which spreads the middle passes over all banks.
func slot(i uint32) uint32 { return i + i>>4<<2 }

func (e *Exchange) put(lane, distance uint32, x Quad) {
	//simt:unroll
	for j := range uint32(len(x)) {
		e[slot(Index(lane, distance, j))] = x[j]
	}
}

// regroup needs only one barrier, as a thread writes where it last read.
func (e *Exchange) regroup(t *simt.Thread, x Quad, from, to uint32) Quad {
	lane := uint32(t.LocalX())
	e.put(lane, from, x)
	t.Barrier()
	//simt:unroll
	for j := range uint32(len(x)) {
		x[j] = e[slot(Index(lane, to, j))]
	}
	return x
}

// Butterfly is the step of the forward transform.
func (r *Ring) Butterfly(a, b, root uint32) (_, _ uint32) {
	b = r.Mul(b, root)
	return r.Add(a, b), r.Sub(a, b)
}

// InverseButterfly is the step of the inverse transform.
func (r *Ring) InverseButterfly(a, b, root uint32) (_, _ uint32) {
	return r.Add(a, b), r.Mul(b-a+r.Q, root)
}

// Forward returns the transform of the group's polynomial, two layers to a pass.
func (r *Ring) Forward(t *simt.Thread, e *Exchange, roots []uint32, x Quad) Quad {
	for shift := uint32(6); ; shift -= 2 {
		k := (GroupSize + uint32(t.LocalX())) >> shift
		x[0], x[2] = r.Butterfly(x[0], x[2], roots[k])
		x[1], x[3] = r.Butterfly(x[1], x[3], roots[k])
		if shift > 0 || !r.Pairs {
			x[0], x[1] = r.Butterfly(x[0], x[1], roots[2*k])
			x[2], x[3] = r.Butterfly(x[2], x[3], roots[2*k+1])
		}
		if shift == 0 {
			break
		}
		x = e.regroup(t, x, 1<<shift, 1<<shift>>2)
	}
	return x
}

// Inverse undoes [Ring.Forward]. A barrier must lie between it and an earlier use of e.
func (r *Ring) Inverse(t *simt.Thread, e *Exchange, roots []uint32, x Quad) Quad {
	for shift := uint32(0); ; shift += 2 {
		k := (2*GroupSize - 1 - uint32(t.LocalX())) >> shift
		if shift > 0 || !r.Pairs {
			x[0], x[1] = r.InverseButterfly(x[0], x[1], roots[2*k+1])
			x[2], x[3] = r.InverseButterfly(x[2], x[3], roots[2*k])
		}
		x[0], x[2] = r.InverseButterfly(x[0], x[2], roots[k])
		x[1], x[3] = r.InverseButterfly(x[1], x[3], roots[k])
		if shift == 6 {
			break
		}
		x = e.regroup(t, x, 1<<shift, 4<<shift)
	}
	return r.Times(x, r.Scale)
}
