package lattice

import (
	"github.com/cloudflare/circl/kem"
	"github.com/cloudflare/circl/kem/mlkem/mlkem1024"
	"github.com/cloudflare/circl/kem/mlkem/mlkem512"
	"github.com/cloudflare/circl/kem/mlkem/mlkem768"

	"github.com/puregpu/puregpu/internal/kernels/mlkem"
)

// seedSize is that of the seeds, the hashes and the secrets of ML-KEM, and of the short seeds of ML-DSA.
const seedSize = 32

type kemSet struct {
	mlkem.Params
	Sizes
	eta1    uint32
	library kem.Scheme
}

func newKEMSet(set MLKEMSet) *kemSet {
	var s *kemSet
	switch set {
	case MLKEM512:
		s = &kemSet{Params: mlkem.Params{K: 2, DU: 10, DV: 4}, eta1: 3, library: mlkem512.Scheme()}
	case MLKEM768:
		s = &kemSet{Params: mlkem.Params{K: 3, DU: 10, DV: 4}, eta1: 2, library: mlkem768.Scheme()}
	case MLKEM1024:
		s = &kemSet{Params: mlkem.Params{K: 4, DU: 11, DV: 5}, eta1: 2, library: mlkem1024.Scheme()}
	default:
		return nil
	}
	s.Sizes = Sizes{
		Seed: s.library.SeedSize(), PublicKey: s.library.PublicKeySize(), PrivateKey: s.library.PrivateKeySize(),
		Ciphertext: s.library.CiphertextSize(), SharedSecret: s.library.SharedKeySize(),
	}
	return s
}

// The methods that CIRCL's keys have at every set, and that write in place.
type (
	kemPrivateKey interface {
		Pack(key []byte)
		DecapsulateTo(secret, ciphertext []byte)
	}
	kemPublicKey interface {
		EncapsulateTo(ciphertext, secret, randomness []byte)
	}
)

func (s *kemSet) generation() generation {
	return generation{Sizes: s.Sizes, publicAt: s.vectorSize(), operation: operation{
		name: s.library.Name() + " keys", keySize: s.Seed, resultSize: s.PrivateKey, onDevice: s.generateOnDevice,
		onHost: func(seed []byte) (hostStep, error) {
			return func(result []byte, _ item) error {
				_, private := s.library.DeriveKeyPair(seed)
				private.(kemPrivateKey).Pack(result)
				return nil
			}, nil
		},
	}}
}

// encapsulation gives the secret, and then the ciphertext.
func (s *kemSet) encapsulation() operation {
	return operation{
		name: s.library.Name() + " encapsulation", keySize: s.PublicKey, randomSize: seedSize, resultSize: seedSize + s.Ciphertext,
		fault: ErrInvalidKey, onDevice: s.encapsulateOnDevice,
		onHost: func(key []byte) (hostStep, error) {
			public, err := s.library.UnmarshalBinaryPublicKey(key)
			if err != nil {
				return nil, ErrInvalidKey
			}
			return func(result []byte, in item) error {
				public.(kemPublicKey).EncapsulateTo(result[seedSize:], result[:seedSize], in.randomness)
				return nil
			}, nil
		},
	}
}

func (s *kemSet) decapsulation() operation {
	return operation{
		name: s.library.Name() + " decapsulation", keySize: s.PrivateKey, inputSize: s.Ciphertext, resultSize: seedSize,
		badInput: ErrInvalidCiphertext, fault: ErrInvalidKey, onDevice: s.decapsulateOnDevice,
		onHost: func(key []byte) (hostStep, error) {
			private, err := s.library.UnmarshalBinaryPrivateKey(key)
			if err != nil {
				return nil, ErrInvalidKey
			}
			return func(result []byte, in item) error {
				private.(kemPrivateKey).DecapsulateTo(result, in.input)
				return nil
			}, nil
		},
	}
}
