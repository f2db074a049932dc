package plan

import (
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/layout"
)

// Epilogue turns a product of floats into Activation(Alpha·product + Beta·Bias) + Residual.
// Each addend is absent, or has the result's type and shape, and lies apart from
// the result or exactly on it. Bias is the same for every product of a batch.
type Epilogue struct {
	Alpha, Beta    float64
	Activation     arith.Unary
	Bias, Residual Operand
}

func (e *Epilogue) hasBias() bool { return e.Bias.Type != 0 }

func (e *Epilogue) hasResidual() bool { return e.Residual.Type != 0 }

func (e *Epilogue) changesSums() bool {
	return e.Alpha != 1 || e.Activation != arith.Unchanged || e.hasBias() || e.hasResidual()
}

// forHost returns nil for an epilogue that does nothing.
func (e *Epilogue) forHost() *host.Epilogue {
	if !e.changesSums() {
		return nil
	}
	return &host.Epilogue{Alpha: e.Alpha, Beta: e.Beta, Activation: e.Activation, Bias: e.Bias.View, Residual: e.Residual.View}
}

// SeparateProduct makes factors and addends safe to read while dst is written, and broadcasts the addends to it.
func (ts *Temps) SeparateProduct(q device.Queue, dst, a, b *Operand, e *Epilogue) (err error) {
	for _, factor := range []*Operand{a, b} {
		if *factor, err = ts.Apart(q, dst, *factor); err != nil {
			return err
		}
	}
	for _, addend := range []*Operand{&e.Bias, &e.Residual} {
		if addend.Type == 0 {
			continue
		}
		if *addend, err = ts.Elementwise(q, dst, *addend); err != nil {
			return err
		}
	}
	return nil
}

type matMulOp struct {
	dst, a, b Operand
	Epilogue
}

// MatMul sets dst [batch..., m, n] to a [batch..., m, k] times b [batch..., k, n], which lie apart from it.
func MatMul(q device.Queue, dst, a, b Operand) error {
	return FusedMatMul(q, dst, a, b, &Epilogue{Alpha: 1})
}

// FusedMatMul is MatMul with an epilogue, which is applied before the result is rounded.
func FusedMatMul(q device.Queue, dst, a, b Operand, e *Epilogue) error {
	op := &matMulOp{dst, a, b, *e}
	return Run(q, op, op.cost(), &op.dst, &op.a, &op.b, &op.Bias, &op.Residual)
}

func (op *matMulOp) cost() Cost {
	return Cost{Steps: Times(op.dst.Count(), 1+op.inner()/4)}
}

func (op *matMulOp) OnHost(ctx context.Context) error {
	return host.FusedMatMul(ctx, &op.dst.View, &op.a.View, &op.b.View, op.forHost())
}

func (op *matMulOp) OnDevice(q device.Queue) error {
	op.mergeBatch()
	op.orient()
	if ClassOf(op.dst.Type) == Float32s && op.rows() <= maxFewRows {
		return op.byRows(q)
	}
	if !op.dst.Type.IsFloat() && op.inner() > maxIntegerDepth {
		return op.inStretches(q)
	}
	return op.byTiles(q, op.chooseTiling(q))
}

// maxIntegerDepth bounds the work of one group, which no launch can be cut below.
// For floats, the parts that fill an idle device do that.
const maxIntegerDepth = 1 << 15

// inStretches adds up the products of stretches of the inner dimension. Integers wrap, so the order is of no account.
func (op *matMulOp) inStretches(q device.Queue) error {
	var temps Temps
	defer temps.Close()
	term, err := temps.New(q, op.dst.Type, &op.dst.Layout)
	for first := 0; first < op.inner() && err == nil; first += maxIntegerDepth {
		depth, stretch := min(maxIntegerDepth, op.inner()-first), *op
		SwapLastAxes(&stretch.b.Layout)
		stretch.a, stretch.b = stretch.a.Part(first, depth), stretch.b.Part(first, depth)
		if SwapLastAxes(&stretch.b.Layout); first > 0 {
			stretch.dst = term
		}
		if err = stretch.byTiles(q, integerTiles); err == nil && first > 0 {
			err = (&binaryOp{arith.Add, op.dst, op.dst, term}).OnDevice(q)
		}
	}
	return err
}

func (op *matMulOp) rows() int { return op.dst.Dims[op.dst.Rank-2] }

func (op *matMulOp) columns() int { return op.dst.Dims[op.dst.Rank-1] }

func (op *matMulOp) inner() int { return op.a.Dims[op.a.Rank-1] }

func (op *matMulOp) batch() int { return op.dst.Count() / (op.rows() * op.columns()) }

func (op *matMulOp) layouts() [5]*layout.Layout {
	return [...]*layout.Layout{&op.b.Layout, &op.dst.Layout, &op.a.Layout, &op.Bias.Layout, &op.Residual.Layout}
}

// mergeBatch leaves the fewest batch axes, but at least one, and turns products
// that share b into one taller product, which reads b once.
func (op *matMulOp) mergeBatch() {
	var batches, matrices [5]layout.Layout
	for i, l := range op.layouts() {
		if l.Rank == 0 { // an absent addend
			l.Rank, l.Dims = op.dst.Rank, op.dst.Dims
		}
		batches[i], matrices[i] = l.SplitLast(2)
	}
	layout.Coalesce(&batches[0], &batches[1], &batches[2], &batches[3], &batches[4])
	last, rows := batches[0].Rank-1, op.rows()
	count := batches[0].Dims[last]
	merges := count > 1 && batches[0].Strides[last] == 0
	for i := 1; i < len(batches); i++ {
		merges = merges && (rows == 1 || batches[i].Strides[last] == rows*matrices[i].Strides[0])
	}
	for i, l := range op.layouts() {
		*l = batches[i]
		matrix := &matrices[i]
		if merges {
			l.Dims[last] = 1
		}
		if merges && i > 0 {
			if matrix.Dims[0] *= count; rows == 1 {
				matrix.Strides[0] = l.Strides[last]
			}
		}
		l.Append(matrix.Dims[0], matrix.Strides[0])
		l.Append(matrix.Dims[1], matrix.Strides[1])
	}
}

// orient transposes the whole product where that puts a very short side in the
// rows, or else makes the result's rows dense.
func (op *matMulOp) orient() {
	swap := op.dst.Strides[op.dst.Rank-2] == 1
	if min(op.rows(), op.columns()) <= maxFewRows {
		swap = op.columns() < op.rows()
	}
	if swap {
		op.a, op.b = op.b, op.a
		for _, l := range op.layouts() {
			SwapLastAxes(l)
		}
	}
}

// SwapLastAxes transposes the matrices of a layout.
func SwapLastAxes(l *layout.Layout) {
	last := l.Rank - 1
	l.Dims[last-1], l.Dims[last] = l.Dims[last], l.Dims[last-1]
	l.Strides[last-1], l.Strides[last] = l.Strides[last], l.Strides[last-1]
}
