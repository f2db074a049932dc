package conformance

import (
	"bytes"
	"crypto"
	"crypto/mlkem"
	"crypto/sha3"
	"errors"
	"slices"
	"testing"

	"github.com/cloudflare/circl/kem"
	"github.com/cloudflare/circl/kem/mlkem/mlkem1024"
	"github.com/cloudflare/circl/kem/mlkem/mlkem512"
	"github.com/cloudflare/circl/kem/mlkem/mlkem768"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/lattice"
)

// valueOf returns the value of a call that has to succeed, in a test that cannot go on without it.
func valueOf[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) randomList(count, size int) (list [][]byte) {
	for range count {
		list = append(list, r.randomBytes(size))
	}
	return list
}

func (r *rig) withBitFlipped(data []byte) []byte {
	data = slices.Clone(data)
	data[r.random.IntN(len(data))] ^= 1 << r.random.IntN(8)
	return data
}

// withBits returns data with a little-endian number in place of some of its bits.
func withBits(data []byte, first, width, value int) []byte {
	data = slices.Clone(data)
	for i := range width {
		at, bit := (first+i)/8, (first+i)%8
		data[at] = data[at]&^(1<<bit) | byte(value>>i&1)<<bit
	}
	return data
}

func (r *rig) itemFails(what any, err, want error, results ...[]byte) {
	r.Helper()
	if !errors.Is(err, want) || !errors.Is(err, gpu.ErrInvalidArgument) || slices.Concat(results...) != nil {
		r.Errorf("%v: got %d bytes and the error %v, want %v", what, len(slices.Concat(results...)), err, want)
	}
}

// onEveryKEM gives test the library's side of each set, and some keys that both agree on.
func onEveryKEM(t *testing.T, test func(r *rig, k lattice.KEM, library kem.Scheme, pairs []lattice.KeyPair)) {
	beyondTheSample(t, func(r *rig) {
		for _, library := range []kem.Scheme{mlkem512.Scheme(), mlkem768.Scheme(), mlkem1024.Scheme()} {
			r.run(library.Name(), func(r *rig) {
				k := r.kem(library.Name())
				pairs := valueOf(k.DeriveKeyBatch(r.randomList(20, k.Sizes().Seed)))
				for i, pair := range pairs {
					public, private := library.DeriveKeyPair(pair.Seed)
					r.sameBytes(i, pair.Public, valueOf(public.MarshalBinary()), pair.Err)
					r.sameBytes(i, pair.Private, valueOf(private.MarshalBinary()), nil)
				}
				test(r, k, library, pairs)
			})
		}
	})
}

func (suite) MLKEMEncapsulatesAsCIRCLDoes(t *testing.T) {
	onEveryKEM(t, func(r *rig, k lattice.KEM, library kem.Scheme, pairs []lattice.KeyPair) {
		key := pairs[0].Public
		last := (len(key)-32)*8 - 12
		keys := [][]byte{nil, key[1:], append(slices.Clone(key), 0)}
		for _, value := range []int{3328, 3329, 4095} {
			keys = append(keys, withBits(key, 0, 12, value), withBits(key, 12*r.random.IntN(512), 12, value), withBits(key, last, 12, value))
		}
		for _, pair := range pairs {
			keys = append(keys, pair.Public, r.withBitFlipped(pair.Public))
		}
		for _, keys := range [][][]byte{keys, {key}, {withBits(key, last, 12, 3329)}, {key[1:]}} {
			randomness := r.randomList(max(len(keys), 5), 32)
			for i, result := range valueOf(k.EncapsulateInternal(keys, randomness)) {
				public, err := library.UnmarshalBinaryPublicKey(keys[i%len(keys)])
				if err != nil {
					r.itemFails(i, result.Err, lattice.ErrInvalidKey, result.Secret, result.Ciphertext)
					continue
				}
				ciphertext, secret, err := library.EncapsulateDeterministically(public, randomness[i])
				r.sameBytes(i, slices.Concat(result.Secret, result.Ciphertext), slices.Concat(secret, ciphertext), errors.Join(result.Err, err))
			}
		}
		r.itemFails("short randomness", valueOf(k.EncapsulateInternal([][]byte{key}, r.randomList(1, 31)))[0].Err, lattice.ErrInvalidRandomness)
	})
}

