package mldsa

import (
	"math/bits"

	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/internal/kernels/pqring"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Attempts locates the work of one round of signing, whose items are attempts.
type Attempts struct {
	// Matrix is A, and Secrets is s1, s2 and t0. They, Y and C are transformed.
	Matrix, Secrets, Y, C pq.Field
	// Mask is y, packed.
	Mask, W, W1 pq.Field
	// Candidate is the start of a signature, of which Z is the end.
	Candidate, Z, Hints pq.Field
	// Weight starts at zero, and ends above Omega for an attempt that is rejected.
	Weight pq.Field
}

// Commit computes w = A×y, and packs its high bits.
//
//simt:kernel group=64
func Commit(t *simt.Thread, memory, roots []uint32, r pqring.Ring, p Params, a Attempts) {
	item, row, lane := pqring.Place(t, p.K)
	e := simt.Shared[pqring.Exchange](t)
	w := r.Inverse(t, e, roots, r.Dot(memory, roots, lane, a.Matrix.At(memory, item)+row*p.L*pq.Degree, a.Y.At(memory, item), p.L))
	pqring.Store(memory, a.W.At(memory, item)+row*pq.Degree, lane, w)
	//simt:unroll
	for j := range int32(len(w)) {
		w[j], _ = p.Decompose(w[j])
	}
	e.Pack(t, memory, a.W1.At(memory, item)+row*p.Commitment().Words(), w, pqring.Spread, p.Commitment().Bits)
}

// reaches returns 1 if the size of x is at least bound, and otherwise 0.
func reaches(x int32, bound uint32) uint32 { return (bound - 1 - uint32(max(x, -x))) >> 31 }

func signed(x uint32) int32 { return int32(x - q&-((q/2-x)>>31)) }

// Respond has L groups for an attempt's z, and K for its hints. Every check runs to its end.
//
//simt:kernel group=64
func Respond(t *simt.Thread, memory, roots []uint32, r pqring.Ring, p Params, a Attempts) {
	item, n, lane := pqring.Place(t, p.L+p.K)
	e := simt.Shared[pqring.Exchange](t)
	// The products are c×s1, or c×t0 and then c×s2.
	var cs, ct0 pqring.Quad
	for pass := int32(min(n/p.L, 1)); pass >= 0; pass-- {
		secret := a.Secrets.At(memory, item) + (n+uint32(pass)*p.K)*pq.Degree
		ct0, cs = cs, r.Inverse(t, e, roots, r.Dot(memory, roots, lane, secret, a.C.At(memory, item), 1))
		t.Barrier()
	}
	var x pqring.Quad
	var at, width, hints, rejected uint32
	if n < p.L {
		offset := n * p.Response().Words()
		at, width = a.Z.At(memory, item)+offset, p.Response().Bits
		x = r.Sum(cs, r.Decode(memory, a.Mask.At(memory, item)+offset, lane, p.Response()))
		//simt:unroll
		for j := range int32(len(x)) {
			rejected |= reaches(signed(x[j]), p.Gamma1-p.Beta())
			x[j] = r.Sub(p.Gamma1, x[j])
		}
	} else {
		at, width = a.Hints.At(memory, item)+(n-p.L)*HintWords, 1
		x = r.Difference(pqring.Load(memory, a.W.At(memory, item)+(n-p.L)*pq.Degree, lane), cs)
		//simt:unroll
		for j := range int32(len(x)) {
			high, low := p.Decompose(x[j])
			seen, _ := p.Decompose(r.Add(x[j], ct0[j]))
			rejected |= reaches(low, p.Gamma2-p.Beta()) | reaches(signed(ct0[j]), p.Gamma2)
			x[j] = pq.IsNonzero(high ^ seen)
			hints += x[j]
		}
	}
	simt.AtomicAdd(&memory[a.Weight.At(memory, item)], hints+rejected*(p.Omega+1))
	e.Pack(t, memory, at, x, pqring.Spread, width)
}

// Accept has a group for each run of tries attempts at one message. It encodes the first that was
// not rejected, which is then public, into a signature of zeros. signed says which groups found one.
//
//simt:kernel group=64
func Accept(t *simt.Thread, memory []uint32, p Params, a Attempts, signature, signed pq.Field, tries uint32) {
	run, _, lane := pqring.Place(t, 1)
	item, end := run*tries, (run+1)*tries
	for item < end && memory[a.Weight.At(memory, item)] > p.Omega {
		item++
	}
	if lane == 0 {
		memory[signed.Start+run] = end - item
	}
	item = min(item, end-1)
	if memory[a.Weight.At(memory, item)] > p.Omega {
		return
	}
	out, candidate, hints := signature.At(memory, item), a.Candidate.At(memory, item), a.Hints.At(memory, item)
	for word := lane; word < a.Candidate.Words; word += pqring.GroupSize {
		memory[out+word] = memory[candidate+word]
	}
	if lane >= p.K*HintWords {
		return
	}
	out += a.Candidate.Words
	var listed uint32
	for earlier := range lane {
		listed += uint32(bits.OnesCount32(memory[hints+earlier]))
	}
	for left := memory[hints+lane]; left != 0; left &= left - 1 {
		setByte(memory, out, listed, lane%HintWords*32+uint32(bits.TrailingZeros32(left)))
		listed++
	}
	if lane%HintWords == HintWords-1 {
		setByte(memory, out, p.Omega+lane/HintWords, listed)
	}
}

func setByte(memory []uint32, at, i, value uint32) { simt.AtomicOr(&memory[at+i/4], value<<(i%4*8)) }
