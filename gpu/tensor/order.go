package tensor

import (
	"cmp"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/order"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// ArgMax returns the int64 index of the first greatest element along axes, as
// Sum does, or of the first NaN. Over several axes it counts in row-major order.
func (o Ops) ArgMax(t *Tensor, axes ...int) (*Tensor, error) {
	return extreme(o.queue.For("ArgMax"), t, axes, true)
}

// ArgMin is ArgMax for the least element.
func (o Ops) ArgMin(t *Tensor, axes ...int) (*Tensor, error) {
	return extreme(o.queue.For("ArgMin"), t, axes, false)
}

func extreme(q device.Queue, t *Tensor, axes []int, greatest bool) (*Tensor, error) {
	r, err := newReduction(q, plan.Ordered, t, axes)
	if err == nil {
		err = r.needElements(q)
	}
	if err != nil {
		return nil, err
	}
	return r.alongLines(q, dtype.Int64, func(dst, lines plan.Operand) error {
		return plan.Order(q, dst, lines, order.NewKeying(lines.Type, greatest, true))
	})
}

// SortOptions adjusts Sort.
type SortOptions struct {
	Descending bool
}

// Sort returns t's elements in order along an axis, and the int64 indices that
// they had. It is stable, and a NaN is greater than any number.
func (o Ops) Sort(t *Tensor, axis int, options SortOptions) (values, indices *Tensor, err error) {
	q := o.queue.For("Sort")
	src, axis, err := plan.CheckAxis(q, plan.Ordered, t, axis)
	if err != nil {
		return nil, nil, err
	}
	return sorted(q, src, axis, src.Dims[axis], options.Descending)
}

// TopKOptions adjusts TopK.
type TopKOptions struct {
	Smallest bool
}

// TopK is Sort for only the k greatest elements, greatest first.
func (o Ops) TopK(t *Tensor, k, axis int, options TopKOptions) (values, indices *Tensor, err error) {
	q := o.queue.For("TopK")
	src, axis, err := plan.CheckAxis(q, plan.Ordered, t, axis)
	if err == nil && (k < 0 || k > src.Dims[axis]) {
		err = q.Fail(errs.BadShape("axis %d of shape %v does not have %d elements", axis, src.Layout, k))
	}
	if err != nil {
		return nil, nil, err
	}
	return sorted(q, src, axis, k, !options.Smallest)
}

func sorted(q device.Queue, src plan.Operand, axis, keep int, descending bool) (values, indices *Tensor, err error) {
	shape := src.Layout
	shape.Dims[axis] = keep
	if indices, err = plan.Uninitialized(q, dtype.Int64, &shape); err != nil {
		return nil, nil, err
	}
	values, err = plan.Produce(q, src.Type, &shape, func(dst plan.Operand) error {
		return plan.Sorted(q, dst.Last(axis), plan.Of(indices).Last(axis), src.Last(axis), descending)
	})
	if err != nil {
		plan.Free(indices)
		return nil, nil, err
	}
	return values, indices, nil
}

// NonZero returns the coordinates of the elements that are not zero, one int64
// row each, in row-major order. It waits for t, so a graph cannot record it.
func (o Ops) NonZero(t *Tensor) (*Tensor, error) {
	q := o.queue.For("NonZero")
	if err := q.Check(t); err != nil {
		return nil, err
	}
	return plan.NonZero(q, plan.Of(t))
}

// Unique returns t's distinct elements in rising order, with every NaN distinct.
// It waits for t, so a graph cannot record it.
func (o Ops) Unique(t *Tensor) (unique *Tensor, err error) {
	q := o.queue.For("Unique")
	if err := plan.Check(q, plan.Ordered, t); err != nil {
		return nil, err
	}
	var temps plan.Temps
	defer temps.Close()
	flat, err := temps.Flat(q, plan.Of(t))
	if err != nil {
		return nil, q.Fail(err)
	}
	inner := q.WithScope(nil)
	values, indices, err := sorted(inner, flat, 0, t.Len(), false)
	if temps = append(temps, values, indices); err != nil {
		return nil, err
	}
	firsts, err := firstOfEachRun(inner, &temps, plan.Of(values))
	if err != nil {
		return nil, q.Fail(err)
	}
	return create(q, t.DType(), firsts.Shape(), func(dst plan.Operand) error {
		return plan.Indexing{Plain: dst, Indexed: plan.Of(values), Indices: firsts}.Gather(q)
	})
}

// firstOfEachRun returns the positions in a sorted line whose elements differ from those before.
func firstOfEachRun(q device.Queue, temps *plan.Temps, line plan.Operand) (plan.Operand, error) {
	rest := max(line.Count()-1, 0)
	later, earlier := line.Part(line.Count()-rest, rest), line.Part(0, rest)
	differs, err := plan.Eval(q, plan.Combine(arith.NotEqual, &later, &earlier))
	if *temps = append(*temps, differs); err != nil {
		return plan.Operand{}, err
	}
	starts, err := temps.New(q, dtype.Bool, &line.Layout)
	if err != nil {
		return plan.Operand{}, err
	}
	head := line.Count() - rest
	if err := cmp.Or(plan.Fill(q, starts.Part(0, head), 1), plan.Copy(q, starts.Part(head, rest), plan.Of(differs))); err != nil {
		return plan.Operand{}, err
	}
	positions, err := plan.NonZero(q, starts)
	if *temps = append(*temps, positions); err != nil {
		return plan.Operand{}, err
	}
	return temps.Flat(q, plan.Of(positions))
}
