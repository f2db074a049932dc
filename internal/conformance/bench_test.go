package conformance

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
	"github.com/puregpu/puregpu/gpu/tensor"
)

func BenchmarkElementwiseOnCPU(b *testing.B) {
	const side = 4096
	s, err := backends[0].session()
	if err != nil {
		b.Fatal(err)
	}
	noise := func(shape ...int) *gpu.Tensor {
		values := make([]float32, count(shape))
		for i := range values {
			values[i] = float32(rand.NormFloat64())
		}
		t, err := gpu.FromSlice(s, values, shape...)
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { _ = t.Close() })
		return t
	}
	dst, x, y, g, small, ops := noise(side, side), noise(side, side), noise(side, side), noise(side), noise(1024), s.Tensor()
	closed := func(t *gpu.Tensor, err error) error {
		if err != nil {
			return err
		}
		return t.Close()
	}
	for _, c := range []struct {
		name string
		run  func() error
	}{
		{"GELU", func() error { return s.ML().ActivateInto(dst, x, ml.GELU) }},
		{"Exp", func() error { return ops.ExpInto(dst, x) }},
		{"Fused", func() error { return ops.EvalInto(dst, tensor.Lazy(x).Mul(y).Add(g).GELU()) }},
		{"Less", func() error { return closed(ops.Less(x, y)) }},
		{"SmallAdd", func() error { return closed(ops.Add(small, small)) }},
		{"SmallGELU", func() error { return closed(s.ML().GELU(small)) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := errors.Join(c.run(), s.Sync()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkSmallAdd(b *testing.B) {
	for _, backend := range backends {
		b.Run(backend.name, func(b *testing.B) {
			s, err := backend.session()
			if err != nil {
				b.Skip(err)
			}
			x, err := gpu.FromSlice(s, make([]float32, 16))
			for b.ReportAllocs(); err == nil && b.Loop(); {
				sum, failed := s.Tensor().Add(x, x)
				err = errors.Join(failed, sum.Close())
			}
			if err = errors.Join(err, x.Close(), s.Sync()); err != nil {
				b.Fatal(err)
			}
		})
	}
}
