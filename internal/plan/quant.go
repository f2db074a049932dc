package plan

import (
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/kernels/matmul"
	matmulgen "github.com/puregpu/puregpu/internal/kernels/matmul/gen"
	"github.com/puregpu/puregpu/internal/kernels/quant"
	"github.com/puregpu/puregpu/internal/kernels/quant/gen"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// conversion is a quantization or its inverse, between row-major operands.
type conversion struct {
	blocks, values Operand
	format         quant.Format
}

func (c *conversion) kernelPlan() quant.Plan {
	return quant.Plan{
		Format: c.format, Values: c.values.Format(), Blocks: c.values.Count() / quant.BlockValues,
		ValueOrigin: c.values.Offset, BlocksOrigin: c.blocks.Offset,
	}
}

type quantizeOp struct{ conversion }

// Quantize sets new row-major blocks from floats whose last axis is whole blocks.
func Quantize(q device.Queue, blocks, values Operand, format quant.Format) (err error) {
	var temps Temps
	defer temps.Close()
	if !values.IsContiguous() || values.Type == dtype.Float64 {
		if values, err = temps.Packed(q, dtype.Float32, values); err != nil {
			return err
		}
	}
	op := &quantizeOp{conversion{blocks, values, format}}
	return Run(q, op, Cost{Steps: 8 * values.Count()}, &op.blocks, &op.values)
}

func (op *quantizeOp) OnHost(context.Context) error {
	host.Quantize(&op.blocks.View, &op.values.View, op.format)
	return nil
}

func (op *quantizeOp) OnDevice(q device.Queue) error {
	p := op.kernelPlan()
	return gen.Quantize(q, device.Cover(p.Blocks, quant.GroupSize), op.blocks.Storage, op.values.Storage, p)
}

type dequantizeOp struct{ conversion }

// Dequantize sets new row-major floats from blocks.
func Dequantize(q device.Queue, values, blocks Operand, format quant.Format) error {
	var temps Temps
	defer temps.Close()
	if values.Type == dtype.Float64 { // every value is exact in float32
		exact, err := temps.dequantized(q, dtype.Float32, &values.Layout, blocks, format)
		if err != nil {
			return err
		}
		return Copy(q, values, exact)
	}
	blocks, err := temps.blocks(q, blocks)
	if err != nil {
		return err
	}
	op := &dequantizeOp{conversion{blocks, values, format}}
	return Run(q, op, Cost{Steps: 2 * values.Count()}, &op.values, &op.blocks)
}

func (op *dequantizeOp) OnHost(context.Context) error {
	host.Dequantize(&op.values.View, &op.blocks.View, op.format)
	return nil
}

func (op *dequantizeOp) OnDevice(q device.Queue) error {
	return gen.Dequantize(q, device.Cover(op.values.Count()/4, quant.GroupSize), op.values.Storage, op.blocks.Storage, op.kernelPlan())
}

// blocks returns o, or a copy, that is row-major from an even byte.
func (ts *Temps) blocks(q device.Queue, o Operand) (Operand, error) {
	if o.IsContiguous() && o.Offset%2 == 0 {
		return o, nil
	}
	return ts.Packed(q, o.Type, o)
}

func (ts *Temps) dequantized(q device.Queue, t dtype.Type, shape *layout.Layout, blocks Operand, format quant.Format) (Operand, error) {
	values, err := ts.New(q, t, shape)
	if err != nil {
		return Operand{}, err
	}
	return values, Dequantize(q, values, blocks, format)
}

// maxQuantizedRows is the most rows for which reading the blocks once for each matmul.FewRows beats expanding them.
const maxQuantizedRows = 4 * matmul.FewRows

// quantizedOp is a product whose b holds blocks.
type quantizedOp struct {
	matMulOp
	format quant.Format
}

// QuantizedMatMul is FusedMatMul for a b that the whole batch shares, and whose columns are the rows of blocks.
func QuantizedMatMul(q device.Queue, dst, a, blocks Operand, format quant.Format, e *Epilogue) (err error) {
	if dst.Count() == 0 {
		return q.Err()
	}
	var temps Temps
	defer temps.Close()
	op := &quantizedOp{matMulOp{dst: dst, a: a, Epilogue: *e}, format}
	manyRows := dst.Count()/op.columns() > maxQuantizedRows
	if dst.Type == dtype.Float64 || op.inner() == 0 || !q.OnHost() && (manyRows || op.inner() > maxPartDepth) {
		shape, err := layout.Dense(op.columns(), op.inner())
		if err != nil {
			return err
		}
		if op.b, err = temps.dequantized(q, dst.Type, &shape, blocks, format); err != nil {
			return err
		}
		return FusedMatMul(q, dst, a, op.b.With(op.sharedColumns(0, op.inner())), e)
	}
	if op.b, err = temps.blocks(q, blocks); err != nil {
		return err
	}
	if q.OnHost() && (a.Type != dtype.Float32 || !a.IsContiguous()) {
		if op.a, err = temps.Packed(q, dtype.Float32, a); err != nil {
			return err
		}
	}
	return Run(q, op, op.cost(), &op.dst, &op.a, &op.b, &op.Bias, &op.Residual)
}

// sharedColumns returns the layout of a b with dense columns, which the whole batch shares.
func (op *matMulOp) sharedColumns(offset, stride int) layout.Layout {
	l, last := layout.Layout{Rank: op.dst.Rank, Dims: op.dst.Dims, Offset: offset}, op.dst.Rank-1
	l.Dims[last-1], l.Strides[last-1], l.Strides[last] = op.inner(), 1, stride
	return l
}

func (op *quantizedOp) OnHost(ctx context.Context) error {
	return host.QuantizedMatMul(ctx, &op.dst.View, &op.a.View, &op.b.View, op.format, op.forHost())
}

func (op *quantizedOp) OnDevice(q device.Queue) (err error) {
	op.b.Type, op.b.Layout = op.a.Type, op.sharedColumns(op.b.Offset, op.b.Dims[1])
	op.mergeBatch()
	var temps Temps
	defer temps.Close()
	if op.a, err = temps.aligned(q, op.a, op.a.Rank-1, 16/op.a.Type.Size()); err != nil {
		return err
	}
	kernel := matmulgen.QuantizedFewRows
	if op.rows() == 1 {
		kernel = matmulgen.QuantizedOneRow
	}
	laneBits, grid, _ := op.formTeams(ComputeUnits(q), true)
	return op.launch(q, func(q device.Queue, grid device.Grid, dst, a, b, bias, residual device.Span, p matmul.Plan) error {
		return kernel(q, grid, dst, a, b, bias, residual, p, laneBits, op.format)
	}, op.productsByRows(), grid, 1)
}
