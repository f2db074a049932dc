// Package reduce holds the kernels that fold axes of a tensor.
//
// A group takes a few results, and gives each several threads, called lanes,
// that share its elements. A long reduction is also cut into parts along the
// grid's Y axis, whose partial results a further launch reduces. No step depends
// on timing, so results repeat bit for bit.
package reduce

import (
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/simt"
)

const (
	// GroupSize is the threads in a group.
	GroupSize = 256
	// InFlight is how many loads a thread issues before it uses the first.
	InFlight = 4
)

// Plan describes one pass. Quads run along whichever of the two walks is dense in
// src; the other walk's quads have a length of 1.
type Plan struct {
	Op            arith.Reduction
	Dst, Src      strided.Format
	LaneBits      uint32                // the binary logarithm of the lanes for each result
	AcrossResults bool                  // quads run along Kept
	Kept          strided.Quads[[2]int] // in dst and in src
	Reduced       strided.Quads[[1]int]
	// The first EvenSteps steps of Reduced are whole and StepStride apart, which spares their loads the walk.
	EvenSteps, StepStride int
	StepsPerPart          int
	PartStride            int // in dst
	MeanOf                int // the count to divide by, in the last pass of a mean; else -1
}

// Float32 serves float32, float16 and bfloat16.
//
//simt:kernel group=256
func Float32(t *simt.Thread, dst, src []byte, plan Plan) {
	reduce(t, strided.Float32s{}, dst, src, &plan)
}

// Float64 serves float64.
//
//simt:kernel group=256
func Float64(t *simt.Thread, dst, src []byte, plan Plan) {
	reduce(t, strided.Float64s{}, dst, src, &plan)
}

// Int64 serves bool and the integer types but uint64.
//
//simt:kernel group=256
func Int64(t *simt.Thread, dst, src []byte, plan Plan) {
	reduce(t, strided.Integers[int64]{}, dst, src, &plan)
}

// Uint64 serves uint64.
//
//simt:kernel group=256
func Uint64(t *simt.Thread, dst, src []byte, plan Plan) {
	reduce(t, strided.Integers[uint64]{}, dst, src, &plan)
}

type partials[V arith.Value] [GroupSize][4]V

func reduce[V arith.Value, Raw any, C strided.Codec[V, Raw]](t *simt.Thread, codec C, dst, src []byte, plan *Plan) {
	// Neighbouring threads take neighbouring quads.
	thread, laneBits := int32(t.LocalX()), plan.LaneBits&15
	lanes, slots := int32(1)<<laneBits, int32(GroupSize)>>laneBits
	lane, slot, laneDistance := thread&(lanes-1), thread>>laneBits, int32(1)
	if plan.AcrossResults {
		lane, slot, laneDistance = thread>>(8-laneBits), thread&(slots-1), slots
	}

	var at [2]int
	var results int32
	if index := t.GroupX()*int(slots) + int(slot); index < plan.Kept.Count {
		at, results = plan.Kept.Quad(index)
	}
	first := t.GroupY() * plan.StepsPerPart
	end := min(first+plan.StepsPerPart, plan.Reduced.Count)
	total := accumulate(codec, src, plan, at[1], results, first+int(lane), end, int(lanes))

	combine := plan.Op.Combiner()
	shared := simt.Shared[partials[V]](t)
	for active := lanes >> 1; active > 0; active >>= 1 {
		if lane >= active && lane < 2*active {
			shared[thread] = total
		}
		t.Barrier()
		if lane < active {
			total = arith.ApplyQuad(combine, total, shared[thread+active*laneDistance])
		}
	}
	if lane > 0 {
		return
	}
	if !plan.AcrossResults {
		total = arith.ApplyQuad(combine, total, [4]V{total[2], total[3]})
		total[0] = arith.Apply(combine, total[0], total[1])
	}
	if count := V(plan.MeanOf); plan.MeanOf >= 0 {
		total = arith.ApplyQuad(arith.Div, total, [4]V{count, count, count, count})
	}
	to := strided.Run{Position: at[0] + t.GroupY()*plan.PartStride, Stride: plan.Kept.Strides[0], Count: results}
	codec.Store(dst, plan.Dst, to, total)
}

// accumulate folds the steps from first up to end that are lanes apart.
func accumulate[V arith.Value, Raw any, C strided.Codec[V, Raw]](
	codec C, src []byte, plan *Plan, origin int, results int32, first, end, lanes int,
) [4]V {
	identity, combine := arith.Identity[V](plan.Op), plan.Op.Combiner()
	total := [4]V{identity, identity, identity, identity}
	from := strided.Run{Stride: plan.Reduced.Strides[0]}
	if plan.AcrossResults {
		from.Stride = plan.Kept.Strides[1]
	}
	for step := first; step < end && results > 0; step += InFlight * lanes {
		var raw [InFlight]Raw
		var counts [InFlight]int32
		even := step+(InFlight-1)*lanes < min(end, plan.EvenSteps)
		from.Position, from.Count = origin+plan.Reduced.Origin[0]+(step-lanes)*plan.StepStride, 4
		//simt:unroll
		for i := range InFlight {
			if from.Position += lanes * plan.StepStride; !even {
				at, count := plan.Reduced.Quad(min(step+i*lanes, end-1))
				if from.Position, from.Count = origin+at[0], count; step+i*lanes >= end {
					from.Count = 0
				}
			}
			if plan.AcrossResults {
				from.Count = min(from.Count, 1) * results
			}
			raw[i], counts[i] = codec.Fetch(src, plan.Src, from), from.Count
		}
		//simt:unroll
		for i := range InFlight {
			values := codec.Decode(plan.Src, raw[i])
			if combine == arith.Add { // missing elements are zero already
				total = arith.ApplyQuad(arith.Add, total, values)
				continue
			}
			//simt:unroll
			for j := range int32(4) {
				if j < counts[i] {
					total[j] = arith.Apply(combine, total[j], values[j])
				}
			}
		}
	}
	return total
}
