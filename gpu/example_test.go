package gpu_test

import (
	"fmt"
	"log"

	"github.com/puregpu/puregpu/gpu"
)

func Example() {
	s, err := gpu.NewSession()
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = s.Close() }()

	a := must(gpu.FromSlice(s, []float32{1, 2, 3, 4, 5, 6}, 2, 3))
	c := must(s.Tensor().MatMul(a, must(s.Tensor().Transpose(a))))
	fmt.Println(c.Shape(), must(gpu.ToSlice[float32](c)))
	// Output: [2 2] [14 32 32 77]
}

func ExampleSession_RecordGraph() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	x := must(gpu.FromSlice(s, []float32{1, 2, 3}))
	double := must(s.RecordGraph(func(s *gpu.Session) error { return s.Tensor().AddInto(x, x, x) }))
	for range 3 {
		if err := s.Replay(double); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(must(gpu.ToSlice[float32](x)))
	// Output: [8 16 24]
}
