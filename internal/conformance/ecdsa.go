package conformance

import (
	"crypto/elliptic"
	"crypto/sha256"
	"encoding/asn1"
	"math/big"
	"slices"
	"testing"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
)

func (r *rig) ecdsa(curve crypto.Curve, options crypto.ECDSAOptions) verifier {
	return func(keys, digests, signatures [][]byte) ([]bool, error) {
		return r.s.Crypto().VerifyECDSA(curve, keys, digests, signatures, options)
	}
}

// signer builds signatures from the equations, so that a test can choose every number in them.
type signer struct {
	curve elliptic.Curve
	p, n  *big.Int
}

func newSigner(curve elliptic.Curve) signer { return signer{curve, curve.Params().P, curve.Params().N} }

type affinePoint struct{ x, y *big.Int }

func (p affinePoint) uncompressed() []byte { return append([]byte{4}, bytes32(p.x, p.y)...) }

func (p affinePoint) compressed() []byte {
	return append([]byte{2 + byte(p.y.Bit(0))}, bytes32(p.x)...)
}

func (c signer) reduce(n *big.Int) *big.Int { return new(big.Int).Mod(n, c.n) }

func (c signer) product(x, y *big.Int) *big.Int { return c.reduce(new(big.Int).Mul(x, y)) }

func (c signer) quotient(x, y *big.Int) *big.Int {
	return c.product(x, new(big.Int).ModInverse(y, c.n))
}

func (c signer) negated(x *big.Int) *big.Int { return c.reduce(new(big.Int).Neg(x)) }

func plus(x *big.Int, small int64) *big.Int { return new(big.Int).Add(x, big.NewInt(small)) }

func (c signer) random(r *rig) *big.Int { return c.reduce(new(big.Int).SetBytes(r.randomBytes(40))) }

//nolint:staticcheck // no other interface serves both curves
func (c signer) generatorTimes(k *big.Int) (p affinePoint) {
	p.x, p.y = c.curve.ScalarBaseMult(k.Bytes())
	return p
}

// sign returns r and s, and the parity of the nonce's point.
func (c signer) sign(secret, digest, nonce *big.Int) (r, s *big.Int, parity byte) {
	point := c.generatorTimes(nonce)
	r = c.reduce(point.x)
	return r, c.quotient(new(big.Int).Add(digest, c.product(r, secret)), nonce), byte(point.y.Bit(0))
}

// liftFrom returns the point with the least x from the given one on.
func (c signer) liftFrom(x *big.Int) affinePoint {
	for ; ; x = plus(x, 1) {
		square := new(big.Int).Mul(x, x)
		if c.curve == elliptic.P256() {
			square = plus(square, -3)
		}
		if y := new(big.Int).ModSqrt(square.Mul(square, x).Add(square, c.curve.Params().B).Mod(square, c.p), c.p); y != nil {
			return affinePoint{x, y}
		}
	}
}

// forge returns a digest and a signature whose check computes fixed·G + varying·key.
//
//nolint:staticcheck // as above
func (c signer) forge(key affinePoint, fixed, varying *big.Int) (digest, signature []byte) {
	x, y := c.curve.ScalarMult(key.x, key.y, varying.Bytes())
	if base := c.generatorTimes(fixed); fixed.Sign() != 0 {
		x, _ = c.curve.Add(x, y, base.x, base.y)
	}
	r := c.reduce(x)
	if r.Sign() == 0 { // the sum is at infinity, which no r matches
		r = big.NewInt(1)
	}
	s := c.quotient(r, varying)
	return bytes32(c.product(fixed, s)), bytes32(r, s)
}

// edgeScalars make every digit least, greatest or zero, also after the split on secp256k1.
func (c signer) edgeScalars() (scalars []*big.Int) {
	for _, pattern := range []byte{0x77, 0x88, 0x80, 0x08, 0xff} {
		for _, length := range []int{1, 16, 17, 32} {
			k := c.reduce(new(big.Int).SetBytes(slices.Repeat([]byte{pattern}, length)))
			scalars = append(scalars, k, c.negated(k))
		}
	}
	half := new(big.Int).Rsh(c.n, 1)
	return append(scalars, big.NewInt(1), plus(c.n, -1), half, plus(half, 1))
}

