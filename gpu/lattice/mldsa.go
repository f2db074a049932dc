package lattice

import (
	"encoding/binary"

	"github.com/cloudflare/circl/sign"
	"github.com/cloudflare/circl/sign/mldsa/mldsa44"
	"github.com/cloudflare/circl/sign/mldsa/mldsa65"
	"github.com/cloudflare/circl/sign/mldsa/mldsa87"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/mldsa"
)

// MLDSASet is a parameter set of ML-DSA.
type MLDSASet int

// The parameter sets of FIPS 204.
const (
	MLDSA44 MLDSASet = iota + 1
	MLDSA65
	MLDSA87
)

// String returns the standard's name, such as "ML-DSA-65".
func (s MLDSASet) String() string { return nameOf(s, "ML-DSA", "44", "65", "87") }

// MLDSA returns the signatures of a parameter set. With an unknown one, every call fails.
//
// A private key fails its check if a coefficient of s1 or s2 is out of range, or if 575 attempts give no
// signature, which for a generated key has a chance below 2^-180. Listing the messages that need
// another attempt is a host step.
func (o Ops) MLDSA(set MLDSASet) Signer {
	var s *dsaSet
	switch set {
	case MLDSA44:
		s = &dsaSet{
			Params: mldsa.NewParams(4, 4, 2, 39, 1<<17, 44, 80), challengeSize: 32,
			library: mldsa44.Scheme(), signTo: anyKey(mldsa44.SignTo), deriveTo: inPlace(mldsa44.NewKeyFromSeed),
		}
	case MLDSA65:
		s = &dsaSet{
			Params: mldsa.NewParams(6, 5, 4, 49, 1<<19, 16, 55), challengeSize: 48,
			library: mldsa65.Scheme(), signTo: anyKey(mldsa65.SignTo), deriveTo: inPlace(mldsa65.NewKeyFromSeed),
		}
	case MLDSA87:
		s = &dsaSet{
			Params: mldsa.NewParams(8, 7, 2, 60, 1<<19, 16, 75), challengeSize: 64,
			library: mldsa87.Scheme(), signTo: anyKey(mldsa87.SignTo), deriveTo: inPlace(mldsa87.NewKeyFromSeed),
		}
	default:
		return Signer{queue: o.queue}
	}
	s.Sizes = Sizes{Seed: seedSize, PublicKey: s.library.PublicKeySize(), PrivateKey: s.library.PrivateKeySize(), Signature: s.library.SignatureSize()}
	return Signer{o.queue, s}
}

// maxAttempts is where CIRCL gives up, so that all backends refuse the same keys.
const maxAttempts = 575

type dsaSet struct {
	mldsa.Params
	Sizes
	challengeSize int
	library       sign.Scheme
	signTo        signTo[sign.PrivateKey]
	deriveTo      func(public, private, seed []byte)
}

// inPlace spares the copies that CIRCL's general interface makes of a key.
func inPlace[PublicBytes, PrivateBytes any, Public interface{ Pack(*PublicBytes) }, Private interface{ Pack(*PrivateBytes) }](
	derive func(*[seedSize]byte) (Public, Private),
) func(public, private, seed []byte) {
	return func(public, private, seed []byte) {
		pk, sk := derive((*[seedSize]byte)(seed))
		pk.Pack(&device.Elements[PublicBytes](public)[0])
		sk.Pack(&device.Elements[PrivateBytes](private)[0])
	}
}

type signTo[Key any] func(key Key, message, context []byte, hedged bool, signature []byte) error

func anyKey[Key sign.PrivateKey](f signTo[Key]) signTo[sign.PrivateKey] {
	return func(key sign.PrivateKey, message, context []byte, hedged bool, signature []byte) (err error) {
		defer func() {
			switch cause := recover().(type) {
			case nil:
			case string: // CIRCL has run out of attempts
				err = ErrInvalidKey
			default:
				panic(cause)
			}
		}()
		return f(key.(Key), message, context, hedged, signature)
	}
}

func (s *dsaSet) sizes() Sizes { return s.Sizes }

// generation gives the private key, and then the public one.
func (s *dsaSet) generation() generation {
	return generation{Sizes: s.Sizes, publicAt: s.PrivateKey, operation: operation{
		name: s.library.Name() + " keys", keySize: s.Seed, resultSize: s.PrivateKey + s.PublicKey, onDevice: s.generateOnDevice,
		onHost: func(seed []byte) (hostStep, error) {
			return func(result []byte, _ item) error {
				s.deriveTo(result[s.PrivateKey:], result, seed)
				return nil
			}, nil
		},
	}}
}

func (s *dsaSet) signing(options SignOptions) operation {
	op := operation{
		name: s.library.Name() + " signing", keySize: s.PrivateKey, resultSize: s.Signature,
		fault: ErrInvalidKey, onDevice: s.signOnDevice, kernelsOnly: options.Randomness != nil,
		onHost: func(key []byte) (hostStep, error) {
			private, err := s.library.UnmarshalBinaryPrivateKey(key)
			if err != nil || !s.secretsAreInRange(key) {
				return nil, ErrInvalidKey
			}
			return func(result []byte, in item) error {
				return s.signTo(private, in.message, in.context, !options.Deterministic, result)
			}, nil
		},
	}
	if !options.Deterministic {
		op.randomSize = seedSize
	}
	return op
}

// secretsAreInRange checks s1 and s2, eight coefficients at a time, with no branch on any.
func (s *dsaSet) secretsAreInRange(key []byte) bool {
	width := s.Secret().Bits
	var ones, carries uint32 // ones has the lowest bit of every other coefficient
	for i := uint32(0); i < 8; i += 2 {
		ones |= 1 << (i * width)
	}
	mask, room := ones*(1<<width-1), ones*(1<<width-1-2*s.Eta)
	for at := dsaSeedsSize; at < dsaSeedsSize+packed(s.L+s.K, width); at += int(width) {
		word := binary.LittleEndian.Uint32(key[at:])
		carries |= (word&mask + room) | (word>>width&mask + room)
	}
	return carries&(ones<<width) == 0
}

func (s *dsaSet) verification() operation {
	return verificationOf(s.library.Name(), s.Sizes, s.verifyOnDevice, func(key []byte) (func(item) bool, error) {
		public, err := s.library.UnmarshalBinaryPublicKey(key)
		return func(in item) bool {
			return s.library.Verify(public, in.message, in.input, &sign.SignatureOpts{Context: string(in.context)})
		}, err
	})
}
