package host

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// noise returns a dense view that repeats a few thousand random values.
func noise(typ dtype.Type, shape ...int) *View {
	v, sample := denseView(typ, shape...), denseView(typ, 4099).setEach(ordinary(rand.New(rand.NewPCG(1, 2)), typ))
	for rest := v.Data; len(rest) > 0; {
		rest = rest[copy(rest, sample.Data):]
	}
	return v
}

// moving times work, and reports the bytes of the views as its throughput.
func moving(b *testing.B, name string, work func(), views ...*View) {
	b.Run(name, func(b *testing.B) {
		total := 0
		for _, v := range views {
			total += len(v.Data)
		}
		b.SetBytes(int64(total))
		b.ReportAllocs()
		for b.Loop() {
			work()
		}
	})
}

func BenchmarkMemory(b *testing.B) {
	const rows, cols = 8192, 4096
	f32 := func(shape ...int) *View { return noise(dtype.Float32, shape...) }
	x, y, z, flipped, narrow := f32(rows, cols), f32(rows, cols), f32(rows, cols), f32(cols, rows), noise(dtype.BFloat16, rows, cols)
	moving(b, "GoCopy", func() { copy(z.Data, x.Data) }, z, x)
	moving(b, "GoCopyOnAllCores", func() { parallel.Copy(z.Data, x.Data) }, z, x)
	moving(b, "Copy", func() { Copy(z, x) }, z, x)
	moving(b, "Transpose", func() { Copy(flipped, transposed(x)) }, flipped, x)
	moving(b, "ToBFloat16", func() { Copy(narrow, x) }, narrow, x)
	moving(b, "Add", func() { Binary(arith.Add, z, x, y) }, z, x, y)
	moving(b, "AddBFloat16", func() { Binary(arith.Add, narrow, narrow, narrow) }, narrow, narrow, narrow)
	for axes, dst := range []*View{1: f32(cols), 2: f32(rows), 3: f32()} {
		if dst != nil {
			moving(b, fmt.Sprintf("Sum/axes=%02b", axes), func() { Reduce(arith.Sum, dst, x, layout.AxisSet(axes)) }, x)
			moving(b, fmt.Sprintf("Max/axes=%02b", axes), func() { Reduce(arith.Max, dst, x, layout.AxisSet(axes)) }, x)
		}
	}
}

func BenchmarkSmall(b *testing.B) {
	x, y, z, total := noise(dtype.Float32, 1024), noise(dtype.Float32, 1024), noise(dtype.Float32, 1024), noise(dtype.Float32)
	moving(b, "Add", func() { Binary(arith.Add, z, x, y) }, z, x, y)
	moving(b, "Copy", func() { Copy(z, x) }, z, x)
	moving(b, "Sum", func() { Reduce(arith.Sum, total, x, 1) }, x)
}

func BenchmarkMatMul(b *testing.B) {
	const f32, f64, bf16 = dtype.Float32, dtype.Float64, dtype.BFloat16
	for _, c := range []struct {
		typ            dtype.Type
		batch, m, n, k int
		order          string // T marks a transposed operand
	}{
		{f32, 1, 2048, 2048, 2048, "NN"}, {f32, 1, 2048, 2048, 2048, "NT"}, {f32, 1, 2048, 2048, 2048, "TN"},
		{f64, 1, 2048, 2048, 2048, "NN"}, {bf16, 1, 2048, 2048, 2048, "NN"}, {dtype.Int32, 1, 512, 512, 512, "NN"},
		{f32, 1, 1001, 1003, 999, "NN"}, {f32, 1, 256, 256, 256, "NN"}, {f32, 1, 64, 64, 64, "NN"},
		{f32, 1, 16, 4096, 4096, "NN"}, {f32, 1, 16, 4096, 4096, "NT"}, {f32, 1, 4096, 16, 4096, "NN"}, {f32, 1, 32, 32, 65536, "NN"},
		{f32, 1, 1, 8192, 4096, "NN"}, {f32, 1, 1, 8192, 4096, "NT"}, {bf16, 1, 1, 8192, 8192, "NN"}, {bf16, 1, 1, 8192, 8192, "NT"},
		{f32, 1, 4, 8192, 4096, "NN"}, {f32, 1, 4, 8192, 4096, "NT"},
		{f32, 10000, 4, 4, 4, "NN"}, {f32, 4096, 16, 16, 16, "NN"}, {f32, 96, 128, 128, 64, "NT"},
	} {
		b.Run(fmt.Sprintf("%s/%dx%dx%dx%d/%s", c.typ, c.batch, c.m, c.n, c.k, c.order), func(b *testing.B) {
			operand := func(rows, cols int, order byte) *View {
				if order == 'T' {
					return transposed(noise(c.typ, c.batch, cols, rows))
				}
				return noise(c.typ, c.batch, rows, cols)
			}
			dst, x, y := operand(c.m, c.n, 'N'), operand(c.m, c.k, c.order[0]), operand(c.k, c.n, c.order[1])
			b.SetBytes(int64(len(dst.Data) + len(x.Data) + len(y.Data)))
			for b.Loop() {
				mustMatMul(b, dst, x, y)
			}
			b.ReportMetric(float64(2*dst.Count()*c.k*b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
}
