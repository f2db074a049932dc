package tfhe_test

import (
	"fmt"
	"log"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/fhe/tfhe"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	secret, public, err := tfhe.GenerateKeys(tfhe.DefaultParameters(), tfhe.KeyOptions{})
	if err != nil {
		log.Fatal(err)
	}
	a := must(secret.EncryptBits([]bool{false, false, true, true}))
	b := must(secret.EncryptBits([]bool{false, true, false, true}))
	x := must(secret.Encrypt([]int{0, 1, 2, 3}, 4))

	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()
	e := must(tfhe.NewEvaluator(s.FHE(), public, tfhe.EvaluatorOptions{}))
	either, reversed := must(e.Xor(a, b)), must(e.Bootstrap(x, []int{3, 2, 1, 0}))

	fmt.Println(must(secret.DecryptBits(either)), must(secret.Decrypt(reversed)))
	// Output: [false true true false] [3 2 1 0]
}
