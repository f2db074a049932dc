package leveled

import (
	"cmp"
	"slices"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"

	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/parallel"
)

// GenerateKeys returns a new secret key, and a public key that encrypts for it.
func (s *Scheme[V]) GenerateKeys() (*rlwe.SecretKey, *rlwe.PublicKey, error) {
	if err := s.check(); err != nil {
		return nil, nil, err
	}
	secret, public := rlwe.NewKeyGenerator(s.parameters).GenKeyPairNew()
	return secret, public, nil
}

// KeyOptions says which keys an evaluator needs besides that for relinearisation.
type KeyOptions struct {
	// Rotations are steps to the left, such as those of [SumRotations] and [MatrixRotations].
	Rotations   []int
	Conjugation bool
}

// GenerateEvaluationKeys returns the public keys that an evaluator needs.
func (s *Scheme[V]) GenerateEvaluationKeys(secret *rlwe.SecretKey, options KeyOptions) (*rlwe.MemEvaluationKeySet, error) {
	if err := s.checkSecretKey(secret); err != nil {
		return nil, err
	}
	elements := s.parameters.GaloisElements(options.Rotations)
	if options.Conjugation {
		elements = append(elements, s.conjugation())
	}
	slices.Sort(elements)
	elements = slices.DeleteFunc(slices.Compact(elements), func(galois uint64) bool { return galois == 1 })
	keys := make([]*rlwe.GaloisKey, len(elements))
	parallel.For(len(keys), 1, func(start, end int) {
		copy(keys[start:], rlwe.NewKeyGenerator(s.parameters).GenGaloisKeysNew(elements[start:end], secret))
	})
	return rlwe.NewMemEvaluationKeySet(rlwe.NewKeyGenerator(s.parameters).GenRelinearizationKeyNew(secret), keys...), nil
}

func (s *Scheme[V]) conjugation() uint64 { return uint64(s.parameters.NthRoot() - 1) }

func (s *Scheme[V]) checkValues(values []V, meta *rlwe.MetaData, level int) error {
	if len(values) > meta.Slots() {
		return errs.BadArgument("%d values do not fit %d slots", len(values), meta.Slots())
	}
	return s.checkSize(meta.Scale, level, values...)
}

func (s *Scheme[V]) encode(values []V, meta rlwe.MetaData, level int) (*rlwe.Plaintext, error) {
	if err := s.checkValues(values, &meta, level); err != nil {
		return nil, err
	}
	plain := rlwe.NewPlaintext(s.parameters, level)
	plain.MetaData = &meta
	return plain, s.encoder.Encode(values, plain)
}

// Encrypt returns a ciphertext at the top level, under a secret or a public key. Slots past the values hold zero.
func (s *Scheme[V]) Encrypt(key rlwe.EncryptionKey, values []V) (*rlwe.Ciphertext, error) {
	err := s.check()
	if secret, ok := key.(*rlwe.SecretKey); ok {
		err = s.checkSecretKey(secret)
	} else if public, _ := key.(*rlwe.PublicKey); err == nil {
		err = s.checkPublicKey(public)
	}
	if err != nil {
		return nil, err
	}
	plain, err := s.encode(values, rlwe.MetaData{
		PlaintextMetaData:  rlwe.PlaintextMetaData{Scale: s.parameters.DefaultScale(), LogDimensions: s.dimensions, IsBatched: true},
		CiphertextMetaData: rlwe.CiphertextMetaData{IsNTT: true},
	}, s.parameters.MaxLevel())
	if err != nil {
		return nil, err
	}
	return rlwe.NewEncryptor(s.parameters, key).EncryptNew(plain)
}

// Decrypt returns every slot. Under CKKS the values' errors tell of the secret key: do not give them out unrounded.
func (s *Scheme[V]) Decrypt(secret *rlwe.SecretKey, c *rlwe.Ciphertext) ([]V, error) {
	if err := s.checkSecretKey(secret); err != nil {
		return nil, err
	}
	if err := s.checkCiphertext(c); err != nil || !c.IsBatched {
		return nil, cmp.Or(err, errs.BadArgument("the ciphertext holds coefficients, not slots"))
	}
	values := make([]V, c.Slots())
	if err := s.encoder.Decode(rlwe.NewDecryptor(s.parameters, secret).DecryptNew(c), values); err != nil {
		return nil, err
	}
	return values, nil
}
