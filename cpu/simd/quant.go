package simd

import (
	"encoding/binary"
	"math"

	"github.com/puregpu/puregpu/kernels/quant"
	"github.com/puregpu/puregpu/kernels/simt"
)

// dequantizer expands blocks. Each level is joined to anchor by exclusive or, and zero is then subtracted.
type dequantizer func(dst *float32, src *byte, blocks int, anchor, zero float32)

// Dequantize fills dst, which is whole blocks long, with the values of quantized blocks.
func (s *Set) Dequantize(dst []float32, blocks []byte, f quant.Format) {
	const anchor = 1 << 23
	count := len(dst) / quant.BlockValues
	blocks = blocks[: count*f.BlockBytes() : len(blocks)]
	switch {
	case count == 0:
	case f == quant.Q8 && s.dequantize8 != nil: // flipping the sign bit adds 128
		s.dequantize8(&dst[0], &blocks[0], count, math.Float32frombits(math.Float32bits(anchor)|0x80), anchor+128)
	case f == quant.Q4 && s.dequantize4 != nil:
		s.dequantize4(&dst[0], &blocks[0], count, anchor, anchor+8)
	default:
		for i := range count {
			dequantizeBlock((*[quant.BlockValues]float32)(dst[i*quant.BlockValues:]), blocks[i*f.BlockBytes():], f)
		}
	}
}

func dequantizeBlock(values *[quant.BlockValues]float32, block []byte, f quant.Format) {
	scale := simt.Float16(binary.LittleEndian.Uint16(block)).Float32()
	if f == quant.Q8 {
		for i, level := range (*[quant.BlockValues]byte)(block[quant.ScaleBytes:]) {
			values[i] = scale * float32(int8(level))
		}
		return
	}
	for i, pair := range (*[quant.BlockValues / 2]byte)(block[quant.ScaleBytes:]) {
		values[i], values[i+quant.BlockValues/2] = scale*float32(int(pair&15)-8), scale*float32(int(pair>>4)-8)
	}
}
