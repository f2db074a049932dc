package conformance

import (
	"crypto/ed25519"
	"crypto/sha512"
	"math/big"
	"slices"
	"testing"

	"filippo.io/edwards25519"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
)

func (r *rig) ed25519(options crypto.Ed25519Options) verifier {
	return func(keys, messages, signatures [][]byte) ([]bool, error) {
		return r.s.Crypto().VerifyEd25519(keys, messages, signatures, options)
	}
}

func (r *rig) edwardsScalar(uniform []byte) *edwards25519.Scalar {
	s, err := edwards25519.NewScalar().SetUniformBytes(uniform)
	r.ok(err)
	return s
}

// torsion returns the eight points of small order.
func (r *rig) torsion() []*edwards25519.Point {
	minusOne := r.edwardsScalar(append([]byte{1}, make([]byte, 63)...))
	minusOne.Negate(minusOne)
	for {
		p, err := new(edwards25519.Point).SetBytes(r.randomBytes(32))
		if err != nil {
			continue
		}
		p.Add(p, new(edwards25519.Point).ScalarMult(minusOne, p)) // times the prime order
		points := []*edwards25519.Point{edwards25519.NewIdentityPoint()}
		for i := range 7 {
			points = append(points, new(edwards25519.Point).Add(points[i], p))
		}
		if points[4].Equal(points[0]) == 0 {
			return points
		}
	}
}

func reversed(b []byte) []byte {
	b = slices.Clone(b)
	slices.Reverse(b)
	return b
}

// encodingsOf returns every encoding of the points, also those with y past the modulus or a sign on zero.
func encodingsOf(points []*edwards25519.Point) (all [][]byte) {
	modulus := plus(new(big.Int).Lsh(big.NewInt(1), 255), -19)
	for _, p := range points {
		y := new(big.Int).SetBytes(reversed(p.Bytes()))
		for _, form := range []*big.Int{y.SetBit(y, 255, 0), new(big.Int).Add(y, modulus)} {
			for sign := range uint(2) {
				encoded := reversed(bytes32(new(big.Int).SetBit(form, 255, sign)))
				if decoded, err := new(edwards25519.Point).SetBytes(encoded); err == nil && decoded.Equal(p) == 1 {
					all = append(all, encoded)
				}
			}
		}
	}
	return all
}

func (suite) Ed25519(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		var b signedBatch // with the verdicts of ZIP-215
		order, _ := new(big.Int).SetString("1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed", 16)
		for _, length := range []int{0, 1, 32, 32, 46, 47, 48, 49, 63, 64, 65, 175, 176, 192, 1000, 300 << 10} {
			secret, message := ed25519.NewKeyFromSeed(r.randomBytes(32)), r.randomBytes(length)
			key, signature := secret[32:], ed25519.Sign(secret, message)
			b.addDamaged(r, key, message, signature)
			s := new(big.Int).SetBytes(reversed(signature[32:]))
			b.add("an s past the order", false, key, message, slices.Concat(signature[:32], reversed(bytes32(s.Add(s, order)))))
		}
		torsion := r.torsion()
		small := encodingsOf(torsion)
		if len(small) != 14 {
			r.Fatalf("found %d encodings of small order, want 14", len(small))
		}
		for i, key := range small {
			for _, point := range small[i%2*7:][:7] {
				b.add("small order", true, key, r.randomBytes(32), slices.Concat(point, make([]byte, 32)))
			}
		}
		for i := range 48 {
			secret, nonce, message := r.edwardsScalar(r.randomBytes(64)), r.edwardsScalar(r.randomBytes(64)), r.randomBytes(32)
			var key, point edwards25519.Point
			key.Add(key.ScalarBaseMult(secret), torsion[i%8])
			point.Add(point.ScalarBaseMult(nonce), torsion[i/8])
			challenge := sha512.Sum512(slices.Concat(point.Bytes(), key.Bytes(), message))
			s := nonce.MultiplyAdd(r.edwardsScalar(challenge[:]), secret, nonce)
			b.add("mixed order", true, key.Bytes(), message, slices.Concat(point.Bytes(), s.Bytes()))
		}
		r.expectVerdicts(&b, r.ed25519(crypto.Ed25519Options{ZIP215: true}))

		for i, key := range b.keys {
			b.want[i] = len(key) == ed25519.PublicKeySize && ed25519.Verify(key, b.messages[i], b.signatures[i])
		}
		r.expectVerdicts(&b, r.ed25519(crypto.Ed25519Options{}))
		r.onRowsOf(&b, [3]int{32, 32, 64}, func(keys, messages, signatures *gpu.Tensor) (*gpu.Tensor, error) {
			return r.s.Crypto().VerifyEd25519Tensor(keys, messages, signatures, crypto.Ed25519Options{})
		})
	})
}
