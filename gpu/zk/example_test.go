package zk_test

import (
	"fmt"
	"log"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
)

// The square of 1 + 2X, through values that stay on the device.
func Example() {
	s, err := gpu.NewSession()
	check(err)
	defer func() { _ = s.Close() }()

	f := bn254.On(s.ZK()).Resident()
	d, err := f.NewDomain(4)
	check(err)
	v, err := f.Upload([]fr.Element{fr.NewElement(1), fr.NewElement(2), {}, {}})
	check(err)
	check(f.NTT(v, v, d, zk.NTTOptions{ReversedOutput: true}))
	check(f.Mul(v, v, v))
	check(f.InverseNTT(v, v, d, zk.NTTOptions{ReversedInput: true}))
	square, err := f.Download(v)
	check(err)
	fmt.Println(fr.Vector(square))
	// Output: [1,4,4,0]
}

func ExamplePrime() {
	s, err := gpu.NewSession()
	check(err)
	defer func() { _ = s.Close() }()

	f, err := zk.Prime(s.ZK(), 97)
	check(err)
	values := []uint64{0, 1, 2, 96}
	check(f.Inverse(values, values))
	fmt.Println(values)
	// Output: [0 1 49 96]
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
