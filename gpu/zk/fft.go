package zk

import (
	"cmp"
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/ntt"
	"github.com/puregpu/puregpu/internal/kernels/ntt/gen"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/dtype"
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

// FFTTensor is FFT on the device. x is contiguous float32 in the shape [..., size, 2]: real and imaginary parts.
func (o Ops) FFTTensor(x *device.Tensor) (*device.Tensor, error) {
	return fourierOfTensor(o.queue.For("FFTTensor"), x, false)
}

// InverseFFTTensor undoes FFTTensor.
func (o Ops) InverseFFTTensor(x *device.Tensor) (*device.Tensor, error) {
	return fourierOfTensor(o.queue.For("InverseFFTTensor"), x, true)
}

func fourier(q device.Queue, dst, src []complex64, size int, inverse bool) error {
	c, err := fourierCall(len(src), size, inverse)
	err = cmp.Or(q.Err(), err, sameLength(len(dst), len(src)), c.checkAlias(0, slicesOverlap(dst, src), sameSlice(dst, src)))
	if err != nil || c.rows == 0 {
		return q.Fail(err)
	}
	return c.onSlices(q, nil, dst, [][]complex64{src})
}

func fourierOfTensor(q device.Queue, x *device.Tensor, inverse bool) (*device.Tensor, error) {
	if err := q.Check(x); err != nil {
		return nil, err
	}
	shape := x.Shape()
	if x.DType() != dtype.Float32 || len(shape) < 2 || shape[len(shape)-1] != 2 {
		return nil, q.Fail(errs.BadArgument("it takes float32 in the shape [..., size, 2], not %s", x.Describe()))
	}
	c, err := fourierCall(x.Len()/2, shape[len(shape)-2], inverse)
	if err == nil && (!x.IsContiguous() || x.Layout().Offset%2 != 0) {
		err = errs.BadArgument("%s is not contiguous, or starts within a pair", x.Describe())
	}
	if err != nil {
		return nil, q.Fail(err)
	}
	result, err := plan.Uninitialized(q, dtype.Float32, new(plan.LayoutOf(x)))
	if err != nil || c.rows == 0 {
		return result, err
	}
	if err := c.onSpans(q, nil, result.Span(), []device.Span{x.Span()}); err != nil {
		plan.Free(result)
		return nil, q.Fail(err)
	}
	return result, nil
}

func fourierCall(n, size int, inverse bool) (c call[complex64], err error) {
	c.names, c.inPlace = []string{"src"}, true
	layout, err := layoutOf(size, 64, "complex64")
	if err != nil {
		return c, err
	}
	kind := ntt.Kind{Inverse: inverse}
	c.products = int(layout.LogSize) / 2
	c.host = func(ctx context.Context, dst []complex64, in [][]complex64) error {
		return algebra.ComplexTransform(size, inverse).Run(ctx, dst, in[0], size, kind)
	}
	c.device = func(w *work[complex64], dst device.Span, in []device.Span) {
		table := w.upload(algebra.ComplexTable(layout, inverse))
		w.passes(dst, in[0], layout, kind, func(q device.Queue, grid device.Grid, to, from words, p ntt.Pass) error {
			return gen.TransformComplex(q, grid, to, from, words(table), p)
		})
	}
	c.rows, err = rowsOf(n, size)
	return c, err
}
