package plan

import (
	"slices"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Kinds is the element types that an operation is defined on.
type Kinds struct {
	Name    string
	Include func(dtype.Type) bool
}

// The sets of types that operations share.
var (
	AnyType  = Kinds{"any type", dtype.Type.IsValid}
	Numbers  = Kinds{"integers and floats of 16 bits or more", dtype.Type.IsArithmetic}
	Integers = Kinds{"integers", dtype.Type.IsInteger}
	Floats   = Kinds{"floats of 16 bits or more", isArithmeticFloat}
	Ordered  = Kinds{"bools, integers and floats of 16 bits or more", isOrdered}
)

func isArithmeticFloat(t dtype.Type) bool { return t.IsFloat() && t.IsArithmetic() }

func isOrdered(t dtype.Type) bool { return t == dtype.Bool || t.IsArithmetic() }

// Check returns why tensors cannot be used together on q: they must be open, on
// its device, and of one type among kinds.
func Check(q device.Queue, kinds Kinds, tensors ...*device.Tensor) error {
	if err := q.Check(tensors...); err != nil {
		return err
	}
	first := tensors[0].DType()
	for _, t := range tensors {
		if t.DType() != first {
			return q.Fail(errs.BadArgument("the types %s and %s differ; use Cast", first, t.DType()))
		}
	}
	if !kinds.Include(first) {
		return q.Fail(errs.BadArgument("it takes %s, not %s; use Cast", kinds.Name, first))
	}
	return nil
}

// CheckAxis is Check for one tensor and an axis of it, which it returns counted from the start.
func CheckAxis(q device.Queue, kinds Kinds, t *device.Tensor, axis int) (Operand, int, error) {
	if err := Check(q, kinds, t); err != nil {
		return Operand{}, 0, err
	}
	o := Of(t)
	axis, err := o.Axis(axis)
	return o, axis, q.Fail(err)
}

// CheckResult returns why dst cannot receive a result of the given type and shape.
func CheckResult(q device.Queue, dst *device.Tensor, t dtype.Type, shape *layout.Layout) error {
	if err := q.Check(dst); err != nil {
		return err
	}
	switch l := LayoutOf(dst); {
	case dst.DType() != t:
		return q.Fail(errs.BadArgument("the result is %s and the destination %s", t, dst.DType()))
	case !slices.Equal(l.Shape(), shape.Shape()):
		return q.Fail(errs.BadShape("the result has shape %v and the destination %v", *shape, l))
	case l.Repeats():
		return q.Fail(errs.BadArgument("the destination %v is a broadcast view, whose elements share memory", l))
	}
	return nil
}
