package lattice

import "github.com/puregpu/puregpu/gpu/device"

// MLKEMSet is a parameter set of ML-KEM.
type MLKEMSet int

// The parameter sets of FIPS 203.
const (
	MLKEM512 MLKEMSet = iota + 1
	MLKEM768
	MLKEM1024
)

// String returns the standard's name, such as "ML-KEM-768".
func (s MLKEMSet) String() string { return nameOf(s, "ML-KEM", "512", "768", "1024") }

// KEM is ML-KEM at one parameter set. Drawing seeds and randomness from crypto/rand is a host step.
type KEM struct {
	queue device.Queue
	set   *kemSet
}

// MLKEM returns the key exchange of a parameter set. With an unknown one, every call fails.
func (o Ops) MLKEM(set MLKEMSet) KEM { return KEM{o.queue, newKEMSet(set)} }

// Sizes returns the lengths of the set's values.
func (k KEM) Sizes() Sizes {
	if k.set == nil {
		return Sizes{}
	}
	return k.set.Sizes
}

// GenerateKey returns a new pair of keys.
func (k KEM) GenerateKey() (KeyPair, error) {
	q := k.queue.For("GenerateKey")
	pairs, err := generateKeys(q, k.set, 1)
	return only(q, pairs, err)
}

// GenerateKeyBatch returns count new pairs of keys.
func (k KEM) GenerateKeyBatch(count int) ([]KeyPair, error) {
	return generateKeys(k.queue.For("GenerateKeyBatch"), k.set, count)
}

// DeriveKey returns the keys of a seed of 64 bytes, the standard's d and z.
func (k KEM) DeriveKey(seed []byte) (KeyPair, error) {
	q := k.queue.For("DeriveKey")
	pairs, err := deriveKeys(q, k.set, [][]byte{seed})
	return only(q, pairs, err)
}

// DeriveKeyBatch is DeriveKey for each seed.
func (k KEM) DeriveKeyBatch(seeds [][]byte) ([]KeyPair, error) {
	return deriveKeys(k.queue.For("DeriveKeyBatch"), k.set, seeds)
}

// Encapsulated is a shared secret with its ciphertext, or why there is none.
type Encapsulated struct {
	Secret, Ciphertext []byte
	// Err is nil, ErrInvalidKey or ErrInvalidRandomness.
	Err error
}

func (e Encapsulated) failure() error { return e.Err }

// Encapsulate returns a new secret, and the ciphertext that gives it to the owner of a public key.
// A key with a coefficient that is not reduced fails its check.
func (k KEM) Encapsulate(publicKey []byte) (secret, ciphertext []byte, err error) {
	q := k.queue.For("Encapsulate")
	results, err := k.encapsulate(q, &items{count: 1, keys: [][]byte{publicKey}})
	result, err := only(q, results, err)
	return result.Secret, result.Ciphertext, err
}

// EncapsulateBatch is Encapsulate for each key.
func (k KEM) EncapsulateBatch(publicKeys [][]byte) ([]Encapsulated, error) {
	return k.encapsulate(k.queue.For("EncapsulateBatch"), &items{count: len(publicKeys), keys: publicKeys})
}

// EncapsulateMany is Encapsulate, count times for one key.
func (k KEM) EncapsulateMany(publicKey []byte, count int) ([]Encapsulated, error) {
	return k.encapsulate(k.queue.For("EncapsulateMany"), &items{count: count, keys: [][]byte{publicKey}})
}

// EncapsulateInternal is the standard's ML-KEM.Encaps_internal, for known-answer tests only: whoever knows
// an item's 32 bytes of randomness knows its secret. There is a key for each item, or one for all.
func (k KEM) EncapsulateInternal(publicKeys, randomness [][]byte) ([]Encapsulated, error) {
	return k.encapsulate(k.queue.For("EncapsulateInternal"), &items{count: len(randomness), keys: publicKeys, randomness: randomness})
}

func (k KEM) encapsulate(q device.Queue, in *items) ([]Encapsulated, error) {
	if k.set == nil {
		return nil, unknownSet(q)
	}
	return run(q, k.set.encapsulation(), in, func(_ int, result []byte, err error) Encapsulated {
		if err != nil {
			return Encapsulated{Err: err}
		}
		return Encapsulated{Secret: result[:seedSize:seedSize], Ciphertext: result[seedSize:]}
	})
}

// Decapsulated is a shared secret, or why there is none.
type Decapsulated struct {
	Secret []byte
	// Err is nil, ErrInvalidKey or ErrInvalidCiphertext.
	Err error
}

func (d Decapsulated) failure() error { return d.Err }

// Decapsulate returns the secret in a ciphertext. A bad ciphertext of the right length is no error: it gives
// the standard's rejection secret, which no one else has. A key whose hash of the public key is wrong fails its check.
func (k KEM) Decapsulate(privateKey, ciphertext []byte) (secret []byte, err error) {
	q := k.queue.For("Decapsulate")
	results, err := k.decapsulate(q, [][]byte{privateKey}, [][]byte{ciphertext})
	result, err := only(q, results, err)
	return result.Secret, err
}

// DecapsulateBatch is Decapsulate for each ciphertext. There is a key for each, or one for all.
func (k KEM) DecapsulateBatch(privateKeys, ciphertexts [][]byte) ([]Decapsulated, error) {
	return k.decapsulate(k.queue.For("DecapsulateBatch"), privateKeys, ciphertexts)
}

func (k KEM) decapsulate(q device.Queue, keys, ciphertexts [][]byte) ([]Decapsulated, error) {
	if k.set == nil {
		return nil, unknownSet(q)
	}
	in := &items{count: len(ciphertexts), keys: keys, inputs: ciphertexts}
	return run(q, k.set.decapsulation(), in, func(_ int, result []byte, err error) Decapsulated {
		if err != nil {
			return Decapsulated{Err: err}
		}
		return Decapsulated{Secret: result}
	})
}
