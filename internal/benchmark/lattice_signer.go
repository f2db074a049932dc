package benchmark

import (
	"bytes"
	"crypto/rand"
	"slices"

	"github.com/cloudflare/circl/sign"
	"github.com/cloudflare/circl/sign/mldsa/mldsa65"
	"github.com/cloudflare/circl/sign/slhdsa"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/lattice"
)

// latticeSigner is a parameter set in the session and in CIRCL.
type latticeSigner struct {
	open    func(l gpu.LatticeOps) lattice.Signer
	library sign.Scheme
	keys    func(seed []byte) (public, private []byte)
	// sign is hedged.
	sign func(key sign.PrivateKey, message []byte) []byte
	// A batch of signing has 2^slowness times fewer items than one of ML-DSA.
	slowness int
}

func dsaSigner() latticeSigner {
	return latticeSigner{
		open: func(l gpu.LatticeOps) lattice.Signer { return l.MLDSA(lattice.MLDSA65) }, library: mldsa65.Scheme(),
		keys: func(seed []byte) (_, _ []byte) {
			public, private := mldsa65.NewKeyFromSeed((*[mldsa65.SeedSize]byte)(seed))
			return public.Bytes(), private.Bytes()
		},
		sign: func(key sign.PrivateKey, message []byte) []byte {
			signature := make([]byte, mldsa65.SignatureSize)
			ok(mldsa65.SignTo(key.(*mldsa65.PrivateKey), message, nil, true, signature))
			return signature
		},
	}
}

func slhSigner(set lattice.SLHDSASet, id slhdsa.ID) latticeSigner {
	return latticeSigner{
		open: func(l gpu.LatticeOps) lattice.Signer { return l.SLHDSA(set) }, library: id.Scheme(), slowness: 6,
		keys: func(seed []byte) (_, _ []byte) {
			public, private, err := slhdsa.GenerateKey(bytes.NewReader(seed), id)
			return must(must(public, err).MarshalBinary()), must(private.MarshalBinary())
		},
		sign: func(key sign.PrivateKey, message []byte) []byte { return must(key.Sign(rand.Reader, message, nil)) },
	}
}

func signerRows() []Row {
	dsa := dsaSigner()
	return slices.Concat(
		dsa.rows("mldsa65", "on-device", "single"),
		itemRows("mldsa65-sign-one-key", func(b *bench) itemWork { return dsa.signing(b, true) }),
		itemRows("mldsa65-verify-one-key", func(b *bench) itemWork { return dsa.verification(b, true) }),
		slhSigner(lattice.SHA2_128f, slhdsa.SHA2_128f).rows("slhdsa-sha2-128f"),
		slhSigner(lattice.SHAKE_128f, slhdsa.SHAKE_128f).rows("slhdsa-shake-128f"))
}

func (s latticeSigner) rows(name string, verificationForms ...string) []Row {
	return slices.Concat(
		itemRows(name+"-keygen", func(b *bench) itemWork {
			signer := s.open(b.s.Lattice())
			return keyWork(b.randomList(s.count(b, s.slowness/2), signer.Sizes().Seed), signer.DeriveKeyBatch, s.keys)
		}),
		itemRows(name+"-sign", func(b *bench) itemWork { return s.signing(b, false) }),
		itemRows(name+"-verify", func(b *bench) itemWork { return s.verification(b, false) }, verificationForms...))
}

func (latticeSigner) count(b *bench, slowness int) int {
	return sized(b, 1<<17, 1<<9, 1<<7) >> slowness
}

func (s latticeSigner) signing(b *bench, shared bool) itemWork {
	signer, count := s.open(b.s.Lattice()), s.count(b, s.slowness)
	publics, privates := b.keyLists(count, signer.Sizes().Seed, shared, s.keys)
	public, private := parser(publics, s.library.UnmarshalBinaryPublicKey), parser(privates, s.library.UnmarshalBinaryPrivateKey)
	messages := b.randomList(count, 32)
	return itemWork{
		count: count,
		batch: func() func(int) []byte {
			results := must(signer.SignBatch(privates, messages, lattice.SignOptions{}))
			return func(i int) []byte { return results[i].Signature }
		},
		inLibrary: func(i int) []byte { return s.sign(private(i), messages[i]) },
		isRight:   func(i int, result []byte) bool { return s.library.Verify(public(i), messages[i], result, nil) },
	}
}

// verification gives an item's message if it is valid, and otherwise nothing.
func (s latticeSigner) verification(b *bench, shared bool) itemWork {
	signer, count, distinct := s.open(b.s.Lattice()), s.count(b, s.slowness/2), distinctItems>>s.slowness
	publics, privates := b.keyLists(distinct, signer.Sizes().Seed, shared, s.keys)
	private, messages := parser(privates, s.library.UnmarshalBinaryPrivateKey), b.randomList(distinct, 32)
	var signatures [][]byte
	for i, message := range messages {
		signatures = append(signatures, s.sign(private(i), message))
	}
	if messages, signatures = repeated(messages, count), repeated(signatures, count); !shared {
		publics = repeated(publics, count)
	}
	public := parser(publics, s.library.UnmarshalBinaryPublicKey)
	ifValid := func(i int, valid bool) []byte {
		if !valid {
			return nil
		}
		return messages[i]
	}
	return itemWork{
		count: count,
		batch: func() func(int) []byte {
			verdicts := must(signer.VerifyBatch(publics, messages, signatures, lattice.VerifyOptions{}))
			return func(i int) []byte { return ifValid(i, verdicts[i].Valid) }
		},
		onDevice: func() func() func(int) []byte {
			keys, texts, rows := b.rowsOf(publics), b.rowsOf(messages), b.rowsOf(signatures)
			l := &latest{compute: func() (*gpu.Tensor, error) { return signer.VerifyTensor(keys, texts, rows, lattice.VerifyOptions{}) }}
			return func() func(int) []byte {
				l.run()
				return func(i int) []byte { return ifValid(i, must(gpu.ToSlice[bool](l.result))[i]) }
			}
		},
		single: func(i int) []byte {
			return ifValid(i, must(signer.Verify(publics[i], messages[i], signatures[i], lattice.VerifyOptions{})))
		},
		inLibrary: func(i int) []byte { return ifValid(i, s.library.Verify(public(i), messages[i], signatures[i], nil)) },
		isRight:   func(_ int, result []byte) bool { return result != nil },
	}
}
