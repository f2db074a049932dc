package ntt_test

import (
	"fmt"
	"log"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/fhe/ntt"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// (1 + X⁸)² is 2X⁸, since X¹⁶ is −1.
func Example() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()
	ring := must(ntt.NewRing(s.FHE(), 16, 97))
	values := must(ring.NTT([]uint64{0: 1, 8: 1, 15: 0}))
	for i, value := range values {
		values[i] = value * value % 97
	}
	fmt.Println(must(ring.InverseNTT(values)))
	// Output: [0 0 0 0 0 0 0 0 2 0 0 0 0 0 0 0]
}
