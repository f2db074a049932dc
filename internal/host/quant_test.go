package host

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/quant"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// BenchmarkQuantizedMatVec counts the bytes of the weight, with a float32 one as the yardstick.
func BenchmarkQuantizedMatVec(b *testing.B) {
	const out, in = 14336, 4096
	matrix := func(t dtype.Type, rows, cols int) *View {
		l, err := layout.Dense(rows, cols)
		if err != nil {
			b.Fatal(err)
		}
		v := &View{Data: make([]byte, rows*cols*t.Size()), Type: t, Layout: l}
		if t == dtype.Float32 {
			for i := range rows * cols {
				elements[float32](v.Data)[i] = rand.Float32() - 0.5
			}
		}
		return v
	}
	dst, x, weight := matrix(dtype.Float32, 1, out), matrix(dtype.Float32, 1, in), matrix(dtype.Float32, out, in)
	measure := func(name string, read *View, multiply func() error) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(read.Data)))
			for b.Loop() {
				if err := multiply(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	for _, f := range []quant.Format{quant.Q8, quant.Q4} {
		blocks := matrix(dtype.Uint8, out, in/quant.BlockValues*f.BlockBytes())
		Quantize(blocks, weight, f)
		measure(fmt.Sprint("Q", f), blocks, func() error { return QuantizedMatMul(b.Context(), dst, x, blocks, f, nil) })
	}
	weight.Layout, _ = weight.Transpose(nil) // which takes any axes
	measure("float32", weight, func() error { return MatMul(b.Context(), dst, x, weight) })
}
