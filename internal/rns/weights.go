package rns

import (
	"math/big"

	kernel "github.com/puregpu/puregpu/internal/kernels/rns"
)

// Scalar is Re + Im·X^(N/2), which is Re + Im·i in every slot of CKKS. A nil part is zero.
type Scalar struct{ Re, Im *big.Int }

// Integer returns n as a scalar.
func Integer(n int64) Scalar { return Scalar{Re: big.NewInt(n)} }

// Weights returns those of a·A + b·B + C + constant. b has no imaginary part.
func (r *Ring) Weights(basis Basis, a, b, constant Scalar) []kernel.Weights {
	weights := make([]kernel.Weights, basis.Limbs)
	for limb := range basis.Limbs {
		m, i := r.moduli[basis.Index(limb)], r.subRings[basis.Index(limb)].RootsForward[1]
		halves := func(s Scalar) [2]uint64 {
			var re, im uint64
			if s.Re != nil {
				re = residue(s.Re, m)
			}
			if s.Im != nil {
				im = m.Mul(residue(s.Im, m), i)
			}
			return [2]uint64{m.Add(re, im), m.Sub(re, im)}
		}
		ofA := halves(a)
		weights[limb] = kernel.Weights{A: [2]uint64{raised(ofA[0], m), raised(ofA[1], m)}, B: raised(halves(b)[0], m), Constant: halves(constant)}
	}
	return weights
}
