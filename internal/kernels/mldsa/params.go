// Package mldsa holds the steps of FIPS 204 that packages pq and pqring do not.
// Unless it says otherwise, a kernel has a group for each of an item's K rows.
package mldsa

import (
	"math/bits"

	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/internal/kernels/pqring"
)

const q = pqring.DSAModulus

// The widths of the two parts of t.
const (
	T0Bits = 13
	T1Bits = 10
)

// HintWords is the size of a polynomial's hints, at a bit each.
const HintWords = pq.Degree / 32

// Params is a parameter set, under the standard's names.
type Params struct {
	K, L, Eta, Tau, Gamma1, Gamma2, Omega uint32
	// Steps is the values that high bits can have, and Reciprocal 2^48/(2×Gamma2), rounded up.
	Steps, Reciprocal uint32
}

// NewParams fills in what follows from the standard's numbers.
func NewParams(k, l, eta, tau, gamma1, steps, omega uint32) Params {
	step := (q - 1) / steps
	return Params{k, l, eta, tau, gamma1, step / 2, omega, steps, uint32(1<<48/uint64(step) + 1)}
}

// Beta bounds the coefficients of the challenge times a secret.
func (p *Params) Beta() uint32 { return p.Tau * p.Eta }

func centered(bound uint32) pqring.Encoding {
	return pqring.Encoding{Form: pqring.Centered, Bits: uint32(bits.Len32(2*bound - 1)), Parameter: bound}
}

// Secret is the encoding of s1 and s2.
func (p *Params) Secret() pqring.Encoding {
	return pqring.Encoding{Form: pqring.Centered, Bits: uint32(bits.Len32(2 * p.Eta)), Parameter: p.Eta}
}

// Response is the encoding of y and z.
func (p *Params) Response() pqring.Encoding { return centered(p.Gamma1) }

// Commitment is the encoding of w1.
func (p *Params) Commitment() pqring.Encoding {
	return pqring.Encoding{Bits: uint32(bits.Len32(p.Steps - 1))}
}

// T0 is the encoding of t0.
func T0() pqring.Encoding { return centered(1 << (T0Bits - 1)) }

// T1 is the encoding of t1, which decodes to t1×2^13.
func T1() pqring.Encoding { return pqring.Encoding{Bits: T1Bits, Parameter: T0Bits} }

// Decompose splits x into high bits and a signed remainder, with no branch or division.
func (p *Params) Decompose(x uint32) (high uint32, low int32) {
	high, _ = bits.Mul32(x+p.Gamma2-1, p.Reciprocal)
	high >>= 16
	wraps := (p.Steps - 1 - high) >> 31
	return high & (wraps - 1), int32(x - high*2*p.Gamma2 - wraps)
}

// UseHint returns the high bits of a public x, corrected by a hint.
func (p *Params) UseHint(x uint32, hinted bool) uint32 {
	high, low := p.Decompose(x)
	if hinted && low > 0 {
		high++
	} else if hinted {
		high += p.Steps - 1
	}
	return min(high, high-p.Steps)
}
