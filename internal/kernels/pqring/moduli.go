package pqring

import (
	"math/bits"

	"github.com/puregpu/puregpu/internal/kernels/pq"
)

// The moduli, and the roots of unity that FIPS 203 and FIPS 204 fix.
const (
	KEMModulus = 3329
	DSAModulus = 8380417
	kemRoot    = 17
	dsaRoot    = 1753
)

// Tables is a ring with its roots.
type Tables struct {
	Ring
	Roots []uint32
}

// NewKEM computes the ring of ML-KEM.
func NewKEM() *Tables { return newTables(KEMModulus, kemRoot, pq.Degree/2) }

// NewDSA computes the ring of ML-DSA.
func NewDSA() *Tables { return newTables(DSAModulus, dsaRoot, pq.Degree) }

func newTables(q, root, length uint64) *Tables {
	one, inverse := 1<<32%q, uint32(q)
	for range 4 { // each of Newton's steps doubles the bits that are right, from three
		inverse *= 2 - uint32(q)*inverse
	}
	t := &Tables{Roots: make([]uint32, length), Ring: Ring{
		Q: uint32(q), QInverse: inverse, RSquared: uint32(one * one % q), Scale: uint32(1 << 32 / length % q), Pairs: length < pq.Degree,
	}}
	for i, power := uint64(0), one; i < length; i, power = i+1, power*root%q {
		t.Roots[bits.Reverse64(i)>>bits.LeadingZeros64(length-1)] = uint32(power)
	}
	return t
}
