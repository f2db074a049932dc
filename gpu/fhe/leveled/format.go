package leveled

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/ring"
	"github.com/tuneinsight/lattigo/v6/ring/ringqp"

	"github.com/puregpu/puregpu/gpu/fhe/internal/stored"
	"github.com/puregpu/puregpu/internal/errs"
)

// A stored object has the parameters' fingerprint, a header if it needs one, and the rows of its polynomials.

type ciphertextHeader struct {
	Polynomials, Limbs, LogRows, LogColumns uint16
	IsBatched, IsBitReversed                uint16
	// The scale is Mantissa, a big-endian fraction, times 2^Exponent.
	Exponent int32
	Mantissa [scaleBits / 8]byte
}

const scaleBits = 128

// keyHeader comes before each key of a set, in rising order of Galois.
type keyHeader struct{ Galois, Limbs uint32 }

func rowsOf(polynomials ...ringqp.Poly) (rows [][]uint64) {
	for _, p := range polynomials {
		rows = append(append(rows, p.Q.Coeffs...), p.P.Coeffs...)
	}
	return rows
}

func (k switchingKey) polynomials() (all []ringqp.Poly) {
	for _, digit := range k.Value {
		all = append(all, digit[0]...)
	}
	return all
}

func polynomialsOf(overQ []ring.Poly) []ringqp.Poly {
	all := make([]ringqp.Poly, len(overQ))
	for i, p := range overQ {
		all[i].Q = p
	}
	return all
}

func appendRows(parts []any, polynomials ...ringqp.Poly) []any {
	for _, row := range rowsOf(polynomials...) {
		parts = append(parts, row)
	}
	return parts
}

func bit(b bool) uint16 {
	if b {
		return 1
	}
	return 0
}

// Marshal serialises a *rlwe.Ciphertext, *rlwe.SecretKey, *rlwe.PublicKey or *rlwe.MemEvaluationKeySet.
// Unlike Lattigo's own, the format has a version and a checksum, and names its parameters.
func (s *Scheme[V]) Marshal(object any) ([]byte, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	parts := []any{s.id[:]}
	switch object := object.(type) {
	case *rlwe.Ciphertext:
		if err := s.checkCiphertext(object); err != nil {
			return nil, err
		}
		return stored.Seal(stored.Ciphertext, appendRows(append(parts, headerOf(object)), polynomialsOf(object.Value)...)...), nil
	case *rlwe.SecretKey:
		if err := s.checkSecretKey(object); err != nil {
			return nil, err
		}
		return stored.Seal(stored.SecretKey, appendRows(parts, object.Value)...), nil
	case *rlwe.PublicKey:
		if err := s.checkPublicKey(object); err != nil {
			return nil, err
		}
		return stored.Seal(stored.PublicKey, appendRows(parts, object.Value...)...), nil
	case *rlwe.MemEvaluationKeySet:
		keys, err := s.listKeys(object)
		if err != nil {
			return nil, err
		}
		for _, key := range keys {
			parts = appendRows(append(parts, keyHeader{uint32(key.galois), uint32(key.limbs())}), key.polynomials()...)
		}
		return stored.Seal(stored.GenerateEvaluationKeys, parts...), nil
	}
	return nil, errs.BadArgument("a %T cannot be serialised", object)
}

func headerOf(c *rlwe.Ciphertext) ciphertextHeader {
	fraction := new(big.Float)
	h := ciphertextHeader{
		Polynomials: uint16(len(c.Value)), Limbs: uint16(c.Level() + 1), LogRows: uint16(c.LogDimensions.Rows), LogColumns: uint16(c.LogDimensions.Cols),
		IsBatched: bit(c.IsBatched), IsBitReversed: bit(c.IsBitReversed), Exponent: int32(c.Scale.Value.MantExp(fraction)),
	}
	mantissa, _ := fraction.SetMantExp(fraction, scaleBits).Int(nil)
	mantissa.FillBytes(h.Mantissa[:])
	return h
}

// Unmarshal reads what Marshal gave into an object of the same type, which is unchanged on
// an error. It trusts nothing in the bytes, and allocates little more than their size.
func (s *Scheme[V]) Unmarshal(data []byte, object any) error {
	switch object := object.(type) {
	case *rlwe.Ciphertext:
		return unmarshal(s, stored.Ciphertext, data, object, (*reader[V]).ciphertext)
	case *rlwe.SecretKey:
		return unmarshal(s, stored.SecretKey, data, object, func(r *reader[V]) (key rlwe.SecretKey) {
			key.Value = r.polyQP(s.parameters.QCount())
			return key
		})
	case *rlwe.PublicKey:
		return unmarshal(s, stored.PublicKey, data, object, func(r *reader[V]) (key rlwe.PublicKey) {
			key.Value = r.pair(s.parameters.QCount())
			return key
		})
	case *rlwe.MemEvaluationKeySet:
		return unmarshal(s, stored.GenerateEvaluationKeys, data, object, (*reader[V]).keys)
	}
	return errs.BadArgument("a %T cannot be read into", object)
}

