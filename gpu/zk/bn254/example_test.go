package bn254_test

import (
	"fmt"
	"log"

	"math/big"

	curve "github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
)

func Example() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	a := []fr.Element{fr.NewElement(2), fr.NewElement(3)}
	check(bn254.On(s.ZK()).Mul(a, a, a))
	fmt.Println(fr.Vector(a))
	// Output: [4,9]
}

// 2·G + 3·G is 5·G.
func ExampleG1() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	_, _, g, _ := curve.Generators()
	sum := must(bn254.G1(s.ZK()).MSM([]curve.G1Affine{g, g}, []fr.Element{fr.NewElement(2), fr.NewElement(3)}))
	fmt.Println(sum.Equal(new(curve.G1Affine).ScalarMultiplicationBase(big.NewInt(5))))
	// Output: true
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
