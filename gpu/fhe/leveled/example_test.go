package leveled_test

import (
	"fmt"
	"log"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/fhe/leveled"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	scheme := must(leveled.BGV(must(leveled.BGVParameters(leveled.N13)), leveled.Options{}))
	secret, public, err := scheme.GenerateKeys()
	if err != nil {
		log.Fatal(err)
	}
	keys := must(scheme.GenerateEvaluationKeys(secret, leveled.KeyOptions{Rotations: leveled.SumRotations(4)}))
	encrypted := must(scheme.Encrypt(public, []uint64{1, 2, 3, 4}))

	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()
	e := must(scheme.NewEvaluator(s.FHE(), keys))
	x := must(e.Upload(encrypted))
	squares := must(e.Rescale(must(e.MulRelin(x, x))))
	total := must(e.Download(must(e.SumSlots(squares, 4))))

	fmt.Println(must(scheme.Decrypt(secret, total))[0])
	// Output: 30
}
