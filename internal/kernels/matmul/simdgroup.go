package matmul

import (
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/simt"
)

const (
	// SIMDGroupSide is the side of the square that a group of SIMDGroupFloat32 computes.
	SIMDGroupSide = 64

	simdThreads = 128
	simdDepth   = 16 // of the inner dimension, in one round
	// A staged row has a quad of padding, which spreads a column over the banks.
	pitchOfA = simdDepth/4 + 1
	pitchOfB = SIMDGroupSide/4 + 1
)

// panels holds one round of both factors, row-major.
type panels struct {
	a [SIMDGroupSide * pitchOfA][4]float32
	b [simdDepth * pitchOfB][4]float32
}

// panel is the part of a factor that the next round stages. Each thread moves two
// quads of it, which run along whichever dimension is dense in memory.
type panel struct {
	position                int
	rowStride, columnStride int
}

func (p *panel) quadPlace(quad, height, width int32) (row, column int32) {
	if p.columnStride == 1 {
		return quad / (width / 4), quad % (width / 4) * 4
	}
	return quad % (height / 4) * 4, quad / (height / 4)
}

// fetch reads a quad of a panel of height×width, in which only rows×columns lie within the factor.
func (p *panel) fetch(src []byte, f strided.Format, quad, height, width, rows, columns int32) strided.Packed {
	row, column := p.quadPlace(quad, height, width)
	run := strided.Run{Position: p.position + int(row)*p.rowStride + int(column)*p.columnStride, Stride: 1}
	along, across := columns-column, rows-row
	if p.columnStride != 1 {
		run.Stride, along, across = p.rowStride, across, along
	}
	if across > 0 {
		run.Count = max(min(along, 4), 0)
	}
	return strided.Fetch(src, f, run)
}

func (p *panel) stage(staged [][4]float32, quad, height, width int32, values [4]float32) {
	row, column := p.quadPlace(quad, height, width)
	pitch := width/4 + 1
	if p.columnStride == 1 {
		staged[row*pitch+column>>2] = values
		return
	}
	//simt:unroll
	for i := range int32(4) {
		staged[(row+i)*pitch+column>>2][column&3] = values[i]
	}
}

// block is a thread's share of its subgroup's 32×32 sums, as 4×4 matrices of 8×8.
// Neighbouring matrices interleave their columns, and the two steps of a round
// their inner indices, so that a thread loads and stores whole quads.
type block [16]simt.Fragment

func (sums *block) addRound(t *simt.Thread, staged *panels, top, left, row, column int32) {
	var quadsOfA [4][4]float32
	//simt:unroll
	for i := range int32(4) {
		quadsOfA[i] = staged.a[(top+8*i+row)*pitchOfA+column>>1]
	}
	//simt:unroll
	for step := range int32(2) {
		//simt:unroll
		for pair := range int32(2) {
			quadOfB := staged.b[(row&6*2+2*step+row&1)*pitchOfB+left>>2+4*pair+column>>1]
			//simt:unroll
			for i := range int32(4) {
				a, at := simt.Fragment{quadsOfA[i][2*step], quadsOfA[i][2*step+1]}, 4*i+2*pair
				sums[at] = simt.MatrixMulAdd(t, a, simt.Fragment{quadOfB[0], quadOfB[1]}, sums[at])
				sums[at+1] = simt.MatrixMulAdd(t, a, simt.Fragment{quadOfB[2], quadOfB[3]}, sums[at+1])
			}
		}
	}
}

// takeFirst removes the first quad. Moving the rest up keeps them in registers, as an index would not.
func (sums *block) takeFirst() [4]float32 {
	first := [4]float32{sums[0][0], sums[0][1], sums[1][0], sums[1][1]}
	//simt:unroll
	for i := range int32(14) {
		sums[i] = sums[i+2]
	}
	return first
}

// SIMDGroupFloat32 multiplies float32, float16 and bfloat16 with the simdgroup
// matrices of Apple's GPUs. A grid is the tiles along X and the batch along Z.
//
//simt:kernel group=128 only=metal
func SIMDGroupFloat32(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan) {
	const side = SIMDGroupSide
	staged, codec := simt.Shared[panels](t), strided.Float32s{}
	origin, inner := plan.locate(t.GroupZ())
	across := uint32((plan.B.Outer + side - 1) / side)
	firstRow, firstColumn := int(uint32(t.GroupX())/across)*side, int(uint32(t.GroupX())%across)*side
	rows, columns := int32(min(plan.A.Outer-firstRow, side)), int32(min(plan.B.Outer-firstColumn, side))
	fromA := panel{origin[1] + firstRow*plan.A.OuterStride, plan.A.OuterStride, plan.A.InnerStride}
	fromB := panel{origin[2] + firstColumn*plan.B.OuterStride, plan.B.InnerStride, plan.B.OuterStride}
	top, left := int32(t.Subgroup())>>1*32, int32(t.Subgroup())&1*32
	row, column := simt.FragmentPlace(int32(t.Lane()))

	var sums block
	for depth := int32(inner); depth > 0; depth -= simdDepth {
		var rawA, rawB [2]strided.Packed
		//simt:unroll
		for i := range int32(2) {
			quad := int32(t.LocalX()) + i*simdThreads
			rawA[i] = fromA.fetch(a, plan.A.Format, quad, side, simdDepth, rows, depth)
			rawB[i] = fromB.fetch(b, plan.B.Format, quad, simdDepth, side, depth, columns)
		}
		fromA.position += simdDepth * plan.A.InnerStride
		fromB.position += simdDepth * plan.B.InnerStride
		t.Barrier()
		//simt:unroll
		for i := range int32(2) {
			quad := int32(t.LocalX()) + i*simdThreads
			fromA.stage(staged.a[:], quad, side, simdDepth, codec.Decode(plan.A.Format, rawA[i]))
			fromB.stage(staged.b[:], quad, simdDepth, side, codec.Decode(plan.B.Format, rawB[i]))
		}
		t.Barrier()
		sums.addRound(t, staged, top, left, row, column)
	}
	for i := range int32(8) {
		at := place{origin, firstRow + int(top+i>>1*8+row), firstColumn + int(left+i&1*16+2*column)}
		plan.finishFloat32s(dst, bias, residual, at, sums.takeFirst())
	}
}
