// Package pool holds the kernels that fold each position of a sliding window. A thread computes a quad of results.
package pool

import (
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/internal/kernels/window"
	"github.com/puregpu/puregpu/kernels/simt"
)

// GroupSize is the threads in a group.
const GroupSize = 256

// Plan describes a pooling.
type Plan struct {
	Op      arith.Reduction
	Format  strided.Format
	Bounds  window.Bounds
	Results strided.Quads[[3]int] // in dst, x and its places
	Taps    window.Taps[[3]int]   // the first operand is unused
	// MeanOf is what a mean divides by, or 0 for the number of taps that are not padding.
	MeanOf int
	// Identity is what a window of integers starts from, which depends on their width.
	Identity int64
}

// Float32 serves float32, float16 and bfloat16.
//
//simt:kernel group=256
func Float32(t *simt.Thread, dst, x []byte, plan Plan) {
	pool(t, strided.Float32s{}, dst, x, &plan, arith.Identity[float32](plan.Op))
}

// Float64 serves float64.
//
//simt:kernel group=256
func Float64(t *simt.Thread, dst, x []byte, plan Plan) {
	pool(t, strided.Float64s{}, dst, x, &plan, arith.Identity[float64](plan.Op))
}

// Int64 serves the integer types but uint64.
//
//simt:kernel group=256
func Int64(t *simt.Thread, dst, x []byte, plan Plan) {
	pool(t, strided.Integers[int64]{}, dst, x, &plan, plan.Identity)
}

// Uint64 serves uint64.
//
//simt:kernel group=256
func Uint64(t *simt.Thread, dst, x []byte, plan Plan) {
	pool(t, strided.Integers[uint64]{}, dst, x, &plan, uint64(plan.Identity))
}

// runTaps is how many taps join one running total, whose error grows with their number.
const runTaps = 256

func pool[V arith.Value, Raw any, C strided.Codec[V, Raw]](t *simt.Thread, codec C, dst, x []byte, plan *Plan, identity V) {
	if t.GlobalX() >= plan.Results.Count {
		return
	}
	at, count := plan.Results.Quad(t.GlobalX())
	across, taps, combine := plan.Results.Strides, &plan.Taps, plan.Op.Combiner()

	nothing := [4]V{identity, identity, identity, identity}
	total, run, taken := nothing, nothing, uint32(0)
	var counts [4]int
	for line := range taps.Lines.Count {
		from, _ := taps.Lines.Locate(line)
		inX, place := strided.Run{Position: at[1] + from[1], Stride: across[1], Count: count}, at[2]+from[2]
		for range taps.Length {
			values, first, end := window.Load(codec, x, plan.Format, inX, plan.Bounds, place, across[2])
			//simt:unroll
			for i := range int32(4) {
				if i >= first && i < end {
					run[i] = fold(combine, run[i], values[i])
					counts[i]++
				}
			}
			if taken++; combine == arith.Add && taken%runTaps == 0 {
				total, run = arith.ApplyQuad(arith.Add, total, run), nothing
			}
			inX.Position, place = inX.Position+taps.Strides[1], place+taps.Strides[2]
		}
	}

	//simt:unroll
	for i := range 4 {
		if total[i] = fold(combine, total[i], run[i]); plan.Op == arith.Mean {
			total[i] = arith.Apply(arith.Div, total[i], V(max(plan.MeanOf, counts[i])))
		}
	}
	codec.Store(dst, plan.Format, strided.Run{Position: at[0], Stride: across[0], Count: count}, total)
}

// fold is arith.Apply without the code for operations that no pooling has.
func fold[V arith.Value](op arith.Binary, x, y V) V {
	switch op {
	case arith.Maximum:
		return max(x, y)
	case arith.Minimum:
		return min(x, y)
	}
	return x + y
}
