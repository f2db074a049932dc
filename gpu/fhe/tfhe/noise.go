package tfhe

import (
	"fmt"
	"math"

	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/internal/kernels/torus"
)

// MaxFailure is the highest chance of a wrong result that a bootstrap is allowed to have.
const MaxFailure = 1.0 / (1 << 20)

// Variances are in squared fractions of the torus. Half of a key's bits are taken to be set.

// digitVariance is the mean square of a digit, and roundingVariance that of what the digits leave out.
func digitVariance(g torus.Gadget) float64 { return (math.Ldexp(1, 2*int(g.BaseLog)) + 2) / 12 }

func roundingVariance(g torus.Gadget) float64 { return math.Ldexp(1, -2*int(g.BaseLog*g.Levels)) / 12 }

func (p *Parameters) rotationVariance() float64 {
	g := p.bootstrapGadget()
	fromKey := float64(p.bootstrapRows()*torus.Degree) * digitVariance(g) * p.GLWEDeviation * p.GLWEDeviation
	return fromKey + float64(p.LWEDimension)/2*(1+torus.MaskWords/2)*roundingVariance(g)
}

func (p *Parameters) switchVariance() float64 {
	g := p.switchGadget()
	return float64(p.switchRows())*digitVariance(g)*p.LWEDeviation*p.LWEDeviation + torus.MaskWords/2*roundingVariance(g)
}

// failure returns the chance that a bootstrap misreads a sum of terms results, or fresh
// ciphertexts, that lies margin from its neighbours. The terms may all be the same one.
func (p *Parameters) failure(terms int, margin float64) float64 {
	const turn = 1.0 / (2 * torus.Degree)
	noisiest := 2*p.rotationVariance() + p.switchVariance() // the result of Mux
	variance := float64(terms)*float64(terms)*noisiest + (1+float64(p.LWEDimension)/2)*turn*turn/12
	return min(math.Erfc((margin-turn/2)/math.Sqrt(2*variance)), 1)
}

// GateFailure returns the chance, by the usual model of the noise, that a gate gives the wrong bit.
func (p Parameters) GateFailure() float64 { return p.failure(2, 1.0/8) }

// BootstrapFailure returns the same for [Evaluator.Bootstrap] on integers below a
// modulus, each of which is the sum of terms fresh or bootstrapped ones.
func (p Parameters) BootstrapFailure(modulus, terms int) float64 {
	return p.failure(terms, 0.25/float64(modulus))
}

func checkFailure(what string, chance float64) error {
	if chance <= MaxFailure {
		return nil
	}
	return fmt.Errorf("%w: %s would fail with a chance of %.2g", fhe.ErrTooNoisy, what, chance)
}
