package field

import (
	"testing"
	"unsafe"

	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
)

func TestQuadraticAgreesWithGnark(t *testing.T) {
	theirs := func(x BLS12381Quadratic) *bls12381.E2 {
		copied := new(bls12381.E2)
		*(*BLS12381Quadratic)(unsafe.Pointer(copied)) = x
		return copied
	}
	expect := func(what string, got BLS12381Quadratic, want *bls12381.E2) {
		t.Helper()
		if !theirs(got).Equal(want) {
			t.Fatalf("%s is %v; want %v", what, theirs(got), want)
		}
	}
	// A part of 0 takes its own path through a root and a comparison.
	var all []BLS12381Quadratic
	var zero BLS12381Base
	parts := samples[[12]uint32](ToBig(zero.Modulus()))[:30]
	for i, n := range parts {
		a, b := zero.FromInteger(n), zero.FromInteger(parts[(7*i+3)%len(parts)])
		all = append(all, BLS12381Quadratic{a, zero}, BLS12381Quadratic{zero, a}, BLS12381Quadratic{a, b})
	}
	for i, x := range all {
		y := all[len(all)-1-i]
		expect("a sum", x.Add(y), new(bls12381.E2).Add(theirs(x), theirs(y)))
		expect("a difference", x.Sub(y), new(bls12381.E2).Sub(theirs(x), theirs(y)))
		expect("a product", x.Mul(y), new(bls12381.E2).Mul(theirs(x), theirs(y)))
		expect("an inverse", x.Inverse(), new(bls12381.E2).Inverse(theirs(x)))
		if x.ExceedsNegative() != theirs(x).LexicographicallyLargest() {
			t.Errorf("%v and its negative are in the wrong order", theirs(x))
		}
		if root := x.Mul(x).SqrtCandidate(); root != x && root != x.Neg() {
			t.Errorf("the root of %v squared is %v", theirs(x), theirs(root))
		}
		if root := x.SqrtCandidate(); (root.Mul(root) == x) != (theirs(x).Legendre() >= 0) {
			t.Errorf("%v got the root %v", theirs(x), theirs(root))
		}
	}
}

func TestQuadraticServesBN254(t *testing.T) {
	var zero BN254Base
	parts := samples[[8]uint32](ToBig(zero.Modulus()))[:30]
	for i, n := range parts {
		x := BN254Quadratic{zero.FromInteger(n), zero.FromInteger(parts[len(parts)-1-i])}
		if root := x.Mul(x).SqrtCandidate(); root != x && root != x.Neg() || x.Mul(x.Inverse()) != x.One() {
			t.Errorf("%x has the inverse %x, and its square the root %x", x, x.Inverse(), root)
		}
	}
}
