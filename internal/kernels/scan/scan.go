// Package scan holds the kernels of running sums. Each line is cut into parts
// along the grid's Y axis, with a team for each. With several parts, one launch
// sums each, those sums are scanned in turn, and a last launch starts from them.
package scan

import (
	"unsafe"

	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Plan describes one launch.
type Plan struct {
	Dst, Src strided.Format
	LaneBits uint32
	// PerThread is how many neighbouring elements a thread takes: a multiple of 4.
	PerThread int
	// SumParts writes each part's sum to sums, and nothing to dst.
	SumParts bool
	Lines    strided.Lines[[2]int] // in dst and in src
}

// Float32 serves float32, float16 and bfloat16.
//
//simt:kernel group=256
func Float32(t *simt.Thread, dst, src, sums []byte, plan Plan) {
	scan(t, strided.Float32s{}, dst, src, sums, &plan)
}

// Float64 serves float64.
//
//simt:kernel group=256
func Float64(t *simt.Thread, dst, src, sums []byte, plan Plan) {
	scan(t, strided.Float64s{}, dst, src, sums, &plan)
}

// Integer serves bool and the integer types.
//
//simt:kernel group=256
func Integer(t *simt.Thread, dst, src, sums []byte, plan Plan) {
	scan(t, strided.Integers[int64]{}, dst, src, sums, &plan)
}

type laneSums[V arith.Value] [2][strided.TeamGroupSize]V

func scan[V arith.Value, Raw any, C strided.Codec[V, Raw]](t *simt.Thread, codec C, dst, src, sums []byte, plan *Plan) {
	team := strided.NewTeam(t.GroupX(), t.LocalX(), plan.LaneBits)
	origin, _ := plan.Lines.Locate(min(team.Line, plan.Lines.Count-1))
	start := (t.GroupY()*int(team.Lanes) + int(team.Lane)) * plan.PerThread
	end := min(start+plan.PerThread, plan.Lines.Length)
	var own V
	for from := start; from < end; from += 4 {
		x := codec.Decode(plan.Src, codec.Fetch(src, plan.Src, plan.Lines.Quad(origin, 1, from)))
		own += x[0] + x[1] + (x[2] + x[3])
	}

	shared, side := simt.Shared[laneSums[V]](t), 0
	shared[0][team.Thread] = own
	for distance := int32(1); distance < 1<<(plan.LaneBits&15); distance <<= 1 {
		t.Barrier()
		if team.Lane >= distance {
			own += shared[side][team.Thread-distance]
		}
		side ^= 1
		shared[side][team.Thread] = own
	}
	t.Barrier()

	size := int(unsafe.Sizeof(own))
	part := team.Line*t.GroupsY() + t.GroupY()
	if team.Line >= plan.Lines.Count || plan.SumParts {
		if team.Line < plan.Lines.Count && team.Lane == team.Lanes-1 {
			simt.Store(sums, part*size, own)
		}
		return
	}
	var before, running V
	if team.Lane > 0 {
		before = shared[side][team.Thread-1]
	}
	if t.GroupY() > 0 {
		before += simt.Load[V](sums, (part-1)*size)
	}
	for from := start; from < end; from += 4 {
		x := codec.Decode(plan.Src, codec.Fetch(src, plan.Src, plan.Lines.Quad(origin, 1, from)))
		//simt:unroll
		for i := range 4 {
			running += x[i]
			x[i] = before + running
		}
		codec.Store(dst, plan.Dst, plan.Lines.Quad(origin, 0, from), x)
	}
}
