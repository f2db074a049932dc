package lattice_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/lattice"
	"github.com/puregpu/puregpu/internal/testenv"
)

// fuzzPatches overwrites a part of one of some sound encodings, which are too long for the fuzzer
// to get far with, and has CIRCL and the kernels use them. Their outcomes must print alike.
func fuzzPatches(f *testing.F, sound func(lattice.Ops) [][]byte, use func(o lattice.Ops, encodings [][]byte) []any) {
	var ways []lattice.Ops
	for _, d := range []driver.Driver{cpu.New(), testenv.Disguise(cpu.New())} {
		s := must(gpu.NewSession(gpu.WithDriver(d)))
		f.Cleanup(func() { _ = s.Close() })
		ways = append(ways, s.Lattice())
	}
	originals := sound(ways[0])
	for which, encoding := range originals {
		f.Add(uint8(which), uint16(len(encoding)-2), []byte{0xff, 0})
	}
	f.Add(uint8(0), uint16(0), []byte{})
	f.Fuzz(func(t *testing.T, which uint8, at uint16, patch []byte) {
		encodings := append([][]byte(nil), originals...)
		patched := &encodings[int(which)%len(encodings)]
		*patched = bytes.Clone(*patched)
		copy((*patched)[int(at)%len(*patched):], patch)
		if host, kernels := fmt.Sprint(use(ways[0], encodings)), fmt.Sprint(use(ways[1], encodings)); host != kernels {
			t.Errorf("CIRCL gives %.300s, and the kernels %.300s", host, kernels)
		}
	})
}

func FuzzMLKEM(f *testing.F) {
	randomness := [][]byte{make([]byte, 32)}
	fuzzPatches(f, func(o lattice.Ops) [][]byte {
		keys := must(o.MLKEM(lattice.MLKEM512).DeriveKey(make([]byte, 64)))
		return [][]byte{keys.Public, keys.Private, must(o.MLKEM(lattice.MLKEM512).EncapsulateInternal([][]byte{keys.Public}, randomness))[0].Ciphertext}
	}, func(o lattice.Ops, e [][]byte) []any {
		kem := o.MLKEM(lattice.MLKEM512)
		return []any{must(kem.DecapsulateBatch(e[1:2], e[2:])), must(kem.EncapsulateInternal(e[:1], randomness))}
	})
}

func FuzzMLDSA(f *testing.F) {
	messages, options := [][]byte{[]byte("text")}, lattice.SignOptions{Deterministic: true}
	fuzzPatches(f, func(o lattice.Ops) [][]byte {
		keys := must(o.MLDSA(lattice.MLDSA44).DeriveKey(make([]byte, 32)))
		return [][]byte{keys.Public, keys.Private, must(o.MLDSA(lattice.MLDSA44).Sign(keys.Private, messages[0], options))}
	}, func(o lattice.Ops, e [][]byte) []any {
		signer := o.MLDSA(lattice.MLDSA44)
		return []any{must(signer.VerifyBatch(e[:1], messages, e[2:], lattice.VerifyOptions{})), must(signer.SignBatch(e[1:2], messages, options))}
	})
}
