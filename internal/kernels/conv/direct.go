package conv

import (
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/internal/kernels/window"
	"github.com/puregpu/puregpu/kernels/simt"
)

// DirectPlan describes a convolution whose groups have too few output channels
// for tiles, such as a depthwise one. A thread computes a quad of results. A long
// sum is cut into parts: neighbouring threads, called lanes, share each line of
// taps, and the grid's Y axis shares the lines.
type DirectPlan struct {
	Operands     Operands
	Results      strided.Quads[[5]int] // in dst, x, its places, the weight and the bias
	Taps         window.Taps[[3]int]   // in the weight, x and its places
	LaneBits     uint32
	LinesPerPart int
	PartStride   int // in dst
}

// DirectFloat32 serves float32, float16 and bfloat16.
//
//simt:kernel group=256
func DirectFloat32(t *simt.Thread, dst, x, weight, bias []byte, plan DirectPlan) {
	convolveDirectly(t, strided.Float32s{}, dst, x, weight, bias, &plan)
}

// DirectFloat64 serves float64.
//
//simt:kernel group=256
func DirectFloat64(t *simt.Thread, dst, x, weight, bias []byte, plan DirectPlan) {
	convolveDirectly(t, strided.Float64s{}, dst, x, weight, bias, &plan)
}

func convolveDirectly[V arith.Value, Raw any, C strided.Codec[V, Raw]](t *simt.Thread, codec C, dst, x, weight, bias []byte, plan *DirectPlan) {
	laneBits, o, taps := plan.LaneBits&31, &plan.Operands, &plan.Taps
	index, lane := t.GlobalX()>>laneBits, t.GlobalX()&(1<<laneBits-1)
	if index >= plan.Results.Count {
		return
	}
	at, count := plan.Results.Quad(index)
	across := plan.Results.Strides

	var total [4]V
	for line := t.GroupY() * plan.LinesPerPart; line < min((t.GroupY()+1)*plan.LinesPerPart, taps.Lines.Count); line++ {
		from, _ := taps.Lines.Locate(line)
		for tap := lane; tap < taps.Length; tap += 1 << laneBits {
			inWeight := strided.Run{Position: at[3] + from[0] + tap*taps.Strides[0], Stride: across[3], Count: count}
			inX := strided.Run{Position: at[1] + from[1] + tap*taps.Strides[1], Stride: across[1], Count: count}
			if inWeight.Stride == 0 {
				inWeight.Count = 1
			}
			raw := codec.Fetch(weight, o.Src, inWeight)
			values, _, _ := window.Load(codec, x, o.Src, inX, o.Bounds, at[2]+from[2]+tap*taps.Strides[2], across[2])
			w := codec.Decode(o.Src, raw)
			if inWeight.Stride == 0 {
				w = [4]V{w[0], w[0], w[0], w[0]}
			}
			total = [4]V{total[0] + w[0]*values[0], total[1] + w[1]*values[1], total[2] + w[2]*values[2], total[3] + w[3]*values[3]}
		}
	}

	part := t.GroupY()<<laneBits + lane
	if o.HasBias && part == 0 {
		total = addBias(codec, bias, o.Src, strided.Run{Position: at[4], Stride: across[4], Count: count}, total)
	}
	codec.Store(dst, o.Dst, strided.Run{Position: at[0] + part*plan.PartStride, Stride: across[0], Count: count}, total)
}
