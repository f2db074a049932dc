package leveled

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/ring"
	"github.com/tuneinsight/lattigo/v6/ring/ringqp"

	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/internal/errs"
)

// Lattigo's objects do not name their parameters, so these checks go by their shapes.

func mismatch(format string, args ...any) error {
	return fmt.Errorf("%w: %s", fhe.ErrMismatch, fmt.Sprintf(format, args...))
}

func (s *Scheme[V]) checkPoly(what string, p ring.Poly, limbs, maxLimbs int) error {
	if len(p.Coeffs) != limbs || limbs == 0 || limbs > maxLimbs || slices.ContainsFunc(p.Coeffs, func(row []uint64) bool { return len(row) != s.parameters.N() }) {
		return mismatch("%s has another degree, or other moduli, than the parameters", what)
	}
	return nil
}

func (s *Scheme[V]) checkPolyQP(what string, p ringqp.Poly, limbs int) error {
	return cmp.Or(s.checkPoly(what, p.Q, limbs, s.parameters.QCount()), s.checkPoly(what, p.P, s.parameters.PCount(), s.parameters.PCount()))
}

func (s *Scheme[V]) checkElement(what string, el *rlwe.Element[ring.Poly], minCount, maxCount int) error {
	if el.MetaData == nil || len(el.Value) < minCount || len(el.Value) > maxCount {
		return errs.BadArgument("%s has %d polynomials, or no metadata", what, len(el.Value))
	}
	for _, p := range el.Value {
		if err := s.checkPoly(what, p, len(el.Value[0].Coeffs), s.parameters.QCount()); err != nil {
			return err
		}
	}
	if !el.IsNTT || el.IsMontgomery {
		return errs.Unsupported("%s is not a plain transform", what)
	}
	if d := el.LogDimensions; d != s.dimensions && (s.isExact() || d.Rows != 0 || d.Cols < 0 || d.Cols > s.dimensions.Cols) {
		return mismatch("%s has 2^%d rows of 2^%d slots", what, d.Rows, d.Cols)
	}
	return s.checkScale(what, el.Scale)
}

func (s *Scheme[V]) checkScale(what string, scale rlwe.Scale) error {
	const maxBits = 1 << 12
	t := new(big.Int).SetUint64(s.plainModulus)
	if scale.Value.Sign() <= 0 || scale.Value.IsInf() || scale.Value.MantExp(nil) > maxBits || scale.Value.MantExp(nil) < -maxBits ||
		s.isExact() != (scale.Mod != nil) || s.isExact() && (scale.Mod.Cmp(t) != 0 || !scale.Value.IsInt() || scale.BigInt().Cmp(t) >= 0) {
		return mismatch("%s has no scale of this scheme", what)
	}
	return nil
}

func (s *Scheme[V]) checkCiphertext(c *rlwe.Ciphertext) error {
	if c == nil {
		return errs.BadArgument("the ciphertext is nil")
	}
	return s.checkElement("the ciphertext", &c.Element, 2, 3)
}

func (s *Scheme[V]) checkSecretKey(key *rlwe.SecretKey) error {
	if err := s.check(); err != nil || key == nil {
		return cmp.Or(err, errs.BadArgument("the secret key is nil"))
	}
	return s.checkPolyQP("the secret key", key.Value, s.parameters.QCount())
}

func (s *Scheme[V]) checkPair(what string, pair rlwe.VectorQP, limbs int) error {
	if len(pair) != 2 {
		return errs.BadArgument("%s is empty, or is compressed and has to be expanded", what)
	}
	return cmp.Or(s.checkPolyQP(what, pair[0], limbs), s.checkPolyQP(what, pair[1], limbs))
}

func (s *Scheme[V]) checkPublicKey(key *rlwe.PublicKey) error {
	if key == nil {
		return errs.BadArgument("the public key is nil")
	}
	return s.checkPair("the public key", key.Value, s.parameters.QCount())
}

// switchingKey is a relinearisation key, or a Galois key.
type switchingKey struct {
	galois uint64
	*rlwe.GadgetCiphertext
}

// relinearization stands in the place of a Galois element, which is odd.
const relinearization = 0

func (k switchingKey) limbs() int { return len(k.Value[0][0][0].Q.Coeffs) }

func (s *Scheme[V]) digits(limbs int) int {
	return (limbs + s.parameters.PCount() - 1) / s.parameters.PCount()
}

// listKeys checks a set's keys, and returns them in the order of their elements.
func (s *Scheme[V]) listKeys(set rlwe.EvaluationKeySet) (keys []switchingKey, err error) {
	if inMemory, ok := set.(*rlwe.MemEvaluationKeySet); set == nil || ok && inMemory == nil {
		return nil, nil
	}
	if key, err := set.GetRelinearizationKey(); err == nil && key != nil {
		keys = append(keys, switchingKey{relinearization, &key.GadgetCiphertext})
	}
	for _, galois := range slices.Sorted(slices.Values(set.GetGaloisKeysList())) {
		key, err := set.GetGaloisKey(galois)
		if err != nil || key == nil || galois%2 == 0 || galois >= uint64(s.parameters.NthRoot()) || key.GaloisElement != galois {
			return nil, mismatch("the set has no proper key for the Galois element %d", galois)
		}
		keys = append(keys, switchingKey{galois, &key.GadgetCiphertext})
	}
	for _, key := range keys {
		if err := s.checkSwitchingKey(key); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

func (s *Scheme[V]) checkSwitchingKey(key switchingKey) error {
	if key.BaseTwoDecomposition != 0 {
		return errs.Unsupported("keys with a decomposition in base two")
	}
	for _, digit := range key.Value {
		if len(digit) != 1 || len(digit[0]) == 0 {
			return mismatch("an evaluation key has an empty digit")
		}
		if err := s.checkPair("an evaluation key", digit[0], key.limbs()); err != nil {
			return err
		}
	}
	if len(key.Value) == 0 || len(key.Value) != s.digits(key.limbs()) {
		return mismatch("an evaluation key has %d digits", len(key.Value))
	}
	return nil
}
