package conformance

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/lattice"
)

func (suite) LatticeCallsRefuseBadInput(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		l, one, two, three := r.s.Lattice(), make([][]byte, 1), make([][]byte, 2), make([][]byte, 3)
		k, s, ring, bad := l.MLKEM(lattice.MLKEM512), l.MLDSA(lattice.MLDSA44), l.MLKEMRing(), gpu.ErrInvalidArgument
		r.fails(errOf(l.MLKEM(0).GenerateKey()), "GenerateKey", bad, "parameter set")
		r.fails(errOf(l.MLDSA(4).Sign(nil, nil, lattice.SignOptions{})), "Sign", bad, "parameter set")
		r.fails(errOf(l.SLHDSA(13).DeriveKeyBatch(one)), "DeriveKeyBatch", bad, "parameter set")
		r.fails(errOf(k.GenerateKeyBatch(-1)), "GenerateKeyBatch", bad, "negative")
		r.fails(errOf(k.EncapsulateMany(nil, -1)), "EncapsulateMany", bad, "negative")
		r.fails(errOf(s.GenerateKeyBatch(math.MaxInt)), "GenerateKeyBatch", gpu.ErrOutOfMemory)
		r.fails(errOf(k.EncapsulateMany(nil, 1<<50)), "EncapsulateMany", gpu.ErrOutOfMemory)
		r.fails(errOf(k.DecapsulateBatch(two, three)), "DecapsulateBatch", bad, "2 keys for 3")
		r.fails(errOf(s.VerifyBatch(one, two, three, lattice.VerifyOptions{})), "VerifyBatch", bad, "3 signatures for 2")
		r.fails(errOf(s.VerifyBatch(one, one, one, lattice.VerifyOptions{Internal: true, Contexts: one})), "VerifyBatch", bad, "no context")
		for detail, options := range map[string]lattice.SignOptions{
			"1 contexts for 2": {Contexts: one}, "both": {Context: []byte{1}, Contexts: two},
			"3 random strings": {Randomness: three}, "takes no randomness": {Randomness: two, Deterministic: true},
		} {
			r.fails(errOf(s.SignBatch(one, two, options)), "SignBatch", bad, detail)
		}
		r.fails(errOf(ring.AddBatch(make([]lattice.Polynomial, 3), make([]lattice.Polynomial, 2))), "AddBatch", bad, "3 and 2")

		zeros := func(t gpu.DType, shape ...int) *gpu.Tensor { return r.must(r.ops.Zeros(t, shape...)) }
		r.fails(errOf(ring.NTTTensor(zeros(gpu.Int32, 256))), "NTTTensor", bad, "not uint32")
		r.fails(errOf(ring.NTTTensor(zeros(gpu.Uint32, 256, 2))), "NTTTensor", gpu.ErrInvalidShape, "last axis")
		r.fails(errOf(ring.MulTensor(zeros(gpu.Uint32, 3, 256), zeros(gpu.Uint32, 2, 256))), "MulTensor", gpu.ErrInvalidShape)
		keys, signatures := zeros(gpu.Uint8, 1, s.Sizes().PublicKey), zeros(gpu.Uint8, 2, s.Sizes().Signature)
		r.fails(errOf(s.VerifyTensor(keys, nil, signatures, lattice.VerifyOptions{})), "VerifyTensor", bad, "nil")
		r.fails(errOf(s.VerifyTensor(keys, keys, signatures, lattice.VerifyOptions{})), "VerifyTensor", bad, "not 2 rows")
		r.fails(errOf(s.VerifyTensor(signatures, signatures, signatures, lattice.VerifyOptions{})), "VerifyTensor", bad, "the keys")
		r.fails(errOf(s.VerifyTensor(keys, signatures, signatures, lattice.VerifyOptions{Context: make([]byte, 256)})), "VerifyTensor", lattice.ErrInvalidContext)
		r.fails(errOf(s.VerifyTensor(keys, signatures, signatures, lattice.VerifyOptions{Internal: true})), "VerifyTensor", bad, "only option")

		none := r.must(s.VerifyTensor(keys, zeros(gpu.Uint8, 0, 5), zeros(gpu.Uint8, 0, s.Sizes().Signature), lattice.VerifyOptions{})).Shape()[0]
		if none+len(valueOf(k.GenerateKeyBatch(0)))+len(valueOf(s.SignBatch(one, nil, lattice.SignOptions{})))+len(valueOf(ring.NTTBatch(nil))) != 0 {
			r.Error("an empty batch has results")
		}

		ended, cancel := context.WithCancel(r.Context())
		cancel()
		r.fails(errOf(r.s.WithContext(ended).Lattice().SLHDSA(lattice.SHA2_256s).GenerateKeyBatch(1000)), "GenerateKeyBatch", context.Canceled)
	})
}

// The limit leaves room for a small part of each batch, so that its jobs use one workspace in turn.
func (suite) LatticeBatchesStreamThroughLittleMemory(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		const count, bad = 101, 77
		small := r.fresh(gpu.WithMemoryLimit(1 << 20))
		k, s := small.Lattice().MLKEM(lattice.MLKEM1024), small.Lattice().MLDSA(lattice.MLDSA44)
		split := func(pairs []lattice.KeyPair) (public, private [][]byte) {
			for _, pair := range pairs {
				public, private = append(public, pair.Public), append(private, pair.Private)
			}
			return public, private
		}
		publicKEM, privateKEM := split(valueOf(k.GenerateKeyBatch(count)))
		publicDSA, privateDSA := split(valueOf(s.GenerateKeyBatch(count)))
		for _, keys := range []int{count, 1} {
			sent := valueOf(k.EncapsulateInternal(publicKEM[:keys], r.randomList(count, 32)))
			var ciphertexts, signatures [][]byte
			for _, e := range sent {
				ciphertexts = append(ciphertexts, e.Ciphertext)
			}
			for i, d := range valueOf(k.DecapsulateBatch(privateKEM[:keys], ciphertexts)) {
				r.sameBytes(i, d.Secret, sent[i].Secret, d.Err)
			}
			messages := r.randomList(count, 9)
			for _, signed := range valueOf(s.SignBatch(privateDSA[:keys], messages, lattice.SignOptions{})) {
				signatures = append(signatures, signed.Signature)
			}
			messages[bad] = messages[0]
			verdicts := valueOf(s.VerifyBatch(publicDSA[:keys], messages, signatures, lattice.VerifyOptions{}))
			r.ok(small.Scope(func(scoped *gpu.Session) error {
				rows := func(list [][]byte) *gpu.Tensor {
					return r.must(gpu.FromSlice(scoped, slices.Concat(list...), len(list), len(list[0])))
				}
				onDevice := valueOf(gpu.ToSlice[bool](r.must(s.VerifyTensor(rows(publicDSA[:keys]), rows(messages), rows(signatures), lattice.VerifyOptions{}))))
				for i, v := range verdicts {
					if v != (lattice.Verdict{Valid: i != bad}) || onDevice[i] != v.Valid {
						r.Errorf("with %d keys, item %d has the verdicts %+v and %t", keys, i, v, onDevice[i])
					}
				}
				return nil
			}))
		}
	})
}
