package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
)

var quantFormats = []ml.QuantFormat{ml.Q8, ml.Q4}

// quantReference returns the blocks of x by the formats' definitions, and the values that they stand for.
func quantReference(x array, format ml.QuantFormat) (blocks, values array) {
	blocks, values = array{dtype: gpu.Uint8, shape: slices.Clone(x.shape)}, array{dtype: gpu.Float64, shape: x.shape}
	blocks.shape[len(x.shape)-1] = x.shape[len(x.shape)-1] / 32 * (2 + 4*int(format))
	for block := range slices.Chunk(linearFloats(x), 32) {
		var peak, inverse float32
		for _, v := range block {
			if math.Abs(float64(float32(v))) > math.Abs(float64(peak)) {
				peak = float32(v)
			}
		}
		scale := max(peak, -peak) / 127
		if format == ml.Q4 {
			scale = peak / -8
		}
		if scale != 0 {
			inverse = 1 / scale
		}
		half := fromFloat(gpu.Float16, float64(scale))
		levels := make([]uint64, 4*format)
		for i, v := range block {
			scaled := float32(float32(v) * inverse)
			level := math.Round(float64(scaled))
			if format == ml.Q4 {
				level = min(math.Trunc(float64(scaled+8.5)), 15) - 8
				levels[i%16] |= uint64(level+8) << (i / 16 * 4)
			} else {
				levels[i] = uint64(uint8(int8(level)))
			}
			values.bits = append(values.bits, math.Float64bits(level*toFloat(gpu.Float16, half)))
		}
		blocks.bits = append(append(blocks.bits, half&0xff, half>>8), levels...)
	}
	return blocks, values
}

func quantRounded(t gpu.DType, a array) array {
	return buildFloats(t, a.shape, func(index []int) float64 { return a.float(index...) })
}

func (r *rig) checkQuantize(x array, format ml.QuantFormat) {
	r.Helper()
	blocks, values := quantReference(x, format)
	got, err := r.s.ML().Quantize(r.view(x), format)
	r.ok(err)
	r.expect("Quantize", got.Blocks, blocks, exact)
	r.ok(got.Close())
	restored := r.must(r.s.ML().Dequantize(ml.Quantized{Format: format, Blocks: r.view(blocks)}, x.dtype))
	r.expect("Dequantize", restored, quantRounded(x.dtype, values), exact)
}

func (suite) QuantizeIsBitExact(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, format := range quantFormats {
			for _, elementType := range r.types(floatTypes...) {
				for range r.rounds(6) {
					r.checkQuantize(r.randomArray(elementType, append(r.randomShape(r.random.IntN(3), 200), 32*(1+r.random.IntN(5)))...), format)
				}
			}
			r.checkQuantize(r.randomArray(gpu.Float32, 0, 32), format)
			// Rows of zeros, of peaks that tie, and of values halfway between levels at many scales.
			r.checkQuantize(buildFloats(gpu.Float32, []int{400, 32}, func(at []int) float64 {
				row, i := float64(at[0]), float64(at[1])
				switch {
				case at[0] < 3:
					return row * float64(at[1]%3-1)
				case at[1] == 0:
					return row / 37
				case format == ml.Q4:
					return row / 37 * (i - 16) / 16
				}
				return row / 37 * (7*i - 110.5) / 127
			}), format)
		}
	})
}

func (suite) QuantizeGivesUndefinedValuesTheLevelOfZero(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		x := r.upload(buildFloats(gpu.Float32, []int{3, 32}, func(at []int) float64 {
			return []float64{math.NaN(), math.Inf(1), 0x1p-125}[at[0]]
		}))
		for format, zero := range map[ml.QuantFormat]uint64{ml.Q8: 0, ml.Q4: 0x88} {
			w, err := r.s.ML().Quantize(x, format)
			r.ok(err)
			levels := r.must(r.ops.Slice(w.Blocks, 1, 2, math.MaxInt, 1))
			r.expect("levels", levels, build(gpu.Uint8, levels.Shape(), func([]int) uint64 { return zero }), exact)
		}
	})
}

func (suite) QuantizedLinear(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		cases := []struct {
			leading []int
			in, out int
		}{{nil, 96, 37}, {[]int{3}, 32, 5}, {[]int{2, 3}, 2080, 70}, {[]int{1}, 4128, 3}, {[]int{2, 20}, 160, 131}, {[]int{2}, 0, 3}, {[]int{2}, 32, 0}}
		for _, format := range quantFormats {
			for _, elementType := range r.types(floatTypes...) {
				for _, size := range cases[:r.rounds(len(cases))] {
					c := r.randomLinear(elementType, size.leading, size.in, size.out)
					var blocks array
					if blocks, c.weight = quantReference(c.weight, format); count(size.leading) > 16 && r.backend.name != "cpu" {
						c.weight = quantRounded(elementType, c.weight)
					}
					c.verify(r, func(dst *gpu.Tensor, options ml.LinearOptions) error {
						return r.s.ML().QuantizedLinearInto(dst, r.view(c.x), ml.Quantized{Format: format, Blocks: r.view(blocks)}, options)
					})
				}
			}
		}
	})
}

func (suite) QuantizationRefusesBadInput(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		layers, none := r.s.ML(), ml.LinearOptions{}
		x, blocks := r.upload(r.randomArray(gpu.Float32, 2, 64)), r.upload(r.randomArray(gpu.Uint8, 5, 34))
		r.fails(errOf(layers.Quantize(nil, ml.Q8)), "Quantize", gpu.ErrInvalidArgument)
		r.fails(errOf(layers.Quantize(x, 5)), "Quantize", gpu.ErrInvalidArgument, "5")
		r.fails(errOf(layers.Quantize(blocks, ml.Q8)), "Quantize", gpu.ErrInvalidArgument, "uint8")
		r.fails(errOf(layers.Quantize(r.must(r.ops.Transpose(x)), ml.Q4)), "Quantize", gpu.ErrInvalidShape, "[64 2]")
		r.fails(errOf(layers.Dequantize(ml.Quantized{}, gpu.Float32)), "Dequantize", gpu.ErrInvalidArgument)
		r.fails(errOf(layers.Dequantize(ml.Quantized{Format: ml.Q4, Blocks: blocks}, gpu.Float32)), "Dequantize", gpu.ErrInvalidShape, "[5 34]")
		r.fails(errOf(layers.Dequantize(ml.Quantized{Format: ml.Q8, Blocks: x}, gpu.Float32)), "Dequantize", gpu.ErrInvalidArgument, "float32")
		w := ml.Quantized{Format: ml.Q8, Blocks: blocks}
		r.fails(errOf(layers.Dequantize(w, gpu.Int32)), "Dequantize", gpu.ErrInvalidArgument, "int32")
		r.fails(errOf(layers.QuantizedLinear(x, w, none)), "QuantizedLinear", gpu.ErrInvalidShape, "[2 64]", "[5 32]")
		r.ok(ml.Quantized{}.Close())
	})
}
