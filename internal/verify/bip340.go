package verify

import (
	"crypto/sha256"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
)

// BIP340Tag returns the block that starts the hash of BIP-340's challenge.
func BIP340Tag() (block [sha256.BlockSize]byte) {
	tag := sha256.Sum256([]byte("BIP0340/challenge"))
	copy(block[copy(block[:], tag[:]):], tag[:])
	return block
}

// BIP340 checks a Schnorr signature. dcrd's own package implements another variant.
func BIP340(key *[NumberSize]byte, message []byte, signature *[2 * NumberSize]byte) bool {
	var r secp256k1.FieldVal
	var s, challenge secp256k1.ModNScalar
	var point, fixed, varying, sum secp256k1.JacobianPoint
	if r.SetByteSlice(signature[:NumberSize]) || s.SetByteSlice(signature[NumberSize:]) ||
		point.X.SetBytes(key) != 0 || !secp256k1.DecompressY(&point.X, false, &point.Y) {
		return false
	}
	point.Y.Normalize()
	point.Z.SetInt(1)

	hash, tag := sha256.New(), BIP340Tag()
	for _, part := range [][]byte{tag[:], signature[:NumberSize], key[:], message} {
		hash.Write(part)
	}
	challenge.SetByteSlice(hash.Sum(nil))
	secp256k1.ScalarBaseMultNonConst(&s, &fixed)
	secp256k1.ScalarMultNonConst(challenge.Negate(), &point, &varying)
	secp256k1.AddNonConst(&fixed, &varying, &sum)
	if sum.Z.IsZero() || sum.X.IsZero() && sum.Y.IsZero() {
		return false
	}
	sum.ToAffine()
	return !sum.Y.IsOdd() && sum.X.Equals(&r)
}
