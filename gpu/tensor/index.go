package tensor

import (
	"cmp"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// IndexSelect returns the slices of t along an axis that indices name. The
// indices' shape takes the place of that axis.
//
// Here and in the other operations that take indices, they have any integer type
// and count from 0. One out of range touches no memory, and gives ErrKernelFailed at
// the next wait or when the result is read; an update in place may then be incomplete.
func (o Ops) IndexSelect(t *Tensor, axis int, indices *Tensor) (*Tensor, error) {
	return plan.Select(o.queue.For("IndexSelect"), t, axis, indices)
}

// IndexPut returns t with the slices that IndexSelect would take replaced by
// values, which broadcasts to their shape. Of slices with one index any may win,
// element by element; on the CPU and in a deterministic session the last does.
func (o Ops) IndexPut(t *Tensor, axis int, indices, values *Tensor) (*Tensor, error) {
	return updatedCopy(o.queue.For("IndexPut"), t, update{axis: axis, indices: indices, values: values, slices: true, replace: true})
}

// IndexPutInto is IndexPut that changes dst.
func (o Ops) IndexPutInto(dst *Tensor, axis int, indices, values *Tensor) error {
	return updateInPlace(o.queue.For("IndexPutInto"), dst, update{axis: axis, indices: indices, values: values, slices: true, replace: true})
}

// Gather returns, for each index, the element of t at the same place but for
// axis, where the index says. indices has t's rank, and is no larger in the other axes.
func (o Ops) Gather(t *Tensor, axis int, indices *Tensor) (*Tensor, error) {
	q := o.queue.For("Gather")
	x, err := pairElements(q, t, axis, indices)
	if err != nil {
		return nil, err
	}
	return plan.Produce(q, t.DType(), &x.Indices.Layout, func(dst plan.Operand) error {
		x.Plain = dst
		return x.Gather(q)
	})
}

// Scatter returns t with the elements that Gather would take replaced by values,
// which broadcasts to the indices' shape. Repeated indices are as in IndexPut.
func (o Ops) Scatter(t *Tensor, axis int, indices, values *Tensor) (*Tensor, error) {
	return updatedCopy(o.queue.For("Scatter"), t, update{axis: axis, indices: indices, values: values, replace: true})
}

// ScatterAdd is Scatter that adds the values. On a GPU float32 is added in no
// fixed order, unless the session is deterministic.
func (o Ops) ScatterAdd(t *Tensor, axis int, indices, values *Tensor) (*Tensor, error) {
	return updatedCopy(o.queue.For("ScatterAdd"), t, update{axis: axis, indices: indices, values: values, combine: arith.Add})
}

// ScatterAddInto is ScatterAdd that changes dst.
func (o Ops) ScatterAddInto(dst *Tensor, axis int, indices, values *Tensor) error {
	return updateInPlace(o.queue.For("ScatterAddInto"), dst, update{axis: axis, indices: indices, values: values, combine: arith.Add})
}

// ScatterMax is Scatter that keeps the greatest of an element and its values.
func (o Ops) ScatterMax(t *Tensor, axis int, indices, values *Tensor) (*Tensor, error) {
	return updatedCopy(o.queue.For("ScatterMax"), t, update{axis: axis, indices: indices, values: values, combine: arith.Maximum})
}

// ScatterMin is Scatter that keeps the least of an element and its values.
func (o Ops) ScatterMin(t *Tensor, axis int, indices, values *Tensor) (*Tensor, error) {
	return updatedCopy(o.queue.For("ScatterMin"), t, update{axis: axis, indices: indices, values: values, combine: arith.Minimum})
}

// OneHot returns int64s with a new last axis of size classes, which holds 1 at each index and 0 elsewhere.
func (o Ops) OneHot(indices *Tensor, classes int) (*Tensor, error) {
	q := o.queue.For("OneHot")
	if err := plan.Check(q, plan.Integers, indices); err != nil {
		return nil, err
	}
	return create(q, dtype.Int64, append(indices.Shape(), classes), func(dst plan.Operand) error {
		var temps plan.Temps
		defer temps.Close()
		one, err := temps.New(q, dtype.Int64, &layout.Layout{})
		if err != nil {
			return err
		}
		if err := cmp.Or(q.Zero(dst.Storage), plan.Fill(q, one, 1)); err != nil {
			return err
		}
		x := plan.Indexing{Plain: one, Indexed: dst, Indices: plan.Of(indices), Axis: dst.Rank - 1}
		x.Indices.Append(1, 0)
		x.Plain.Rank, x.Plain.Dims = x.Indices.Rank, x.Indices.Dims
		return x.Scatter(q)
	})
}

// pairElements checks indices that each select one element of t.
func pairElements(q device.Queue, t *Tensor, axis int, indices *Tensor) (x plan.Indexing, err error) {
	if x, err = plan.CheckIndices(q, t, axis, indices); err != nil {
		return x, err
	}
	fits := x.Indices.Rank == x.Indexed.Rank
	for i, dim := range x.Indices.Shape() {
		fits = fits && (i == x.Axis || dim <= x.Indexed.Dims[i])
	}
	if !fits {
		return x, q.Fail(errs.BadShape("indices of shape %v do not fit in %v outside axis %d", x.Indices.Layout, x.Indexed.Layout, x.Axis))
	}
	return x, nil
}

// update is the writing of values at indices.
type update struct {
	axis            int
	indices, values *Tensor
	// slices says that an index selects a whole slice, not an element.
	slices  bool
	replace bool
	combine arith.Binary

	x     plan.Indexing
	shape layout.Layout // that the values broadcast to
}

func (u *update) check(q device.Queue, t *Tensor) (err error) {
	kinds := plan.Numbers
	if u.replace {
		kinds = plan.AnyType
	}
	if err := plan.Check(q, kinds, t, u.values); err != nil {
		return err
	}
	if u.slices {
		u.x, u.shape, err = plan.CheckSlices(q, t, u.axis, u.indices)
	} else {
		u.x, err = pairElements(q, t, u.axis, u.indices)
		u.shape = u.x.Indices.Layout
	}
	if err != nil {
		return err
	}
	values := plan.LayoutOf(u.values)
	_, err = values.BroadcastTo(&u.shape)
	return q.Fail(err)
}

func (u *update) queue(q device.Queue, dst plan.Operand) (err error) {
	var temps plan.Temps
	defer temps.Close()
	x := u.x
	x.Indexed = dst
	if x.Indices, err = temps.Apart(q, &dst, x.Indices); err != nil {
		return err
	}
	if x.Plain, err = temps.Apart(q, &dst, plan.Of(u.values)); err != nil {
		return err
	}
	if x.Plain.Layout, err = x.Plain.BroadcastTo(&u.shape); err != nil {
		return err
	}
	if u.slices {
		if x, err = x.OfSlices(q, &temps); err != nil {
			return err
		}
	}
	if u.replace {
		return x.Scatter(q)
	}
	return x.Combine(q, u.combine)
}

func updatedCopy(q device.Queue, t *Tensor, u update) (*Tensor, error) {
	if err := u.check(q, t); err != nil {
		return nil, err
	}
	return plan.Produce(q, t.DType(), &u.x.Indexed.Layout, func(dst plan.Operand) error {
		if err := plan.Copy(q, dst, u.x.Indexed); err != nil {
			return err
		}
		return u.queue(q, dst)
	})
}

func updateInPlace(q device.Queue, dst *Tensor, u update) error {
	if err := u.check(q, dst); err != nil {
		return err
	}
	if err := plan.CheckResult(q, dst, dst.DType(), &u.x.Indexed.Layout); err != nil {
		return err
	}
	return q.Fail(u.queue(q.InPlace(), u.x.Indexed))
}
