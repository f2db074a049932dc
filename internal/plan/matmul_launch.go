package plan

import (
	"cmp"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/matmul"
	"github.com/puregpu/puregpu/internal/kernels/matmul/gen"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// productLauncher is the form that most of the kernels' launchers have.
type productLauncher func(q device.Queue, grid device.Grid, dst, a, b, bias, residual device.Span, p matmul.Plan) error

const (
	// maxParts bounds the serial sum over the parts of the inner dimension.
	maxParts = 256
	// maxPartDepth lets kernels count the inner dimension in 32 bits.
	maxPartDepth = 1 << 30
	// partMultiple keeps parts aligned, and a whole number of any kernel's rounds.
	partMultiple = 64
)

// ComputeUnits guesses a mid-sized GPU where the driver does not say.
func ComputeUnits(q device.Queue) int { return cmp.Or(q.Device().Info().ComputeUnits, 64) }

// launch runs a kernel, of so many multiply-adds, over a grid for each product. With parts above 1 it cuts
// the inner dimension, and a second kernel adds up the parts in a fixed order.
func (op *matMulOp) launch(q device.Queue, kernel productLauncher, products int, grid device.Grid, parts int) error {
	q = multiplying(q, op.dst.Type, products)
	if ClassOf(op.dst.Type) == Float32s {
		parts = max(min(parts, maxParts), ints.CeilDiv(op.inner(), maxPartDepth))
	}
	// The float64 kernel leaves the epilogue to the second one.
	if parts > 1 || op.dst.Type == dtype.Float64 && op.changesSums() {
		return op.launchInParts(q, kernel, grid, max(parts, 1))
	}
	p := op.kernelPlan(0, [4]int{})
	grid[2] = p.Batch.Count
	return kernel(q, grid, op.dst.Storage, op.a.Storage, op.b.Storage, op.Bias.Storage, op.Residual.Storage, p)
}

func (op *matMulOp) launchInParts(q device.Queue, kernel productLauncher, grid device.Grid, parts int) error {
	depth := max(ints.CeilDiv(op.inner(), parts*partMultiple), 1) * partMultiple
	parts = max(ints.CeilDiv(op.inner(), depth), 1)
	quads := ints.CeilDiv(op.columns(), 4)
	shape := op.dst.Layout
	shape.Dims[shape.Rank-1] = parts * quads * 4 // the parts of a row lie side by side
	var temps Temps
	defer temps.Close()
	sums, err := temps.New(q, ClassOf(op.dst.Type).Type(), &shape)
	if err != nil {
		return err
	}
	sums.Dims = op.dst.Dims

	first := matMulOp{dst: sums, a: op.a, b: op.b, Epilogue: Epilogue{Alpha: 1}}
	p := first.kernelPlan(parts, [4]int{4 * quads, depth * op.a.Strides[op.a.Rank-1], depth * op.b.Strides[op.b.Rank-2]})
	p.PartDepth, grid[2] = depth, p.Batch.Count
	if err := kernel(q, grid, sums.Storage, op.a.Storage, op.b.Storage, device.Span{}, device.Span{}, p); err != nil {
		return err
	}

	second, q := *op, q.WithCost(0)
	second.a = sums
	p = second.kernelPlan(0, [4]int{})
	p.Inner, p.A.InnerStride = parts, 4*quads
	grid = device.Grid{ints.CeilDiv(op.rows()*quads, matmul.GroupSize), 1, p.Batch.Count}
	if op.dst.Type == dtype.Float64 {
		return gen.CombineFloat64(q, grid, op.dst.Storage, sums.Storage, op.Bias.Storage, op.Residual.Storage, p, strided.NewDivisor(quads), op.Alpha, op.Beta)
	}
	return gen.CombineFloat32(q, grid, op.dst.Storage, sums.Storage, op.Bias.Storage, op.Residual.Storage, p, strided.NewDivisor(quads))
}

// kernelPlan describes the product. With parts above 0, the batch has one more axis, innermost, of that size and those strides.
func (op *matMulOp) kernelPlan(parts int, partStrides [4]int) matmul.Plan {
	row, column := op.dst.Rank-2, op.dst.Rank-1
	stridesOf := func(o *Operand) matmul.Strides {
		return matmul.Strides{RowStride: o.Strides[row], ColumnStride: o.Strides[column]}
	}
	walked := []*layout.Layout{&op.dst.Layout, &op.a.Layout, &op.b.Layout, &op.Residual.Layout}
	p := matmul.Plan{
		A:     matmul.Operand{Format: op.a.Format(), Outer: op.rows(), OuterStride: op.a.Strides[row], InnerStride: op.a.Strides[column]},
		B:     matmul.Operand{Format: op.b.Format(), Outer: op.columns(), OuterStride: op.b.Strides[column], InnerStride: op.b.Strides[row]},
		Inner: op.inner(),
		Result: matmul.Result{
			Format: op.dst.Format(), Alpha: float32(op.Alpha), Beta: float32(op.Beta), Activation: op.Activation,
			HasEpilogue: op.changesSums(), HasBias: op.hasBias(), HasResidual: op.hasResidual(),
			Dst: stridesOf(&op.dst), Bias: stridesOf(&op.Bias), Residual: stridesOf(&op.Residual), BiasOrigin: op.Bias.Offset,
		},
		Batch: strided.NewWalk(offsets[[4]int](walked)),
	}
	if parts > 0 {
		p.Batch.AddOuter(parts, partStrides)
	}
	addAxes(&p.Batch, walked, row)
	return p
}

// denseAxis returns the one of a factor's last two axes that has a stride of 1, or -1. It prefers the inner one, as kernels do.
func denseAxis(o *Operand, innerAxis int) int {
	for _, axis := range [...]int{innerAxis, 2*o.Rank - 3 - innerAxis} {
		if o.Strides[axis] == 1 {
			return axis
		}
	}
	return -1
}

// isAligned reports whether o is dense along an axis, in lines that start at multiples of some elements.
func isAligned(o *Operand, axis, multiple int) bool {
	aligned := axis >= 0 && o.Strides[axis] == 1 && o.Offset%multiple == 0
	for other, dim := range o.Shape() {
		aligned = aligned && (other == axis || dim == 1 || o.Strides[other]%multiple == 0)
	}
	return aligned
}

// aligned returns o, or else a padded copy, that satisfies isAligned for one of its last two axes.
func (ts *Temps) aligned(q device.Queue, o Operand, axis, multiple int) (Operand, error) {
	if isAligned(&o, axis, multiple) {
		return o, nil
	}
	last, whole := o.Rank-1, o.Layout
	for batchAxis := range last - 1 {
		if o.Strides[batchAxis] == 0 {
			o.Dims[batchAxis] = 1
		}
	}
	padded := o.Layout
	// Whole sectors of memory read fastest, and no other stride is then 1.
	padded.Dims[axis] = max(ints.CeilDiv(o.Dims[axis], 2*matmul.Chunk), 1) * 2 * matmul.Chunk
	if axis != last {
		SwapLastAxes(&padded)
	}
	copied, err := ts.New(q, o.Type, &padded)
	if err != nil {
		return Operand{}, err
	}
	if axis != last {
		SwapLastAxes(&copied.Layout)
	}
	copied.Dims = o.Dims
	if err := Copy(q, copied, o); err != nil {
		return Operand{}, err
	}
	copied.Layout, err = copied.BroadcastTo(&whole)
	return copied, err
}
