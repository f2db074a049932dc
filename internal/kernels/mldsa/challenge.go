package mldsa

import (
	"github.com/puregpu/puregpu/internal/kernels/keccak"
	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/internal/kernels/pqring"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Ternary is the encoding of a challenge: 1 for one, and 2 for minus one.
func Ternary() pqring.Encoding { return pqring.Encoding{Form: pqring.Binomial, Bits: 2} }

// ball is a challenge. An access touches every word, so that the places in a rejected one stay hidden.
type ball [pq.Degree / 16]uint32

// swap stores a coefficient, and returns the one that it replaces.
func (b *ball) swap(i, value uint32) (old uint32) {
	shift := i % 16 * 2
	//simt:unroll
	for word := range uint32(len(b)) {
		mask := (pq.IsNonzero(word^i/16) - 1) & (3 << shift)
		old |= b[word] & mask
		b[word] ^= (b[word] ^ value<<shift) & mask
	}
	return old >> shift
}

// Challenge is SampleInBall, with a thread for each item.
//
//simt:kernel group=128
func Challenge(t *simt.Thread, memory []uint32, challenge, seed pq.Field, tau, count uint32) {
	item := uint32(t.GlobalX())
	if item >= count {
		return
	}
	var state keccak.State
	var block pq.Block
	var c ball
	var signs uint64
	pq.Absorb(&state, memory, pq.Seeded(seed.At(memory, item), seed.Words, 0, 0), 0, keccak.Rate256, keccak.SHAKESuffix)
	for i, first := pq.Degree-tau, uint32(8); i < pq.Degree; first = 0 {
		state.Permute()
		pq.Squeeze(&block, &state)
		if first != 0 {
			signs = state[0]
		}
		for at := first; at < keccak.Rate256 && i < pq.Degree; at++ {
			if j := block[at/4] >> (at % 4 * 8) & 0xff; j <= i {
				c.swap(i, c.swap(j, 0))
				c.swap(j, 1+uint32(signs&1))
				i, signs = i+1, signs>>1
			}
		}
	}
	simt.Store(memory, int(challenge.At(memory, item)), c)
}
