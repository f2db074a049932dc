package goldilocks_test

import (
	"fmt"
	"log"

	field "github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/zk/goldilocks"
)

// (1 + X)·(2 + X) is 2 + 3X + X².
func Example() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	one, two := field.NewElement(1), field.NewElement(2)
	product := make([]field.Element, 3)
	check(goldilocks.On(s.ZK()).Product(product, []field.Element{one, one}, []field.Element{two, one}))
	fmt.Println(field.Vector(product))
	// Output: [2,3,1]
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
