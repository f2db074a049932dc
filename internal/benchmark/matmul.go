package benchmark

import (
	"math"

	"github.com/puregpu/puregpu/gpu"
)

var matMulRows = []Row{
	{Name: "matmul-float32", Unit: GFLOPS, prepare: func(b *bench) Work {
		n := sized(b, 4096, 2048, 256)
		return b.matMul(gpu.Float32, n, n, n)
	}},
	{Name: "matmul-bfloat16", Unit: GFLOPS, prepare: func(b *bench) Work {
		n := sized(b, 4096, 2048, 256)
		return b.matMul(gpu.BFloat16, n, n, n)
	}},
	{Name: "matmul-float16", Unit: GFLOPS, GPUOnly: true, prepare: func(b *bench) Work {
		n := sized(b, 4096, 0, 256)
		return b.matMul(gpu.Float16, n, n, n)
	}},
	{Name: "matmul-bfloat16-small", Unit: GFLOPS, GPUOnly: true, prepare: func(b *bench) Work {
		n := sized(b, 1024, 0, 128)
		return b.matMul(gpu.BFloat16, n, n, n)
	}},
	{Name: "matmul-bfloat16-large", Unit: GFLOPS, GPUOnly: true, prepare: func(b *bench) Work {
		n := sized(b, 8192, 0, 384)
		return b.matMul(gpu.BFloat16, n, n, n)
	}},
	{Name: "matmul-bfloat16-odd", Unit: GFLOPS, GPUOnly: true, prepare: func(b *bench) Work {
		n := sized(b, 4000, 0, 200)
		return b.matMul(gpu.BFloat16, n+1, n-3, n+7)
	}},
	{Name: "matvec-bfloat16", Unit: GBPerSecond, prepare: func(b *bench) Work {
		shape := sized(b, []int{28672, 8192}, []int{14336, 8192}, []int{1024, 1024})
		work := b.matMul(gpu.BFloat16, shape[0], shape[1], 1)
		work.Amount = float64(2 * shape[0] * shape[1])
		return work
	}},
}

func (b *bench) matMul(t gpu.DType, m, k, n int) Work {
	x, y := b.randomMatrix(t, m, k), b.randomMatrix(t, k, n)
	return b.operation([]int{m, k, n}, 2*m*k*n,
		func() (*gpu.Tensor, error) { return b.ops.MatMul(x.Tensor, y.Tensor) },
		func(i int) (sum, scale float64) {
			for inner := range k {
				sum += x.at(i/n, inner) * y.at(inner, i%n)
			}
			return sum, math.Sqrt(float64(k)) / 8
		})
}
