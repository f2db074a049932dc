package simd

import (
	"encoding/binary"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/hash"
	"github.com/puregpu/puregpu/internal/kernels/keccak"
)

func TestKeccakPermutesEachLane(t *testing.T) {
	for _, set := range Supported() {
		var states KeccakStates
		want, random := make([]keccak.State, set.KeccakLanes()), newRandom()
		for lane := range want {
			for i := range want[lane] {
				want[lane][i] = random.Uint64()
				states.Words[i][lane] = want[lane][i]
			}
			want[lane].Permute()
		}
		set.Keccak(&states)
		for lane := range want {
			for i, word := range want[lane] {
				if states.Words[i][lane] != word {
					t.Fatalf("%s: word %d of lane %d is wrong", set.Name, i, lane)
				}
			}
		}
	}
}

func TestBLAKE3CompressesEachLane(t *testing.T) {
	for _, set := range Supported() {
		var states BLAKE3States
		want, random := make([][16]uint32, set.BLAKE3Lanes()), newRandom()
		for lane := range want {
			var chain [8]uint32
			var block [16]uint32
			for i := range block {
				chain[i%8], block[i] = random.Uint32(), random.Uint32()
				states.Chain[i%8][lane] = chain[i%8]
				binary.LittleEndian.PutUint32(states.Blocks[lane][4*i:], block[i])
			}
			counter := random.Uint64()
			states.CounterLow[lane], states.CounterHigh[lane] = uint32(counter), uint32(counter>>32)
			states.Sizes[lane], states.Flags[lane] = random.Uint32(), random.Uint32()
			want[lane] = hash.BLAKE3Compress(chain, block, counter, states.Sizes[lane], states.Flags[lane])
		}
		set.BLAKE3(&states, nil)
		for lane := range want {
			for i, word := range want[lane][:8] {
				if states.Chain[i][lane] != word {
					t.Fatalf("%s: word %d of lane %d is wrong", set.Name, i, lane)
				}
			}
		}
	}
}
