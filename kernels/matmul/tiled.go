package matmul

import (
	"github.com/puregpu/puregpu/kernels/arith"
	"github.com/puregpu/puregpu/kernels/simt"
	"github.com/puregpu/puregpu/kernels/strided"
)

// The sides of the square of the result that a group computes. A grid is columns by rows of tiles, by the batch.
const (
	SmallTile = 64
	LargeTile = 128
)

// depth is how much of the inner dimension one round stages in shared memory.
const depth = 8

// The staging areas hold two rounds of both factors, so that one barrier a round is enough.
type (
	smallStaging[V arith.Value] [2 * 2 * depth * SmallTile / 4][4]V
	largeStaging                [2 * 2 * depth * LargeTile / 4][4]float32
)

// LargeFloat32 serves float32, float16 and bfloat16, with 8×8 results a thread.
//
//simt:kernel group=256 resident=2
func LargeFloat32(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan) {
	multiplyFloat32s(t, dst, a, b, bias, residual, &plan, simt.Shared[largeStaging](t)[:], LargeTile)
}

// SmallFloat32 serves the same types, with 4×4 results a thread.
//
//simt:kernel group=256
func SmallFloat32(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan) {
	multiplyFloat32s(t, dst, a, b, bias, residual, &plan, simt.Shared[smallStaging[float32]](t)[:], SmallTile)
}

// SmallFloat64 serves float64, with no epilogue.
//
//simt:kernel group=256
func SmallFloat64(t *simt.Thread, dst, a, b []byte, plan Plan) {
	multiplyPlainly(t, strided.Float64s{}, dst, a, b, &plan, simt.Shared[smallStaging[float64]](t)[:])
}

// SmallInteger serves the integer types, whose wrapping products do not depend on sign, with no epilogue.
//
//simt:kernel group=256
func SmallInteger(t *simt.Thread, dst, a, b []byte, plan Plan) {
	multiplyPlainly(t, strided.Integers[int64]{}, dst, a, b, &plan, simt.Shared[smallStaging[int64]](t)[:])
}

// feed is the quad of a factor that one thread stages each round. It runs along
// whichever dimension is dense in memory.
type feed struct {
	position           int
	outer, inner       int32 // within the tile
	outerCount         int32
	alongInner, active bool
}

func newFeed(o *Operand, origin, firstOuter int, thread, tile int32) feed {
	f := feed{alongInner: o.InnerStride == 1, active: thread < depth*tile/4}
	width := int32(4)
	if f.alongInner {
		f.outer, f.inner, width = thread>>1, thread&1*4, 1
	} else {
		f.outer, f.inner = thread%(tile/4)*4, thread/(tile/4)
	}
	if outer := firstOuter + int(f.outer); f.active {
		f.outerCount = int32(max(min(o.Outer-outer, int(width)), 0))
		f.position = origin + outer*o.OuterStride + int(f.inner)*o.InnerStride
	}
	return f
}

// next returns the run for a round that starts with left of the inner dimension to go.
func (f *feed) next(o *Operand, left int) strided.Run {
	innerCount := int32(max(min(left, depth)-int(f.inner), 0))
	run := strided.Run{Position: f.position, Stride: o.OuterStride, Count: f.outerCount * min(innerCount, 1)}
	if f.alongInner {
		run.Stride, run.Count = 1, f.outerCount*min(innerCount, 4)
	}
	f.position += depth * o.InnerStride
	return run
}

// slot returns where a quad of one inner index lies. The swizzle moves the second
// half of a round to other banks, for the threads that write down a column.
func slot(inner, quad, tile int32) int32 { return inner*(tile/4) + (quad ^ inner&4) }

func stage[V arith.Value](f *feed, staging [][4]V, base, tile int32, values [4]V) {
	switch {
	case !f.active:
	case f.alongInner:
		first := base + slot(f.inner, f.outer>>2, tile)
		//simt:unroll
		for i := range int32(4) {
			staging[first+i*(tile/4)][f.outer&3] = values[i]
		}
	default:
		staging[base+slot(f.inner, f.outer>>2, tile)] = values
	}
}

// sums is a thread's results: up to 2×2 blocks of 4×4, which lie 64 apart. Each quad is a row of a block.
type sums[V arith.Value] [16][4]V

