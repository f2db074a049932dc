package benchmark

import (
	"math"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
	"github.com/puregpu/puregpu/gpu/tensor"
)

var mlRows = []Row{
	{Name: "gelu", Unit: GBPerSecond, prepare: func(b *bench) Work {
		x := b.large(gpu.Float32)
		return b.operation(x.Shape(), 2*4*x.Len(),
			func() (*gpu.Tensor, error) { return b.s.ML().GELU(x.Tensor) },
			func(i int) (float64, float64) { return gelu(float64(x.values[i])), 1 })
	}},
	{Name: "fused-gelu", Unit: GBPerSecond, prepare: func(b *bench) Work {
		x, y := b.large(gpu.Float32), b.large(gpu.Float32)
		g := b.randomMatrix(gpu.Float32, 1, x.columns)
		chain := tensor.Lazy(x.Tensor).Mul(y.Tensor).Add(g.Tensor).GELU()
		return b.operation(x.Shape(), 3*4*x.Len(),
			func() (*gpu.Tensor, error) { return b.ops.Eval(chain) },
			func(i int) (float64, float64) {
				return gelu(float64(x.values[i]*y.values[i]) + g.at(0, i%x.columns)), 1
			})
	}},
	{Name: "softmax", Unit: GBPerSecond, prepare: func(b *bench) Work { return b.softmax(gpu.Float32) }},
	{Name: "softmax-bfloat16", Unit: GBPerSecond, GPUOnly: true, prepare: func(b *bench) Work { return b.softmax(gpu.BFloat16) }},
	{Name: "layernorm", Unit: GBPerSecond, prepare: (*bench).layerNorm},
}

func gelu(x float64) float64 { return x * math.Erfc(-x/math.Sqrt2) / 2 }

// meanOfRow averages f over the row that holds the element with a flat index.
func (m matrix) meanOfRow(i int, f func(x float64) float64) (mean float64) {
	for column := range m.columns {
		mean += f(m.at(i/m.columns, column)) / float64(m.columns)
	}
	return mean
}

func (b *bench) softmax(t gpu.DType) Work {
	x := b.large(t)
	return b.operation(x.Shape(), 2*t.Size()*x.Len(),
		func() (*gpu.Tensor, error) { return b.s.ML().Softmax(x.Tensor, -1) },
		func(i int) (float64, float64) {
			return math.Exp(float64(x.values[i])) / x.meanOfRow(i, math.Exp) / float64(x.columns), 0
		})
}

func (b *bench) layerNorm() Work {
	x := b.large(gpu.Float32)
	g := b.randomMatrix(gpu.Float32, 1, x.columns)
	gains := must(b.ops.Squeeze(g.Tensor))
	return b.operation(x.Shape(), 2*4*x.Len(),
		func() (*gpu.Tensor, error) {
			return b.s.ML().LayerNorm(x.Tensor, ml.NormOptions{Weight: gains, Bias: gains})
		},
		func(i int) (float64, float64) {
			mean := x.meanOfRow(i, func(x float64) float64 { return x })
			variance := x.meanOfRow(i, func(x float64) float64 { return (x - mean) * (x - mean) })
			return ((float64(x.values[i])-mean)/math.Sqrt(variance+1e-5) + 1) * g.at(0, i%x.columns), 1
		})
}
