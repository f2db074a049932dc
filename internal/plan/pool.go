package plan

import (
	"context"
	"math"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/pool"
	"github.com/puregpu/puregpu/internal/kernels/pool/gen"
	"github.com/puregpu/puregpu/internal/kernels/window"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Pooling is a window, and how its elements become one.
type Pooling struct {
	Op     arith.Reduction
	Kernel []int
	Slides []Slide
	// SkipPadding makes a mean divide by the number of elements that are not padding.
	SkipPadding bool
}

type poolOp struct {
	op     arith.Reduction
	dst, x Operand
	sweep  host.Sweep
	meanOf int
}

// largeWindow is the taps from which several threads should share a window, as they do in a reduction.
const largeWindow = 256

// Pool folds a window that slides over the last axes of x into dst, which lies apart from it.
func Pool(q device.Queue, dst, x Operand, p *Pooling) error {
	op := &poolOp{op: p.Op, dst: dst, x: x, meanOf: 1}
	var taps layout.Layout
	slides := make([]Slide, len(p.Slides))
	for i, s := range p.Slides {
		// Taps that are padding at every stop are left out.
		axis := x.Rank - len(slides) + i
		last := min(p.Kernel[i]-1, (x.Dims[axis]-1+s.Padding)/s.Dilation)
		first := min(max(s.Padding-(dst.Dims[axis]-1)*s.Stride, 0)/s.Dilation, last)
		taps.Append(last-first+1, 0)
		slides[i] = Slide{s.Stride, s.Dilation, s.Padding - first*s.Dilation}
		op.meanOf *= p.Kernel[i]
	}
	op.sweep = newSweep(&dst.Layout, &x.Layout, &taps, slides)
	if op.sweep.Bounds == (window.Bounds{}) && op.meanOf == taps.Count() && op.meanOf >= largeWindow {
		windows := op.sweep.Stops[1]
		for axis, dim := range taps.Shape() {
			windows.Append(dim, op.sweep.Taps[1].Strides[axis])
		}
		return Reduce(q, p.Op, dst, x.With(windows), 1<<windows.Rank-1<<dst.Rank)
	}
	if p.SkipPadding {
		op.meanOf = 0
	}
	followInput(&op.sweep.Stops, &op.sweep.Taps)
	return Run(q, op, Cost{Steps: Times(dst.Count(), 2*taps.Count())}, &op.dst, &op.x)
}

// identity returns the bits of the element that changes no result. Infinities saturate to an integer's limits.
func (op *poolOp) identity() uint64 {
	return dtype.Convert(op.x.Type, dtype.Float64, math.Float64bits(arith.Identity[float64](op.op)))
}

func (op *poolOp) OnHost(ctx context.Context) error {
	return host.Pool(ctx, &host.Pooling{Op: op.op, Dst: &op.dst.View, X: &op.x.View, Sweep: &op.sweep, Identity: op.identity(), MeanOf: op.meanOf})
}

func (op *poolOp) OnDevice(q device.Queue) error {
	stops := &op.sweep.Stops
	p := pool.Plan{
		Op: op.op, Format: op.x.Format(), Bounds: op.sweep.Bounds, MeanOf: op.meanOf, Identity: op.x.Type.DecodeInt64(op.identity()),
		Results: Quads[[3]int](&stops[0], &stops[1], &stops[2]), Taps: tapsOf(&op.sweep.Taps),
	}
	launch := ByClass(op.x.Type, gen.Float32, gen.Float64, gen.Int64, gen.Uint64)
	q = q.WithCost(Times(op.dst.Count(), untiledCost*op.sweep.Taps[0].Count()))
	return launch(q, device.Cover(p.Results.Count, pool.GroupSize), op.dst.Storage, op.x.Storage, p)
}
