// Package matmul holds the matrix products.
package matmul

import (
	"github.com/puregpu/puregpu/kernels/arith"
	"github.com/puregpu/puregpu/kernels/simt"
	"github.com/puregpu/puregpu/kernels/strided"
)

// The sides of the square of the result that a group computes.
const (
	SmallTile = 64
	LargeTile = 128
)

// depth is how much of the inner dimension one round stages in shared memory.
const depth = 8

// Operand is a factor, seen along its own outer dimension and the shared inner one.
type Operand struct {
	Format                   strided.Format
	Outer                    int
	OuterStride, InnerStride int
}

// Plan describes dst = a × b. A grid is columns by rows of tiles, by the batch.
type Plan struct {
	A, B                    Operand
	Inner                   int
	Dst                     strided.Format
	RowStride, ColumnStride int
	Batch                   strided.Walk[[3]int] // in dst, a and b
}

// The staging areas hold two rounds of both factors, so that one barrier a round is enough.
type (
	smallStaging[V arith.Value] [2 * 2 * depth * SmallTile / 4][4]V
	largeStaging                [2 * 2 * depth * LargeTile / 4][4]float32
)

// LargeFloat32 serves float32, float16 and bfloat16, with 8×8 results a thread.
//
//simt:kernel group=256 resident=2
func LargeFloat32(t *simt.Thread, dst, a, b []byte, plan Plan) {
	multiply(t, strided.Float32s{}, dst, a, b, &plan, simt.Shared[largeStaging](t)[:], LargeTile)
}

// SmallFloat32 serves the same types, with 4×4 results a thread.
//
//simt:kernel group=256
func SmallFloat32(t *simt.Thread, dst, a, b []byte, plan Plan) {
	multiply(t, strided.Float32s{}, dst, a, b, &plan, simt.Shared[smallStaging[float32]](t)[:], SmallTile)
}

// SmallFloat64 serves float64.
//
//simt:kernel group=256
func SmallFloat64(t *simt.Thread, dst, a, b []byte, plan Plan) {
	multiply(t, strided.Float64s{}, dst, a, b, &plan, simt.Shared[smallStaging[float64]](t)[:], SmallTile)
}

// SmallInteger serves the integer types, whose wrapping products do not depend on sign.
//
//simt:kernel group=256
func SmallInteger(t *simt.Thread, dst, a, b []byte, plan Plan) {
	multiply(t, strided.Integers[int64]{}, dst, a, b, &plan, simt.Shared[smallStaging[int64]](t)[:], SmallTile)
}

// feed is the quad of a factor that one thread stages each round. It runs along
// whichever dimension is dense in memory.
type feed struct {
	position, stride, advance int
	outer, inner              int32 // within the tile
	outerCount                int32
	alongInner, active        bool
}

func newFeed(o *Operand, origin, firstOuter int, thread, tile int32) feed {
	f := feed{alongInner: o.InnerStride == 1, advance: depth * o.InnerStride, active: thread < depth*tile/4}
	width := int32(4)
	if f.alongInner {
		f.outer, f.inner, f.stride, width = thread>>1, thread&1*4, 1, 1
	} else {
		f.outer, f.inner, f.stride = thread%(tile/4)*4, thread/(tile/4), o.OuterStride
	}
	if outer := firstOuter + int(f.outer); f.active {
		f.outerCount = int32(max(min(o.Outer-outer, int(width)), 0))
		f.position = origin + outer*o.OuterStride + int(f.inner)*o.InnerStride
	}
	return f
}

// next returns the run for a round that starts with left of the inner dimension to go.
func (f *feed) next(left int) strided.Run {
	innerCount := int32(max(min(left, depth)-int(f.inner), 0))
	run := strided.Run{Position: f.position, Stride: f.stride, Count: f.outerCount * min(innerCount, 1)}
	if f.alongInner {
		run.Count = f.outerCount * min(innerCount, 4)
	}
	f.position += f.advance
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

// sums is a thread's results: up to 2×2 blocks of 4×4, which lie 64 apart.
type sums[V arith.Value] [8][2][4]V

func multiply[V arith.Value, Raw any, C strided.Codec[V, Raw]](
	t *simt.Thread, codec C, dst, a, b []byte, plan *Plan, staging [][4]V, tile int32,
) {
	origin, _ := plan.Batch.Locate(t.GroupZ())
	thread := int32(t.LocalX())
	firstRow, firstColumn := t.GroupY()*int(tile), t.GroupX()*int(tile)
	feedA, feedB := newFeed(&plan.A, origin[1], firstRow, thread, tile), newFeed(&plan.B, origin[2], firstColumn, thread, tile)
	// 32 neighbouring threads cover 4×8 quads, so that they read few distinct ones.
	rowQuad, columnQuad := thread>>6<<2|thread>>3&3, thread>>2&8|thread&7

	var total sums[V]
	factorSize := depth * tile / 4
	base := int32(0)
	rawA, rawB := codec.Fetch(a, plan.A.Format, feedA.next(plan.Inner)), codec.Fetch(b, plan.B.Format, feedB.next(plan.Inner))
	for left := plan.Inner; left > 0; left -= depth {
		stage(&feedA, staging, base, tile, codec.Decode(plan.A.Format, rawA))
		stage(&feedB, staging, base+factorSize, tile, codec.Decode(plan.B.Format, rawB))
		t.Barrier()
		rawA, rawB = codec.Fetch(a, plan.A.Format, feedA.next(left-depth)), codec.Fetch(b, plan.B.Format, feedB.next(left-depth))
		total.addRound(staging, base, base+factorSize, rowQuad, columnQuad, tile)
		base ^= 2 * factorSize
	}

	//simt:unroll
	for i := range int32(8) {
		//simt:unroll
		for block := range int32(2) {
			row := firstRow + int(i>>2*SmallTile+rowQuad*4+i&3)
			column := firstColumn + int(block*SmallTile+columnQuad*4)
			if max(i>>2, block) < tile/SmallTile && row < plan.A.Outer && column < plan.B.Outer {
				to := strided.Run{
					Position: origin[0] + row*plan.RowStride + column*plan.ColumnStride,
					Stride:   plan.ColumnStride, Count: int32(min(plan.B.Outer-column, 4)),
				}
				codec.Store(dst, plan.Dst, to, total[i][block])
			}
		}
	}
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
					total[i][j>>2][j&3] += rows[i>>2][i&3] * columns[j>>2][j&3]
				}
			}
		}
	}
}
