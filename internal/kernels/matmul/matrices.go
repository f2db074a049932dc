package matmul

import (
	"math"

	"github.com/puregpu/puregpu/kernels/simt"
)

// This file is the host model of matrices.glsl, which repeats these sizes.
const (
	// CooperativeSide is the side of the square that a group of CooperativeFloat16 computes.
	CooperativeSide = 128

	cooperativeThreads = 128
	cooperativeDepth   = 32 // of the inner dimension, in one round
	sharedRows         = 32 // of sums, which leave together

	chunksInSide   = CooperativeSide / Chunk
	chunksInDepth  = cooperativeDepth / Chunk
	chunksOfThread = CooperativeSide * chunksInDepth / cooperativeThreads
	chunksOfFactor = CooperativeSide * (chunksInDepth + 1)
	quadsInSide    = CooperativeSide / 4
	pitchOfSums    = quadsInSide + 1
)

// stagedChunks holds one round of a and then of b, and at the end some rows of sums.
type stagedChunks [2 * chunksOfFactor][4]uint32

// tileSums is a thread's share of the tile, which in the model is one row.
type tileSums [CooperativeSide]float32

// pitchOf returns the chunks from one staged line to the next. One is padding, which spreads a column over the banks.
func pitchOf(alongInner bool) int32 {
	if alongInner {
		return chunksInDepth + 1
	}
	return chunksInSide + 1
}

//simt:glsl
func putChunk(staged *stagedChunks, index int32, chunk [4]uint32) { staged[index] = chunk }

//simt:glsl
func clearSums(sums *tileSums) { *sums = tileSums{} }

// addProducts multiplies the staged round.
//
//simt:glsl
func addProducts(t *simt.Thread, sums *tileSums, staged *stagedChunks, aAlongInner, bAlongInner bool) {
	for inner := range int32(cooperativeDepth) {
		x := stagedElement(staged[:], aAlongInner, int32(t.LocalX()), inner)
		for column := range int32(CooperativeSide) {
			sums[column] += x * stagedElement(staged[chunksOfFactor:], bAlongInner, column, inner)
		}
	}
}

func stagedElement(factor [][4]uint32, alongInner bool, outer, inner int32) float32 {
	line, along := inner, outer
	if alongInner {
		line, along = outer, inner
	}
	return simt.Float16(factor[line*pitchOf(alongInner)+along/Chunk][along%Chunk/2] >> (along % 2 * 16)).Float32()
}

// shareSums stages sharedRows rows of sums, from top on.
//
//simt:glsl
func shareSums(t *simt.Thread, sums *tileSums, staged *stagedChunks, top int32) {
	if row := int32(t.LocalX()) - top; row >= 0 && row < sharedRows {
		for column := range int32(CooperativeSide) {
			staged[row*pitchOfSums+column/4][column%4] = math.Float32bits(sums[column])
		}
	}
}

//simt:glsl
func sumsAt(staged *stagedChunks, index int32) (sums [4]float32) {
	for i, bits := range staged[index] {
		sums[i] = math.Float32frombits(bits)
	}
	return sums
}
