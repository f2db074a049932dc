package crypto

import (
	"crypto/ed25519"

	"golang.org/x/crypto/sha3"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/signature"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/verify"
)

// Curve names a curve for ECDSA.
type Curve int

// The curves.
const (
	Secp256k1 Curve = iota + 1
	P256
)

// ECDSAOptions adjusts VerifyECDSA. The zero value follows FIPS 186.
type ECDSAOptions struct {
	// RequireLowS refuses an s above half the group's order, as Bitcoin and Ethereum do in transactions.
	RequireLowS bool
	// DER takes signatures in strict ASN.1, as crypto/ecdsa.SignASN1 writes them. Parsing them is a host step.
	DER bool
}

// VerifyECDSA returns a verdict for each signature. Keys are SEC 1 points,
// compressed or not. A signature is r and then s, 32 bytes each. A digest has at
// least one byte, and only its first 32 count. What is malformed is false.
func (o Ops) VerifyECDSA(curve Curve, keys, digests, signatures [][]byte, options ECDSAOptions) ([]bool, error) {
	return verdictsOf(o.queue.For("VerifyECDSA"), ecdsaScheme(curve, options), keys, digests, signatures)
}

// VerifyECDSATensor is VerifyECDSA on Uint8 tensors of the shapes [n, 33 or 65],
// [n, 32] and [n, 64]. It gives n Bools. A row of 65 may start with a compressed key.
func (o Ops) VerifyECDSATensor(curve Curve, keys, digests, signatures *device.Tensor, options ECDSAOptions) (*device.Tensor, error) {
	s := ecdsaScheme(curve, options)
	if options.DER {
		s.err = errs.BadArgument("signatures in DER have no fixed width")
	}
	if shape := keys.Shape(); len(shape) == 2 && shape[1] == verify.CompressedSize {
		s.KeyWidth = shape[1]
	}
	return s.onTensors(o.queue.For("VerifyECDSATensor"), keys, digests, signatures)
}

func ecdsaScheme(curve Curve, options ECDSAOptions) *scheme {
	s := &scheme{
		Batch:          signature.Batch{Scheme: signature.ECDSA, RequireLowS: options.RequireLowS, KeyWidth: verify.UncompressedSize},
		signatureWidth: pairSize, resultSize: 1, der: options.DER, kernels: secp256k1Kernels(),
	}
	check := verify.Secp256k1
	if curve == P256 {
		check, s.kernels = verify.P256, p256Kernels()
	} else if curve != Secp256k1 {
		s.err = errs.BadArgument("%d is no curve", curve)
	}
	s.check = func(result, key, digest, pair []byte) {
		if key[0] != uncompressedTag {
			key = key[:verify.CompressedSize]
		}
		setVerdict(result, check(key, (*[numberSize]byte)(digest), (*[pairSize]byte)(pair), options.RequireLowS))
	}
	return s
}

// ErrInvalidSignature says that a signature, or its digest, gives no key. It wraps ErrInvalidArgument.
var ErrInvalidSignature = errs.Reason("the signature gives no key")

// Recovered is the key that made a signature, or why there is none.
type Recovered struct {
	// Key is an uncompressed SEC 1 point, and zeros with an error.
	Key [65]byte
	// Err is nil or ErrInvalidSignature.
	Err error
}

// Address returns the key's Ethereum address, or ErrInvalidSignature if there is no key.
func (r Recovered) Address() ([20]byte, error) {
	if r.Key[0] != uncompressedTag {
		return [20]byte{}, ErrInvalidSignature
	}
	hash := sha3.NewLegacyKeccak256()
	hash.Write(r.Key[1:])
	return [20]byte(hash.Sum(nil)[12:]), nil
}

// RecoverOptions adjusts RecoverSecp256k1. The zero value follows Ethereum's ecrecover.
type RecoverOptions struct {
	// RequireLowS refuses an s above half the group's order, as Ethereum does in transactions.
	RequireLowS bool
	// ZeroBasedV takes a v of 0 or 1, as in typed transactions, in place of 27 or 28.
	ZeroBasedV bool
}

// RecoverSecp256k1 returns the key that made each signature on a digest of 32
// bytes. A signature is r and s, 32 bytes each, and then the byte v.
func (o Ops) RecoverSecp256k1(digests, signatures [][]byte, options RecoverOptions) ([]Recovered, error) {
	keys := make([][verify.UncompressedSize]byte, len(digests))
	if err := recoveryScheme(options).onSlices(o.queue.For("RecoverSecp256k1"), device.Bytes(keys), nil, digests, signatures); err != nil {
		return nil, err
	}
	results := make([]Recovered, len(keys))
	parallel.For(len(keys), 1<<14, func(start, end int) {
		for i := start; i < end; i++ {
			if results[i].Key = keys[i]; keys[i][0] != uncompressedTag {
				results[i].Err = ErrInvalidSignature
			}
		}
	})
	return results, nil
}