func (suite) MLKEMDecapsulatesAsCIRCLDoes(t *testing.T) {
	onEveryKEM(t, func(r *rig, k lattice.KEM, library kem.Scheme, pairs []lattice.KeyPair) {
		var keys, ciphertexts [][]byte
		add := func(key, ciphertext []byte) { keys, ciphertexts = append(keys, key), append(ciphertexts, ciphertext) }
		for i, pair := range pairs {
			ciphertext, _, err := library.EncapsulateDeterministically(valueOf(library.UnmarshalBinaryPublicKey(pair.Public)), r.randomBytes(32))
			r.ok(err)
			add(pair.Private, ciphertext)
			add(pair.Private, r.withBitFlipped(ciphertext))
			add(r.withBitFlipped(pair.Private), ciphertext)
			if i > 0 {
				continue
			}
			// The standard checks only the hash of this key, and reduces its coefficients.
			vector, size := len(pair.Public)-32, len(pair.Private)
			unreduced := withBits(withBits(pair.Private, 0, 12, 4095), 8*vector, 12, 3329)
			h := sha3.Sum256(unreduced[vector : size-64])
			add(slices.Concat(unreduced[:size-64], h[:], unreduced[size-32:]), ciphertext)
			add(withBits(pair.Private, 8*(size-33), 8, int(^pair.Private[size-33])), ciphertext)
			add(pair.Private, withBits(ciphertext, 8*len(ciphertext)-8, 8, int(ciphertext[len(ciphertext)-1]^0x10)))
			add(pair.Private, bytes.Repeat([]byte{0xff}, len(ciphertext)))
			add(pair.Private, ciphertext[1:])
			add(pair.Seed, ciphertext)
		}
		for _, keys := range [][][]byte{keys, keys[:1], keys[4:5]} {
			for i, result := range valueOf(k.DecapsulateBatch(keys, ciphertexts)) {
				private, err := library.UnmarshalBinaryPrivateKey(keys[i%len(keys)])
				switch {
				case len(ciphertexts[i]) != k.Sizes().Ciphertext:
					r.itemFails(i, result.Err, lattice.ErrInvalidCiphertext, result.Secret)
				case err != nil:
					r.itemFails(i, result.Err, lattice.ErrInvalidKey, result.Secret)
				default:
					r.sameBytes(i, result.Secret, valueOf(library.Decapsulate(private, ciphertexts[i])), result.Err)
				}
			}
		}
	})
}

func (suite) MLKEMTalksToTheStandardLibrary(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for set, parse := range map[lattice.MLKEMSet]func(seed []byte) crypto.Decapsulator{
			lattice.MLKEM768:  func(seed []byte) crypto.Decapsulator { return valueOf(mlkem.NewDecapsulationKey768(seed)) },
			lattice.MLKEM1024: func(seed []byte) crypto.Decapsulator { return valueOf(mlkem.NewDecapsulationKey1024(seed)) },
		} {
			k := r.s.Lattice().MLKEM(set)
			pair, others := valueOf(k.GenerateKey()), valueOf(k.GenerateKeyBatch(2))
			peer := parse(pair.Seed)
			r.sameBytes("the public key", pair.Public, peer.Encapsulator().Bytes(), nil)
			r.sameBytes("the derived key", valueOf(k.DeriveKey(pair.Seed)).Private, pair.Private, nil)

			want, ciphertext := peer.Encapsulator().Encapsulate()
			r.sameBytes("their secret", valueOf(k.Decapsulate(pair.Private, ciphertext)), want, nil)

			secret, ciphertext, err := k.Encapsulate(pair.Public)
			ours := slices.Concat(valueOf(k.EncapsulateMany(pair.Public, 3)), valueOf(k.EncapsulateBatch([][]byte{pair.Public, pair.Public})))
			seen := map[string]bool{string(pair.Seed): true, string(others[0].Seed): true, string(others[1].Seed): true}
			for i, e := range append(ours, lattice.Encapsulated{Secret: secret, Ciphertext: ciphertext, Err: err}) {
				r.sameBytes(i, e.Secret, valueOf(peer.Decapsulate(e.Ciphertext)), e.Err)
				seen[string(e.Secret)] = true
			}
			if len(seen) != 9 {
				r.Errorf("%v: of 9 random values %d differ", set, len(seen))
			}
		}
	})
}

func (suite) MLKEMOnTensors(t *testing.T) {
	onEveryKEM(t, func(r *rig, k lattice.KEM, _ kem.Scheme, pairs []lattice.KeyPair) {
		public := [][]byte{pairs[0].Public, withBits(pairs[1].Public, 0, 12, 3329), pairs[2].Public}
		private := [][]byte{pairs[0].Private, make([]byte, k.Sizes().PrivateKey), pairs[2].Private}
		expect := func(valid *gpu.Tensor, err error, want ...bool) {
			if r.ok(err); !slices.Equal(valueOf(gpu.ToSlice[bool](valid)), want) {
				r.Errorf("the items with results are %v, want %v", valueOf(gpu.ToSlice[bool](valid)), want)
			}
		}
		secrets, ciphertexts, valid, err := k.EncapsulateTensor(r.paddedRows(public))
		expect(valid, err, true, false, true)
		want, sent := valueOf(gpu.ToSlice[byte](secrets)), slices.Collect(slices.Chunk(valueOf(gpu.ToSlice[byte](ciphertexts)), k.Sizes().Ciphertext))
		r.sameBytes("a bad key's results", slices.Concat(want[32:64], sent[1]), make([]byte, 32+len(sent[1])), nil)
		r.sameBytes("the last secret", want[64:], valueOf(k.Decapsulate(private[2], sent[2])), nil)

		byColumn := r.must(r.ops.Transpose(r.must(r.ops.Contiguous(r.must(r.ops.Transpose(ciphertexts))))))
		secrets, valid, err = k.DecapsulateTensor(r.paddedRows(private), byColumn)
		expect(valid, err, true, false, true)
		r.sameBytes("the secrets", valueOf(gpu.ToSlice[byte](secrets)), want, nil)

		secrets, valid, err = k.DecapsulateTensor(r.paddedRows(private[2:]), ciphertexts)
		expect(valid, err, true, true, true)
		r.sameBytes("a shared key's secret", valueOf(gpu.ToSlice[byte](secrets))[64:], want[64:], nil)
	})
}
