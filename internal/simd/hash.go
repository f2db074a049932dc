package simd

import (
	"encoding/binary"
	"unsafe"

	"github.com/puregpu/puregpu/internal/kernels/hash"
	"github.com/puregpu/puregpu/internal/kernels/keccak"
)

// The most messages that any set hashes side by side.
const (
	MaxKeccakLanes = lineBytes / 8
	MaxBLAKE3Lanes = lineBytes / 4
)

// KeccakStates holds a state in each column.
type KeccakStates struct {
	Words, spare [25][MaxKeccakLanes]uint64
}

var keccakConstants = keccak.RoundConstants()

// KeccakLanes returns how many states Keccak permutes.
func (s *Set) KeccakLanes() int { return s.Float64.Lanes() }

// Keccak applies Keccak-f[1600] to the first KeccakLanes columns.
func (s *Set) Keccak(states *KeccakStates) {
	if s.keccak != nil {
		s.keccak(&states.Words[0][0], &states.spare[0][0], &keccakConstants[0])
		return
	}
	var state keccak.State
	for i := range state {
		state[i] = states.Words[i][0]
	}
	state.Permute()
	for i, word := range state {
		states.Words[i][0] = word
	}
}

// BLAKE3States holds the inputs of a compression in each lane, which is a column or, for Blocks, a row.
type BLAKE3States struct {
	Chain                                 [8][MaxBLAKE3Lanes]uint32
	Blocks                                [MaxBLAKE3Lanes][hash.BLAKE3BlockSize]byte
	words                                 [16][MaxBLAKE3Lanes]uint32
	middle                                [4][MaxBLAKE3Lanes]uint32 // the assembly expects the next four right behind it
	CounterLow, CounterHigh, Sizes, Flags [MaxBLAKE3Lanes]uint32
}

var blake3Middle = func() (rows [4][MaxBLAKE3Lanes]uint32) {
	for i := range rows {
		for lane := range rows[i] {
			rows[i][lane] = hash.BLAKE3Initial()[i]
		}
	}
	return rows
}()

// BLAKE3Lanes returns how many blocks BLAKE3 compresses.
func (s *Set) BLAKE3Lanes() int { return s.Float32.Lanes() }

// BLAKE3 replaces the chaining values of the first BLAKE3Lanes lanes with the next.
// Meanwhile it asks the cache for as many blocks from the start of upcoming, which may be shorter.
func (s *Set) BLAKE3(states *BLAKE3States, upcoming []byte) {
	if s.blake3 == nil {
		states.compressFirst()
		return
	}
	s.Float32.blocksToColumns(unsafe.Pointer(&states.words), unsafe.Pointer(&states.Blocks))
	states.middle = blake3Middle
	if len(upcoming) == 0 {
		upcoming = states.Blocks[0][:]
	}
	s.blake3(&states.Chain[0][0], &states.middle[0][0], &states.words[0][0], uintptr(unsafe.Pointer(&upcoming[0])))
}

// blocksToColumns turns a block of 16 words for each lane into 16 rows of lineBytes.
func (o *Ops[T]) blocksToColumns(rows, blocks unsafe.Pointer) {
	size := int(unsafe.Sizeof(T(0)))
	for word := 0; word < 16; word += o.side {
		o.transpose((*T)(unsafe.Add(rows, word*lineBytes)), lineBytes, (*T)(unsafe.Add(blocks, word*size)), 16*size, o.lanes/o.side)
	}
}

func (b *BLAKE3States) compressFirst() {
	var chain [8]uint32
	var block [16]uint32
	for i := range chain {
		chain[i] = b.Chain[i][0]
	}
	for i := range block {
		block[i] = binary.LittleEndian.Uint32(b.Blocks[0][4*i:])
	}
	words := hash.BLAKE3Compress(chain, block, uint64(b.CounterHigh[0])<<32|uint64(b.CounterLow[0]), b.Sizes[0], b.Flags[0])
	for i := range chain {
		b.Chain[i][0] = words[i]
	}
}
