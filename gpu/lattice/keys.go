package lattice

import (
	"bytes"
	"slices"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
)

// KeyPair is a pair of keys, or why a seed gives none.
type KeyPair struct {
	// Public and Private are the standard's encodings. ML-KEM calls them the encapsulation and the decapsulation key.
	Public, Private []byte
	// Seed gives both again, and is as secret as Private. It is the private key of crypto/mlkem.
	Seed []byte
	// Err is nil or ErrInvalidKey.
	Err error
}

func (p KeyPair) failure() error { return p.Err }

// generation is an operation whose key is a seed, and whose result starts with the private key.
type generation struct {
	operation
	Sizes
	// publicAt is where the result has the public key.
	publicAt int
}

// keyMaker is a parameter set. Its zero value is an unknown one.
type keyMaker interface {
	comparable
	generation() generation
}

func deriveKeys[Set keyMaker](q device.Queue, set Set, seeds [][]byte) ([]KeyPair, error) {
	if set == *new(Set) {
		return nil, unknownSet(q)
	}
	g := set.generation()
	return run(q, g.operation, &items{count: len(seeds), keys: seeds}, func(i int, result []byte, err error) KeyPair {
		if err != nil {
			return KeyPair{Err: err}
		}
		// The public key is a copy, so that it outlives the wiping of the private one.
		return KeyPair{Public: bytes.Clone(result[g.publicAt:][:g.PublicKey]), Private: result[:g.PrivateKey:g.PrivateKey], Seed: bytes.Clone(seeds[i])}
	})
}

func generateKeys[Set keyMaker](q device.Queue, set Set, count int) ([]KeyPair, error) {
	if set == *new(Set) {
		return nil, unknownSet(q)
	}
	g := set.generation()
	if count < 0 {
		return nil, q.Fail(errs.BadArgument("the count %d is negative", count))
	} else if err := batch.CheckResultSize(count, g.rowSize()+g.PublicKey+2*g.Seed+bookkeeping); err != nil {
		return nil, q.Fail(err)
	}
	seeds := make([]byte, count*g.Seed)
	defer clear(seeds)
	fillRandom(seeds)
	return deriveKeys(q, set, slices.Collect(slices.Chunk(seeds, g.Seed)))
}
