package zk_test

import (
	"bytes"
	"errors"
	"testing"

	gnarkbls "github.com/consensys/gnark-crypto/ecc/bls12-381"
	gnarkbn "github.com/consensys/gnark-crypto/ecc/bn254"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/bls12381"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
	"github.com/puregpu/puregpu/internal/testenv"
)

// FuzzDecode checks that a point has one encoding, and that the kernels place it where gnark-crypto does.
func FuzzDecode(f *testing.F) {
	s, err := gpu.NewSession(gpu.WithDriver(testenv.Disguise(cpu.New())))
	check(err)
	f.Cleanup(func() { check(s.Close()) })
	_, _, bn1, bn2 := gnarkbn.Generators()
	_, _, bls1, bls2 := gnarkbls.Generators()
	decoders := []func(*testing.T, []byte){
		decoder(f, bn254.G1(s.ZK()), bn1), decoder(f, bn254.G2(s.ZK()), bn2), decoder(f, bls12381.G1(s.ZK()), bls1), decoder(f, bls12381.G2(s.ZK()), bls2),
	}
	f.Add([]byte{127: 2}) // of order 3 on BLS12-381
	f.Fuzz(func(t *testing.T, encoding []byte) {
		for _, decode := range decoders {
			decode(t, encoding)
		}
	})
}

func decoder[P, E comparable, Methods interface {
	*P
	IsOnCurve() bool
	IsInSubGroup() bool
}](f *testing.F, g zk.Group[P, E], generator P) func(*testing.T, []byte) {
	var infinity P
	seeds, err := g.Encode([]P{generator, infinity})
	check(err)
	f.Add(seeds[0])
	f.Add(seeds[1])
	return func(t *testing.T, encoding []byte) {
		lenient, err := g.Decode([][]byte{encoding}, zk.DecodeOptions{SkipSubgroupCheck: true})
		check(err)
		strict, err := g.Decode([][]byte{encoding}, zk.DecodeOptions{})
		check(err)
		point, want := lenient[0].Point, lenient[0]
		if want.Err == nil {
			if again, err := g.Encode([]P{point}); err != nil || !bytes.Equal(again[0], encoding) || !Methods(&point).IsOnCurve() {
				t.Fatalf("it was read as %v: %v", point, err)
			}
			if !Methods(&point).IsInSubGroup() {
				want = zk.Decoded[P]{Err: zk.ErrOutsideSubgroup}
			}
		}
		if strict[0].Point != want.Point || !errors.Is(strict[0].Err, want.Err) || want.Err != nil && want.Point != infinity {
			t.Errorf("got %v, want %v", strict[0], want)
		}
	}
}
