package matmul

import (
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/internal/kernels/tile"
	"github.com/puregpu/puregpu/kernels/simt"
)

// A grid of the kernels here is columns by rows of tiles, by the batch.

// LargeFloat32 serves float32, float16 and bfloat16, with 8×8 results a thread.
//
//simt:kernel group=256 resident=2
func LargeFloat32(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan) {
	multiplyFloat32s(t, dst, a, b, bias, residual, &plan, simt.Shared[tile.LargeStaging](t)[:], tile.Large)
}

// SmallFloat32 serves the same types, with 4×4 results a thread.
//
//simt:kernel group=256
func SmallFloat32(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan) {
	multiplyFloat32s(t, dst, a, b, bias, residual, &plan, simt.Shared[tile.SmallStaging[float32]](t)[:], tile.Small)
}

// SmallFloat64 serves float64, with no epilogue.
//
//simt:kernel group=256
func SmallFloat64(t *simt.Thread, dst, a, b []byte, plan Plan) {
	multiplyPlainly(t, strided.Float64s{}, dst, a, b, &plan, simt.Shared[tile.SmallStaging[float64]](t)[:])
}

// SmallInteger serves the integer types, whose wrapping products do not depend on sign, with no epilogue.
//
//simt:kernel group=256
func SmallInteger(t *simt.Thread, dst, a, b []byte, plan Plan) {
	multiplyPlainly(t, strided.Integers[int64]{}, dst, a, b, &plan, simt.Shared[tile.SmallStaging[int64]](t)[:])
}

// feed is the quad of a factor that one thread stages each round. It runs along
// whichever dimension is dense in memory.
type feed struct {
	position           int
	outer, inner       int32 // within the tile
	outerCount         int32
	alongInner, active bool
}

func newFeed(o *Operand, origin, firstOuter int, thread, side int32) feed {
	f := feed{alongInner: o.InnerStride == 1, active: thread < tile.Depth*side/4}
	width := int32(4)
	if f.alongInner {
		f.outer, f.inner, width = thread>>1, thread&1*4, 1
	} else {
		f.outer, f.inner = thread%(side/4)*4, thread/(side/4)
	}
	if outer := firstOuter + int(f.outer); f.active {
		f.outerCount = int32(max(min(o.Outer-outer, int(width)), 0))
		f.position = origin + outer*o.OuterStride + int(f.inner)*o.InnerStride
	}
	return f
}

// next returns the run for a round that starts with left of the inner dimension to go.
func (f *feed) next(o *Operand, left int) strided.Run {
	innerCount := int32(max(min(left, tile.Depth)-int(f.inner), 0))
	run := strided.Run{Position: f.position, Stride: o.OuterStride, Count: f.outerCount * min(innerCount, 1)}
	if f.alongInner {
		run.Stride, run.Count = 1, f.outerCount*min(innerCount, 4)
	}
	f.position += tile.Depth * o.InnerStride
	return run
}

func stage[V arith.Value](f *feed, staging [][4]V, base, side int32, values [4]V) {
	switch {
	case !f.active:
	case f.alongInner:
		first := base + tile.Slot(f.inner, f.outer>>2, side)
		//simt:unroll
		for i := range int32(4) {
			staging[first+i*(side/4)][f.outer&3] = values[i]
		}
	default:
		staging[base+tile.Slot(f.inner, f.outer>>2, side)] = values
	}
}

func multiplyFloat32s(t *simt.Thread, dst, a, b, bias, residual []byte, plan *Plan, staging [][4]float32, side int32) {
	total := multiply(t, strided.Float32s{}, a, b, plan, staging, side)
	origin, _ := plan.locate(t.GroupZ()) // again, which spares the main loop registers
	for i := range side * side / (4 * GroupSize) {
		plan.finishFloat32s(dst, bias, residual, placeOf(t, origin, i, side), total.TakeFirst(side))
	}
}

func multiplyPlainly[V arith.Value, Raw any, C strided.Codec[V, Raw]](t *simt.Thread, codec C, dst, a, b []byte, plan *Plan, staging [][4]V) {
	total := multiply(t, codec, a, b, plan, staging, tile.Small)
	origin, _ := plan.locate(t.GroupZ())
	for i := range int32(4) {
		at := placeOf(t, origin, i, tile.Small)
		codec.Store(dst, plan.Result.Format, plan.run(plan.Result.Dst, origin[0], at), total.TakeFirst(tile.Small))
	}
}

// placeOf returns where one of a thread's quads of sums belongs.
func placeOf(t *simt.Thread, origin [4]int, quad, side int32) place {
	row, column := tile.PlaceOf(int32(t.LocalX()), quad)
	return place{origin, t.GroupY()*int(side) + int(row), t.GroupX()*int(side) + int(column)}
}

func multiply[V arith.Value, Raw any, C strided.Codec[V, Raw]](
	t *simt.Thread, codec C, a, b []byte, plan *Plan, staging [][4]V, side int32,
) (total tile.Sums[V]) {
	origin, inner := plan.locate(t.GroupZ())
	thread := int32(t.LocalX())
	feedA := newFeed(&plan.A, origin[1], t.GroupY()*int(side), thread, side)
	feedB := newFeed(&plan.B, origin[2], t.GroupX()*int(side), thread, side)
	rowQuad, columnQuad := tile.QuadsOf(thread)

	factorSize := tile.Depth * side / 4
	base := int32(0)
	rawA, rawB := codec.Fetch(a, plan.A.Format, feedA.next(&plan.A, inner)), codec.Fetch(b, plan.B.Format, feedB.next(&plan.B, inner))
	for left := inner; left > 0; left -= tile.Depth {
		stage(&feedA, staging, base, side, codec.Decode(plan.A.Format, rawA))
		stage(&feedB, staging, base+factorSize, side, codec.Decode(plan.B.Format, rawB))
		t.Barrier()
		rawA, rawB = codec.Fetch(a, plan.A.Format, feedA.next(&plan.A, left-tile.Depth)), codec.Fetch(b, plan.B.Format, feedB.next(&plan.B, left-tile.Depth))
		total.AddRound(staging, base, base+factorSize, rowQuad, columnQuad, side)
		base ^= 2 * factorSize
	}
	return total
}
