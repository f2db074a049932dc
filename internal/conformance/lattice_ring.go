package conformance

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/lattice"
)

// plainRing is a ring by its definitions. Its transform leaves remainders of the given number of coefficients.
type plainRing struct {
	q, root   uint64
	remainder int
}

func (p plainRing) mul(a, b lattice.Polynomial) (c lattice.Polynomial) {
	for i := range a {
		for j := range b {
			term := uint64(a[i]) * uint64(b[j]) % p.q
			if i+j >= len(c) {
				term = p.q - term
			}
			c[(i+j)%len(c)] = uint32((uint64(c[(i+j)%len(c)]) + term) % p.q)
		}
	}
	return c
}

func (p plainRing) add(a, b lattice.Polynomial) (c lattice.Polynomial) {
	for i := range c {
		c[i] = uint32((uint64(a[i]) + uint64(b[i])) % p.q)
	}
	return c
}

func (p plainRing) ntt(a lattice.Polynomial) (c lattice.Polynomial) {
	for i := range c {
		point, sum := uint64(1), uint64(0)
		for range 2*int(bits.Reverse8(uint8(i/p.remainder)))/p.remainder + 1 {
			point = point * p.root % p.q
		}
		for j := len(a) - p.remainder + i%p.remainder; j >= 0; j -= p.remainder {
			sum = (sum*point + uint64(a[j])) % p.q
		}
		c[i] = uint32(sum)
	}
	return c
}

// randomPolynomials has the largest reduced and unreduced ones first.
func (r *rig) randomPolynomials(count int, q uint32) []lattice.Polynomial {
	all := make([]lattice.Polynomial, count)
	for n := range all {
		for i := range all[n] {
			all[n][i] = []uint32{q - 1, math.MaxUint32, r.random.Uint32(), r.random.Uint32N(q)}[min(n, 3)]
		}
	}
	return all
}

func onEveryRing(t *testing.T, test func(r *rig, ring lattice.Ring, plain plainRing)) {
	onEveryBackend(t, func(r *rig) {
		r.run("ML-KEM", func(r *rig) { test(r, r.s.Lattice().MLKEMRing(), plainRing{3329, 17, 2}) })
		r.run("ML-DSA", func(r *rig) { test(r, r.s.Lattice().MLDSARing(), plainRing{dsaModulus, 1753, 1}) })
	})
}

func (r *rig) samePolynomials(what string, got, want []lattice.Polynomial) {
	if r.Helper(); !slices.Equal(got, want) {
		r.Errorf("%s is wrong", what)
	}
}

func (suite) RingsFollowTheirDefinitions(t *testing.T) {
	onEveryRing(t, func(r *rig, ring lattice.Ring, plain plainRing) {
		a, b := r.randomPolynomials(5, ring.Modulus()), r.randomPolynomials(5, ring.Modulus())
		var reduced, transforms, products, byLast, sums []lattice.Polynomial
		for i := range a {
			reduced, transforms = append(reduced, plain.add(a[i], lattice.Polynomial{})), append(transforms, plain.ntt(a[i]))
			products, byLast, sums = append(products, plain.mul(a[i], b[i])), append(byLast, plain.mul(a[i], b[4])), append(sums, plain.add(a[i], b[i]))
		}
		r.samePolynomials("NTTBatch", valueOf(ring.NTTBatch(a)), transforms)
		r.samePolynomials("InverseNTTBatch", valueOf(ring.InverseNTTBatch(transforms)), reduced)
		r.samePolynomials("NTTBatch after its inverse", valueOf(ring.NTTBatch(valueOf(ring.InverseNTTBatch(a)))), reduced)
		r.samePolynomials("MulBatch", valueOf(ring.MulBatch(a, b)), products)
		r.samePolynomials("MulBatch by one", valueOf(ring.MulBatch(a, b[4:])), byLast)
		r.samePolynomials("MulNTTBatch", valueOf(ring.InverseNTTBatch(valueOf(ring.MulNTTBatch(transforms, valueOf(ring.NTTBatch(b)))))), products)
		r.samePolynomials("AddBatch", valueOf(ring.AddBatch(a, b)), sums)
		r.samePolynomials("a single call",
			[]lattice.Polynomial{valueOf(ring.Mul(a[4], b[4])), valueOf(ring.Add(a[4], b[4])), valueOf(ring.InverseNTT(valueOf(ring.MulNTT(transforms[4], valueOf(ring.NTT(b[4]))))))},
			[]lattice.Polynomial{products[4], sums[4], products[4]})

		tensorOf := func(p []lattice.Polynomial) *gpu.Tensor {
			return r.must(gpu.FromSlice(r.s, device.Elements[uint32](device.Bytes(p)), len(p), 256))
		}
		read := func(t *gpu.Tensor, err error) []lattice.Polynomial {
			return device.Elements[lattice.Polynomial](device.Bytes(valueOf(gpu.ToSlice[uint32](r.must(t, err)))))
		}
		x, y := tensorOf(a), tensorOf(b)
		r.samePolynomials("AddTensor", read(ring.AddTensor(x, y)), sums)
		r.samePolynomials("MulTensor by one", read(ring.MulTensor(x, r.must(r.ops.Slice(y, 0, 4, 5, 1)))), byLast)
		r.samePolynomials("MulNTTTensor", read(ring.InverseNTTTensor(r.must(ring.MulNTTTensor(tensorOf(transforms), r.must(ring.NTTTensor(y)))))), products)
		if r.full() {
			r.samePolynomials("NTTTensor of a view", read(ring.NTTTensor(r.must(r.ops.Slice(x, 0, 1, 5, 3)))), []lattice.Polynomial{transforms[1], transforms[4]})
			many := r.randomPolynomials(4097, ring.Modulus()) // one more than a job
			r.samePolynomials("a second job", valueOf(ring.AddBatch(many, many))[4096:], []lattice.Polynomial{plain.add(many[4096], many[4096])})
		}
	})
}
