package lattice

import (
	"cmp"
	"errors"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
)

// Signer is ML-DSA or SLH-DSA at one parameter set, in the pure mode, which signs a message and not its hash.
//
// Drawing seeds and randomness from crypto/rand is a host step, and so is all of an item whose message is over 256 KiB.
type Signer struct {
	queue  device.Queue
	scheme scheme
}

type scheme interface {
	sizes() Sizes
	generation() generation
	signing(options SignOptions) operation
	verification() operation
}

// Sizes returns the lengths of the set's values.
func (s Signer) Sizes() Sizes {
	if s.scheme == nil {
		return Sizes{}
	}
	return s.scheme.sizes()
}

// GenerateKey returns a new pair of keys.
func (s Signer) GenerateKey() (KeyPair, error) {
	q := s.queue.For("GenerateKey")
	pairs, err := generateKeys(q, s.scheme, 1)
	return only(q, pairs, err)
}

// GenerateKeyBatch returns count new pairs of keys.
func (s Signer) GenerateKeyBatch(count int) ([]KeyPair, error) {
	return generateKeys(s.queue.For("GenerateKeyBatch"), s.scheme, count)
}

// DeriveKey returns the keys of a seed: ξ for ML-DSA, and SK.seed, SK.prf and PK.seed for SLH-DSA.
func (s Signer) DeriveKey(seed []byte) (KeyPair, error) {
	q := s.queue.For("DeriveKey")
	pairs, err := deriveKeys(q, s.scheme, [][]byte{seed})
	return only(q, pairs, err)
}

// DeriveKeyBatch is DeriveKey for each seed.
func (s Signer) DeriveKeyBatch(seeds [][]byte) ([]KeyPair, error) {
	return deriveKeys(s.queue.For("DeriveKeyBatch"), s.scheme, seeds)
}

// SignOptions changes signing. The zero value is hedged, with an empty context.
type SignOptions struct {
	// Context is up to 255 bytes that the verifier must give too. Contexts, in its place, has one for each item.
	Context  []byte
	Contexts [][]byte
	// Deterministic uses no randomness. The standards advise against that where faults or side channels are a concern.
	Deterministic bool
	// Randomness is for known-answer tests. It has each item's rnd or opt_rand, in place of crypto/rand's.
	Randomness [][]byte
}

// Signed is a signature, or why there is none.
type Signed struct {
	Signature []byte
	// Err is nil, ErrInvalidKey, ErrInvalidContext or ErrInvalidRandomness.
	Err error
}

func (s Signed) failure() error { return s.Err }

// Sign returns the signature of a message.
func (s Signer) Sign(privateKey, message []byte, options SignOptions) ([]byte, error) {
	q := s.queue.For("Sign")
	results, err := s.sign(q, [][]byte{privateKey}, [][]byte{message}, options)
	result, err := only(q, results, err)
	return result.Signature, err
}

// SignBatch is Sign for each message. There is a key for each, or one for all.
func (s Signer) SignBatch(privateKeys, messages [][]byte, options SignOptions) ([]Signed, error) {
	return s.sign(s.queue.For("SignBatch"), privateKeys, messages, options)
}

func (s Signer) sign(q device.Queue, keys, messages [][]byte, options SignOptions) ([]Signed, error) {
	if s.scheme == nil {
		return nil, unknownSet(q)
	}
	in := &items{count: len(messages), keys: keys, messages: messages, randomness: options.Randomness}
	err := in.setContexts(options.Context, options.Contexts)
	if options.Randomness != nil && options.Deterministic {
		err = errs.BadArgument("a deterministic signature takes no randomness")
	} else if options.Randomness != nil {
		err = cmp.Or(err, checkCount("random strings", options.Randomness, in.count))
	}
	if err != nil {
		return nil, q.Fail(err)
	}
	return run(q, s.scheme.signing(options), in, func(_ int, result []byte, err error) Signed {
		if err != nil {
			return Signed{Err: err}
		}
		return Signed{Signature: result}
	})
}

func (in *items) setContexts(forAll []byte, forEach [][]byte) error {
	if in.contexts = forEach; forEach == nil {
		in.contexts = [][]byte{forAll}
		return nil
	} else if len(forAll) > 0 {
		return errs.BadArgument("the options have both Context and Contexts")
	}
	return checkCount("contexts", forEach, in.count)
}

// VerifyOptions changes verification. The zero value has an empty context.
type VerifyOptions struct {
	// Context is the signer's. Contexts, in its place, has one for each item.
	Context  []byte
	Contexts [][]byte
	// Internal is for known-answer tests. It selects the standard's internal function, which puts nothing before the message.
	Internal bool
}

// Verdict says whether a signature is valid, or why it could not be checked.
type Verdict struct {
	Valid bool
	// Err is nil, ErrInvalidKey or ErrInvalidContext. A malformed signature has no error.
	Err error
}

func (v Verdict) failure() error { return v.Err }

// Verify reports whether a signature is valid. It is false with any error.
func (s Signer) Verify(publicKey, message, signature []byte, options VerifyOptions) (bool, error) {
	q := s.queue.For("Verify")
	results, err := s.verify(q, [][]byte{publicKey}, [][]byte{message}, [][]byte{signature}, options)
	result, err := only(q, results, err)
	return result.Valid, err
}

// VerifyBatch is Verify for each message and its signature. There is a key for each, or one for all.
func (s Signer) VerifyBatch(publicKeys, messages, signatures [][]byte, options VerifyOptions) ([]Verdict, error) {
	return s.verify(s.queue.For("VerifyBatch"), publicKeys, messages, signatures, options)
}

func (s Signer) verify(q device.Queue, keys, messages, signatures [][]byte, options VerifyOptions) ([]Verdict, error) {
	if s.scheme == nil {
		return nil, unknownSet(q)
	}
	in := &items{count: len(messages), keys: keys, messages: messages, inputs: signatures, unframed: options.Internal}
	err := cmp.Or(checkCount("signatures", signatures, in.count), in.setContexts(options.Context, options.Contexts))
	if options.Internal && (len(options.Context) > 0 || options.Contexts != nil) {
		err = errs.BadArgument("the internal function takes no context")
	}
	if err != nil {
		return nil, q.Fail(err)
	}
	op := s.scheme.verification()
	op.kernelsOnly = options.Internal
	return run(q, op, in, func(_ int, _ []byte, err error) Verdict {
		if errors.Is(err, errRefused) {
			return Verdict{}
		}
		return Verdict{Valid: err == nil, Err: err}
	})
}

// verificationOf fills in what all schemes' verifications share. check expands a key for the CPU.
func verificationOf(name string, sizes Sizes, onDevice func(*workspace) pipeline, check func(key []byte) (func(item) bool, error)) operation {
	return operation{
		name: name + " verification", keySize: sizes.PublicKey, inputSize: sizes.Signature,
		badInput: errRefused, fault: errRefused, public: true, onDevice: onDevice,
		onHost: func(key []byte) (hostStep, error) {
			isValid, err := check(key)
			if err != nil {
				return nil, ErrInvalidKey
			}
			return func(_ []byte, in item) error {
				if !isValid(in) {
					return errRefused
				}
				return nil
			}, nil
		},
	}
}
