package simd

import (
	"unsafe"

	"github.com/puregpu/puregpu/internal/kernels/hash"
)

// SHA2Word is that of SHA-256 or of SHA-512.
type SHA2Word interface{ uint32 | uint64 }

// MaxSHA2Lanes is the most messages that are hashed side by side.
const MaxSHA2Lanes = lineBytes / 4

// SHA2States holds the inputs of a compression in each lane.
type SHA2States struct {
	// Blocks has those of the lanes one after another.
	Blocks [16 * lineBytes]byte
	// The others have a row for each word, and a column for each lane.
	words [16][lineBytes / 8]uint64
	chain [8][lineBytes / 8]uint64
}

// SHA2 compresses a block in each lane. Only AVX-512 has any: narrower vectors lose to a processor's SHA instructions.
type SHA2[W SHA2Word] struct {
	// Lanes is 0 where there is no assembly.
	Lanes     int
	Initial   [8]W
	constants []W
	transpose func(words, blocks unsafe.Pointer)
	compress  func(chain, words, constants *W)
}

func newSHA256(s *Set, compress func(chain, words, constants *uint32)) SHA2[uint32] {
	return SHA2[uint32]{s.Float32.lanes, hash.SHA256Initial(), new(hash.SHA256Constants())[:], s.Float32.blocksToColumns, compress}
}

func newSHA512(s *Set, compress func(chain, words, constants *uint64)) SHA2[uint64] {
	return SHA2[uint64]{s.Float64.lanes, hash.SHA512Initial(), new(hash.SHA512Constants())[:], s.Float64.blocksToColumns, compress}
}

// Chain returns the chaining values. Word i of a lane is at i*Lanes + lane.
func (h *SHA2[W]) Chain(states *SHA2States) []W {
	return unsafe.Slice((*W)(unsafe.Pointer(&states.chain)), 8*h.Lanes)
}

// Compress replaces the chaining values with the next.
func (h *SHA2[W]) Compress(states *SHA2States) {
	h.transpose(unsafe.Pointer(&states.words), unsafe.Pointer(&states.Blocks))
	h.compress((*W)(unsafe.Pointer(&states.chain)), (*W)(unsafe.Pointer(&states.words)), &h.constants[0])
}
