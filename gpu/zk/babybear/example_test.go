package babybear_test

import (
	"fmt"
	"log"

	field "github.com/consensys/gnark-crypto/field/babybear"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/babybear"
)

// A constant polynomial has its one value at every point of the domain.
func Example() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	f := babybear.On(s.ZK())
	row := []field.Element{field.NewElement(7), {}, {}, {}}
	check(f.NTT(row, row, must(f.NewDomain(len(row))), zk.NTTOptions{}))
	fmt.Println(field.Vector(row))
	// Output: [7,7,7,7]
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
