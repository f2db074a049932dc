package pq

import (
	"github.com/puregpu/puregpu/internal/kernels/keccak"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Degree is the coefficients in a polynomial.
const Degree = 256

// Sampling describes a matrix of polynomials for each item, drawn by rejection from SHAKE(seed, column, row).
type Sampling struct {
	Count, Rows, Columns uint32
	Out, Seed            Field
	Transposed           bool
	Rate                 uint32
	// A candidate is the next Bits of output under Mask, and is taken if it is less than Bound.
	Bits, Mask, Bound uint32
	// ModuloFive reduces what is taken, which must be under 16.
	ModuloFive bool
	// OutBits is the width of a stored coefficient.
	OutBits uint32
}

// Sample has a thread for each polynomial. It branches only on whether a candidate is taken.
//
//simt:kernel group=128
func Sample(t *simt.Thread, memory []uint32, s Sampling) {
	item, n := uint32(t.GlobalX())/(s.Rows*s.Columns), uint32(t.GlobalX())%(s.Rows*s.Columns)
	if item >= s.Count {
		return
	}
	nonce := n%s.Columns | n/s.Columns<<8
	if s.Transposed {
		nonce = nonce>>8 | nonce<<8
	}
	var state keccak.State
	var block Block
	Absorb(&state, memory, Seeded(s.Seed.At(memory, item), s.Seed.Words, nonce, 2), 0, s.Rate, keccak.SHAKESuffix)
	out := bitWriter{at: s.Out.At(memory, item) + n*s.OutBits*(Degree/32)}
	for taken := 0; taken < Degree; {
		state.Permute()
		Squeeze(&block, &state)
		for bit := uint32(0); bit < 8*s.Rate && taken < Degree; bit += s.Bits {
			candidate := block[bit/32] >> (bit % 32)
			if bit%32+s.Bits > 32 {
				candidate |= block[bit/32+1] << (-bit % 32)
			}
			if candidate &= s.Mask; candidate < s.Bound {
				if s.ModuloFive {
					candidate -= candidate * 13 >> 6 * 5
				}
				out.write(memory, candidate, s.OutBits)
				taken++
			}
		}
	}
}

// bitWriter packs numbers, and stores 16 bytes at a time, since each thread writes to a place of its own.
type bitWriter struct {
	at, word, filled uint32
	pending          [4]uint32
}

func (w *bitWriter) write(memory []uint32, value, bits uint32) {
	w.word |= value << (w.filled % 32)
	if w.filled += bits; w.filled < 32 {
		return
	}
	w.pending = [4]uint32{w.pending[1], w.pending[2], w.pending[3], w.word}
	w.filled -= 32
	w.word = value >> (bits - w.filled)
	if w.at++; w.at%4 == 0 {
		simt.Store(memory, int(w.at-4), w.pending)
	}
}
