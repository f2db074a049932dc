package mldsa

import (
	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/internal/kernels/pqring"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Recommit packs the w1 that a signature claims: the high bits of A×z - c×t1×2^13, under its hints.
// It sets an item's word of faults if those are malformed. matrix, t1, z and c are transformed.
//
//simt:kernel group=64
func Recommit(t *simt.Thread, memory, roots []uint32, r pqring.Ring, p Params, w1, faults, matrix, t1, z, c, hints pq.Field) {
	item, row, lane := pqring.Place(t, p.K)
	e := simt.Shared[pqring.Exchange](t)
	w := r.Inverse(t, e, roots, r.Difference(
		r.Dot(memory, roots, lane, matrix.At(memory, item)+row*p.L*pq.Degree, z.At(memory, item), p.L),
		r.Dot(memory, roots, lane, t1.At(memory, item)+row*pq.Degree, c.At(memory, item), 1)))
	hinted, sound := p.readHints(memory, hints.At(memory, item), row, lane)
	if !sound {
		simt.AtomicOr(&memory[faults.At(memory, item)], 1)
	}
	//simt:unroll
	for j := range uint32(len(w)) {
		w[j] = p.UseHint(w[j], hinted>>j&1 != 0)
	}
	e.Pack(t, memory, w1.At(memory, item)+row*p.Commitment().Words(), w, pqring.Spread, p.Commitment().Bits)
}

// readHints returns a bit for each of a lane's coefficients. The encoding is the only one
// of its hints if sound is true in all lanes of all rows.
func (p *Params) readHints(memory []uint32, at, row, lane uint32) (hinted uint32, sound bool) {
	start, end := uint32(0), pq.Byte(memory, at, p.Omega+row)
	if row > 0 {
		start = pq.Byte(memory, at, p.Omega+row-1)
	}
	sound = start <= end && end <= p.Omega
	for i, least := start, uint32(0); i < min(end, p.Omega); i++ {
		position := pq.Byte(memory, at, i)
		if position%pqring.Spread == lane {
			hinted |= 1 << (position / pqring.Spread)
		}
		sound, least = sound && position >= least, position+1
	}
	for i := end + lane; row == p.K-1 && i < p.Omega; i += pqring.GroupSize {
		sound = sound && pq.Byte(memory, at, i) == 0
	}
	return hinted, sound
}
