package lattice

import (
	"sync"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/internal/kernels/pqring"
)

var (
	kemRing = sync.OnceValue(pqring.NewKEM)
	dsaRing = sync.OnceValue(pqring.NewDSA)
)

// Polynomial is 256 coefficients from the lowest power up, or their transform in the standard's order.
type Polynomial [pq.Degree]uint32

// Ring is the arithmetic of Z_q[X]/(X^256+1). Operands are taken modulo q, results are below q,
// and the memory that held either is wiped.
//
// Each operation has a form for one polynomial, one for a batch, and one for a uint32 tensor whose last
// axis is 256. A second operand is as large as the first, or is one polynomial for all.
type Ring struct {
	queue  device.Queue
	tables *pqring.Tables
}

// MLKEMRing returns the ring of FIPS 203, whose q is 3329.
func (o Ops) MLKEMRing() Ring { return Ring{o.queue, kemRing()} }

// MLDSARing returns the ring of FIPS 204, whose q is 8380417.
func (o Ops) MLDSARing() Ring { return Ring{o.queue, dsaRing()} }

// Modulus returns q.
func (r Ring) Modulus() uint32 {
	if r.tables == nil {
		return 0
	}
	return r.tables.Q
}

const fullProduct = pqring.ForwardA | pqring.ForwardB | pqring.MultiplyByB | pqring.InverseA

// NTT returns the standard's number-theoretic transform.
func (r Ring) NTT(a Polynomial) (Polynomial, error) { return r.single("NTT", pqring.ForwardA, a) }

// NTTBatch is NTT for each polynomial.
func (r Ring) NTTBatch(a []Polynomial) ([]Polynomial, error) {
	return r.onSlices("NTTBatch", pqring.ForwardA, a, nil)
}

// NTTTensor is NTT along the last axis.
func (r Ring) NTTTensor(a *device.Tensor) (*device.Tensor, error) {
	return r.onTensors("NTTTensor", pqring.ForwardA, a)
}

// InverseNTT undoes NTT.
func (r Ring) InverseNTT(a Polynomial) (Polynomial, error) {
	return r.single("InverseNTT", pqring.InverseA, a)
}

// InverseNTTBatch is InverseNTT for each polynomial.
func (r Ring) InverseNTTBatch(a []Polynomial) ([]Polynomial, error) {
	return r.onSlices("InverseNTTBatch", pqring.InverseA, a, nil)
}

// InverseNTTTensor is InverseNTT along the last axis.
func (r Ring) InverseNTTTensor(a *device.Tensor) (*device.Tensor, error) {
	return r.onTensors("InverseNTTTensor", pqring.InverseA, a)
}

// Mul returns the product of polynomials that are not transformed.
func (r Ring) Mul(a, b Polynomial) (Polynomial, error) { return r.single("Mul", fullProduct, a, b) }

// MulBatch is Mul for each pair.
func (r Ring) MulBatch(a, b []Polynomial) ([]Polynomial, error) {
	return r.onSlices("MulBatch", fullProduct, a, b)
}

// MulTensor is Mul along the last axis.
func (r Ring) MulTensor(a, b *device.Tensor) (*device.Tensor, error) {
	return r.onTensors("MulTensor", fullProduct, a, b)
}

// MulNTT returns the transform of a product, given those of its factors.
func (r Ring) MulNTT(a, b Polynomial) (Polynomial, error) {
	return r.single("MulNTT", pqring.MultiplyByB, a, b)
}

// MulNTTBatch is MulNTT for each pair.
func (r Ring) MulNTTBatch(a, b []Polynomial) ([]Polynomial, error) {
	return r.onSlices("MulNTTBatch", pqring.MultiplyByB, a, b)
}

// MulNTTTensor is MulNTT along the last axis.
func (r Ring) MulNTTTensor(a, b *device.Tensor) (*device.Tensor, error) {
	return r.onTensors("MulNTTTensor", pqring.MultiplyByB, a, b)
}

// Add returns the sum of two polynomials, or of two transforms.
func (r Ring) Add(a, b Polynomial) (Polynomial, error) { return r.single("Add", pqring.AddB, a, b) }

// AddBatch is Add for each pair.
func (r Ring) AddBatch(a, b []Polynomial) ([]Polynomial, error) {
	return r.onSlices("AddBatch", pqring.AddB, a, b)
}

// AddTensor is Add along the last axis.
func (r Ring) AddTensor(a, b *device.Tensor) (*device.Tensor, error) {
	return r.onTensors("AddTensor", pqring.AddB, a, b)
}
