package quant

import (
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/simt"
)

// GroupSize is the threads in a group of either kernel.
const GroupSize = 256

// Plan describes row-major values of the float32 class and their blocks, which start at an even byte.
type Plan struct {
	Format                    Format
	Values                    strided.Format
	ValueOrigin, BlocksOrigin int
	Blocks                    int
}

func (p *Plan) quad(block, first int) strided.Run {
	return strided.Run{Position: p.ValueOrigin + block*BlockValues + first, Stride: 1, Count: 4}
}

func (p *Plan) load(values []byte, block, first int) [4]float32 {
	return strided.Float32s{}.Decode(p.Values, strided.Fetch(values, p.Values, p.quad(block, first)))
}

// Quantize writes one block from each thread.
//
//simt:kernel group=256
func Quantize(t *simt.Thread, blocks, values []byte, plan Plan) {
	block := t.GlobalX()
	if block >= plan.Blocks {
		return
	}
	var peak float32
	for first := 0; first < BlockValues; first += 4 {
		x := plan.load(values, block, first)
		peak = Peak(Peak(Peak(Peak(peak, x[0]), x[1]), x[2]), x[3])
	}
	scale, factor := plan.Format.Scale(peak)
	start, size := plan.BlocksOrigin+block*plan.Format.BlockBytes(), plan.Format.BlockBytes()-ScaleBytes
	simt.Store(blocks, start, uint16(scale))
	for at := 0; at < size; at += 4 {
		var word uint32
		for first := at; first < BlockValues; first += size {
			//simt:unroll
			for i, x := range plan.load(values, block, first) {
				word |= plan.Format.Level(x, factor) << uint32(8*i+(first-at)/4)
			}
		}
		simt.Store(blocks, start+ScaleBytes+at, uint16(word))
		simt.Store(blocks, start+ScaleBytes+at+2, uint16(word>>16))
	}
}

// Dequantize writes four values from each thread.
//
//simt:kernel group=256
func Dequantize(t *simt.Thread, values, blocks []byte, plan Plan) {
	block, first := t.GlobalX()>>3, t.GlobalX()&7*4
	if block >= plan.Blocks {
		return
	}
	start := plan.BlocksOrigin + block*plan.Format.BlockBytes()
	at := start + ScaleBytes + first&(plan.Format.BlockBytes()-ScaleBytes-1)
	scale := simt.Float16(simt.Load[uint16](blocks, start)).Float32()
	x := plan.Format.Levels(simt.Load[uint16](blocks, at), simt.Load[uint16](blocks, at+2), first >= BlockValues/2)
	strided.Float32s{}.Store(values, plan.Values, plan.quad(block, first), [4]float32{x[0] * scale, x[1] * scale, x[2] * scale, x[3] * scale})
}
