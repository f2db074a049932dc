package ml_test

import (
	"fmt"
	"log"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
)

// A layer with its bias and activation, and the probabilities of its outputs.
func Example() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	x := must(gpu.FromSlice(s, []float32{1, 2}, 1, 2))
	weight := must(gpu.FromSlice(s, []float32{1, 0, 0, 1, -1, -1}, 3, 2))
	bias := must(gpu.FromSlice(s, []float32{1, 0, 0}))
	hidden := must(s.ML().Linear(x, weight, ml.LinearOptions{Bias: bias, Activation: ml.ReLU}))
	fmt.Printf("%.2f\n", must(gpu.ToSlice[float32](must(s.ML().Softmax(hidden, -1)))))
	// Output: [0.47 0.47 0.06]
}

// With equal keys, each position averages the values up to its own.
func ExampleOps_Attention() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	equal := must(s.Tensor().Ones(gpu.Float32, 1, 1, 3, 4))
	values := must(gpu.FromSlice(s, []float32{2, 4, 9}, 1, 1, 3, 1))
	out := must(s.ML().Attention(equal, equal, values, ml.AttentionOptions{Causal: true}))
	fmt.Printf("%.1f\n", must(gpu.ToSlice[float32](out)))
	// Output: [2.0 3.0 5.0]
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
