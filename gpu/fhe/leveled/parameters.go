package leveled

import (
	"fmt"
	"math"
	"slices"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/ring"
	"github.com/tuneinsight/lattigo/v6/schemes/bgv"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"

	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/internal/errs"
)

// Set names parameters with 128-bit security by the log of their degree.
type Set int

// The sets, and how many rescalings each allows.
const (
	N13 Set = 13 // 3
	N14 Set = 14 // 6
	N15 Set = 15 // 14
	N16 Set = 16 // 29, for CKKS only
)

// chain is the bits of a first prime, of the others, and of the auxiliary ones.
type chain struct{ first, levels, each, auxiliaries, auxiliary int }

var chains = map[Set]chain{N13: {50, 3, 38, 1, 53}, N14: {55, 6, 45, 2, 56}, N15: {60, 14, 45, 3, 61}, N16: {60, 29, 45, 6, 61}}

func (c chain) logQ() []int { return append([]int{c.first}, slices.Repeat([]int{c.each}, c.levels)...) }

func (c chain) logP() []int { return slices.Repeat([]int{c.auxiliary}, c.auxiliaries) }

// CKKSParameters returns a named set, whose scale is 2³⁸ for N13 and 2⁴⁵ for the others.
func CKKSParameters(set Set) (ckks.Parameters, error) {
	c, ok := chains[set]
	if !ok {
		return ckks.Parameters{}, errs.BadArgument("there is no set N%d", set)
	}
	return ckks.NewParametersFromLiteral(ckks.ParametersLiteral{LogN: int(set), LogQ: c.logQ(), LogP: c.logP(), LogDefaultScale: c.each})
}

// BGVParameters returns a named set for BGV or BFV, whose plaintext modulus is 65,537.
func BGVParameters(set Set) (bgv.Parameters, error) {
	c, ok := chains[set]
	if !ok || set == N16 {
		return bgv.Parameters{}, errs.BadArgument("there is no set N%d for BGV", set)
	}
	return bgv.NewParametersFromLiteral(bgv.ParametersLiteral{LogN: int(set), LogQ: c.logQ(), LogP: c.logP(), PlaintextModulus: 65537})
}

// The most bits of Q·P for each log of the degree. Up to 15, those for dense secrets are the
// Homomorphic Encryption Standard's. The others are those of Lattigo's own sets.
var (
	denseLimits  = map[int]float64{10: 27, 11: 54, 12: 109, 13: 218, 14: 438, 15: 881, 16: 1761, 17: 1761}
	sparseLimits = map[int]float64{15: 768, 16: 1553, 17: 1553}
)

const minDeviation = 3.19

func isWideGaussian(distribution ring.DistributionParameters) bool {
	gaussian, ok := distribution.(ring.DiscreteGaussian)
	return ok && gaussian.Sigma >= minDeviation && gaussian.Bound >= 6*minDeviation
}

// isMalformed reports a ternary distribution that Lattigo accepts in parameters, but cannot sample.
func isMalformed(distribution ring.DistributionParameters) bool {
	ternary, ok := distribution.(ring.Ternary)
	hasWeight, hasDensity := ternary.H > 0 && ternary.P == 0, ternary.H == 0 && ternary.P > 0 && ternary.P < 1
	return ok && !hasWeight && !hasDensity
}

// maxPrime leaves room for Lattigo's transforms, whose values grow to six times their prime.
const maxPrime = math.MaxUint64 / 6

// wideningRing returns primes for BFV's products. They are Lattigo's, less any that Q has too.
func wideningRing(p bgv.Parameters) (*ring.Ring, error) {
	count, inQ := p.RingQMul().ModuliChainLength(), func(prime uint64) bool { return slices.Contains(p.Q(), prime) }
	if !slices.ContainsFunc(p.RingQMul().ModuliChain(), inQ) {
		return p.RingQMul(), nil
	}
	generator := ring.NewNTTFriendlyPrimesGenerator(61, uint64(p.NthRoot()))
	primes, err := generator.NextDownstreamPrimes(count + p.QCount())
	if err != nil {
		return nil, err
	}
	return ring.NewRing(p.N(), slices.DeleteFunc(primes, inQ)[:count])
}

func checkSecurity(p rlwe.Parameters) error {
	const minSparseWeight = 192
	limit, weight := denseLimits[p.LogN()], p.XsHammingWeight()
	if weight < minSparseWeight {
		limit = 0
	} else if weight < p.N()/2 {
		limit = sparseLimits[p.LogN()]
	}
	if !isWideGaussian(p.Xe()) {
		return fmt.Errorf("%w: the noise is no Gaussian with a deviation of %g or more", fhe.ErrInsecure, minDeviation)
	}
	// Lattigo reports a large weight even for a Gaussian so narrow that it rounds to zeros.
	if _, isTernary := p.Xs().(ring.Ternary); !isTernary && !isWideGaussian(p.Xs()) {
		return fmt.Errorf("%w: the secret is neither ternary nor a Gaussian with a deviation of %g or more", fhe.ErrInsecure, minDeviation)
	}
	if math.Round(p.LogQP()) > limit {
		return fmt.Errorf("%w: the moduli have %.0f bits, and the degree 2^%d with a secret of weight %d allows %.0f", fhe.ErrInsecure, p.LogQP(), p.LogN(), weight, limit)
	}
	return nil
}
