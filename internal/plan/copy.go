package plan

import (
	"context"
	"encoding/binary"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/elementwise"
	"github.com/puregpu/puregpu/internal/kernels/elementwise/gen"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

type copyOp struct{ dst, src Operand }

// Copy sets dst to src, which has its shape and lies apart from it, casting if the types differ.
func Copy(q device.Queue, dst, src Operand) error {
	op := &copyOp{dst, src}
	return Run(q, op, Cost{Steps: 2 * dst.Count()}, &op.dst, &op.src)
}

func (op *copyOp) OnHost(context.Context) error {
	host.Copy(&op.dst.View, &op.src.View)
	return nil
}

func (op *copyOp) OnDevice(q device.Queue) error {
	dst, src := &op.dst, &op.src
	layout.Simplify(&dst.Layout, &src.Layout)
	launch := gen.Cast
	switch {
	case dst.Type == src.Type:
		if dense := transposedAxis(&dst.Layout, &src.Layout); dense >= 0 {
			return op.transpose(q, dense)
		}
		launch = gen.Copy
	case dst.Type == dtype.Float64 || src.Type == dtype.Float64:
		launch = gen.CastFloat64
	case min(dst.Type, src.Type) >= dtype.Float16:
		launch = gen.CastFloat32
	}
	p := elementwise.CopyPlan{Quads: Quads[[2]int](&dst.Layout, &src.Layout)}
	p.Formats[0], p.Formats[1] = dst.Format(), src.Format()
	return launch(q, device.Cover(p.Quads.Count, elementwise.GroupSize), dst.Storage, src.Storage, p)
}

// minTransposed is the shortest side for which tiles beat a plain strided copy.
const minTransposed = 16

// transposedAxis returns the axis along which src is dense, if that is not dst's last; else -1.
func transposedAxis(dst, src *layout.Layout) int {
	last := dst.Rank - 1
	if dst.Dims[last] < minTransposed || max(src.Strides[last], -src.Strides[last]) <= 1 {
		return -1
	}
	for axis := range last {
		if src.Strides[axis] == 1 && src.Dims[axis] >= minTransposed {
			return axis
		}
	}
	return -1
}

func (op *copyOp) transpose(q device.Queue, rowAxis int) error {
	size := op.dst.Type.Size()
	words := max(size/4, 1) // an 8-byte element moves as two halves
	var p elementwise.TransposePlan
	var batches [2]layout.Layout
	for i, o := range []*Operand{&op.dst, &op.src} {
		l := o.Layout
		for axis := range l.Rank {
			l.Strides[axis] *= words
		}
		l.Offset *= words
		batch, matrix := l.Split(1<<rowAxis | 1<<(l.Rank-1))
		batch.Append(words, 1)
		batches[i], p.RowStrides[i], p.ColumnStrides[i] = batch, matrix.Strides[0], matrix.Strides[1]
		p.Rows, p.Columns = matrix.Dims[0], matrix.Dims[1]
	}
	p.ElementSize, p.Batch = int32(size/words), Walk[[2]int](&batches[0], &batches[1])
	grid := device.Grid{ints.CeilDiv(p.Columns, elementwise.TileSize), ints.CeilDiv(p.Rows, elementwise.TileSize), p.Batch.Count}
	return gen.Transpose(q, grid, op.dst.Storage, op.src.Storage, p)
}

type fillOp struct {
	dst  Operand
	bits uint64
}

// Fill sets every element of dst to the one with the given bits.
func Fill(q device.Queue, dst Operand, bits uint64) error {
	op := &fillOp{dst, bits}
	return Run(q, op, Cost{Steps: dst.Count()}, &op.dst)
}

func (op *fillOp) OnHost(context.Context) error {
	repeated := host.View{Data: binary.LittleEndian.AppendUint64(nil, op.bits), Type: op.dst.Type}
	repeated.Rank, repeated.Dims = op.dst.Rank, op.dst.Dims
	host.Copy(&op.dst.View, &repeated)
	return nil
}

func (op *fillOp) OnDevice(q device.Queue) error {
	layout.Simplify(&op.dst.Layout)
	p := elementwise.FillPlan{Bits: op.bits, Format: op.dst.Format(), Quads: Quads[[1]int](&op.dst.Layout)}
	return gen.Fill(q, device.Cover(p.Quads.Count, elementwise.GroupSize), op.dst.Storage, p)
}
