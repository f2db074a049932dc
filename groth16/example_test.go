package groth16_test

import (
	"context"
	"fmt"

	"github.com/consensys/gnark-crypto/ecc"
	gnark "github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/groth16"
)

type factors struct {
	P, Q frontend.Variable
	N    frontend.Variable `gnark:",public"`
}

func (c *factors) Define(api frontend.API) error {
	api.AssertIsEqual(api.Mul(c.P, c.Q), c.N)
	return nil
}

func Example() {
	system := must(frontend.Compile(ecc.BN254.ScalarField(), r1cs.NewBuilder, &factors{}))
	pk, vk, err := gnark.Setup(system)
	if err != nil {
		panic(err)
	}
	witness := must(frontend.NewWitness(&factors{P: 17, Q: 23, N: 391}, ecc.BN254.ScalarField()))

	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()
	prover := must(groth16.NewProver(s, system, pk, groth16.Options{}))
	proof := must(prover.Prove(context.Background(), witness))

	fmt.Println(gnark.Verify(proof, vk, must(witness.Public())))
	// Output: <nil>
}
