package benchmark

import (
	"slices"

	"github.com/cloudflare/circl/kem/mlkem/mlkem768"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/lattice"
)

func kemRows() []Row {
	return slices.Concat(
		itemRows("mlkem768-keygen", func(b *bench) itemWork {
			return keyWork(b.randomList(b.exchanges(), mlkem768.KeySeedSize), b.kem().DeriveKeyBatch, kemKeys)
		}),
		itemRows("mlkem768-encapsulate", func(b *bench) itemWork { return b.encapsulation(false) }, "on-device", "single"),
		itemRows("mlkem768-encapsulate-one-key", func(b *bench) itemWork { return b.encapsulation(true) }),
		itemRows("mlkem768-decapsulate", func(b *bench) itemWork { return b.decapsulation(false) }, "on-device"),
		itemRows("mlkem768-decapsulate-one-key", func(b *bench) itemWork { return b.decapsulation(true) }))
}

func (b *bench) kem() lattice.KEM { return b.s.Lattice().MLKEM(lattice.MLKEM768) }

func (b *bench) exchanges() int { return sized(b, 1<<18, 1<<11, 1<<7) }

func kemKeys(seed []byte) (public, private []byte) {
	pk, sk := mlkem768.NewKeyFromSeed(seed)
	return must(pk.MarshalBinary()), must(sk.MarshalBinary())
}

// rowsFrom returns a way to run compute again and again, and to read an item from the results, side by side.
func rowsFrom(compute func() (valid *gpu.Tensor, results []*gpu.Tensor)) func() func(int) []byte {
	var results []*gpu.Tensor
	return func() func(int) []byte {
		for _, t := range results {
			ok(t.Close())
		}
		var valid *gpu.Tensor
		valid, results = compute()
		ok(valid.Close())
		return func(i int) (row []byte) {
			for _, t := range results {
				width := t.Shape()[1]
				row = append(row, must(gpu.ToSlice[byte](t))[i*width:][:width]...)
			}
			return row
		}
	}
}

// encapsulation gives the ciphertext and then the secret.
func (b *bench) encapsulation(shared bool) itemWork {
	k, library, count := b.kem(), mlkem768.Scheme(), b.exchanges()
	publics, privates := b.keyLists(count, mlkem768.KeySeedSize, shared, kemKeys)
	public, private := parser(publics, library.UnmarshalBinaryPublicKey), parser(privates, library.UnmarshalBinaryPrivateKey)
	encapsulate := func() ([]lattice.Encapsulated, error) { return k.EncapsulateBatch(publics) }
	if shared {
		encapsulate = func() ([]lattice.Encapsulated, error) { return k.EncapsulateMany(publics[0], count) }
	}
	return itemWork{
		count: count,
		batch: func() func(int) []byte {
			results := must(encapsulate())
			return func(i int) []byte { return slices.Concat(results[i].Ciphertext, results[i].Secret) }
		},
		onDevice: func() func() func(int) []byte {
			keys := b.rowsOf(publics)
			return rowsFrom(func() (*gpu.Tensor, []*gpu.Tensor) {
				secrets, ciphertexts, valid, err := k.EncapsulateTensor(keys)
				return must(valid, err), []*gpu.Tensor{ciphertexts, secrets}
			})
		},
		single: func(i int) []byte {
			secret, ciphertext, err := k.Encapsulate(publics[i])
			return append(must(ciphertext, err), secret...)
		},
		inLibrary: func(i int) []byte {
			result := make([]byte, mlkem768.CiphertextSize+mlkem768.SharedKeySize)
			public(i).(*mlkem768.PublicKey).EncapsulateTo(result[:mlkem768.CiphertextSize], result[mlkem768.CiphertextSize:], nil)
			return result
		},
		isRight: func(i int, result []byte) bool {
			return slices.Equal(must(library.Decapsulate(private(i), result[:mlkem768.CiphertextSize])), result[mlkem768.CiphertextSize:])
		},
	}
}

func (b *bench) decapsulation(shared bool) itemWork {
	k, library, count := b.kem(), mlkem768.Scheme(), b.exchanges()
	publics, privates := b.keyLists(count, mlkem768.KeySeedSize, shared, kemKeys)
	public, private := parser(publics, library.UnmarshalBinaryPublicKey), parser(privates, library.UnmarshalBinaryPrivateKey)
	var ciphertexts, secrets [][]byte
	for i := range min(count, distinctItems) {
		ciphertext, secret, err := library.Encapsulate(public(i))
		ciphertexts, secrets = append(ciphertexts, must(ciphertext, err)), append(secrets, secret)
	}
	ciphertexts = repeated(ciphertexts, count)
	return itemWork{
		count: count,
		batch: func() func(int) []byte {
			results := must(k.DecapsulateBatch(privates, ciphertexts))
			return func(i int) []byte { return results[i].Secret }
		},
		onDevice: func() func() func(int) []byte {
			keys, rows := b.rowsOf(privates), b.rowsOf(ciphertexts)
			return rowsFrom(func() (*gpu.Tensor, []*gpu.Tensor) {
				secrets, valid, err := k.DecapsulateTensor(keys, rows)
				return must(valid, err), []*gpu.Tensor{secrets}
			})
		},
		inLibrary: func(i int) []byte { return must(library.Decapsulate(private(i), ciphertexts[i])) },
		isRight:   func(i int, result []byte) bool { return slices.Equal(result, secrets[i%len(secrets)]) },
	}
}
