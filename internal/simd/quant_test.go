package simd

import (
	"math"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/quant"
	"github.com/puregpu/puregpu/kernels/simt"
)

func TestQuantizedBlocksReadAsInKernels(t *testing.T) {
	const count = 67
	random := newRandom()
	for _, f := range []quant.Format{quant.Q8, quant.Q4} {
		var blocks []byte
		var want []float32
		for range count {
			scale := simt.ToFloat16(float32(random.NormFloat64()))
			blocks = append(blocks, byte(scale), byte(scale>>8))
			var values [2][]float32
			for range f {
				word := random.Uint32()
				blocks = append(blocks, byte(word), byte(word>>8), byte(word>>16), byte(word>>24))
				for half := range values {
					for _, level := range f.Levels(uint16(word), uint16(word>>16), half == 1) {
						values[half] = append(values[half], level*scale.Float32())
					}
				}
			}
			want = append(want, slices.Concat(values[:]...)[:quant.BlockValues]...)
		}
		x, dot := make([]float32, len(want)), 0.0
		for i := range x {
			x[i] = random.Float32() - 0.5
			dot += float64(x[i]) * float64(want[i])
		}
		for _, set := range Supported() {
			if got := set.DotBlocks(x, blocks, f); math.Abs(float64(got)-dot) > 1e-3 {
				t.Errorf("%s gives the dot product %v of %d-bit blocks, want %v", set.Name, got, f, dot)
			}
			got := slices.Repeat([]float32{math.MaxFloat32}, len(want)+1)
			set.Dequantize(got[:len(want)], blocks, f)
			if !slices.Equal(got[:len(want)], want) || got[len(want)] != math.MaxFloat32 {
				t.Errorf("%s expands %d-bit blocks wrongly", set.Name, f)
			}
		}
	}
}
