// Package conv holds the convolutions. A transposed convolution and a weight's
// gradient are convolutions of other views, so the same kernels serve all three.
//
// Each is a matrix product for each group of channels. A row is an output
// channel, a column is a position of the window, and the inner dimension is the
// taps: the window's elements in every input channel.
package conv

import (
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/internal/kernels/tile"
	"github.com/puregpu/puregpu/internal/kernels/window"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Operands is what every kernel needs to know of its buffers.
type Operands struct {
	Dst, Src strided.Format // Src is that of x, the weight and the bias
	Bounds   window.Bounds
	HasBias  bool // which the first part takes, if the sum is cut into parts
}

// Rows counts the output channels of a group, and has their strides.
type Rows struct{ Count, Dst, Weight, Bias int }

// Plan describes a convolution by tiles. A grid is columns by rows of tiles, by the batch.
type Plan struct {
	Operands  Operands
	Rows      Rows
	Columns   strided.Walk[[3]int] // in dst, x and its places
	Taps      strided.Walk[[3]int] // in the weight, x and its places
	Batch     strided.Walk[[4]int] // the parts, innermost, and the groups; in dst, x, the weight and the bias
	PartDepth int
}

// LargeFloat32 serves float32, float16 and bfloat16, with 8×8 results a thread. They
// leave registers only for taps, places, and positions in x and the weight, of 32 bits.
//
//simt:kernel group=256 resident=2
func LargeFloat32(t *simt.Thread, dst, x, weight, bias []byte, plan Plan) {
	convolve[uint32](t, float32s{}, dst, x, weight, bias, &plan, simt.Shared[tile.LargeStaging](t)[:], tile.Large)
}

// SmallFloat32 serves the same types, with 4×4 results a thread.
//
//simt:kernel group=256
func SmallFloat32(t *simt.Thread, dst, x, weight, bias []byte, plan Plan) {
	convolve[int](t, float32s{}, dst, x, weight, bias, &plan, simt.Shared[tile.SmallStaging[float32]](t)[:], tile.Small)
}

// SmallFloat64 serves float64.
//
//simt:kernel group=256
func SmallFloat64(t *simt.Thread, dst, x, weight, bias []byte, plan Plan) {
	convolve[int](t, float64s{}, dst, x, weight, bias, &plan, simt.Shared[tile.SmallStaging[float64]](t)[:], tile.Small)
}

// position is the type of taps, of places, and of positions in x and the weight.
type position interface{ int | uint32 }

// feed is the four rows and four columns of which a thread stages one tap each round.
type feed[P position] struct {
	quad, tap         int32
	rows              uint32 // a bit for each that exists
	weight            P
	positions, places [4]P
}

// newFeed gives 32 neighbouring threads 4 quads by 8 taps, which touches few cache
// lines whichever of the two is dense, in an order that spreads them over the banks.
func newFeed[P position](t *simt.Thread, plan *Plan, origin [4]int, side int32) feed[P] {
	thread := int32(t.LocalX())
	f := feed[P]{quad: (thread>>5<<2 | thread&3) % (side / 4), tap: thread&4 | thread>>3&3}
	row, column := t.GroupY()*int(side)+int(f.quad*4), t.GroupX()*int(side)+int(f.quad*4)
	f.rows = 1<<uint32(max(min(plan.Rows.Count-row, 4), 0)) - 1
	f.weight = P(origin[2] + row*plan.Rows.Weight)
	//simt:unroll
	for i := range 4 {
		at, _ := plan.Columns.Locate(min(column+i, plan.Columns.Count-1)) // a repeat is never stored
		f.positions[i], f.places[i] = P(origin[1]+at[1]), P(at[2])
	}
	return f
}

// fetch requests the thread's elements of the round that starts at a tap.
func fetch[P position, V arith.Value, Raw any, C gatherer[V, Raw]](
	codec C, x, weight []byte, plan *Plan, f *feed[P], first, end P, ofWeight, ofX bool,
) (weights, values Raw) {
	tap := first + P(f.tap)
	at, _ := plan.Taps.Locate(int(tap))
	var inWeight, inX scattered
	if ofWeight && tap < end {
		inWeight.present = f.rows
	}
	//simt:unroll
	for i := range 4 {
		inWeight.positions[i] = int(f.weight + P(at[0]) + P(i)*P(plan.Rows.Weight))
		inX.positions[i] = int(f.positions[i] + P(at[1]))
		if ofX && tap < end && window.Within(plan.Operands.Bounds, f.places[i]+P(at[2])) {
			inX.present |= 1 << i
		}
	}
	return codec.Gather(weight, plan.Operands.Src, &inWeight), codec.Gather(x, plan.Operands.Src, &inX)
}

func convolve[P position, V arith.Value, Raw any, C gatherer[V, Raw]](
	t *simt.Thread, codec C, dst, x, weight, bias []byte, plan *Plan, staging [][4]V, side int32,
) {
	origin, part := plan.Batch.Locate(t.GroupZ())
	first, end := P(part*plan.PartDepth), P(min((part+1)*plan.PartDepth, plan.Taps.Count))
	thread, f := int32(t.LocalX()), newFeed[P](t, plan, origin, side)
	rowQuad, columnQuad := tile.QuadsOf(thread)
	// A small tile needs half of the threads for each factor.
	ofWeight, ofX := side == tile.Large || thread < tile.GroupSize/2, side == tile.Large || thread >= tile.GroupSize/2

	var total tile.Sums[V]
	factorSize, base, slot := tile.Depth*side/4, int32(0), tile.Slot(f.tap, f.quad, side)
	weights, values := fetch(codec, x, weight, plan, &f, first, end, ofWeight, ofX)
	for ; first < end; first += tile.Depth {
		if ofWeight {
			staging[base+slot] = codec.Widen(plan.Operands.Src, weights)
		}
		if ofX {
			staging[base+factorSize+slot] = codec.Widen(plan.Operands.Src, values)
		}
		t.Barrier()
		weights, values = fetch(codec, x, weight, plan, &f, first+tile.Depth, end, ofWeight, ofX)
		total.AddRound(staging, base, base+factorSize, rowQuad, columnQuad, side)
		base ^= 2 * factorSize
	}
	store(t, codec, dst, bias, plan, &total, side)
}

func store[V arith.Value, Raw any, C gatherer[V, Raw]](t *simt.Thread, codec C, dst, bias []byte, plan *Plan, total *tile.Sums[V], side int32) {
	origin, part := plan.Batch.Locate(t.GroupZ()) // again, which spares the main loop registers
	var positions [4]int
	for quad := range side * side / (4 * tile.GroupSize) {
		down, across := tile.PlaceOf(int32(t.LocalX()), quad)
		row, column, sums := t.GroupY()*int(side)+int(down), t.GroupX()*int(side)+int(across), total.TakeFirst(side)
		if quad&3 == 0 {
			for i := range 4 {
				at, _ := plan.Columns.Locate(column + i)
				positions = [4]int{positions[1], positions[2], positions[3], at[0]}
			}
		}
		count := int32(max(min(plan.Columns.Count-column, 4), 0))
		if row >= plan.Rows.Count {
			continue
		}
		if plan.Operands.HasBias && part == 0 {
			sums = addBias(codec, bias, plan.Operands.Src, strided.Run{Position: origin[3] + row*plan.Rows.Bias, Count: 4}, sums)
		}
		storeScattered(codec, dst, plan.Operands.Dst, origin[0]+row*plan.Rows.Dst, positions, count, sums)
	}
}

func addBias[V arith.Value, Raw any, C strided.Codec[V, Raw]](codec C, bias []byte, f strided.Format, run strided.Run, sums [4]V) [4]V {
	return arith.ApplyQuad(arith.Add, sums, codec.Decode(f, codec.Fetch(bias, f, run)))
}
