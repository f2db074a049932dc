// Package goldilocks offers the field of 2⁶⁴ - 2³² + 1, on gnark-crypto's elements.
package goldilocks

import (
	"sync"

	"github.com/consensys/gnark-crypto/field/goldilocks"
	"github.com/consensys/gnark-crypto/field/goldilocks/fft"

	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/sealed"
)

type (
	// Field is the operations on host slices.
	Field = zk.Field[goldilocks.Element, []goldilocks.Element]
	// Resident is the operations on vectors.
	Resident = zk.Field[goldilocks.Element, *Vector]
	// Vector is elements on a device.
	Vector = zk.Vector[goldilocks.Element]
	// Domain is the points of a transform.
	Domain = zk.Domain[goldilocks.Element]
)

// On returns the field's operations on a session.
func On(o zk.Ops) Field { return Field(sealed.NewField(o.Queue(), field())) }

var field = sync.OnceValue(func() *algebra.Field[goldilocks.Element] {
	return algebra.FromGnark[goldilocks.Vector]("Goldilocks", goldilocks.Modulus(), fft.GeneratorFullMultiplicativeGroup(), goldilocks.BatchInvert, newTransform)
})

func newTransform(size int, shift goldilocks.Element) algebra.Transform[goldilocks.Element] {
	domain := fft.NewDomain(uint64(size), fft.WithShift(shift), fft.WithCache())
	return algebra.GnarkTransform(domain, fft.DIF, fft.DIT, fft.OnCoset, fft.WithNbTasks)
}