func (c signer) constructedCases(r *rig, b *signedBatch) {
	zero, one := new(big.Int), big.NewInt(1)
	generator, random := c.generatorTimes(one), c.generatorTimes(c.random(r))
	for _, k := range c.edgeScalars() {
		for _, item := range []struct {
			name  string
			key   affinePoint
			fixed *big.Int
			want  bool
		}{{"no multiple of G", random, zero, true}, {"equal halves", generator, k, true}, {"opposite halves", generator, c.negated(k), false}} {
			digest, signature := c.forge(item.key, item.fixed, k)
			b.add(item.name, item.want, item.key.uncompressed(), digest, signature)
		}
	}

	// With a digest of 0 and r = s, the sum is the key.
	past := c.liftFrom(plus(c.n, 1))
	b.add("an x past the order", true, past.compressed(), bytes32(zero), bytes32(c.reduce(past.x), c.reduce(past.x)))
	b.add("an r past the order", false, past.compressed(), bytes32(zero), bytes32(past.x, c.reduce(past.x)))
	low := c.liftFrom(one)
	digest, signature := bytes32(c.n), bytes32(low.x, low.x)
	wrapped := new(big.Int).Add(low.x, new(big.Int).Sub(c.p, c.n))
	b.add("a digest of n", true, low.uncompressed(), digest, signature)
	b.add("a short digest", true, low.uncompressed(), []byte{0}, signature)
	b.add("a long digest", true, low.uncompressed(), append(digest, 1, 2, 3), signature)
	b.add("no digest", false, low.uncompressed(), nil, signature)
	b.add("an r that matches only past the modulus", false, low.uncompressed(), digest, bytes32(wrapped, wrapped))
	b.add("an s past the order", false, low.uncompressed(), digest, bytes32(low.x, new(big.Int).Add(low.x, c.n)))
	for _, bad := range []*big.Int{zero, c.n} {
		b.add("an r out of range", false, low.uncompressed(), digest, bytes32(bad, low.x))
		b.add("an s out of range", false, low.uncompressed(), digest, bytes32(low.x, bad))
	}
	beyond := affinePoint{new(big.Int).Add(low.x, c.p), low.y}
	for _, key := range [][]byte{
		beyond.compressed(), beyond.uncompressed(), affinePoint{low.x, plus(low.y, 1)}.uncompressed(), affinePoint{zero, zero}.uncompressed(),
		append([]byte{6 + byte(low.y.Bit(0))}, bytes32(low.x, low.y)...), append([]byte{4}, bytes32(low.x)...), {0}, nil,
	} {
		b.add("a malformed key", false, key, digest, signature)
	}
}

var ecdsaCurves = map[crypto.Curve]func() signer{
	crypto.Secp256k1: func() signer { return newSigner(secp256k1.S256()) }, //nolint:staticcheck // as above
	crypto.P256:      func() signer { return newSigner(elliptic.P256()) },
}

func (suite) ECDSA(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, curve := range []crypto.Curve{crypto.Secp256k1, crypto.P256} {
			c := ecdsaCurves[curve]()
			var b, low, der signedBatch
			c.constructedCases(r, &b)
			for i := range 16 {
				secret, digest := c.random(r), r.randomBytes(32)
				point := c.generatorTimes(secret)
				key := [][]byte{point.compressed(), point.uncompressed()}[i%2]
				rr, s, _ := c.sign(secret, new(big.Int).SetBytes(digest), c.random(r))
				b.addDamaged(r, key, digest, bytes32(rr, s))
				low.add("a random s", s.Cmp(c.negated(s)) < 0, key, digest, bytes32(rr, s))
				encoded, err := asn1.Marshal([]*big.Int{rr, s})
				r.ok(err)
				der.addDamaged(r, key, digest, encoded)
				der.add("trailing bytes", false, key, digest, append(encoded, 0))
			}
			for i, s := range []*big.Int{new(big.Int).Rsh(c.n, 1), plus(new(big.Int).Rsh(c.n, 1), 1)} {
				key := c.generatorTimes(big.NewInt(1)) // and the nonce's point
				digest := c.reduce(new(big.Int).Sub(s, key.x))
				low.add("an s at the middle", i == 0, key.compressed(), bytes32(digest), bytes32(key.x, s))
			}
			r.expectVerdicts(&b, r.ecdsa(curve, crypto.ECDSAOptions{}))
			r.expectVerdicts(&low, r.ecdsa(curve, crypto.ECDSAOptions{RequireLowS: true}))
			r.expectVerdicts(&der, r.ecdsa(curve, crypto.ECDSAOptions{DER: true}))
			r.onRowsOf(&b, [3]int{33, 32, 64}, func(keys, digests, signatures *gpu.Tensor) (*gpu.Tensor, error) {
				return r.s.Crypto().VerifyECDSATensor(curve, keys, digests, signatures, crypto.ECDSAOptions{})
			})
		}
	})
}

