package tensor

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
)

// GEMMOptions says which factors of GEMM are transposed.
type GEMMOptions struct {
	TransposeA, TransposeB bool
}

// GEMM returns alpha·a·b + beta·c for matrices of floats, rounded once. c
// broadcasts to the result. As in BLAS it is not read if beta is 0, and may then be nil.
func (o Ops) GEMM(alpha float64, a, b *Tensor, beta float64, c *Tensor, options GEMMOptions) (*Tensor, error) {
	q := o.queue.For("GEMM")
	g, err := newGEMM(q, alpha, a, b, beta, c, options)
	if err != nil {
		return nil, err
	}
	return plan.Produce(q, a.DType(), &g.shape, func(dst plan.Operand) error { return g.queue(q, dst) })
}

// GEMMInto sets dst, which may be c, to the result of GEMM.
func (o Ops) GEMMInto(dst *Tensor, alpha float64, a, b *Tensor, beta float64, c *Tensor, options GEMMOptions) error {
	q := o.queue.For("GEMMInto").InPlace()
	g, err := newGEMM(q, alpha, a, b, beta, c, options)
	if err == nil {
		err = plan.CheckResult(q, dst, a.DType(), &g.shape)
	}
	if err != nil {
		return err
	}
	return q.Fail(g.queue(q, plan.Of(dst)))
}

// gemm is the checked arguments of GEMM.
type gemm struct {
	a, b     plan.Operand
	epilogue plan.Epilogue
	shape    layout.Layout
}

func newGEMM(q device.Queue, alpha float64, a, b *Tensor, beta float64, c *Tensor, options GEMMOptions) (g gemm, err error) {
	tensors := []*Tensor{a, b, c}
	if c == nil && beta == 0 {
		tensors = tensors[:2]
	}
	if err := plan.Check(q, plan.Floats, tensors...); err != nil {
		return g, err
	}
	if a.Rank() != 2 || b.Rank() != 2 {
		return g, q.Fail(errs.BadShape("%v and %v are not both matrices", a.Shape(), b.Shape()))
	}
	g = gemm{a: plan.Of(a), b: plan.Of(b), epilogue: plan.Epilogue{Alpha: alpha, Beta: beta}}
	if options.TransposeA {
		plan.SwapLastAxes(&g.a.Layout)
	}
	if options.TransposeB {
		plan.SwapLastAxes(&g.b.Layout)
	}
	if g.a.Dims[1] != g.b.Dims[0] {
		return g, q.Fail(errs.BadShape("cannot multiply %v by %v with %+v: the inner sizes differ", a.Shape(), b.Shape(), options))
	}
	if g.shape, err = layout.Dense(g.a.Dims[0], g.b.Dims[1]); err != nil || c == nil {
		return g, q.Fail(err)
	}
	addend := plan.Of(c)
	if _, err = addend.BroadcastTo(&g.shape); beta != 0 {
		g.epilogue.Bias = addend
	}
	return g, q.Fail(err)
}

func (g *gemm) queue(q device.Queue, dst plan.Operand) error {
	var temps plan.Temps
	defer temps.Close()
	if err := temps.SeparateProduct(q, &dst, &g.a, &g.b, &g.epilogue); err != nil {
		return err
	}
	return plan.FusedMatMul(q, dst, g.a, g.b, &g.epilogue)
}
