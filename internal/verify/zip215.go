package verify

import (
	"crypto/sha512"

	"filippo.io/edwards25519"
)

// ZIP215 checks an Ed25519 signature by Zcash's rules: any encoding of a point, and the equation times the cofactor.
func ZIP215(key *[NumberSize]byte, message []byte, signature *[2 * NumberSize]byte) bool {
	var a, r, sum edwards25519.Point
	var s, challenge edwards25519.Scalar
	_, keyErr := a.SetBytes(key[:])
	_, rErr := r.SetBytes(signature[:NumberSize])
	_, sErr := s.SetCanonicalBytes(signature[NumberSize:])
	if keyErr != nil || rErr != nil || sErr != nil {
		return false
	}
	hash := sha512.New()
	for _, part := range [][]byte{signature[:NumberSize], key[:], message} {
		hash.Write(part)
	}
	_, _ = challenge.SetUniformBytes(hash.Sum(nil)) // it fails only on another length
	sum.VarTimeDoubleScalarBaseMult(&challenge, a.Negate(&a), &s).Subtract(&sum, &r)
	return sum.MultByCofactor(&sum).Equal(edwards25519.NewIdentityPoint()) == 1
}