func (suite) KeyRecovery(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		c := ecdsaCurves[crypto.Secp256k1]()
		for _, options := range []crypto.RecoverOptions{{}, {RequireLowS: true, ZeroBasedV: true}} {
			var digests, signatures [][]byte
			var want []crypto.Recovered
			add := func(key []byte, digest, rr, s *big.Int, parity byte) {
				if !options.ZeroBasedV {
					parity += 27
				}
				digests, signatures, want = append(digests, bytes32(digest)), append(signatures, append(bytes32(rr, s), parity)), append(want, crypto.Recovered{Err: crypto.ErrInvalidSignature})
				if key != nil && (!options.RequireLowS || s.Cmp(c.negated(s)) < 0) {
					want[len(want)-1] = crypto.Recovered{Key: [65]byte(key)}
				}
			}
			for i, secret := range c.edgeScalars()[:24] {
				digest, nonce := []*big.Int{c.random(r), new(big.Int), plus(c.n, 5)}[i%3], c.random(r)
				rr, s, parity := c.sign(secret, digest, nonce)
				add(c.generatorTimes(secret).uncompressed(), digest, rr, s, parity)
				add(nil, digest, rr, s, parity+[]byte{2, 27, 254}[i%3])
				if i < 2 {
					add(nil, c.product(s, nonce), rr, s, parity) // the key would be at infinity
					add(nil, digest, big.NewInt(5), s, parity)   // no point has this x
					add(nil, digest, c.liftFrom(c.n).x, s, parity)
					add(nil, digest, rr, new(big.Int), parity)
				}
			}
			got, err := r.s.Crypto().RecoverSecp256k1(digests, signatures, options)
			if err != nil || !slices.Equal(got, want) {
				r.Errorf("%+v: got %x, %v; want %x", options, got, err, want)
			}
			flat, err := gpu.ToSlice[byte](r.must(r.s.Crypto().RecoverSecp256k1Tensor(r.paddedRows(digests), r.paddedRows(signatures), options)))
			r.ok(err)
			for i, recovered := range want {
				if [65]byte(flat[i*65:]) != recovered.Key {
					r.Errorf("%+v: key %d of a tensor is wrong", options, i)
				}
			}
		}
	})
}

// signBIP340 takes a secret and a nonce whose points have an even y, unless they are meant to fail.
func (c signer) signBIP340(secret, nonce *big.Int, message []byte) (key, signature []byte) {
	key, r := bytes32(c.generatorTimes(secret).x), new(big.Int)
	if nonce.Sign() != 0 {
		r = c.generatorTimes(nonce).x
	}
	tag := sha256.Sum256([]byte("BIP0340/challenge"))
	challenge := sha256.Sum256(slices.Concat(tag[:], tag[:], bytes32(r), key, message))
	return key, bytes32(r, c.reduce(new(big.Int).Add(nonce, c.product(new(big.Int).SetBytes(challenge[:]), secret))))
}

func (c signer) withEvenY(k *big.Int) *big.Int {
	if c.generatorTimes(k).y.Bit(0) == 1 {
		return c.negated(k)
	}
	return k
}

func (suite) BIP340(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		c := ecdsaCurves[crypto.Secp256k1]()
		var b signedBatch
		for _, length := range []int{0, 1, 32, 32, 32, 54, 55, 56, 57, 63, 64, 65, 119, 120, 128, 1000, 300 << 10} {
			secret, nonce, message := c.withEvenY(c.random(r)), c.withEvenY(c.random(r)), r.randomBytes(length)
			key, signature := c.signBIP340(secret, nonce, message)
			b.addDamaged(r, key, message, signature)
			_, odd := c.signBIP340(secret, c.negated(nonce), message)
			b.add("an odd y", false, key, message, odd)
			_, infinite := c.signBIP340(secret, new(big.Int), message)
			b.add("a sum at infinity", false, key, message, infinite)
		}
		r.expectVerdicts(&b, r.s.Crypto().VerifyBIP340)
		r.onRowsOf(&b, [3]int{32, 32, 64}, r.s.Crypto().VerifyBIP340Tensor)
	})
}

// Most items are refused at once, which keeps a batch of several launches quick on an emulated device.
func (suite) SignaturesKeepTheirPlacesInALargeBatch(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		c := ecdsaCurves[crypto.Secp256k1]()
		count := 1000 * max(r.s.Device().ComputeUnits, 2)
		if r.s.Device().ComputeUnits == 0 {
			count = 50_000
		}
		message := r.randomBytes(32)
		key, valid := c.signBIP340(c.withEvenY(c.random(r)), c.withEvenY(c.random(r)), message)
		var b signedBatch
		for i := range count {
			if i%(count/7) == 3 || i == count-1 {
				b.add("valid", true, key, message, valid)
			} else {
				b.add("out of range", false, key, message, bytes32(c.n, c.n))
			}
		}
		r.expectVerdicts(&b, r.s.Crypto().VerifyBIP340)
		r.onRowsOf(&b, [3]int{32, 32, 64}, r.s.Crypto().VerifyBIP340Tensor)
	})
}
