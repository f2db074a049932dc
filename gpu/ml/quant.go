package ml

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/quant"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// QuantFormat is a way to store floats in blocks of 32, each with a float16 scale.
type QuantFormat int32

// The formats, which are GGUF's byte for byte.
const (
	// Q8 is Q8_0, with 34 bytes to a block.
	Q8 QuantFormat = 8
	// Q4 is Q4_0, with 18 bytes to a block.
	Q4 QuantFormat = 4
)

// inKernels names a format by the bits of its levels, as the kernels do.
func (f QuantFormat) inKernels() quant.Format { return quant.Format(f) }

// Quantized stands for a tensor of floats. To use one from a GGUF file, upload its bytes as Blocks.
type Quantized struct {
	Format QuantFormat
	// Blocks is uint8, with the floats' shape except that its last axis holds the bytes of a row's blocks.
	Blocks *Tensor
}

// Close frees the blocks.
func (w Quantized) Close() error { return w.Blocks.Close() }

func checkQuantFormat(q device.Queue, format QuantFormat) error {
	if format != Q8 && format != Q4 {
		return q.Fail(errs.BadArgument("%d is no quantized format", format))
	}
	return nil
}

// rescaled returns the shape of t with a last axis that has `to` elements for each `from` of its own.
func rescaled(q device.Queue, t *Tensor, from, to int) (layout.Layout, error) {
	l := plan.LayoutOf(t)
	if l.Rank == 0 || l.Dims[l.Rank-1]%from != 0 {
		return l, q.Fail(errs.BadShape("the last axis of %v is not whole blocks of %d", l, from))
	}
	l.Dims[l.Rank-1] = l.Dims[l.Rank-1] / from * to
	l, err := layout.Dense(l.Shape()...)
	return l, q.Fail(err)
}

// shape checks w, and returns the shape of its floats.
func (w Quantized) shape(q device.Queue) (layout.Layout, error) {
	err := plan.Check(q, plan.Kinds{Name: "blocks of uint8", Include: func(t dtype.Type) bool { return t == dtype.Uint8 }}, w.Blocks)
	if err == nil {
		err = checkQuantFormat(q, w.Format)
	}
	if err != nil {
		return layout.Layout{}, err
	}
	return rescaled(q, w.Blocks, w.Format.inKernels().BlockBytes(), quant.BlockValues)
}

// Quantize returns x in blocks along its last axis, whose size is a multiple of
// 32. On every backend the bytes are those of ggml's reference rounding of x as
// float32, without fused multiply-adds. Where that is undefined or the scale
// underflows float32, a value gets the level of zero: a NaN, and all of a block
// with an infinity or with a scale below 2⁻¹²⁶.
func (o Ops) Quantize(x *Tensor, format QuantFormat) (Quantized, error) {
	q := o.queue.For("Quantize")
	err := plan.Check(q, plan.Floats, x)
	if err == nil {
		err = checkQuantFormat(q, format)
	}
	if err != nil {
		return Quantized{}, err
	}
	shape, err := rescaled(q, x, quant.BlockValues, format.inKernels().BlockBytes())
	if err != nil {
		return Quantized{}, err
	}
	blocks, err := plan.Produce(q, dtype.Uint8, &shape, func(dst plan.Operand) error { return plan.Quantize(q, dst, plan.Of(x), format.inKernels()) })
	return Quantized{format, blocks}, err
}

// Dequantize returns the floats that w stands for, rounded to type t.
func (o Ops) Dequantize(w Quantized, t dtype.Type) (*Tensor, error) {
	q := o.queue.For("Dequantize")
	shape, err := w.shape(q)
	if err != nil {
		return nil, err
	}
	if !plan.Floats.Include(t) {
		return nil, q.Fail(errs.BadArgument("it gives %s, not %s", plan.Floats.Name, t))
	}
	return plan.Produce(q, t, &shape, func(dst plan.Operand) error { return plan.Dequantize(q, dst, plan.Of(w.Blocks), w.Format.inKernels()) })
}

// QuantizedLinear is Linear, or with no options a matrix product, on a quantized
// weight [out, in]. x is not quantized. For float64, and on a GPU for more than 16
// rows, the weight is first expanded into a workspace of x's type, which rounds it.
func (o Ops) QuantizedLinear(x *Tensor, weight Quantized, options LinearOptions) (*Tensor, error) {
	q := o.queue.For("QuantizedLinear")
	l, err := newQuantizedLinear(q, x, weight, options)
	if err != nil {
		return nil, err
	}
	return l.produce(q)
}

// QuantizedLinearInto sets dst to the result of QuantizedLinear.
func (o Ops) QuantizedLinearInto(dst, x *Tensor, weight Quantized, options LinearOptions) error {
	q := o.queue.For("QuantizedLinearInto").InPlace()
	l, err := newQuantizedLinear(q, x, weight, options)
	if err != nil {
		return err
	}
	return l.into(q, dst)
}

func newQuantizedLinear(q device.Queue, x *Tensor, weight Quantized, options LinearOptions) (l linear, err error) {
	if err := plan.Check(q, plan.Floats, x); err != nil {
		return l, err
	}
	shape, err := weight.shape(q)
	if err != nil {
		return l, err
	}
	l.weight, l.format = plan.Of(weight.Blocks), weight.Format.inKernels()
	err = l.check(q, x, &shape, options)
	return l, err
}
