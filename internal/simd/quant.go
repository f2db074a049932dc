package simd

import (
	"encoding/binary"

	"github.com/puregpu/puregpu/internal/kernels/quant"
	"github.com/puregpu/puregpu/kernels/simt"
)

// blockKernels read quantized blocks. They join each level to anchor by exclusive or, and then subtract zero.
type blockKernels struct {
	dequantize func(values *float32, src *byte, blocks int, anchor, zero float32)
	dot        func(values *float32, src *byte, blocks int, anchor, zero float32) float32
}

func (s *Set) blockKernels(f quant.Format) (k *blockKernels, anchor, zero float32) {
	const power = 1 << 23 // whose last place is worth 1
	if f == quant.Q8 {
		return &s.q8, power + 128, power + 128 // flipping a level's sign bit adds 128
	}
	return &s.q4, power, power + 8
}

// Dequantize fills dst, which is whole blocks long, with the values of quantized blocks.
func (s *Set) Dequantize(dst []float32, blocks []byte, f quant.Format) {
	count := len(dst) / quant.BlockValues
	blocks = blocks[: count*f.BlockBytes() : len(blocks)]
	if k, anchor, zero := s.blockKernels(f); k.dequantize != nil && count > 0 {
		k.dequantize(&dst[0], &blocks[0], count, anchor, zero)
		return
	}
	for i := range count {
		dequantizeBlock((*[quant.BlockValues]float32)(dst[i*quant.BlockValues:]), blocks[i*f.BlockBytes():], f)
	}
}

// DotBlocks returns the dot product of x, which is whole blocks long, and the values of quantized blocks.
func (s *Set) DotBlocks(x []float32, blocks []byte, f quant.Format) (total float32) {
	count := len(x) / quant.BlockValues
	blocks = blocks[: count*f.BlockBytes() : len(blocks)]
	if k, anchor, zero := s.blockKernels(f); k.dot != nil && count > 0 {
		return k.dot(&x[0], &blocks[0], count, anchor, zero)
	}
	var values [quant.BlockValues]float32
	for i := range count {
		dequantizeBlock(&values, blocks[i*f.BlockBytes():], f)
		var sum float32
		for j, factor := range (*[quant.BlockValues]float32)(x[i*quant.BlockValues:]) {
			sum += factor * values[j]
		}
		total += sum
	}
	return total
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
