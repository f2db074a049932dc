package host

import (
	"bytes"
	"context"
	"crypto/sha3"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/zeebo/blake3"

	"github.com/puregpu/puregpu/cpu/simd"
	"github.com/puregpu/puregpu/kernels/keccak"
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
