// Package sealed holds the structs that the types of package zk are defined by. The package
// of each field makes its values by converting these, so zk need export no constructor.
package sealed

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/curves"
)

// Field is a field on a queue.
type Field[E comparable] struct {
	queue device.Queue
	field *algebra.Field[E]
}

// NewField puts a field on a queue.
func NewField[E comparable](q device.Queue, field *algebra.Field[E]) Field[E] {
	return Field[E]{q, field}
}

// Queue returns where the work goes.
func (f Field[E]) Queue() device.Queue { return f.queue }

// Field is nil in the zero value.
func (f Field[E]) Field() *algebra.Field[E] { return f.field }

// Group is a group on a queue.
type Group[P, E comparable] struct {
	queue device.Queue
	group *curves.Group[P, E]
}

// NewGroup puts a group on a queue.
func NewGroup[P, E comparable](q device.Queue, group *curves.Group[P, E]) Group[P, E] {
	return Group[P, E]{q, group}
}

// Queue returns where the work goes.
func (g Group[P, E]) Queue() device.Queue { return g.queue }

// Group is nil in the zero value.
func (g Group[P, E]) Group() *curves.Group[P, E] { return g.group }

// KZG is a curve's first group with its pairing.
type KZG[P, E comparable, Key any] struct {
	g1      Group[P, E]
	pairing curves.Pairing[P, Key]
}

// NewKZG joins a group and its pairing.
func NewKZG[P, E comparable, Key any](g1 Group[P, E], pairing curves.Pairing[P, Key]) KZG[P, E, Key] {
	return KZG[P, E, Key]{g1, pairing}
}

// G1 returns the group of the commitments.
func (k KZG[P, E, Key]) G1() Group[P, E] { return k.g1 }

// Pairing is nil in the zero value.
func (k KZG[P, E, Key]) Pairing() curves.Pairing[P, Key] { return k.pairing }

// Hasher is a permutation with its parameters.
type Hasher[E comparable] struct {
	permutation algebra.Permutation[E]
}

// NewHasher copies a permutation.
func NewHasher[E comparable](p *algebra.Permutation[E]) *Hasher[E] { return &Hasher[E]{*p} }

// Permutation is empty for a nil hasher.
func (h *Hasher[E]) Permutation() *algebra.Permutation[E] {
	if h == nil {
		return &algebra.Permutation[E]{}
	}
	return &h.permutation
}
