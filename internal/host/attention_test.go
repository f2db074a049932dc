package host

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

func BenchmarkAttention(b *testing.B) {
	for _, s := range []struct{ heads, queries, keys, size int }{{12, 1, 128, 64}, {12, 1, 1024, 64}, {12, 1024, 1024, 64}, {8, 2048, 2048, 128}} {
		b.Run(fmt.Sprintf("%dx%dx%dx%d", s.heads, s.queries, s.keys, s.size), func(b *testing.B) {
			random := func(rows int) *View {
				l, _ := layout.Dense(1, s.heads, rows, s.size)
				v := &View{make([]byte, 4*l.Count()), dtype.Float32, l}
				for i := range l.Count() {
					elements[float32](v.Data)[i] = 2*rand.Float32() - 1
				}
				return v
			}
			a := Attention{
				Dst: random(s.queries), Q: random(s.queries), K: random(s.keys), V: random(s.keys), Mask: &View{}, Lengths: &View{}, Causal: true, Scale: 0.1,
			}
			for b.Loop() {
				if err := a.Run(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*2*s.heads*s.queries*(2*s.keys-s.queries)*s.size)/1e9/b.Elapsed().Seconds(), "GFLOP/s")
		})
	}
}
