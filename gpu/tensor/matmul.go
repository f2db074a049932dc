package tensor

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
)

// MatMul multiplies the matrices in the last two axes, and broadcasts over the
// others. An a with one axis is a row and such a b a column, and the result
// then lacks that axis. Narrow floats accumulate in float32.
func (o Ops) MatMul(a, b *Tensor) (*Tensor, error) {
	q := o.queue.For("MatMul")
	p, err := newProduct(q, a, b)
	if err != nil {
		return nil, err
	}
	return plan.Produce(q, a.DType(), &p.shape, func(dst plan.Operand) error { return p.queue(q, dst) })
}

// MatMulInto sets dst to the product of a and b.
func (o Ops) MatMulInto(dst, a, b *Tensor) error {
	q := o.queue.For("MatMulInto").InPlace()
	p, err := newProduct(q, a, b)
	if err == nil {
		err = plan.CheckResult(q, dst, a.DType(), &p.shape)
	}
	if err != nil {
		return err
	}
	return q.Fail(p.queue(q, plan.Of(dst)))
}

// product is a checked pair of factors, each with at least two axes.
type product struct {
	a, b                 plan.Operand
	batch, shape         layout.Layout
	aIsVector, bIsVector bool
}

func newProduct(q device.Queue, a, b *Tensor) (product, error) {
	if err := plan.Check(q, plan.Numbers, a, b); err != nil {
		return product{}, err
	}
	p := product{a: plan.Of(a), b: plan.Of(b), aIsVector: a.Rank() == 1, bIsVector: b.Rank() == 1}
	mismatch := func(why string) (product, error) {
		return product{}, q.Fail(errs.BadShape("cannot multiply %v by %v: %s", a.Shape(), b.Shape(), why))
	}
	if a.Rank() == 0 || b.Rank() == 0 {
		return mismatch("a scalar is no matrix")
	}
	if p.aIsVector {
		p.a.Insert(0, 1, 0)
	}
	if p.bIsVector {
		p.b.Insert(1, 1, 0)
	}
	aBatch, aMatrix := p.a.SplitLast(2)
	bBatch, bMatrix := p.b.SplitLast(2)
	if aMatrix.Dims[1] != bMatrix.Dims[0] {
		return mismatch("the inner sizes differ")
	}
	var err error
	if p.batch, err = layout.Broadcast(&aBatch, &bBatch); err != nil {
		return mismatch("the batch axes do not broadcast")
	}
	shape := p.batch
	if !p.aIsVector {
		shape.Append(aMatrix.Dims[0], 0)
	}
	if !p.bIsVector {
		shape.Append(bMatrix.Dims[1], 0)
	}
	p.shape, err = layout.Dense(shape.Shape()...)
	return p, q.Fail(err)
}

func (p *product) queue(q device.Queue, dst plan.Operand) error {
	if p.aIsVector {
		dst.Insert(p.batch.Rank, 1, 0)
	}
	if p.bIsVector {
		dst.Insert(dst.Rank, 1, 0)
	}
	var temps plan.Temps
	defer temps.Close()
	for _, factor := range []*plan.Operand{&p.a, &p.b} {
		apart, err := temps.Apart(q, &dst, *factor)
		if err != nil {
			return err
		}
		_, matrix := apart.SplitLast(2)
		target := p.batch
		target.Append(matrix.Dims[0], 0)
		target.Append(matrix.Dims[1], 0)
		if apart.Layout, err = apart.BroadcastTo(&target); err != nil {
			return err
		}
		*factor = apart
	}
	return plan.MatMul(q, dst, p.a, p.b)
}
