// Package leveled evaluates the schemes CKKS, BGV and BFV on any device, with Lattigo's
// parameters, keys and ciphertexts.
//
// A [Scheme] makes keys, encrypts, decrypts and serialises, all through Lattigo on the host.
// Its [Evaluator] holds only public keys, and keeps them and its ciphertexts on the device.
package leveled

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/cmplx"
	"slices"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/ring"
	"github.com/tuneinsight/lattigo/v6/schemes"
	"github.com/tuneinsight/lattigo/v6/schemes/bgv"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"

	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/rns"
)

// Slot is what a ciphertext holds many of: approximate numbers under CKKS, and integers modulo the plaintext modulus under BGV and BFV.
type Slot interface{ complex128 | uint64 }

// Scheme is a scheme with its parameters. It is safe for concurrent use.
type Scheme[V Slot] struct {
	parameters *rlwe.Parameters
	encoder    schemes.Encoder
	dimensions ring.Dimensions
	// plainModulus is 0 under CKKS.
	plainModulus uint64
	// rescaleLevels is how many primes a rescaling drops.
	rescaleLevels int
	// invariant is the parameters under BFV, whose products need no rescaling, and otherwise nil.
	invariant *bgv.Parameters
	// widening has the further primes that BFV's products are computed under.
	widening *ring.Ring
	id       fingerprint
}

// fingerprint tells parameters whose keys and ciphertexts do not mix.
type fingerprint [16]byte

// Options are the options of a scheme.
type Options struct {
	// AllowInsecure accepts parameters that are not known to give 128-bit security, for tests.
	AllowInsecure bool
}

// CKKS returns the scheme for approximate arithmetic on complex numbers.
func CKKS(p ckks.Parameters, options Options) (*Scheme[complex128], error) {
	if err := checkParameters(p.Parameters, options); err != nil {
		return nil, err
	}
	return &Scheme[complex128]{
		parameters: &p.Parameters, encoder: ckks.NewEncoder(p), dimensions: p.LogMaxDimensions(),
		rescaleLevels: p.LevelsConsumedPerRescaling(), id: fingerprintOf(p.Parameters, 0),
	}, nil
}

// BGV returns the scheme for exact arithmetic in which each product is followed by a Rescale.
func BGV(p bgv.Parameters, options Options) (*Scheme[uint64], error) {
	if err := checkParameters(p.Parameters, options); err != nil {
		return nil, err
	}
	return &Scheme[uint64]{
		parameters: &p.Parameters, encoder: bgv.NewEncoder(p), dimensions: p.LogMaxDimensions(),
		plainModulus: p.PlaintextModulus(), rescaleLevels: 1, id: fingerprintOf(p.Parameters, p.PlaintextModulus()),
	}, nil
}

// BFV returns the scheme for exact arithmetic whose products keep their level, and cost more. It shares keys and ciphertexts with BGV.
func BFV(p bgv.Parameters, options Options) (*Scheme[uint64], error) {
	s, err := BGV(p, options)
	if err != nil {
		return nil, err
	}
	if s.widening, err = wideningRing(p); err != nil {
		return nil, errs.BadArgument("%v", err)
	}
	s.invariant = &p
	return s, nil
}

func checkParameters(p rlwe.Parameters, options Options) error {
	switch {
	case p.RingQ() == nil:
		return errs.BadArgument("the parameters were not made by Lattigo")
	case p.RingType() != ring.Standard || !p.NTTFlag():
		return errs.Unsupported("only the standard ring, with ciphertexts as transforms")
	case p.PCount() == 0:
		return errs.Unsupported("key switching needs an auxiliary modulus P")
	case p.LogN() > rns.MaxLogN:
		return errs.Unsupported("a degree above 2^%d", rns.MaxLogN)
	case slices.Max(p.QP()) > maxPrime:
		return errs.Unsupported("the prime %d is too large", slices.Max(p.QP()))
	case slices.ContainsFunc(p.P(), func(prime uint64) bool { return slices.Contains(p.Q(), prime) }):
		return errs.BadArgument("Q and P have a prime in common")
	case isMalformed(p.Xs()) || isMalformed(p.Xe()):
		return errs.BadArgument("a ternary distribution takes either a weight, or a density between 0 and 1")
	case options.AllowInsecure:
		return nil
	}
	return checkSecurity(p)
}

