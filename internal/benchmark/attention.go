package benchmark

import (
	"math"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
)

var attentionRows = []Row{
	{Name: "attention", Unit: GFLOPS, prepare: func(b *bench) Work {
		shape := sized(b, []int{4, 16, 4096, 128}, []int{1, 8, 2048, 128}, []int{1, 2, 192, 128})
		return b.causalAttention(sized(b, gpu.BFloat16, gpu.Float32, gpu.BFloat16), shape)
	}},
}

// causalAttention counts, as is usual, two products over half of the scores.
func (b *bench) causalAttention(t gpu.DType, shape []int) Work {
	rows, length, size := shape[0]*shape[1]*shape[2], shape[2], shape[3]
	q, k, v := b.randomMatrix(t, rows, size), b.randomMatrix(t, rows, size), b.randomMatrix(t, rows, size)
	for _, m := range []*matrix{&q, &k, &v} {
		m.Tensor = must(b.ops.Reshape(m.Tensor, shape...))
	}
	return b.operation(shape, 2*rows*length*size,
		func() (*gpu.Tensor, error) {
			return b.s.ML().Attention(q.Tensor, k.Tensor, v.Tensor, ml.AttentionOptions{Causal: true})
		},
		func(i int) (value, scale float64) {
			var sum, squares, total float64
			for query, key := i/size, i/size/length*length; key <= query; key++ {
				var score float64
				for j := range size {
					score += q.at(query, j) * k.at(key, j)
				}
				weight := math.Exp(score / math.Sqrt(float64(size)))
				term := weight * v.at(key, i%size)
				sum, squares, total = sum+term, squares+term*term, total+weight
			}
			return sum / total, 2 * math.Sqrt(squares) / total
		})
}
