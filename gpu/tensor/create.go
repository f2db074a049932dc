package tensor

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
)

// create returns a new tensor of a shape that has not been checked yet.
func create(q device.Queue, t DType, shape []int, fill func(dst plan.Operand) error) (*Tensor, error) {
	l, err := layout.Dense(shape...)
	if err != nil {
		return nil, q.Fail(err)
	}
	return plan.Produce(q, t, &l, fill)
}

// Zeros returns a tensor of zeros. With no sizes it is a scalar.
func (o Ops) Zeros(t DType, shape ...int) (*Tensor, error) {
	q := o.queue.For("Zeros")
	return create(q, t, shape, func(dst plan.Operand) error { return q.Zero(dst.Storage) })
}

// Ones returns a tensor of ones.
func (o Ops) Ones(t DType, shape ...int) (*Tensor, error) {
	return full(o.queue.For("Ones"), t, 1, shape)
}

// Full returns a tensor whose every element is value.
func (o Ops) Full(t DType, value Scalar, shape ...int) (*Tensor, error) {
	return full(o.queue.For("Full"), t, value, shape)
}

func full(q device.Queue, t DType, value Scalar, shape []int) (*Tensor, error) {
	bits, err := plan.ScalarBits(t, value)
	if err != nil {
		return nil, q.Fail(err)
	}
	return create(q, t, shape, func(dst plan.Operand) error { return plan.Fill(q, dst, bits) })
}

// Fill sets every element of dst to value.
func (o Ops) Fill(dst *Tensor, value Scalar) error {
	q := o.queue.For("Fill").InPlace()
	if err := q.Check(dst); err != nil {
		return err
	}
	l := plan.LayoutOf(dst)
	if err := plan.CheckResult(q, dst, dst.DType(), &l); err != nil {
		return err
	}
	bits, err := plan.ScalarBits(dst.DType(), value)
	if err != nil {
		return q.Fail(err)
	}
	return plan.Fill(q, plan.Of(dst), bits)
}

// FromBytes returns a tensor with a copy of data, which holds its elements in
// row-major order, little-endian.
func (o Ops) FromBytes(t DType, data []byte, shape ...int) (*Tensor, error) {
	return fromBytes(o.queue.For("FromBytes"), t, data, shape)
}

func fromBytes(q device.Queue, t DType, data []byte, shape []int) (*Tensor, error) {
	l, err := layout.Dense(shape...)
	if err != nil {
		return nil, q.Fail(err)
	}
	if t.IsValid() && l.Count()*t.Size() != len(data) {
		return nil, q.Fail(errs.BadShape("shape %v has %d elements of %s, and the data has %g",
			l, l.Count(), t, float64(len(data))/float64(t.Size())))
	}
	return plan.Produce(q, t, &l, func(dst plan.Operand) error { return q.Write(dst.Storage, data) })
}

// FromSpan returns a row-major tensor that shares the memory at the start of a span.
func (o Ops) FromSpan(t DType, memory device.Span, shape ...int) (*Tensor, error) {
	q := o.queue.For("FromSpan")
	l, err := layout.Dense(shape...)
	if err != nil {
		return nil, q.Fail(err)
	}
	return plan.View(q, memory, t, &l)
}