// quadsOf returns which quad of a block's rows and columns a thread computes.
// 32 neighbouring threads cover 4×8 of them, so that they read few distinct ones.
func quadsOf(thread int32) (row, column int32) {
	return thread>>6<<2 | thread>>3&3, thread>>2&8 | thread&7
}

func multiplyFloat32s(t *simt.Thread, dst, a, b, bias, residual []byte, plan *Plan, staging [][4]float32, tile int32) {
	total := multiply(t, strided.Float32s{}, a, b, plan, staging, tile)
	origin, _ := plan.locate(t.GroupZ()) // again, which spares the main loop registers
	for i := range tile * tile / (4 * GroupSize) {
		plan.finishFloat32s(dst, bias, residual, placeOf(t, origin, i, tile), total.takeFirst(tile))
	}
}

func multiplyPlainly[V arith.Value, Raw any, C strided.Codec[V, Raw]](t *simt.Thread, codec C, dst, a, b []byte, plan *Plan, staging [][4]V) {
	total := multiply(t, codec, a, b, plan, staging, SmallTile)
	origin, _ := plan.locate(t.GroupZ())
	for i := range int32(4) {
		at := placeOf(t, origin, i, SmallTile)
		codec.Store(dst, plan.Result.Format, plan.run(plan.Result.Dst, origin[0], at), total.takeFirst(SmallTile))
	}
}

// placeOf returns where one of a thread's quads of sums belongs.
func placeOf(t *simt.Thread, origin [4]int, quad, tile int32) place {
	row, column := quadsOf(int32(t.LocalX()))
	return place{
		origin: origin,
		row:    t.GroupY()*int(tile) + int(quad>>3*SmallTile+row*4+quad&3),
		column: t.GroupX()*int(tile) + int(quad>>2&1*SmallTile+column*4),
	}
}

// takeFirst removes the first quad. Moving the rest up keeps them in registers,
// as an index would not, and lets the epilogue be a loop.
func (total *sums[V]) takeFirst(tile int32) [4]V {
	first := total[0]
	//simt:unroll
	for i := range int32(15) {
		if i+1 < tile*tile/(4*GroupSize) {
			total[i] = total[i+1]
		}
	}
	return first
}

func multiply[V arith.Value, Raw any, C strided.Codec[V, Raw]](
	t *simt.Thread, codec C, a, b []byte, plan *Plan, staging [][4]V, tile int32,
) (total sums[V]) {
	origin, inner := plan.locate(t.GroupZ())
	thread := int32(t.LocalX())
	feedA := newFeed(&plan.A, origin[1], t.GroupY()*int(tile), thread, tile)
	feedB := newFeed(&plan.B, origin[2], t.GroupX()*int(tile), thread, tile)
	rowQuad, columnQuad := quadsOf(thread)

	factorSize := depth * tile / 4
	base := int32(0)
	rawA, rawB := codec.Fetch(a, plan.A.Format, feedA.next(&plan.A, inner)), codec.Fetch(b, plan.B.Format, feedB.next(&plan.B, inner))
	for left := inner; left > 0; left -= depth {
		stage(&feedA, staging, base, tile, codec.Decode(plan.A.Format, rawA))
		stage(&feedB, staging, base+factorSize, tile, codec.Decode(plan.B.Format, rawB))
		t.Barrier()
		rawA, rawB = codec.Fetch(a, plan.A.Format, feedA.next(&plan.A, left-depth)), codec.Fetch(b, plan.B.Format, feedB.next(&plan.B, left-depth))
		total.addRound(staging, base, base+factorSize, rowQuad, columnQuad, tile)
		base ^= 2 * factorSize
	}
	return total
}

func (total *sums[V]) addRound(staging [][4]V, baseA, baseB, rowQuad, columnQuad, tile int32) {
	blocks := tile / SmallTile
	//simt:unroll
	for inner := range int32(depth) {
		var rows, columns [2][4]V
		//simt:unroll
		for block := range int32(2) {
			if block < blocks {
				rows[block] = staging[baseA+slot(inner, rowQuad, tile)+block*SmallTile/4]
				columns[block] = staging[baseB+slot(inner, columnQuad, tile)+block*SmallTile/4]
			}
		}
		//simt:unroll
		for i := range int32(8) {
			//simt:unroll
			for j := range int32(8) {
				if max(i, j)>>2 < blocks {
					total[i>>2*8+j>>2*4+i&3][j&3] += rows[i>>2][i&3] * columns[j>>2][j&3]
				}
			}
		}
	}
}
