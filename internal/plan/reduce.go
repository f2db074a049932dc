package plan

import (
	"context"
	"math"
	"math/bits"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/reduce"
	"github.com/puregpu/puregpu/internal/kernels/reduce/gen"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// A reduction is cut into parts by these, never by the device, so that its order is the same on all.
const (
	wantedGroups      = 2048 // enough to fill the largest GPU a few times
	minStepsPerThread = 16   // fewer would not pay for a second pass
	maxStepsPerThread = 256  // more would let a float sum drift
	coalescedQuads    = 32
)

type reduceOp struct {
	op       arith.Reduction
	dst, src Operand
	axes     layout.AxisSet
}

// Reduce folds some axes of src into dst, which has the others and lies apart from it.
func Reduce(q device.Queue, operation arith.Reduction, dst, src Operand, axes layout.AxisSet) error {
	op := &reduceOp{operation, dst, src, axes}
	return Run(q, op, Cost{Steps: src.Count() + dst.Count()}, &op.dst, &op.src)
}

func (op *reduceOp) OnHost(context.Context) error {
	host.Reduce(op.op, &op.dst.View, &op.src.View, op.axes)
	return nil
}

func (op *reduceOp) OnDevice(q device.Queue) error {
	kept, reduced := op.src.Split(op.axes)
	if reduced.Count() == 0 {
		return Fill(q, op.dst, dtype.Convert(op.dst.Type, dtype.Float64, math.Float64bits(op.op.OfNothing())))
	}
	meanOf := -1
	if op.op == arith.Mean {
		meanOf = reduced.Count()
	}
	layout.Simplify(&kept, &op.dst.Layout)
	layout.Simplify(&reduced)
	return op.pass(q, op.src.With(kept), reduced, meanOf)
}

// pass reduces src, whose layout holds the kept axes alone, and then any partial results.
func (op *reduceOp) pass(q device.Queue, src Operand, reduced layout.Layout, meanOf int) error {
	p := reduce.Plan{Op: op.op, Src: src.Format(), MeanOf: -1}
	p.AcrossResults = reduced.Count() == 1 || src.Count() > 1 && innerStride(&src.Layout) < innerStride(&reduced)
	keptWalk, reducedWalk := Singles[[2]int], Quads[[1]int]
	if p.AcrossResults {
		keptWalk, reducedWalk = Quads[[2]int], Singles[[1]int]
	}
	p.Kept, p.Reduced = keptWalk(&op.dst.Layout, &src.Layout), reducedWalk(&reduced)
	last := reduced.Rank - 1
	if p.EvenSteps, p.StepStride = reduced.Dims[last], reduced.Strides[last]; !p.AcrossResults {
		p.EvenSteps, p.StepStride = p.EvenSteps/4, 4*p.StepStride
	}
	grid := divideReduction(&p)
	launch := ByClass(src.Type, gen.Float32, gen.Float64, gen.Int64, gen.Uint64)
	// A view that repeats can be far larger than any memory.
	paced := q.WithCost(Times(src.Count(), untiledCost*reduced.Count()))
	if grid[1] == 1 {
		p.Dst, p.MeanOf = op.dst.Format(), meanOf
		return launch(paced, grid, op.dst.Storage, src.Storage, p)
	}

	var temps Temps
	defer temps.Close()
	flat, err := layout.Dense(grid[1], src.Count())
	if err != nil {
		return err
	}
	partials, err := temps.New(q, ClassOf(src.Type).Type(), &flat)
	if err != nil {
		return err
	}
	partials.Layout = src.Packed()
	p.Dst, p.PartStride, p.Kept = partials.Format(), src.Count(), keptWalk(&partials.Layout, &src.Layout)
	if err := launch(paced, grid, partials.Storage, src.Storage, p); err != nil {
		return err
	}
	_, parts := flat.Split(1)
	return op.pass(q, partials, parts, meanOf)
}

// innerStride is how far apart the last axis's elements are; a broadcast one counts as farthest.
func innerStride(l *layout.Layout) uint {
	stride := l.Strides[l.Rank-1]
	return uint(max(stride, -stride) - 1)
}

// divideReduction shares a pass among threads and groups, and returns its grid.
func divideReduction(p *reduce.Plan) device.Grid {
	steps := p.Reduced.Count
	lanes := max(steps/reduce.InFlight, min(steps, coalescedQuads/4))
	if p.AcrossResults {
		lanes = min(steps/reduce.InFlight, reduce.GroupSize/min(p.Kept.Count, coalescedQuads))
	}
	p.LaneBits = uint32(bits.Len(uint(min(max(lanes, 1), reduce.GroupSize))) - 1)
	lanes = 1 << p.LaneBits

	groups, perThread := ints.CeilDiv(p.Kept.Count, reduce.GroupSize/lanes), ints.CeilDiv(steps, lanes)
	parts := min(ints.CeilDiv(wantedGroups, groups), perThread/minStepsPerThread)
	parts = max(parts, ints.CeilDiv(perThread, maxStepsPerThread))
	p.StepsPerPart = ints.CeilDiv(ints.CeilDiv(perThread, parts), reduce.InFlight) * reduce.InFlight * lanes
	return device.Grid{groups, ints.CeilDiv(steps, p.StepsPerPart), 1}
}
