package lattice

import (
	"github.com/puregpu/puregpu/internal/kernels/keccak"
	"github.com/puregpu/puregpu/internal/kernels/mldsa"
	"github.com/puregpu/puregpu/internal/kernels/mldsa/gen"
	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/internal/kernels/pqring"
)

// The names here are those of FIPS 204.

const (
	longSeedSize = 64
	// dsaSeedsSize is the start of a private key: ρ, K and tr.
	dsaSeedsSize = 2*seedSize + longSeedSize
)

// dsaPrivateKey is the parts of a private key. secrets is s1 and s2.
type dsaPrivateKey struct{ rho, k, tr, secrets, t0 pq.Field }

func (s *dsaSet) splitPrivateKey(key pq.Field) dsaPrivateKey {
	parts := split(key, seedSize, seedSize, longSeedSize, packed(s.L+s.K, s.Secret().Bits), packed(s.K, mldsa.T0Bits))
	return dsaPrivateKey{parts[0], parts[1], parts[2], parts[3], parts[4]}
}

func (s *dsaSet) splitPublicKey(key pq.Field) (rho, t1 pq.Field) {
	return key.Part(0, seedSize), key.Part(seedSize, packed(s.K, mldsa.T1Bits))
}

func (s *dsaSet) responseSize() int { return packed(s.L, s.Response().Bits) }

func (s *dsaSet) generateOnDevice(w *workspace) pipeline {
	seeds, matrix, s1 := w.perItem(dsaSeedsSize), w.perItem(polynomials(s.K*s.L)), w.perItem(polynomials(s.L))
	private, public := s.splitPrivateKey(w.result), w.result.Part(s.PrivateKey, s.PublicKey)
	seed, secrets := split(seeds, seedSize, longSeedSize, seedSize), split(private.secrets, packed(s.L, s.Secret().Bits), packed(s.K, s.Secret().Bits))
	rho, t1 := s.splitPublicKey(public)
	bounded := pq.Sampling{
		Rows: 1, Columns: s.L + s.K, Out: private.secrets, Seed: seed[1],
		Rate: keccak.Rate256, Bits: 4, Mask: 15, Bound: 9, OutBits: s.Secret().Bits,
	}
	if s.Eta == 2 {
		bounded.Bound, bounded.ModuloFive = 15, true
	}
	return pipeline{ring: dsaRing(), run: func() {
		w.shake256(numbered(hashOf(w.count, seeds, w.key), 1, s.K|s.L<<8, 2))
		w.sampleMatrix(w.count, matrix, seed[0], s.K, s.L, false)
		bounded.Count = uint32(w.count)
		w.sample(bounded)
		w.expand(w.count, pqring.Expansion{To: s1, From: secrets[0], Encoding: s.Secret()})
		w.try(func() error {
			return gen.Keys(w.q, groups(w.count, s.K), w.memory, w.roots, w.ring.Ring, s.Params, t1, private.t0, matrix, s1, secrets[1])
		})
		w.move(w.count, rho, seed[0])
		w.move(w.count, private.rho, seed[0])
		w.move(w.count, private.k, seed[2])
		w.shake256(hashOf(w.count, private.tr, public))
	}}
}

// challenge makes the transformed c of each seed, by way of ternary.
func (s *dsaSet) challenge(w *workspace, count int, c, ternary, seed pq.Field) {
	w.try(func() error {
		return gen.Challenge(w.q, threads(count, 1), w.memory, ternary, seed, s.Tau, uint32(count))
	})
	w.expand(count, pqring.Expansion{To: c, From: ternary, Encoding: mldsa.Ternary()})
}

func (s *dsaSet) verifyOnDevice(w *workspace) pipeline {
	matrix, t1, tr := w.perKey(polynomials(s.K*s.L)), w.perKey(polynomials(s.K)), w.perKey(longSeedSize)
	mu, ternary, c, z := w.perItem(longSeedSize), w.perItem(packed(1, mldsa.Ternary().Bits)), w.perItem(polynomials(1)), w.perItem(polynomials(s.L))
	w1, again := w.perItem(packed(s.K, s.Commitment().Bits)), w.perItem(s.challengeSize)
	signature := split(w.input, s.challengeSize, s.responseSize(), 0)
	rho, packedT1 := s.splitPublicKey(w.key)
	return pipeline{
		ring: dsaRing(),
		expandKeys: func() {
			w.shake256(hashOf(w.keyCount, tr, w.key))
			w.sampleMatrix(w.keyCount, matrix, rho, s.K, s.L, false)
			w.expand(w.keyCount, pqring.Expansion{To: t1, From: packedT1, Encoding: mldsa.T1()})
		},
		run: func() {
			w.shake256(w.withMessage(hashOf(w.count, mu, tr)))
			s.challenge(w, w.count, c, ternary, signature[0])
			w.expand(w.count, pqring.Expansion{
				To: z, From: signature[1], Encoding: s.Response(), Faults: w.fault, Least: s.Beta() + 1, Most: 2*s.Gamma1 - s.Beta() - 1,
			})
			w.try(func() error {
				return gen.Recommit(w.q, groups(w.count, s.K), w.memory, w.roots, w.ring.Ring, s.Params, w1, w.fault, matrix, t1, z, c, signature[2])
			})
			w.shake256(hashOf(w.count, again, mu, w1))
			w.compare(w.count, w.fault, again, signature[0])
		},
	}
}
