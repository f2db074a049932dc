// Package babybear offers the field of 2³¹ - 2²⁷ + 1, on gnark-crypto's elements.
package babybear

import (
	"sync"

	"github.com/consensys/gnark-crypto/field/babybear"
	"github.com/consensys/gnark-crypto/field/babybear/fft"

	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/sealed"
)

type (
	// Field is the operations on host slices.
	Field = zk.Field[babybear.Element, []babybear.Element]
	// Resident is the operations on vectors.
	Resident = zk.Field[babybear.Element, *Vector]
	// Vector is elements on a device.
	Vector = zk.Vector[babybear.Element]
	// Domain is the points of a transform.
	Domain = zk.Domain[babybear.Element]
)

// On returns the field's operations on a session.
func On(o zk.Ops) Field { return Field(sealed.NewField(o.Queue(), field())) }

var field = sync.OnceValue(func() *algebra.Field[babybear.Element] {
	return algebra.FromGnark[babybear.Vector]("BabyBear", babybear.Modulus(), fft.GeneratorFullMultiplicativeGroup(), babybear.BatchInvert, newTransform)
})

func newTransform(size int, shift babybear.Element) algebra.Transform[babybear.Element] {
	domain := fft.NewDomain(uint64(size), fft.WithShift(shift), fft.WithCache())
	return algebra.GnarkTransform(domain, fft.DIF, fft.DIT, fft.OnCoset, fft.WithNbTasks)
}
