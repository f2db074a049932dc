package plan

import (
	"slices"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/layout"
)

// CheckIndices checks a tensor, an axis of it and integer indices. The result lacks Plain.
func CheckIndices(q device.Queue, t *device.Tensor, axis int, indices *device.Tensor) (x Indexing, err error) {
	if x.Indexed, x.Axis, err = CheckAxis(q, AnyType, t, axis); err != nil {
		return x, err
	}
	if err := Check(q, Kinds{"integers as indices", Integers.Include}, indices); err != nil {
		return x, err
	}
	x.Indices = Of(indices)
	return x, nil
}

// CheckSlices is CheckIndices for indices that select whole slices. It also returns the shape of those.
func CheckSlices(q device.Queue, t *device.Tensor, axis int, indices *device.Tensor) (x Indexing, shape layout.Layout, err error) {
	if x, err = CheckIndices(q, t, axis, indices); err != nil {
		return x, shape, err
	}
	dims := x.Indexed.Shape()
	shape, err = layout.Dense(slices.Concat(dims[:x.Axis], x.Indices.Shape(), dims[x.Axis+1:])...)
	return x, shape, q.Fail(err)
}

// OfSlices turns what CheckSlices gave, with a Plain of the slices' shape, into
// an index for each element. Plain is copied only if its axes cannot be joined.
func (x Indexing) OfSlices(q device.Queue, temps *Temps) (_ Indexing, err error) {
	if x.Plain, err = temps.Merged(q, x.Plain, layout.AxisSet(1<<x.Indices.Rank-1)<<x.Axis); err != nil {
		return x, err
	}
	if x.Indices, err = temps.Flat(q, x.Indices); err != nil {
		return x, err
	}
	plain, joined := x.Plain.SplitLast(1)
	plain.Insert(x.Axis, joined.Dims[0], joined.Strides[0])
	repeated := layout.Layout{Rank: plain.Rank, Dims: plain.Dims, Offset: x.Indices.Offset}
	repeated.Strides[x.Axis] = x.Indices.Strides[0]
	x.Plain.Layout, x.Indices.Layout = plain, repeated
	return x, nil
}

// Select returns the slices of t along an axis that indices name.
func Select(q device.Queue, t *device.Tensor, axis int, indices *device.Tensor) (*device.Tensor, error) {
	x, shape, err := CheckSlices(q, t, axis, indices)
	if err != nil {
		return nil, err
	}
	return Produce(q, t.DType(), &shape, func(dst Operand) error {
		var temps Temps
		defer temps.Close()
		x.Plain = dst
		if x, err = x.OfSlices(q, &temps); err != nil {
			return err
		}
		return x.Gather(q)
	})
}
