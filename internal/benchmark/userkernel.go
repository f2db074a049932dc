package benchmark

import (
	"context"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/benchmark/custom"
	"github.com/puregpu/puregpu/internal/benchmark/custom/gen"
	"github.com/puregpu/puregpu/internal/parallel"
)

type (
	launcher func(s *gpu.Session, grid gpu.Grid, dst, src gpu.Data, a float32) error
	loop     func(dst, src []float32, a float32, first, last int)
)

var userKernelRows = []Row{
	userKernelRow("kernel-scale", gen.Scale, gen.ScaleInCUDA, custom.ScaleByHand),
	userKernelRow("kernel-smooth", gen.Smooth, gen.SmoothInCUDA, custom.SmoothByHand),
}

func userKernelRow(name string, kernel, inCUDA launcher, byHand loop) Row {
	return Row{
		Name: name, Unit: GBPerSecond,
		prepare: func(b *bench) Work { return b.userKernel(kernel, byHand) },
		prepareTwin: func(b *bench) Work {
			if b.s.Backend() == gpu.CPU {
				return b.userKernel(onAllCores(byHand), byHand)
			}
			return b.userKernel(inCUDA, byHand)
		},
	}
}

func onAllCores(body loop) launcher {
	return func(s *gpu.Session, _ gpu.Grid, dst, src gpu.Data, a float32) error {
		to, from := dst.(*gpu.Tensor).Span(), src.(*gpu.Tensor).Span()
		return s.Queue().RunHost(device.HostTask{Run: func(context.Context) error {
			out, in := device.Elements[float32](to.HostBytes()), device.Elements[float32](from.HostBytes())
			parallel.For(len(out), custom.GroupSize, func(first, last int) { body(out, in, a, first, last) })
			return nil
		}}, []gpu.Span{to}, from)
	}
}

func (b *bench) userKernel(launch launcher, reference loop) Work {
	const a = 0.75
	count := sized(b, 1<<26, 1<<24, 1<<18)
	src, dst := b.randomMatrix(gpu.Float32, 1, count), must(b.ops.Zeros(gpu.Float32, count))
	return Work{
		Shape: []int{count}, Amount: float64(8 * count),
		run: func() { ok(launch(b.s, gpu.Cover(count, custom.GroupSize), dst, src.Tensor, a)) },
		check: func() {
			want := make([]float32, count)
			b.checkSamples(dst, func(i int) (value, scale float64) {
				reference(want, src.values, a, i, i+1)
				return float64(want[i]), 1
			})
		},
	}
}
