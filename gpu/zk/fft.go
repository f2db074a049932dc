package zk

import (
	"cmp"
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/kernels/ntt"
	"github.com/puregpu/puregpu/kernels/ntt/gen"
)

// FFT is the discrete Fourier transform, with NumPy's signs and scaling, of each row of src.
// The rows' size is a power of two. It works in place. Backends differ in their rounding.
func (o Ops) FFT(dst, src []complex64, size int) error {
	return fourier(o.queue.For("FFT"), dst, src, size, false)
}

// InverseFFT undoes FFT.
func (o Ops) InverseFFT(dst, src []complex64, size int) error {
	return fourier(o.queue.For("InverseFFT"), dst, src, size, true)
}

func fourier(q device.Queue, dst, src []complex64, size int, inverse bool) error {
	layout, err := layoutOf(size, 64, "complex64")
	if err := cmp.Or(q.Err(), err); err != nil {
		return q.Fail(err)
	}
	rows, err := rowsOf(len(src), size)
	kind := ntt.Kind{Inverse: inverse}
	c := call[complex64]{
		names: []string{"src"}, rows: rows, products: int(layout.LogSize) / 2, inPlace: true,
		host: func(ctx context.Context, dst []complex64, in [][]complex64) error {
			return algebra.ComplexTransform(size, inverse).Run(ctx, dst, in[0], size, kind)
		},
		device: func(w *work[complex64], dst device.Span, in []device.Span) {
			table := w.upload(algebra.ComplexTable(layout, inverse))
			w.passes(dst, in[0], layout, kind, func(grid device.Grid, to, from words, p ntt.Pass) error {
				return gen.TransformComplex(w.queue, grid, to, from, words(table), p)
			})
		},
	}
	err = cmp.Or(err, sameLength(len(dst), len(src)), c.checkAlias(0, slicesOverlap(dst, src), sameSlice(dst, src)))
	if err != nil || rows == 0 {
		return q.Fail(err)
	}
	return c.onSlices(q, nil, dst, [][]complex64{src})
}
