// Package bls12381 offers the scalar field of BLS12-381, on gnark-crypto's elements.
package bls12381

import (
	"sync"

	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr/fft"

	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/sealed"
)

type (
	// Field is the operations on host slices.
	Field = zk.Field[fr.Element, []fr.Element]
	// Resident is the operations on vectors.
	Resident = zk.Field[fr.Element, *Vector]
	// Vector is elements on a device.
	Vector = zk.Vector[fr.Element]
	// Domain is the points of a transform.
	Domain = zk.Domain[fr.Element]
)

// On returns the field's operations on a session.
func On(o zk.Ops) Field { return Field(sealed.NewField(o.Queue(), field())) }

var field = sync.OnceValue(func() *algebra.Field[fr.Element] {
	return algebra.FromGnark[fr.Vector]("BLS12-381", fr.Modulus(), fft.GeneratorFullMultiplicativeGroup(), fr.BatchInvert, newTransform)
})

func newTransform(size int, shift fr.Element) algebra.Transform[fr.Element] {
	domain := fft.NewDomain(uint64(size), fft.WithShift(shift), fft.WithCache())
	return algebra.GnarkTransform(domain, fft.DIF, fft.DIT, fft.OnCoset, fft.WithNbTasks)
}