// RecoverSecp256k1Tensor is RecoverSecp256k1 on Uint8 tensors of the shapes [n, 32] and [n, 65].
// It gives [n, 65], with zeros where there is no key.
func (o Ops) RecoverSecp256k1Tensor(digests, signatures *device.Tensor, options RecoverOptions) (*device.Tensor, error) {
	return recoveryScheme(options).onTensors(o.queue.For("RecoverSecp256k1Tensor"), nil, digests, signatures)
}

func recoveryScheme(options RecoverOptions) *scheme {
	evenV := byte(27)
	if options.ZeroBasedV {
		evenV = 0
	}
	return &scheme{
		Batch:          signature.Batch{Scheme: signature.Recovery, RequireLowS: options.RequireLowS, EvenV: uint32(evenV)},
		signatureWidth: pairSize + 1, resultSize: verify.UncompressedSize, kernels: secp256k1Kernels(),
		check: func(result, _, digest, pair []byte) {
			*(*[verify.UncompressedSize]byte)(result) = verify.Recover((*[numberSize]byte)(digest), (*[pairSize]byte)(pair), pair[pairSize]-evenV, options.RequireLowS)
		},
	}
}

// VerifyBIP340 returns a verdict for each Schnorr signature of 64 bytes, under a
// key of 32. What is malformed is false. A message over 256 KiB is a host step.
func (o Ops) VerifyBIP340(keys, messages, signatures [][]byte) ([]bool, error) {
	return verdictsOf(o.queue.For("VerifyBIP340"), bip340Scheme(), keys, messages, signatures)
}

// VerifyBIP340Tensor is VerifyBIP340 on Uint8 tensors of the shapes [n, 32], [n, length] and [n, 64]. It gives n Bools.
// On a GPU, messages over 4 MiB are ErrNotSupported.
func (o Ops) VerifyBIP340Tensor(keys, messages, signatures *device.Tensor) (*device.Tensor, error) {
	return bip340Scheme().onTensors(o.queue.For("VerifyBIP340Tensor"), keys, messages, signatures)
}

func bip340Scheme() *scheme {
	s := hashingScheme(signature.BIP340, secp256k1Kernels(), verify.BIP340)
	s.Challenge = bip340Challenge()
	return s
}

// Ed25519Options adjusts VerifyEd25519. The zero value accepts exactly what crypto/ed25519 accepts.
type Ed25519Options struct {
	// ZIP215 takes Zcash's rules, on which many chains agree: they also accept a
	// non-canonical R, and an equation that holds only times the cofactor.
	ZIP215 bool
}

// VerifyEd25519 returns a verdict for each signature of 64 bytes, under a key of
// 32. What is malformed is false. A message over 256 KiB is a host step.
func (o Ops) VerifyEd25519(keys, messages, signatures [][]byte, options Ed25519Options) ([]bool, error) {
	return verdictsOf(o.queue.For("VerifyEd25519"), ed25519Scheme(options), keys, messages, signatures)
}

// VerifyEd25519Tensor is VerifyEd25519 on Uint8 tensors of the shapes [n, 32], [n, length] and [n, 64]. It gives n Bools.
// On a GPU, messages over 4 MiB are ErrNotSupported.
func (o Ops) VerifyEd25519Tensor(keys, messages, signatures *device.Tensor, options Ed25519Options) (*device.Tensor, error) {
	return ed25519Scheme(options).onTensors(o.queue.For("VerifyEd25519Tensor"), keys, messages, signatures)
}

func ed25519Scheme(options Ed25519Options) *scheme {
	if options.ZIP215 {
		return hashingScheme(signature.ZIP215, ed25519Kernels(), verify.ZIP215)
	}
	return hashingScheme(signature.Ed25519, ed25519Kernels(), func(key *[numberSize]byte, message []byte, pair *[pairSize]byte) bool {
		return ed25519.Verify(key[:], message, pair[:])
	})
}

func hashingScheme(kind signature.Scheme, kernels schemeKernels, check func(*[numberSize]byte, []byte, *[pairSize]byte) bool) *scheme {
	return &scheme{
		Batch:          signature.Batch{Scheme: kind, KeyWidth: numberSize},
		signatureWidth: pairSize, resultSize: 1, hashes: true, kernels: kernels,
		check: func(result, key, message, pair []byte) {
			setVerdict(result, check((*[numberSize]byte)(key), message, (*[pairSize]byte)(pair)))
		},
	}
}

func setVerdict(result []byte, valid bool) { device.Elements[bool](result)[0] = valid }

func verdictsOf(q device.Queue, s *scheme, keys, messages, signatures [][]byte) ([]bool, error) {
	verdicts := make([]bool, len(messages))
	if err := s.onSlices(q, device.Bytes(verdicts), keys, messages, signatures); err != nil {
		return nil, err
	}
	return verdicts, nil
}
