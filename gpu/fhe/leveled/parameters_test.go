package leveled

import (
	"errors"
	"fmt"
	"testing"

	"github.com/tuneinsight/lattigo/v6/ring"
	"github.com/tuneinsight/lattigo/v6/schemes/bgv"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/fhe"
)

// Stored objects name their primes, which Lattigo derives.
func TestNamedSetsAreSecureAndKeepTheirPrimes(t *testing.T) {
	var got string
	for _, set := range []Set{N13, N14, N15, N16} {
		got += fmt.Sprintf("%x ", must(CKKS(must(CKKSParameters(set)), Options{})).id[:4])
		if set != N16 {
			got += fmt.Sprintf("%x ", must(BGV(must(BGVParameters(set)), Options{})).id[:4])
		}
	}
	if want := "f00356ec 04a8b5ff 04f832f1 a44f3bd1 3f9c3d90 8f21d348 945bb505 "; got != want {
		t.Errorf("the fingerprints are %s, want %s", got, want)
	}
}

func TestUnfitParametersAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*ckks.ParametersLiteral)
		want   error
	}{
		"the limit":               {func(*ckks.ParametersLiteral) {}, nil},
		"a bit more":              {func(p *ckks.ParametersLiteral) { p.LogQ[0]++ }, fhe.ErrInsecure},
		"a small ring":            {func(p *ckks.ParametersLiteral) { p.LogN = 9 }, fhe.ErrInsecure},
		"a sparse secret":         {func(p *ckks.ParametersLiteral) { p.Xs = ring.Ternary{H: 192} }, fhe.ErrInsecure},
		"little noise":            {func(p *ckks.ParametersLiteral) { p.Xe = ring.DiscreteGaussian{Sigma: 1, Bound: 20} }, fhe.ErrInsecure},
		"a secret of zeros":       {func(p *ckks.ParametersLiteral) { p.LogN, p.Xs = 15, ring.DiscreteGaussian{Sigma: 0.01, Bound: 20} }, fhe.ErrInsecure},
		"a secret cut to zeros":   {func(p *ckks.ParametersLiteral) { p.Xs = ring.DiscreteGaussian{Sigma: 3.2, Bound: 0.4} }, fhe.ErrInsecure},
		"a secret like the noise": {func(p *ckks.ParametersLiteral) { p.Xs = ring.DiscreteGaussian{Sigma: 3.2, Bound: 19.2} }, nil},
		"a weight and a density":  {func(p *ckks.ParametersLiteral) { p.Xs = ring.Ternary{H: 4000, P: 0.001} }, driver.ErrInvalidArgument},
		"a density above one":     {func(p *ckks.ParametersLiteral) { p.Xs = ring.Ternary{P: 2} }, driver.ErrInvalidArgument},
		"a prime in Q and P": {func(p *ckks.ParametersLiteral) {
			p.LogQ, p.LogP, p.Q, p.P = nil, nil, []uint64{65537, 114689}, []uint64{65537}
		}, driver.ErrInvalidArgument},
		"a prime of 63 bits": {func(p *ckks.ParametersLiteral) { p.LogP, p.P = nil, []uint64{0x7ffffffffffbc001}; p.LogQ = p.LogQ[:1] }, driver.ErrNotSupported},
		"no P":               {func(p *ckks.ParametersLiteral) { p.LogP = nil }, driver.ErrNotSupported},
		"a real ring":        {func(p *ckks.ParametersLiteral) { p.RingType = ring.ConjugateInvariant }, driver.ErrNotSupported},
	} {
		literal := ckks.ParametersLiteral{LogN: 12, LogQ: []int{40, 30}, LogP: []int{39}, LogDefaultScale: 30}
		c.change(&literal)
		if _, err := CKKS(must(ckks.NewParametersFromLiteral(literal)), Options{}); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	if _, err := BFV(bgv.Parameters{}, Options{}); !errors.Is(err, driver.ErrInvalidArgument) {
		t.Errorf("the zero value: got %v", err)
	}
}
