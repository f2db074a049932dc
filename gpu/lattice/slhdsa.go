package lattice

import (
	"bytes"
	"crypto/rand"
	"strings"

	library "github.com/cloudflare/circl/sign/slhdsa"
	"golang.org/x/crypto/cryptobyte"

	"github.com/puregpu/puregpu/internal/kernels/slhdsa"
)

// SLHDSASet is a parameter set of SLH-DSA. Those that end in s have small signatures, and those that end in f fast ones.
type SLHDSASet int

// The parameter sets of FIPS 205.
//
//nolint:revive // without the underscore, SHAKE128s would name another function, and SHA2128s nothing
const (
	SHA2_128s SLHDSASet = iota + 1
	SHAKE_128s
	SHA2_128f
	SHAKE_128f
	SHA2_192s
	SHAKE_192s
	SHA2_192f
	SHAKE_192f
	SHA2_256s
	SHAKE_256s
	SHA2_256f
	SHAKE_256f
)

// String returns the standard's name, such as "SLH-DSA-SHA2-128s".
func (s SLHDSASet) String() string {
	return nameOf(s, "SLH-DSA",
		"SHA2-128s", "SHAKE-128s", "SHA2-128f", "SHAKE-128f", "SHA2-192s", "SHAKE-192s",
		"SHA2-192f", "SHAKE-192f", "SHA2-256s", "SHAKE-256s", "SHA2-256f", "SHAKE-256f")
}

// slhParams has an entry for each pair of sets.
var slhParams = [...]slhdsa.Params{
	{Words: 4, Layers: 7, Height: 9, K: 14, A: 12},
	{Words: 4, Layers: 22, Height: 3, K: 33, A: 6},
	{Words: 6, Layers: 7, Height: 9, K: 17, A: 14},
	{Words: 6, Layers: 22, Height: 3, K: 33, A: 8},
	{Words: 8, Layers: 8, Height: 8, K: 22, A: 14},
	{Words: 8, Layers: 17, Height: 4, K: 35, A: 9},
}

// SLHDSA returns the signatures of a parameter set. With an unknown one, every call fails.
// Only the length of a key is checked.
func (o Ops) SLHDSA(set SLHDSASet) Signer {
	id, err := library.IDByName(set.String())
	if err != nil {
		return Signer{queue: o.queue}
	}
	s := &slhSet{Params: slhParams[(set-SHA2_128s)/2], id: id, usesSHA2: (set-SHA2_128s)%2 == 0}
	s.n = wordSize * int(s.Words)
	s.Sizes = Sizes{Seed: 3 * s.n, PublicKey: 2 * s.n, PrivateKey: 4 * s.n, Signature: wordSize * int(s.SignatureWords())}
	return Signer{o.queue, s}
}

// Under Auto, these make a GPU worth trying for two keys or signatures, and for one that takes the CPU most of a second.
const (
	slowWeight    = 8
	slowestWeight = 16
)

type slhSet struct {
	slhdsa.Params
	Sizes
	n        int
	id       library.ID
	usesSHA2 bool
}

func (s *slhSet) sizes() Sizes { return s.Sizes }

func (s *slhSet) generation() generation {
	return generation{Sizes: s.Sizes, publicAt: s.PrivateKey - s.PublicKey, operation: operation{
		name: s.id.String() + " keys", keySize: s.Seed, resultSize: s.PrivateKey, weight: slowWeight, onDevice: s.generateOnDevice,
		onHost: func(seed []byte) (hostStep, error) {
			return func(result []byte, _ item) error {
				_, private, err := library.GenerateKey(bytes.NewReader(seed), s.id)
				if err != nil {
					return err
				}
				return private.Marshal(cryptobyte.NewFixedBuilder(result[:0]))
			}, nil
		},
	}}
}

func (s *slhSet) signing(options SignOptions) operation {
	op := operation{
		name: s.id.String() + " signing", keySize: s.PrivateKey, resultSize: s.Signature, weight: slowWeight, onDevice: s.signOnDevice,
		onHost: func(key []byte) (hostStep, error) {
			private := &library.PrivateKey{ID: s.id}
			if private.UnmarshalBinary(key) != nil {
				return nil, ErrInvalidKey
			}
			return func(result []byte, in item) error {
				random := rand.Reader
				if options.Deterministic {
					random = bytes.NewReader(key[2*s.n:]) // PK.seed
				} else if in.randomness != nil {
					random = bytes.NewReader(in.randomness)
				}
				signature, err := library.SignRandomized(private, random, library.NewMessage(in.message), in.context)
				copy(result, signature)
				return err
			}, nil
		},
	}
	if !options.Deterministic {
		op.randomSize = s.n
	}
	if strings.HasSuffix(s.id.String(), "s") {
		op.weight = slowestWeight
	}
	return op
}

func (s *slhSet) verification() operation {
	return verificationOf(s.id.String(), s.Sizes, s.verifyOnDevice, func(key []byte) (func(item) bool, error) {
		public := &library.PublicKey{ID: s.id}
		return func(in item) bool {
			return library.Verify(public, library.NewMessage(in.message), in.input, in.context)
		}, public.UnmarshalBinary(key)
	})
}
