package tensor_test

import (
	"fmt"
	"log"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/tensor"
)

// Each row less its mean: a reduction, a view and a broadcast.
func Example() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	ops := s.Tensor()
	x := must(gpu.FromSlice(s, []float32{1, 3, 10, 30}, 2, 2))
	means := must(ops.Unsqueeze(must(ops.Mean(x, 1)), 1))
	fmt.Println(must(gpu.ToSlice[float32](must(ops.Sub(x, means)))))
	// Output: [-1 1 -10 10]
}

func ExampleOps_Eval() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	x := must(gpu.FromSlice(s, []float32{-2, 0, 2}))
	y := must(s.Tensor().Eval(tensor.Lazy(x).Mul(3).Add(1).ReLU()))
	fmt.Println(must(gpu.ToSlice[float32](y)))
	// Output: [0 1 7]
}

func ExampleOps_TopK() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	scores := must(gpu.FromSlice(s, []int32{4, 9, 1, 7}))
	values, indices, err := s.Tensor().TopK(scores, 2, 0, tensor.TopKOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(gpu.ToSlice[int32](values)), must(gpu.ToSlice[int64](indices)))
	// Output: [9 7] [1 3]
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
