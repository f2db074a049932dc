package matmul

import "github.com/puregpu/puregpu/kernels/simt"

// bandOfTiles is how far groups that run together go down before they go across,
// so that they find most of both factors in the second-level cache.
const bandOfTiles = 8

// chunkFeed is the chunks of a factor that one thread stages each round. They lie
// at one place in evenly spaced lines, which run along the dense dimension.
type chunkFeed struct {
	position, lineStride   int
	line, lineStep, along  int32
	outerCount, firstChunk int32
	alongInner             bool
}

func newChunkFeed(o *Operand, origin, firstOuter int, thread, firstChunk int32) chunkFeed {
	f := chunkFeed{alongInner: o.InnerStride == 1, lineStride: o.InnerStride, outerCount: int32(min(o.Outer-firstOuter, CooperativeSide))}
	f.line, f.lineStep, f.along = thread/chunksInSide, cooperativeThreads/chunksInSide, thread%chunksInSide*Chunk
	if f.alongInner {
		f.line, f.lineStep, f.along = thread/chunksInDepth, cooperativeThreads/chunksInDepth, thread%chunksInDepth*Chunk
		f.lineStride = o.OuterStride
	}
	f.position = origin + firstOuter*o.OuterStride + int(f.line)*f.lineStride + int(f.along)
	f.firstChunk = firstChunk + f.line*pitchOf(f.alongInner) + f.along/Chunk
	return f
}

// next fetches a round that starts with depth of the inner dimension to go. What lies past the factor is zero.
func (f *chunkFeed) next(src []byte, o *Operand, depth int32) (chunks [chunksOfThread][4]uint32) {
	lines, length := depth, f.outerCount
	if f.alongInner {
		lines, length = length, lines
	}
	//simt:unroll
	for i := range int32(chunksOfThread) {
		if f.line+i*f.lineStep < lines {
			chunks[i] = fetchHalves(src, f.position+int(i*f.lineStep)*f.lineStride, length-f.along)
		}
	}
	f.position += cooperativeDepth * o.InnerStride
	return chunks
}

func fetchHalves(src []byte, position int, count int32) (chunk [4]uint32) {
	if count >= Chunk {
		return simt.Load[[4]uint32](src, 2*position)
	}
	//simt:unroll
	for i := range int32(Chunk - 1) {
		if i < count {
			chunk[i/2] |= uint32(simt.Load[uint16](src, 2*(position+int(i)))) << (i % 2 * 16)
		}
	}
	return chunk
}

func (f *chunkFeed) stage(staged *stagedChunks, chunks [chunksOfThread][4]uint32) {
	//simt:unroll
	for i := range int32(chunksOfThread) {
		putChunk(staged, f.firstChunk+i*f.lineStep*pitchOf(f.alongInner), chunks[i])
	}
}

// cooperativeTile returns the first row and column of a group's tile.
func (p *Plan) cooperativeTile(group uint32) (row, column int) {
	down, across := uint32((p.A.Outer+CooperativeSide-1)/CooperativeSide), uint32((p.B.Outer+CooperativeSide-1)/CooperativeSide)
	top := group / across / bandOfTiles * bandOfTiles
	height, within := min(down-top, bandOfTiles), group-top*across
	return int(top+within%height) * CooperativeSide, int(within/height) * CooperativeSide
}

// CooperativeFloat16 multiplies float16 with Vulkan's cooperative matrices. Its grid
// and its factors are as for the kernels that use tensor cores.
//
//simt:kernel group=128 limits=extended only=vulkan
func CooperativeFloat16(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan) {
	staged, thread := simt.Shared[stagedChunks](t), int32(t.LocalX())
	origin, inner := plan.locate(t.GroupZ())
	firstRow, firstColumn := plan.cooperativeTile(uint32(t.GroupX()))
	feedA := newChunkFeed(&plan.A, origin[1], firstRow, thread, 0)
	feedB := newChunkFeed(&plan.B, origin[2], firstColumn, thread, chunksOfFactor)

	var sums tileSums
	clearSums(&sums)
	chunksOfA, chunksOfB := feedA.next(a, &plan.A, int32(inner)), feedB.next(b, &plan.B, int32(inner))
	for depth := int32(inner); depth > 0; depth -= cooperativeDepth {
		feedA.stage(staged, chunksOfA)
		feedB.stage(staged, chunksOfB)
		t.Barrier()
		// The next round is on its way while this one is multiplied.
		chunksOfA, chunksOfB = feedA.next(a, &plan.A, depth-cooperativeDepth), feedB.next(b, &plan.B, depth-cooperativeDepth)
		addProducts(t, &sums, staged, feedA.alongInner, feedB.alongInner)
		t.Barrier()
	}

	origin, _ = plan.locate(t.GroupZ()) // again, which spares the main loop registers
	for top := int32(0); top < feedA.outerCount; top += sharedRows {
		shareSums(t, &sums, staged, top)
		t.Barrier()
		for row, quad := thread/quadsInSide, thread%quadsInSide; row < sharedRows; row += cooperativeThreads / quadsInSide {
			at := place{origin, firstRow + int(top+row), firstColumn + int(4*quad)}
			plan.finishFloat32s(dst, bias, residual, at, sumsAt(staged, row*pitchOfSums+quad))
		}
		t.Barrier()
	}
}