func fingerprintOf(p rlwe.Parameters, plainModulus uint64) fingerprint {
	numbers, _ := binary.Append(nil, binary.LittleEndian, append([]uint64{uint64(p.LogN()), plainModulus, uint64(p.QCount())}, p.QP()...))
	digest := sha256.Sum256(numbers)
	return fingerprint(digest[:])
}

func (s *Scheme[V]) check() error {
	if s == nil || s.parameters == nil {
		return errs.BadArgument("the scheme was not made by CKKS, BGV or BFV")
	}
	return nil
}

// Slots returns how many values a ciphertext holds. Under BGV and BFV they are two rows, which rotate separately.
func (s *Scheme[V]) Slots() int {
	if s.check() != nil {
		return 0
	}
	return 1 << (s.dimensions.Rows + s.dimensions.Cols)
}

func (s *Scheme[V]) isExact() bool { return s.plainModulus != 0 }

// dropped returns what a rescaling at a level divides the scale by.
func (s *Scheme[V]) dropped(level int) rlwe.Scale {
	scale := s.parameters.NewScale(1)
	for _, prime := range s.parameters.Q()[max(level+1-s.rescaleLevels, 0) : level+1] {
		scale = scale.Mul(rlwe.NewScale(prime))
	}
	return scale
}

// factorScale returns the scale of a plain factor. Under CKKS the next rescaling takes it out again.
func (s *Scheme[V]) factorScale(level int) rlwe.Scale {
	if s.isExact() {
		return s.parameters.NewScale(1)
	}
	return s.dropped(level)
}

func (s *Scheme[V]) productScale(a, b rlwe.Scale, level int) rlwe.Scale {
	if s.invariant != nil {
		return bgv.MulScaleInvariant(*s.invariant, a, b, level)
	}
	return a.Mul(b)
}

// factor returns a value at a scale, to multiply a ciphertext by.
func (s *Scheme[V]) factor(value V, scale rlwe.Scale) rns.Scalar {
	if z, ok := any(value).(complex128); ok {
		return rns.Scalar{Re: rounded(real(z), scale), Im: rounded(imag(z), scale)}
	}
	t, n := new(big.Int).SetUint64(s.plainModulus), new(big.Int).SetUint64(any(value).(uint64))
	if n.Mod(n.Mul(n, scale.BigInt()), t); n.Uint64() > s.plainModulus/2 {
		n.Sub(n, t)
	}
	return rns.Scalar{Re: n}
}

// term returns a value at a scale, to add to a ciphertext. Lattigo keeps exact messages over the plaintext modulus.
func (s *Scheme[V]) term(value V, scale rlwe.Scale) rns.Scalar {
	n := s.factor(value, scale)
	if t := new(big.Int).SetUint64(s.plainModulus); s.isExact() {
		n.Re.Mul(n.Re, t.ModInverse(t, s.parameters.RingQ().Modulus()))
	}
	return n
}

// productFactor cancels one of the two divisions by the plaintext modulus in a product of messages.
func (s *Scheme[V]) productFactor() uint64 { return max(s.plainModulus, 1) }

func rounded(x float64, scale rlwe.Scale) *big.Int {
	product := new(big.Float).Mul(big.NewFloat(x), &scale.Value)
	n, _ := product.Add(product, big.NewFloat(math.Copysign(0.5, x))).Int(nil)
	return n
}

// checkSize refuses CKKS values that, at a scale, would wrap around a level's modulus or overflow a float64.
func (s *Scheme[V]) checkSize(scale rlwe.Scale, level int, values ...V) error {
	const maxBits = 960 // Chebyshev's coefficients may double for each bit of the degree
	room := new(big.Float).SetInt(s.parameters.RingQ().ModulusAtLevel[level])
	limit, _ := room.Quo(room, &scale.Value).Float64()
	limit = min(limit/2, math.Ldexp(1, maxBits-max(scale.Value.MantExp(nil), 0)))
	numbers, _ := any(values).([]complex128)
	for i, z := range numbers {
		if cmplx.IsInf(z) || cmplx.IsNaN(z) {
			return errs.BadArgument("value %d is %v", i, z)
		} else if max(math.Abs(real(z)), math.Abs(imag(z))) > limit {
			return fmt.Errorf("%w: value %d is too large: level %d has room for %.3g at this scale", fhe.ErrNoLevel, i, level, limit)
		}
	}
	return nil
}
