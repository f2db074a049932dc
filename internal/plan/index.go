package plan

import (
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/index"
	"github.com/puregpu/puregpu/internal/kernels/index/gen"
	"github.com/puregpu/puregpu/internal/kernels/order"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Indexing pairs each element of Plain with the element of Indexed that lies at
// the same place but for one axis, where Indices says. Indices has Plain's shape,
// Indexed is at least as large in the other axes, and what is written lies apart from what is read.
type Indexing struct {
	Plain, Indexed, Indices Operand
	Axis                    int
}

// indexOp is an Indexing whose Indexed has Plain's shape, and stands still along the axis.
type indexOp struct {
	Indexing
	along index.Axis
}

func (x Indexing) op() indexOp {
	along := index.Axis{Size: x.Indexed.Dims[x.Axis], Stride: x.Indexed.Strides[x.Axis]}
	if along.Size == 0 { // any one index shows the fault, and the other axes of an empty tensor may be vast
		for axis, dim := range x.Plain.Shape() {
			x.Plain.Dims[axis], x.Indices.Dims[axis] = min(dim, 1), min(dim, 1)
		}
	}
	x.Indexed.Dims, x.Indexed.Strides[x.Axis] = x.Plain.Dims, 0
	return indexOp{x, along}
}

func (op *indexOp) cost() Cost { return Cost{Steps: 4 * op.Plain.Count(), Fallible: true} }

func (op *indexOp) onHost() host.Indexing {
	return host.Indexing{Plain: op.Plain.View, Indexed: op.Indexed.View, Indices: op.Indices.View, Axis: op.along}
}

func (op *indexOp) onDevice() (device.Grid, index.Plan) {
	layout.Simplify(&op.Plain.Layout, &op.Indexed.Layout, &op.Indices.Layout)
	p := index.Plan{Format: op.Plain.Format(), IndexFormat: op.Indices.Format(), Axis: op.along}
	p.Quads = Quads[[3]int](&op.Plain.Layout, &op.Indexed.Layout, &op.Indices.Layout)
	return device.Cover(p.Quads.Count, index.GroupSize), p
}

type gatherOp struct{ indexOp }

// Gather copies from Indexed to Plain.
func (x Indexing) Gather(q device.Queue) error {
	op := &gatherOp{x.op()}
	return Run(q, op, op.cost(), &op.Plain, &op.Indexed, &op.Indices)
}

func (op *gatherOp) OnHost(context.Context) error { return op.onHost().Gather() }

func (op *gatherOp) OnDevice(q device.Queue) error {
	grid, p := op.onDevice()
	return gen.Gather(q, grid, op.Plain.Storage, op.Indexed.Storage, op.Indices.Storage, p)
}

type scatterOp struct {
	indexOp
	combine arith.Binary
	replace bool
}

// Scatter copies from Plain to Indexed.
func (x Indexing) Scatter(q device.Queue) error {
	return (&scatterOp{indexOp: x.op(), replace: true}).run(q)
}

// Combine folds Plain into Indexed by Add, Maximum or Minimum.
func (x Indexing) Combine(q device.Queue, combine arith.Binary) (err error) {
	wide := ClassOf(x.Plain.Type).Type()
	if !q.OnHost() || x.Plain.Type == wide {
		return (&scatterOp{indexOp: x.op(), combine: combine}).run(q)
	}
	var temps Temps
	defer temps.Close()
	widened := x
	if widened.Plain, err = temps.Packed(q, wide, x.Plain); err != nil {
		return err
	}
	if widened.Indexed, err = temps.Packed(q, wide, x.Indexed); err != nil {
		return err
	}
	if err := widened.Combine(q, combine); err != nil {
		return err
	}
	return Copy(q, x.Indexed, widened.Indexed)
}

func (op *scatterOp) run(q device.Queue) error {
	return Run(q, op, op.cost(), &op.Indexed, &op.Plain, &op.Indices)
}

func (op *scatterOp) OnHost(context.Context) error {
	if op.replace {
		return op.onHost().Scatter()
	}
	return op.onHost().Combine(op.combine)
}

func (op *scatterOp) OnDevice(q device.Queue) error {
	ordered, t := q.Device().Options().Deterministic, op.Plain.Type
	ordered = ordered || t.Size() == 8 && q.Device().Info().Capabilities.SplitsWideStores
	switch indexed := op.Indexed.Storage; {
	case op.replace && (!ordered || op.Plain.Dims[op.Axis] == 1):
		grid, p := op.onDevice()
		return gen.Scatter(q, grid, indexed, op.Plain.Storage, op.Indices.Storage, p)
	case !op.replace && op.combine == arith.Add && t.Size() == 4 && (!ordered || t.IsInteger()):
		grid, p := op.onDevice()
		words := func(s device.Span) device.Span { return s.Range(0, s.Size()&^3) }
		return gen.AtomicAdd(q, grid, device.Slice[uint32](words(indexed)), device.Slice[float32](words(indexed)),
			device.Slice[uint32](words(op.Plain.Storage)), op.Indices.Storage, p)
	}
	return op.bySorting(q)
}

// bySorting serves the types that have no atomics, and gives the same result every time.
func (op *scatterOp) bySorting(q device.Queue) error {
	plain, indexed, indices := op.Plain.Last(op.Axis), op.Indexed.Last(op.Axis), op.Indices.Last(op.Axis)
	distinct := indices // a broadcast line is sorted once
	for axis := range distinct.Rank - 1 {
		if distinct.Strides[axis] == 0 {
			distinct.Dims[axis] = 1
		}
	}
	var temps Temps
	defer temps.Close()
	sorted, err := temps.New(q, dtype.Int64, &distinct.Layout)
	if err != nil {
		return err
	}
	if err := Order(q, sorted, distinct, order.NewKeying(indices.Type, false, false)); err != nil {
		return err
	}
	if sorted.Layout, err = sorted.BroadcastTo(&indices.Layout); err != nil {
		return err
	}
	p := index.CombinePlan{
		Op: op.combine, Replace: op.replace, Format: plain.Format(), IndexFormat: indices.Format(), Axis: op.along,
		Lines: linesOf[[4]int](&plain, &indexed, &sorted, &indices),
	}
	p.LineCount = strided.NewDivisor(p.Lines.Count)
	launch := gen.CombineUint64
	if !op.replace {
		launch = ByClass(plain.Type, gen.CombineFloat32, gen.CombineFloat64, gen.CombineInt64, gen.CombineUint64)
	}
	return launch(q, device.Cover(plain.Count(), index.GroupSize), indexed.Storage, plain.Storage, device.Slice[int](sorted.Storage), indices.Storage, p)
}
