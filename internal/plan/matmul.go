package plan

import (
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/matmul"
	"github.com/puregpu/puregpu/kernels/matmul/gen"
)

// minLargeTiles is the fewest large tiles that keep a big GPU as busy as small ones would.
const minLargeTiles = 64

type matMulOp struct{ dst, a, b Operand }

// MatMul sets dst [batch..., m, n] to a [batch..., m, k] times b [batch..., k, n], which lie apart from it.
func MatMul(q device.Queue, dst, a, b Operand) error {
	op := &matMulOp{dst, a, b}
	steps := min(dst.Count(), briefSteps+1) * min(1+a.Dims[a.Rank-1]/4, briefSteps+1)
	return Run(q, op, Cost{Steps: steps}, &op.dst, &op.a, &op.b)
}

func (op *matMulOp) OnHost(ctx context.Context) error {
	return host.MatMul(ctx, &op.dst.View, &op.a.View, &op.b.View)
}

func (op *matMulOp) OnDevice(q device.Queue) error {
	dstBatch, dst := op.dst.SplitLast(2)
	aBatch, a := op.a.SplitLast(2)
	bBatch, b := op.b.SplitLast(2)
	layout.Coalesce(&dstBatch, &aBatch, &bBatch)
	p := matmul.Plan{
		A:     matmul.Operand{Format: op.a.Format(), Outer: a.Dims[0], OuterStride: a.Strides[0], InnerStride: a.Strides[1]},
		B:     matmul.Operand{Format: op.b.Format(), Outer: b.Dims[1], OuterStride: b.Strides[1], InnerStride: b.Strides[0]},
		Inner: a.Dims[1], Dst: op.dst.Format(), RowStride: dst.Strides[0], ColumnStride: dst.Strides[1],
		Batch: Walk[[3]int](&dstBatch, &aBatch, &bBatch),
	}
	tiles := func(side int) device.Grid {
		return device.Grid{ceilDiv(p.B.Outer, side), ceilDiv(p.A.Outer, side), p.Batch.Count}
	}
	launch, grid := ByClass(op.dst.Type, gen.SmallFloat32, gen.SmallFloat64, gen.SmallInteger, gen.SmallInteger), tiles(matmul.SmallTile)
	if large := tiles(matmul.LargeTile); ClassOf(op.dst.Type) == Float32s &&
		min(p.A.Outer, p.B.Outer) > matmul.SmallTile && large[0]*large[1]*large[2] >= minLargeTiles {
		launch, grid = gen.LargeFloat32, large
	}
	return launch(q, grid, op.dst.Storage, op.a.Storage, op.b.Storage, p)
}
