package pq

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/keccak"
	"github.com/puregpu/puregpu/kernels/simt"
)

func TestHashesPadMessagesOfEveryLength(t *testing.T) {
	const part, table, out = 4, 100, 200
	for name, f := range map[string]struct {
		kernel func(*simt.Thread, []uint32, Hashing)
		want   func([]byte) []byte
	}{
		"SHA-256": {SHA256, func(b []byte) []byte { return new(sha256.Sum256(b))[:] }},
		"SHA-512": {SHA512, func(b []byte) []byte { return new(sha512.Sum512(b))[:] }},
		"SHAKE256": {
			func(t *simt.Thread, memory []uint32, h Hashing) {
				Sponge(t, memory, h, keccak.Rate256, keccak.SHAKESuffix)
			},
			func(b []byte) []byte { return sha3.SumSHAKE256(b, 320) },
		},
	} {
		memory, random := make([]uint32, 300), rand.New(rand.NewPCG(1, 2))
		for i := range memory {
			memory[i] = random.Uint32()
		}
		bytesAt := func(word, size int) []byte {
			all, _ := binary.Append(nil, binary.LittleEndian, memory[word:])
			return all[:size]
		}
		for length := range 300 {
			memory[table], memory[table+1] = 16, uint32(length)
			want := f.want(slices.Concat(bytesAt(part, 24), bytesAt(table+4, length)))
			h := Hashing{
				Count: 1, Each: 1, Out: Field{Start: out, Words: uint32(len(want) / 4)},
				Parts: [3]Field{{Start: part, Words: 6}}, Messages: Field{Start: table, Words: 2},
			}
			err := simt.Grid{Groups: [3]int{1}, GroupSize: [3]int{2}}.Run(func(thread *simt.Thread) { f.kernel(thread, memory, h) })
			if err != nil || !bytes.Equal(bytesAt(out, len(want)), want) {
				t.Fatalf("%s is wrong for %d bytes, with the error %v", name, length, err)
			}
		}
	}
}
