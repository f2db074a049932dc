package device_test

import (
	"fmt"
	"log"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/device"
)

// An operation of one's own names its queue, so that errors and traces carry that name.
func Example() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	q := s.Queue().For("Repeat")
	buffer := must(q.Scratch(16))
	defer func() { _ = buffer.Close() }()
	check(q.Write(buffer.Range(0, 8), device.Bytes([]uint32{7, 9})))
	check(q.Copy(buffer.Range(8, 8), buffer.Range(0, 8)))

	values := make([]uint32, 4)
	check(q.Read(device.Bytes(values), buffer.Span()))
	fmt.Println(values)
	// Output: [7 9 7 9]
}

func ExampleTensor_Keep() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	var sum *gpu.Tensor
	check(s.Scope(func(s *gpu.Session) error {
		x := must(gpu.FromSlice(s, []int32{1, 2, 3})) // closed with the scope
		sum = must(s.Tensor().Sum(x)).Keep()
		return nil
	}))
	fmt.Println(must(gpu.ToSlice[int32](sum)))
	// Output: [6]
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
