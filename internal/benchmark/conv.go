package benchmark

import (
	"math"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
)

var convRows = []Row{
	{Name: "conv", Unit: GFLOPS, prepare: func(b *bench) Work {
		shape := sized(b, []int{64, 128, 56, 56}, []int{4, 128, 56, 56}, []int{2, 32, 14, 14})
		return b.conv(sized(b, gpu.BFloat16, gpu.Float32, gpu.BFloat16), shape[0], shape[1], shape[2], shape[3])
	}},
}

// conv is a 3×3 convolution that keeps the shape of its input.
func (b *bench) conv(t gpu.DType, batch, channels, height, width int) Work {
	const side, taps = 3, 3 * 3
	shape, plane := []int{batch, channels, height, width}, height*width
	planes, filters := b.randomMatrix(t, batch*channels, plane), b.randomMatrix(t, channels*channels, taps)
	x, weight := must(b.ops.Reshape(planes.Tensor, shape...)), must(b.ops.Reshape(filters.Tensor, channels, channels, side, side))
	options := ml.ConvOptions{Padding: []int{1}}
	return b.operation(shape, 2*batch*plane*channels*channels*taps,
		func() (*gpu.Tensor, error) { return b.s.ML().Conv(x, weight, options) },
		func(i int) (sum, scale float64) {
			image, out := i/plane/channels, i/plane%channels
			for tap := range taps {
				row, column := i%plane/width+tap/side-1, i%width+tap%side-1
				if row < 0 || row >= height || column < 0 || column >= width {
					continue
				}
				for in := range channels {
					sum += planes.at(image*channels+in, row*width+column) * filters.at(out*channels+in, tap)
				}
			}
			return sum, math.Sqrt(float64(channels*taps)) / 8
		})
}
