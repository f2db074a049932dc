// Package verify checks one signature on the CPU, through the libraries that Go
// users trust. It defines the verdicts that the kernels must give.
package verify

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"math/big"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
	k1ecdsa "github.com/decred/dcrd/dcrec/secp256k1/v4/ecdsa"
)

// Sizes in bytes.
const (
	NumberSize       = 32
	CompressedSize   = 1 + NumberSize
	UncompressedSize = 1 + 2*NumberSize
)

// IsSEC1 reports whether a key has the length that its first byte calls for. The hybrid form does not count.
func IsSEC1(key []byte) bool {
	return len(key) == CompressedSize && key[0]&^1 == 2 || len(key) == UncompressedSize && key[0] == 4
}

// Secp256k1 checks an ECDSA signature, r then s, on a digest.
func Secp256k1(key []byte, digest *[NumberSize]byte, signature *[2 * NumberSize]byte, requireLowS bool) bool {
	var r, s secp256k1.ModNScalar
	if !IsSEC1(key) || r.SetByteSlice(signature[:NumberSize]) || s.SetByteSlice(signature[NumberSize:]) || requireLowS && s.IsOverHalfOrder() {
		return false
	}
	parsed, err := secp256k1.ParsePubKey(key)
	return err == nil && k1ecdsa.NewSignature(&r, &s).Verify(digest[:], parsed)
}

// Recover returns the uncompressed secp256k1 key that made a signature, or zeros.
func Recover(digest *[NumberSize]byte, signature *[2 * NumberSize]byte, parity byte, requireLowS bool) (key [UncompressedSize]byte) {
	const evenCode = 27
	var s secp256k1.ModNScalar
	if s.SetByteSlice(signature[NumberSize:]); parity > 1 || requireLowS && s.IsOverHalfOrder() {
		return key
	}
	compact := [1 + 2*NumberSize]byte{evenCode + parity}
	copy(compact[1:], signature[:])
	if recovered, _, err := k1ecdsa.RecoverCompact(compact[:], digest[:]); err == nil {
		copy(key[:], recovered.SerializeUncompressed())
	}
	return key
}

// P256 checks an ECDSA signature, r then s, on a digest.
func P256(key []byte, digest *[NumberSize]byte, signature *[2 * NumberSize]byte, requireLowS bool) bool {
	curve := elliptic.P256()
	r, s := new(big.Int).SetBytes(signature[:NumberSize]), new(big.Int).SetBytes(signature[NumberSize:])
	if requireLowS && s.Cmp(new(big.Int).Rsh(curve.Params().N, 1)) > 0 {
		return false
	}
	if x, y := elliptic.UnmarshalCompressed(curve, key); x != nil {
		key = make([]byte, UncompressedSize)
		key[0] = 4
		x.FillBytes(key[1:CompressedSize])
		y.FillBytes(key[CompressedSize:])
	}
	parsed, err := ecdsa.ParseUncompressedPublicKey(curve, key)
	return err == nil && ecdsa.Verify(parsed, digest[:], r, s)
}
