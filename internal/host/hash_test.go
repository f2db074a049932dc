package host

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/zeebo/blake3"

	"github.com/puregpu/puregpu/internal/kernels/keccak"
	"github.com/puregpu/puregpu/internal/simd"
)

func TestLanesOfEveryWidthAgreeWithTheLibraries(t *testing.T) {
	data := make([]byte, 333<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	var list [][]byte
	for i := range 150 {
		list = append(list, data[i:][:i*i%1031])
	}
	defer func(selected *simd.Set) { vector = selected }(vector)
	for _, vector = range simd.Supported() {
		expect := func(hash Hasher, want func([]byte) []byte) {
			digests := make([]byte, 32*len(list))
			if err := hash(t.Context(), digests, Messages{Count: len(list), List: list}); err != nil {
				t.Fatal(err)
			}
			for i, message := range list {
				if !bytes.Equal(digests[32*i:][:32], want(message)) {
					t.Fatalf("%s: the digest of %d bytes is wrong", vector.Name, len(message))
				}
			}
		}
		expect(Sponge{keccak.Rate256, keccak.SHAKESuffix}.Hash, func(m []byte) []byte { return sha3.SumSHAKE256(m, 32) })
		expect(PlainBLAKE3().Hash, func(m []byte) []byte { return new(blake3.Sum256(m))[:] })
		var got [64]byte
		if PlainBLAKE3().onAllCores(t.Context(), got[:], data); got != blake3.Sum512(data) {
			t.Errorf("%s: the digest of a long message is wrong", vector.Name)
		}
	}
}

// Lengths pass every case of the padding, counts every number of idle lanes, and a few long messages go to the library.
func TestSHA2InLanesAgreesWithTheLibrary(t *testing.T) {
	data := make([]byte, maxLaneBytes+300)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	list := [][]byte{nil}
	for i := range 300 {
		if list = append(list, data[i:][:i]); i%100 == 50 {
			list = append(list, data[i:], data[:20*i])
		}
	}
	defer func(selected *simd.Set) { vector = selected }(vector)
	for _, vector = range simd.Supported() {
		for _, f := range []struct {
			hash Hasher
			want func(m []byte) []byte
		}{
			{SHA256(), func(m []byte) []byte { return new(sha256.Sum256(m))[:] }},
			{SHA256(1), func(m []byte) []byte { return new(sha256.Sum256(append([]byte{1}, m...)))[:] }},
			{SHA512, func(m []byte) []byte { return new(sha512.Sum512(m))[:] }},
		} {
			for _, count := range []int{1, 3, 4, 7, 8, 9, 15, 16, 17, 33, 60, len(list)} {
				var want []byte
				for _, message := range list[:count] {
					want = append(want, f.want(message)...)
				}
				got := make([]byte, len(want))
				if err := f.hash(t.Context(), got, Messages{Count: count, List: list}); err != nil || !bytes.Equal(got, want) {
					t.Fatalf("%s: of %d digests of %d bytes some are wrong, or %v", vector.Name, count, len(want)/count, err)
				}
			}
		}
	}
}

func TestHashingStopsWhenItsContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for i, hash := range []Hasher{SHA256(), SHA512, Sponge{keccak.Rate256, keccak.SHA3Suffix}.Hash, PlainBLAKE3().Hash} {
		digests := make([]byte, 64*1000)
		err := hash(ctx, digests, Pieces(make([]byte, 1000), 1))
		if !errors.Is(err, context.Canceled) || slices.Max(digests) != 0 {
			t.Errorf("function %d went on, and returned %v", i, err)
		}
	}
}