func unmarshal[V Slot, T any](s *Scheme[V], kind stored.Kind, data []byte, object *T, read func(*reader[V]) T) error {
	if err := s.check(); err != nil || object == nil {
		return cmp.Or(err, errs.BadArgument("there is nothing to read into"))
	}
	r := &reader[V]{Scheme: s}
	r.data, r.err = stored.Open(kind, data)
	var id fingerprint
	if r.take(&id) && id != s.id {
		return mismatch("the object was made under other parameters")
	}
	value := read(r)
	if r.require(len(r.data) == 0, "it has bytes left over") {
		*object = value
	}
	return r.err
}

// reader does nothing after its first error.
type reader[V Slot] struct {
	*Scheme[V]
	data []byte
	err  error
}

func (r *reader[V]) take(part any) bool {
	if r.err == nil {
		r.data, r.err = stored.Take(r.data, part)
	}
	return r.err == nil
}

func (r *reader[V]) require(condition bool, otherwise string) bool {
	if r.err == nil && !condition {
		r.err = stored.Damaged("%s", otherwise)
	}
	return r.err == nil
}

func (r *reader[V]) poly(primes []uint64) (p ring.Poly) {
	for i := 0; i < len(primes) && r.err == nil; i++ {
		row := make([]uint64, r.parameters.N())
		if p.Coeffs = append(p.Coeffs, row); r.take(row) {
			r.require(slices.Max(row) < primes[i], "a residue is not below its prime")
		}
	}
	return p
}

func (r *reader[V]) polyQP(limbs int) ringqp.Poly {
	return ringqp.Poly{Q: r.poly(r.parameters.Q()[:limbs]), P: r.poly(r.parameters.P())}
}

func (r *reader[V]) pair(limbs int) rlwe.VectorQP {
	return rlwe.VectorQP{r.polyQP(limbs), r.polyQP(limbs)}
}

func (r *reader[V]) ciphertext() (c rlwe.Ciphertext) {
	var h ciphertextHeader
	if r.take(&h); !r.require(h.Polynomials <= 3 && int(h.Limbs) <= r.parameters.QCount(), "it has too many polynomials or limbs") {
		return c
	}
	scale := r.parameters.NewScale(1)
	scale.Value.SetMantExp(new(big.Float).SetPrec(scaleBits).SetInt(new(big.Int).SetBytes(h.Mantissa[:])), int(h.Exponent)-scaleBits)
	c.MetaData = &rlwe.MetaData{CiphertextMetaData: rlwe.CiphertextMetaData{IsNTT: true}, PlaintextMetaData: rlwe.PlaintextMetaData{
		Scale: scale, LogDimensions: ring.Dimensions{Rows: int(h.LogRows), Cols: int(h.LogColumns)}, IsBatched: h.IsBatched != 0, IsBitReversed: h.IsBitReversed != 0,
	}}
	for range h.Polynomials {
		c.Value = append(c.Value, r.poly(r.parameters.Q()[:h.Limbs]))
	}
	r.require(r.checkCiphertext(&c) == nil && headerOf(&c) == h, "its header is that of no ciphertext")
	return c
}

func (r *reader[V]) keys() rlwe.MemEvaluationKeySet {
	set, order := rlwe.NewMemEvaluationKeySet(nil), uint64(r.parameters.NthRoot())
	for least := uint64(0); len(r.data) > 0; {
		var h keyHeader
		r.take(&h)
		galois, limbs := uint64(h.Galois), int(h.Limbs)
		isElement := galois == relinearization || galois%2 == 1 && galois < order
		if !r.require(isElement && galois >= least && limbs > 0 && limbs <= r.parameters.QCount(), "a key's header is impossible") {
			break
		}
		var key rlwe.EvaluationKey
		for range r.digits(limbs) {
			key.Value = append(key.Value, []rlwe.VectorQP{r.pair(limbs)})
		}
		if least = galois + 1; galois == relinearization {
			set.RelinearizationKey = &rlwe.RelinearizationKey{EvaluationKey: key}
		} else {
			set.GaloisKeys[galois] = &rlwe.GaloisKey{GaloisElement: galois, NthRoot: order, EvaluationKey: key}
		}
	}
	return *set
}
