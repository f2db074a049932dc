package eip4844

import (
	"slices"

	"github.com/consensys/gnark-crypto/ecc"
	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr/fft"
)

// ceremony is the points of a setup file. monomial may be empty.
type ceremony struct {
	lagrange, monomial []bls12381.G1Affine
	g2                 []bls12381.G2Affine
}

// check finds valid points in the wrong places, by testing each rule on a random polynomial.
func (c *ceremony) check() error {
	_, _, g1, g2 := bls12381.Generators()
	n, domain := len(c.lagrange), fft.NewDomain(uint64(len(c.lagrange)))
	commit := func(coefficients ...fr.Element) bls12381.G1Affine {
		values := append(slices.Clone(coefficients), make([]fr.Element, n-len(coefficients))...)
		domain.FFT(values, fft.DIF)
		return sum(c.lagrange, values)
	}
	random := make(fr.Vector, max(n, len(c.g2)))
	random.MustSetRandom()
	f, weights := random[:n-1], random[:len(c.g2)-1]

	switch {
	case c.g2[0] != g2:
		return damaged("its first point in G2 is not the generator")
	case commit(fr.One()) != g1:
		return damaged("its points in Lagrange form do not add up to the generator")
	case !pairsAlike(commit(append([]fr.Element{{}}, f...)...), g2, commit(f...), c.g2[1]):
		return damaged("its points in Lagrange form do not match its secret in G2")
	case !pairsAlike(g1, sum(c.g2[1:], weights), commit(fr.Element{}, fr.One()), sum(c.g2[:len(weights)], weights)):
		return damaged("its points in G2 are not the powers of one secret")
	case len(c.monomial) > 0 && sum(c.monomial, random[:n]) != commit(random[:n]...):
		return damaged("its points in monomial form do not match those in Lagrange form")
	}
	return nil
}

func sum[P any, Methods interface {
	*P
	MultiExp([]P, []fr.Element, ecc.MultiExpConfig) (*P, error)
}](points []P, scalars []fr.Element) (total P) {
	_, _ = Methods(&total).MultiExp(points, scalars, ecc.MultiExpConfig{}) // the lengths agree
	return total
}

func pairsAlike(p bls12381.G1Affine, q bls12381.G2Affine, r bls12381.G1Affine, s bls12381.G2Affine) bool {
	alike, err := bls12381.PairingCheck([]bls12381.G1Affine{p, *r.Neg(&r)}, []bls12381.G2Affine{q, s})
	return alike && err == nil
}
