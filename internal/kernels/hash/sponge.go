package hash

import (
	"github.com/puregpu/puregpu/internal/kernels/keccak"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Sponge is one of the functions built on Keccak, by the constants of package keccak.
type Sponge struct {
	Rate   int32
	Suffix uint32
}

const maxRateLanes = keccak.Rate128 / 8

// Keccak hashes a batch with a sponge whose rate is keccak.Rate128 or keccak.Rate256.
//
//simt:kernel group=128
func Keccak(t *simt.Thread, digests, data []byte, table []Message, batch Batch, sponge Sponge) {
	i := t.GlobalX()
	if i >= batch.Count {
		return
	}
	at, left, _ := batch.locate(table, i)
	var state keccak.State
	for written := 0; written < batch.Size; {
		if left >= 0 {
			sponge.absorb(&state, data, at, int32(min(left, int(sponge.Rate))))
			at, left = at+int(sponge.Rate), left-int(sponge.Rate)
		}
		state.Permute()
		switch {
		case left >= 0:
		case batch.Size == 32:
			simt.Store(digests, i*32, [4]uint64{state[0], state[1], state[2], state[3]})
			return
		default:
			squeeze(state, digests, i*batch.Size+written, int32(min(batch.Size-written, int(sponge.Rate))), batch.Size%8 == 0)
			written += int(sponge.Rate)
		}
	}
}

// absorb takes in size bytes, and the padding if they are less than a block.
func (s Sponge) absorb(state *keccak.State, data []byte, at int, size int32) {
	whole, last := size>>3, uint64(0)
	if size < s.Rate {
		last = loadBytes(data, at+int(size&^7), size&7) | uint64(s.Suffix)<<uint32(8*(size&7))
		if s.Rate == keccak.Rate128 {
			state[keccak.Rate128/8-1] ^= keccak.LastBit
		} else {
			state[keccak.Rate256/8-1] ^= keccak.LastBit
		}
	}
	// Off their alignment, lanes are shifted in from the last, so that one loop serves them all.
	var block [maxRateLanes]uint64
	aligned := at&7 == 0
	for lane := whole - 1; lane >= 0 && !aligned; lane-- {
		//simt:unroll
		for i := int32(maxRateLanes - 1); i > 0; i-- {
			block[i] = block[i-1]
		}
		block[0] = loadBytes(data, at+int(8*lane), 8)
	}
	//simt:unroll
	for lane := range int32(maxRateLanes) {
		if lane == whole {
			block[lane] = last
		} else if lane < whole && aligned {
			block[lane] = simt.Load[uint64](data, at+int(8*lane))
		}
		state[lane] ^= block[lane]
	}
}

// squeeze writes size bytes. Moving the lanes down keeps them in registers, with the code for one.
func squeeze(state keccak.State, digests []byte, at int, size int32, aligned bool) {
	for done := int32(0); done < size; done += 8 {
		storeLane(digests, at+int(done), size-done, aligned, state[0])
		//simt:unroll
		for lane := range int32(maxRateLanes - 1) {
			state[lane] = state[lane+1]
		}
	}
}
