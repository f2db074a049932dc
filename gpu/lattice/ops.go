// Package lattice holds the post-quantum cryptography that a session's Lattice method returns:
// ML-KEM (FIPS 203), ML-DSA (FIPS 204), SLH-DSA (FIPS 205), and the arithmetic of the two lattice rings.
//
// Keys, ciphertexts and signatures are the standards' bytes. A batch has a key for each item, or one
// key that is expanded once, and streams through bounded device memory. An item that is unfit has its
// own error, and spoils no other. The CPU, which Auto also uses where it is faster, runs CIRCL on all cores.
//
// The code has not been audited, and does not promise constant time on a GPU.
package lattice

import (
	"fmt"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
)

// Ops is the post-quantum operations of one session. It and the values that it returns are small, and safe for concurrent use.
type Ops struct {
	queue device.Queue
}

// On returns the operations that work on a queue.
func On(q device.Queue) Ops { return Ops{q} }

// Why an item has no result. Each wraps ErrInvalidArgument.
var (
	ErrInvalidKey        = errs.Reason("the key has the wrong length, or fails its check")
	ErrInvalidCiphertext = errs.Reason("the ciphertext has the wrong length")
	ErrInvalidContext    = errs.Reason("the context is longer than 255 bytes")
	ErrInvalidRandomness = errs.Reason("the randomness has the wrong length")
)

// errRefused stands for a false verdict until that is given out.
var errRefused = errs.Reason("the signature does not verify")

// Sizes is the bytes in each value of a parameter set, and 0 for those that it does not have.
type Sizes struct {
	Seed, PublicKey, PrivateKey, Ciphertext, SharedSecret, Signature int
}

// nameOf returns the name of a parameter set. They count from 1.
func nameOf[Set ~int](set Set, kind string, names ...string) string {
	if set < 1 || int(set) > len(names) {
		return fmt.Sprintf("%s(%d)", kind, int(set))
	}
	return kind + "-" + names[set-1]
}

// unknownSet is the failure of a call on a KEM, a Signer or a Ring that has no parameters.
func unknownSet(q device.Queue) error {
	return q.Fail(errs.BadArgument("the parameter set is unknown"))
}
