package tensor

import (
	"slices"

	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/plan"
)

// maxSize is more than any axis can have, and small enough to add.
const maxSize = 1 << 60

// Concat joins tensors of one type along an axis, in which alone their shapes may differ.
func (o Ops) Concat(axis int, tensors ...*Tensor) (*Tensor, error) {
	q := o.queue.For("Concat")
	if len(tensors) == 0 {
		return nil, q.Fail(errs.BadArgument("there are no tensors"))
	}
	if err := plan.Check(q, plan.AnyType, tensors...); err != nil {
		return nil, err
	}
	first, axis, err := plan.CheckAxis(q, plan.AnyType, tensors[0], axis)
	if err != nil {
		return nil, err
	}
	shape, total := slices.Clone(first.Shape()), 0
	for _, t := range tensors {
		other := t.Shape()
		if len(other) == len(shape) {
			shape[axis], total = other[axis], min(total+other[axis], maxSize)
		}
		if !slices.Equal(other, shape) {
			return nil, q.Fail(errs.BadShape("shapes %v and %v differ outside axis %d", first.Layout, other, axis))
		}
	}
	shape[axis] = total
	return create(q, first.Type, shape, func(dst plan.Operand) error {
		start := 0
		for _, t := range tensors {
			src := plan.Of(t).Last(axis)
			size := src.Dims[src.Rank-1]
			if err := plan.Copy(q, dst.Last(axis).Part(start, size), src); err != nil {
				return err
			}
			start += size
		}
		return nil
	})
}

// Split cuts t along an axis into views of the given sizes, which add up to that axis's.
func (o Ops) Split(t *Tensor, axis int, sizes ...int) ([]*Tensor, error) {
	q := o.queue.For("Split")
	src, axis, err := plan.CheckAxis(q, plan.AnyType, t, axis)
	if err != nil {
		return nil, err
	}
	total := 0
	for _, size := range sizes {
		if total = min(total+min(size, maxSize), maxSize); size < 0 {
			total = maxSize
		}
	}
	if total != src.Dims[axis] {
		return nil, q.Fail(errs.BadShape("the sizes %v do not make up axis %d of shape %v", sizes, axis, src.Layout))
	}
	parts := make([]*Tensor, len(sizes))
	for i, size := range sizes {
		src.Dims[axis] = size
		if parts[i], err = plan.View(q, src.Storage, src.Type, &src.Layout); err != nil {
			for _, part := range parts {
				plan.Free(part)
			}
			return nil, err
		}
		src.Offset += size * src.Strides[axis]
	}
	return parts, nil
}

// Pad surrounds t with value. before and after give the number of new elements along each axis.
func (o Ops) Pad(t *Tensor, before, after []int, value Scalar) (*Tensor, error) {
	q := o.queue.For("Pad")
	if err := q.Check(t); err != nil {
		return nil, err
	}
	src, shape := plan.Of(t), t.Shape()
	if len(before) != src.Rank || len(after) != src.Rank || slices.Min(slices.Concat(before, after, []int{0})) < 0 {
		return nil, q.Fail(errs.BadShape("%v and %v are not a count of 0 or more for each axis of shape %v", before, after, shape))
	}
	bits, err := plan.ScalarBits(src.Type, value)
	if err != nil {
		return nil, q.Fail(err)
	}
	for axis := range shape {
		shape[axis] += min(before[axis], maxSize) + min(after[axis], maxSize)
	}
	return create(q, src.Type, shape, func(dst plan.Operand) error {
		if err := plan.Fill(q, dst, bits); err != nil {
			return err
		}
		for axis, count := range before {
			dst.Offset += count * dst.Strides[axis]
		}
		dst.Dims = src.Dims
		return plan.Copy(q, dst, src)
	})
}
