package tensor

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
)

// Add returns a + b. Integers wrap.
func (o Ops) Add(a, b *Tensor) (*Tensor, error) { return binary(o.queue.For("Add"), arith.Add, a, b) }

// Sub returns a - b.
func (o Ops) Sub(a, b *Tensor) (*Tensor, error) { return binary(o.queue.For("Sub"), arith.Sub, a, b) }

// Mul returns a * b, element by element.
func (o Ops) Mul(a, b *Tensor) (*Tensor, error) { return binary(o.queue.For("Mul"), arith.Mul, a, b) }

// Div returns a / b. Integer division truncates, and gives 0 where b is 0.
func (o Ops) Div(a, b *Tensor) (*Tensor, error) { return binary(o.queue.For("Div"), arith.Div, a, b) }

// Pow returns a**b. Integers wrap, and their negative powers truncate toward zero.
func (o Ops) Pow(a, b *Tensor) (*Tensor, error) {
	return o.combined("Pow", arith.Pow, a, b)
}

// Rem returns the remainder of a / b, with the sign of a, like Go's % and math.Mod.
// For integers it is 0 where b is 0.
func (o Ops) Rem(a, b *Tensor) (*Tensor, error) {
	return o.combined("Rem", arith.Rem, a, b)
}

// Maximum returns the greater of a and b, and NaN where either is.
func (o Ops) Maximum(a, b *Tensor) (*Tensor, error) {
	return binary(o.queue.For("Maximum"), arith.Maximum, a, b)
}

// Minimum returns the lesser of a and b, and NaN where either is.
func (o Ops) Minimum(a, b *Tensor) (*Tensor, error) {
	return binary(o.queue.For("Minimum"), arith.Minimum, a, b)
}

// AddInto sets dst to a + b.
func (o Ops) AddInto(dst, a, b *Tensor) error {
	return binaryInto(o.queue.For("AddInto"), arith.Add, dst, a, b)
}

// SubInto sets dst to a - b.
func (o Ops) SubInto(dst, a, b *Tensor) error {
	return binaryInto(o.queue.For("SubInto"), arith.Sub, dst, a, b)
}

// MulInto sets dst to a * b.
func (o Ops) MulInto(dst, a, b *Tensor) error {
	return binaryInto(o.queue.For("MulInto"), arith.Mul, dst, a, b)
}

// DivInto sets dst to a / b.
func (o Ops) DivInto(dst, a, b *Tensor) error {
	return binaryInto(o.queue.For("DivInto"), arith.Div, dst, a, b)
}

// MaximumInto sets dst to Maximum(a, b).
func (o Ops) MaximumInto(dst, a, b *Tensor) error {
	return binaryInto(o.queue.For("MaximumInto"), arith.Maximum, dst, a, b)
}

// MinimumInto sets dst to Minimum(a, b).
func (o Ops) MinimumInto(dst, a, b *Tensor) error {
	return binaryInto(o.queue.For("MinimumInto"), arith.Minimum, dst, a, b)
}

func (o Ops) combined(name string, op arith.Binary, a *Tensor, b Operand) (*Tensor, error) {
	return plan.Eval(o.queue.For(name), plan.Combine(op, a, unwrap(b)))
}

func binaryShape(q device.Queue, a, b *Tensor) (layout.Layout, error) {
	if err := plan.Check(q, plan.Numbers, a, b); err != nil {
		return layout.Layout{}, err
	}
	x, y := a.Layout(), b.Layout()
	if x == y {
		return layout.Layout(x), nil
	}
	shape, err := layout.Broadcast((*layout.Layout)(&x), (*layout.Layout)(&y))
	return shape, q.Fail(err)
}

func binary(q device.Queue, op arith.Binary, a, b *Tensor) (*Tensor, error) {
	shape, err := binaryShape(q, a, b)
	if err != nil {
		return nil, err
	}
	return plan.ProduceTensor(q, a.DType(), &shape, func(dst *Tensor) error { return plan.Binary(q, op, dst, a, b) })
}

func binaryInto(q device.Queue, op arith.Binary, dst, a, b *Tensor) error {
	shape, err := binaryShape(q, a, b)
	if err == nil {
		err = plan.CheckResult(q, dst, a.DType(), &shape)
	}
	if err != nil {
		return err
	}
	return q.Fail(plan.Binary(q.InPlace(), op, dst, a, b))
}
