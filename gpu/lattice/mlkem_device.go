package lattice

import (
	"github.com/puregpu/puregpu/internal/kernels/mlkem"
	"github.com/puregpu/puregpu/internal/kernels/mlkem/gen"
	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/internal/kernels/pqring"
)

// The names here are those of FIPS 203.

func (s *kemSet) vectorSize() int { return packed(s.K, mlkem.KeyBits) }

// noise is the encoding of the secret vectors. The other noise takes a prefix of as many bytes.
func (s *kemSet) noise() pqring.Encoding {
	return pqring.Encoding{Form: pqring.Binomial, Bits: 2 * s.eta1}
}

func (s *kemSet) splitPrivateKey(key pq.Field) (vector, public, h, z pq.Field) {
	parts := split(key, s.vectorSize(), s.PublicKey, seedSize, seedSize)
	return parts[0], parts[1], parts[2], parts[3]
}

func halves(f pq.Field) (_, _ pq.Field) {
	half := wordSize * int(f.Words) / 2
	return f.Part(0, half), f.Part(half, half)
}

func (s *kemSet) generateOnDevice(w *workspace) pipeline {
	seeds, noise := w.perItem(2*seedSize), w.perItem(packed(2*s.K, s.noise().Bits))
	matrix, secrets := w.perItem(polynomials(s.K*s.K)), w.perItem(polynomials(2*s.K))
	d, givenZ := halves(w.key)
	rho, sigma := halves(seeds)
	_, public, h, z := s.splitPrivateKey(w.result)
	return pipeline{ring: kemRing(), run: func() {
		w.sha3x512(numbered(hashOf(w.count, seeds, d), 1, s.K, 1))
		w.sampleMatrix(w.count, matrix, rho, s.K, s.K, false)
		w.shake256(numbered(hashOf(w.count, noise, sigma), 2*s.K, 0, 1))
		w.expand(w.count, pqring.Expansion{To: secrets, From: noise, Encoding: s.noise()})
		w.try(func() error {
			return gen.Keys(w.q, groups(w.count, 2*s.K), w.memory, w.roots, w.ring.Ring, s.Params, w.result, matrix, secrets)
		})
		w.move(w.count, public.Part(s.vectorSize(), seedSize), rho)
		w.sha3x256(hashOf(w.count, h, public))
		w.move(w.count, z, givenZ)
	}}
}

// encryption is the part that encapsulation and decapsulation share.
type encryption struct {
	*kemSet
	w                                  *workspace
	public, h, matrix, seeds, bytes, y pq.Field
}

func (s *kemSet) newEncryption(w *workspace, public pq.Field) *encryption {
	return &encryption{
		kemSet: s, w: w, public: public, h: w.perKey(seedSize), matrix: w.perKey(polynomials((s.K + 1) * s.K)),
		seeds: w.perItem(2 * seedSize), bytes: w.perItem(packed(2*s.K+1, s.noise().Bits)), y: w.perItem(polynomials(s.K)),
	}
}

// expandKeys marks in unreduced, if that is present, the keys that fail the check of the modulus.
func (e *encryption) expandKeys(unreduced pq.Field) {
	w := e.w
	w.sha3x256(hashOf(w.keyCount, e.h, e.public))
	w.sampleMatrix(w.keyCount, e.matrix, e.public.Part(e.vectorSize(), seedSize), e.K, e.K, true)
	w.expand(w.keyCount, pqring.Expansion{
		To: e.matrix.Part(polynomials(e.K*e.K), polynomials(e.K)), From: e.public.Part(0, e.vectorSize()),
		Encoding: pqring.Encoding{Bits: mlkem.KeyBits}, Transformed: true, Faults: unreduced, Most: pqring.KEMModulus - 1,
	})
}

// encapsulate gives the secret and the ciphertext of a message.
func (e *encryption) encapsulate(secret, ciphertext, message pq.Field) {
	w, noise := e.w, split(e.bytes, packed(e.K, e.noise().Bits), packed(e.K+1, e.noise().Bits))
	key, r := halves(e.seeds)
	w.sha3x512(hashOf(w.count, e.seeds, message, e.h))
	w.shake256(numbered(hashOf(w.count, e.bytes, r), 2*e.K+1, 0, 1))
	w.expand(w.count, pqring.Expansion{To: e.y, From: noise[0], Encoding: e.noise()})
	w.try(func() error {
		return gen.Encrypt(w.q, groups(w.count, e.K+1), w.memory, w.roots, w.ring.Ring, e.Params, ciphertext, e.matrix, e.y, noise[1], message)
	})
	w.move(w.count, secret, key)
}

func (s *kemSet) encapsulateOnDevice(w *workspace) pipeline {
	e, result := s.newEncryption(w, w.key), split(w.result, seedSize, s.Ciphertext)
	return pipeline{
		ring:       kemRing(),
		expandKeys: func() { e.expandKeys(w.keyFault) },
		run:        func() { e.encapsulate(result[0], result[1], w.randomness) },
	}
}

func (s *kemSet) decapsulateOnDevice(w *workspace) pipeline {
	vector, public, h, z := s.splitPrivateKey(w.key)
	e, secrets, u := s.newEncryption(w, public), w.perKey(polynomials(s.K)), w.perItem(polynomials(s.K))
	message, again, rejection, differs := w.perItem(seedSize), w.perItem(s.Ciphertext), w.perItem(seedSize), w.perItem(wordSize)
	ciphertext := split(w.input, packed(s.K, s.DU), packed(1, s.DV))
	return pipeline{
		ring: kemRing(),
		expandKeys: func() {
			e.expandKeys(pq.Field{})
			w.compare(w.keyCount, w.keyFault, h, e.h)
			w.expand(w.keyCount, pqring.Expansion{To: secrets, From: vector, Encoding: pqring.Encoding{Bits: mlkem.KeyBits}, Transformed: true})
		},
		run: func() {
			w.expand(w.count, pqring.Expansion{To: u, From: ciphertext[0], Encoding: pqring.Encoding{Form: pqring.Compressed, Bits: s.DU}})
			w.try(func() error {
				return gen.Decrypt(w.q, groups(w.count, 1), w.memory, w.roots, w.ring.Ring, s.Params, message, secrets, u, ciphertext[1])
			})
			e.encapsulate(w.result, again, message)
			w.shake256(hashOf(w.count, rejection, z, w.input))
			w.zero(differs, w.count)
			w.compare(w.count, differs, w.input, again)
			w.moveWhen(w.count, w.result, rejection, differs)
		},
	}
}
