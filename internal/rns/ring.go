// Package rns computes on polynomials in a residue number system, in device memory. Four
// primitives have a kernel and a host body each; the rest is made of those.
package rns

import (
	"math/big"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tuneinsight/lattigo/v6/ring"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	kernel "github.com/puregpu/puregpu/internal/kernels/rns"
)

// MaxLogN bounds the degree of a ring.
const MaxLogN = 17

// Basis is some of a ring's moduli.
type Basis = kernel.Basis

// Run returns the basis of count moduli from first on.
func Run(first, count int) Basis {
	return Basis{First: int32(first), Split: int32(count), Limbs: int32(count)}
}

// Join returns the basis of two runs.
func Join(a, b Basis) Basis {
	return Basis{First: a.First, Split: a.Limbs, Second: b.First, Limbs: a.Limbs + b.Limbs}
}

// Ring is a table of moduli on a device, with the roots, and so the order of values, that Lattigo has for them.
type Ring struct {
	logN        uint32
	subRings    []*ring.SubRing
	moduli      []kernel.Modulus
	conversions sync.Map
	preimages   sync.Map
	spareRows   sync.Pool

	deviceModuli, deviceRoots *device.Buffer
	closed                    atomic.Bool
}

// NewRing returns the ring of all the moduli of some of Lattigo's, which have one degree.
func NewRing(q device.Queue, rings ...*ring.Ring) (*Ring, error) {
	r := &Ring{logN: uint32(rings[0].LogN())}
	for _, part := range rings {
		r.subRings = append(r.subRings, part.SubRings...)
	}
	for _, s := range r.subRings {
		r.moduli = append(r.moduli, kernel.Modulus{Prime: s.Modulus, Inverse: s.MRedConstant})
	}
	if q.OnHost() {
		return r, nil
	}
	if err := r.upload(q); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Ring) upload(q device.Queue) (err error) {
	if r.deviceModuli, err = batch.Upload(q, device.Bytes(r.moduli)); err != nil {
		return err
	}
	var roots [][]uint64
	for _, s := range r.subRings {
		roots = append(roots, s.RootsForward, s.RootsBackward)
	}
	if r.deviceRoots, err = batch.Upload(q, device.Bytes(slices.Concat(roots...))); err != nil {
		return err
	}
	return q.Sync() // other views must not inherit a failure of this one
}

// Close frees the tables.
func (r *Ring) Close() {
	r.closed.Store(true)
	batch.Free(r.deviceModuli)
	batch.Free(r.deviceRoots)
}

// IsClosed reports whether Close has been called.
func (r *Ring) IsClosed() bool { return r.closed.Load() }

// RowSize returns the bytes of one polynomial modulo one prime.
func (r *Ring) RowSize() int { return 8 << r.logN }

// Modulus returns that of a limb.
func (r *Ring) Modulus(b Basis, limb int) kernel.Modulus { return r.moduli[b.Index(int32(limb))] }

// Product returns that of a basis's primes.
func (r *Ring) Product(b Basis) *big.Int {
	product := big.NewInt(1)
	for limb := range int(b.Limbs) {
		product.Mul(product, new(big.Int).SetUint64(r.Modulus(b, limb).Prime))
	}
	return product
}

// residue returns x modulo a prime.
func residue(x *big.Int, m kernel.Modulus) uint64 {
	var remainder uint64
	for _, word := range slices.Backward(x.Bits()) {
		remainder = bits.Rem64(remainder, uint64(word), m.Prime)
	}
	if x.Sign() < 0 {
		return m.Sub(0, remainder)
	}
	return remainder
}

// raised returns x·2⁶⁴.
func raised(x uint64, m kernel.Modulus) uint64 { return bits.Rem64(x, 0, m.Prime) }

func inverse(x uint64, m kernel.Modulus) uint64 { return ring.ModExp(x, m.Prime-2, m.Prime) }
