package plan

import (
	"context"
	"math"
	"math/bits"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/conv"
	"github.com/puregpu/puregpu/internal/kernels/conv/gen"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/internal/kernels/tile"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// A long sum is cut into parts by these, never by the device, so that results repeat.
const (
	maxPartialSums  = 1 << 23 // bounds the workspace
	leastConvDepth  = 256     // fewer taps would not pay for a second pass
	longConvDepth   = 8192    // more would let a running total drift
	wantedConvTiles = 512
	wantedHostTasks = 64
	// Direct threads are more numerous and do less.
	leastDirectDepth = 32
	wantedThreads    = 1 << 18
)

// maxDirectRows is the most rows for which a tile would be too empty to pay.
const maxDirectRows = 4

// convOp is one launch. With several parts, dst holds the first one's sums.
type convOp struct {
	correlation
	sweep             host.Sweep
	parts, partStride int
	// partDepth counts taps, or for the direct kernel lines of them.
	partDepth int
	laneBits  uint32
	tuned     *tensorCoreConv // or nil
}

func (r *correlation) groups() int { return r.dst.Dims[groupAxis] }

func (r *correlation) rows() int { return r.dst.Dims[outerAxis] }

func (r *correlation) stops() int { return r.dst.Count() / (r.groups() * r.rows()) }

func (r *correlation) taps() int { return r.weight.Count() / (r.groups() * r.rows()) }

func (r *correlation) tiles(side int) int {
	return r.groups() * ints.CeilDiv(r.rows(), side) * ints.CeilDiv(r.stops(), side)
}

func (r *correlation) newSweep() host.Sweep {
	const groupsAndRows = 1<<groupAxis | 1<<outerAxis
	stops, _ := r.dst.Split(groupsAndRows)
	x, _ := r.x.Split(1 << groupAxis)
	taps, _ := r.weight.Split(groupsAndRows)
	s := newSweep(&stops, &x, &taps, r.slides)
	followInput(&s.Stops, &s.Taps)
	return s
}

// portably queues the host's body or a portable kernel.
func (r *correlation) portably(q device.Queue) (err error) {
	op := &convOp{correlation: *r}
	var temps Temps
	defer temps.Close()
	// The host takes a group at a time, so it would fetch each cache line once for every group in it.
	const lineBytes = 64
	if stride := r.x.Strides[groupAxis]; q.OnHost() && r.groups() > 1 && max(stride, -stride) < lineBytes/r.x.Type.Size() && !r.x.Repeats() {
		if op.x, err = temps.Packed(q, r.x.Type, r.x); err != nil {
			return err
		}
	}
	op.sweep = op.newSweep()
	op.divide(q.OnHost())
	return op.runInParts(q)
}

// runInParts queues op, and then adds up any parts in a fixed order.
func (op *convOp) runInParts(q device.Queue) error {
	if op.parts == 1 {
		return op.run(q)
	}
	var temps Temps
	defer temps.Close()
	dst, shape := op.dst, op.dst.Layout
	shape.Insert(0, op.parts, 0)
	partials, err := temps.New(q, ClassOf(dst.Type).Type(), &shape)
	if err != nil {
		return err
	}
	op.dst, op.partStride = partials.With(dst.Packed()), dst.Count()
	op.sweep.Stops = op.newSweep().Stops
	if err := op.run(q); err != nil {
		return err
	}
	if partials.Type == dst.Type {
		return Reduce(q, arith.Sum, dst, partials, 1)
	}
	sums, err := temps.New(q, partials.Type, &dst.Layout)
	if err != nil {
		return err
	}
	if err := Reduce(q, arith.Sum, sums, partials, 1); err != nil {
		return err
	}
	return Copy(q, dst, sums)
}

func (op *convOp) run(q device.Queue) error {
	cost := Cost{Steps: Times(op.dst.Count(), 1+op.taps()/2)}
	return Run(q, op, cost, &op.dst, &op.x, &op.weight, &op.bias)
}

// partsFor returns how many parts turn the tasks there are into those wanted, and keep each sum short.
func (r *correlation) partsFor(tasks, wanted, leastDepth int) int {
	parts := max(min(wanted/tasks, r.taps()/leastDepth), ints.CeilDiv(r.taps(), longConvDepth))
	return max(min(parts, maxPartialSums/r.dst.Count()), 1)
}

func (op *convOp) divide(onHost bool) {
	steps := op.taps()
	switch {
	case onHost:
		op.parts = op.partsFor(host.ConvBlocks(op.groups(), op.rows(), op.stops()), wantedHostTasks, 4*leastConvDepth)
	case op.rows() > maxDirectRows:
		op.parts = op.partsFor(op.tiles(tile.Small), wantedConvTiles, leastConvDepth)
	default:
		const sectorLanes = 32
		parts, length := op.partsFor(ints.CeilDiv(op.dst.Count(), 4), wantedThreads, leastDirectDepth), tapsOf(&op.sweep.Taps).Length
		steps /= length
		op.laneBits = uint32(bits.Len(uint(min(parts, length, max(sectorLanes, parts/steps)))) - 1)
		op.parts = parts >> op.laneBits
	}
	op.partDepth = ints.CeilDiv(steps, op.parts)
	op.parts = ints.CeilDiv(steps, op.partDepth) << op.laneBits
}

func (op *convOp) OnHost(ctx context.Context) error {
	return host.Convolve(ctx, &host.Convolution{
		Dst: &op.dst.View, X: &op.x.View, Weight: &op.weight.View, Bias: &op.bias.View,
		Sweep: &op.sweep, PartDepth: op.partDepth, PartStride: op.partStride,
	})
}

func (op *convOp) OnDevice(q device.Queue) error {
	if v := op.tuned; v != nil {
		p := op.tiledPlan()
		q = q.WithCost(Times(op.groups()*v.tiles(&op.correlation), v.rows*conv.TensorCoreColumns/tensorCoreSpeedup*op.taps()))
		return v.launch(q, device.Grid{v.tiles(&op.correlation), 1, p.Batch.Count}, op.dst.Storage, op.x.Storage, op.weight.Storage, op.bias.Storage, p)
	}
	if op.rows() <= maxDirectRows {
		return op.directly(q)
	}
	launch, side := gen.SmallFloat32, tile.Small
	if op.x.Type == dtype.Float64 {
		launch = gen.SmallFloat64
	} else if op.rows() > tile.Small && op.tiles(tile.Large)*op.parts >= ComputeUnits(q) && op.fitsIn32Bits() {
		launch, side = gen.LargeFloat32, tile.Large
	}
	p := op.tiledPlan()
	q = multiplying(q, op.x.Type, Times(op.tiles(side), Times(side*side, op.taps())))
	grid := device.Grid{ints.CeilDiv(op.stops(), side), ints.CeilDiv(op.rows(), side), p.Batch.Count}
	return launch(q, grid, op.dst.Storage, op.x.Storage, op.weight.Storage, op.bias.Storage, p)
}

// fitsIn32Bits reports whether taps, places, and positions in x and the weight, do.
func (op *convOp) fitsIn32Bits() bool {
	_, endOfX := op.x.Extent()
	_, endOfWeight := op.weight.Extent()
	return max(endOfX, endOfWeight, op.sweep.Bounds.Origin, op.taps()+2*tile.Depth) <= math.MaxUint32
}

func (op *convOp) operands() conv.Operands {
	return conv.Operands{Dst: op.dst.Format(), Src: op.x.Format(), Bounds: op.sweep.Bounds, HasBias: op.bias.Type != 0}
}

func (op *convOp) tiledPlan() conv.Plan {
	p := conv.Plan{
		Operands: op.operands(), PartDepth: op.partDepth,
		Rows:    conv.Rows{Count: op.rows(), Dst: op.dst.Strides[outerAxis], Weight: op.weight.Strides[outerAxis], Bias: op.bias.Strides[outerAxis]},
		Columns: walkTrack(&op.sweep.Stops), Taps: walkTrack(&op.sweep.Taps), Batch: strided.NewWalk([4]int{3: op.bias.Offset}),
	}
	p.Batch.AddOuter(op.parts, [4]int{op.partStride})
	p.Batch.AddOuter(op.groups(), strides[[4]int]([]*layout.Layout{&op.dst.Layout, &op.x.Layout, &op.weight.Layout, &op.bias.Layout}, groupAxis))
	return p
}

func (op *convOp) directly(q device.Queue) error {
	dst, x, places := op.sweep.Stops[0], op.sweep.Stops[1], op.sweep.Stops[2]
	weight := layout.Layout{Rank: dst.Rank, Dims: dst.Dims}
	bias := weight
	bias.Offset = op.bias.Offset
	for axis, xStride := range [...]int{groupAxis: op.x.Strides[groupAxis], outerAxis: 0} {
		dim := op.dst.Dims[axis]
		dst.Append(dim, op.dst.Strides[axis])
		x.Append(dim, xStride)
		places.Append(dim, 0)
		weight.Append(dim, op.weight.Strides[axis])
		bias.Append(dim, op.bias.Strides[axis])
	}
	layout.Simplify(&x, &dst, &places, &weight, &bias)
	p := conv.DirectPlan{
		Operands: op.operands(), Results: Quads[[5]int](&dst, &x, &places, &weight, &bias), Taps: tapsOf(&op.sweep.Taps),
		LaneBits: op.laneBits, LinesPerPart: op.partDepth, PartStride: op.partStride,
	}
	q = multiplying(q, op.x.Type, Times(op.dst.Count(), untiledCost*op.taps()))
	launch := ByClass(op.x.Type, gen.DirectFloat32, gen.DirectFloat64)
	grid := device.Grid{ints.CeilDiv(p.Results.Count<<op.laneBits, tile.GroupSize), op.parts >> op.laneBits, 1}
	return launch(q, grid, op.dst.Storage, op.x.Storage, op.weight.Storage, op.bias.Storage, p)
}
