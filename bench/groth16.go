package main

import (
	"context"
	"math/big"
	"sync"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	gnark "github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/logger"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/groth16"
	"github.com/puregpu/puregpu/internal/benchmark"
)

// squarings is a chain of constraints whose wires are all of full length, and which no solver can spread over cores.
type squarings struct {
	X     frontend.Variable
	Y     frontend.Variable `gnark:",public"`
	count int
}

func (c *squarings) Define(api frontend.API) error {
	x := c.X
	for range c.count {
		x = api.Mul(x, x)
	}
	api.AssertIsEqual(x, c.Y)
	return nil
}

type circuit struct {
	system       constraint.ConstraintSystem
	pk           gnark.ProvingKey
	vk           gnark.VerifyingKey
	full, public witness.Witness
}

func newCircuit(constraints int) (c circuit, err error) {
	logger.Disable()
	if c.system, err = frontend.Compile(fr.Modulus(), r1cs.NewBuilder, &squarings{count: constraints - 1}); err != nil {
		return c, err
	}
	if c.pk, c.vk, err = gnark.Setup(c.system); err != nil {
		return c, err
	}
	y := new(fr.Element).Exp(fr.NewElement(3), new(big.Int).Lsh(big.NewInt(1), uint(constraints-1)))
	if c.full, err = frontend.NewWitness(&squarings{X: 3, Y: y}, fr.Modulus()); err != nil {
		return c, err
	}
	c.public, err = c.full.Public()
	return c, err
}

func (c circuit) work(prove func() (gnark.Proof, error)) benchmark.Outside {
	var proof gnark.Proof
	return benchmark.Outside{
		Shape: []int{c.system.GetNbConstraints()},
		Run:   func() (err error) { proof, err = prove(); return err },
		Check: func() error { return gnark.Verify(proof, c.vk, c.public) },
	}
}

// groth16Row times a proof from the witness on, with the key in place. All rounds share one setup.
func groth16Row() benchmark.Row {
	var once sync.Once
	var c circuit
	var failure error
	setUp := func(device gpu.Device) error {
		once.Do(func() {
			constraints := 1 << 20
			if device.IsSoftware {
				constraints = 1 << 8
			} else if device.Backend == gpu.CPU {
				constraints = 1 << 14
			}
			c, failure = newCircuit(constraints)
		})
		return failure
	}
	return benchmark.OutsideRow("groth16", benchmark.Milliseconds, func(s *gpu.Session) (benchmark.Outside, error) {
		if err := setUp(s.Device()); err != nil {
			return benchmark.Outside{}, err
		}
		prover, err := groth16.NewProver(s, c.system, c.pk, groth16.Options{})
		return c.work(func() (gnark.Proof, error) { return prover.Prove(context.Background(), c.full) }), err
	}, func(s *gpu.Session) (benchmark.Outside, error) {
		if err := setUp(s.Device()); err != nil {
			return benchmark.Outside{}, err
		}
		return c.work(func() (gnark.Proof, error) { return gnark.Prove(c.system, c.pk, c.full) }), nil
	})
}
