package plan

import (
	"math"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/conv"
	"github.com/puregpu/puregpu/internal/kernels/conv/gen"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// tensorCoreConv is a variant for 16-bit floats, which reads its operands channels last.
type tensorCoreConv struct {
	kernel   *device.Kernel
	launch   func(q device.Queue, grid device.Grid, dst, x, weight, bias device.Span, p conv.Plan) error
	elements dtype.Type
	rows     int
}

// tensorCoreConvs lists the taller tiles first.
var tensorCoreConvs = [...]tensorCoreConv{
	{&gen.TensorCoreLargeFloat16Kernel, gen.TensorCoreLargeFloat16, dtype.Float16, 128},
	{&gen.TensorCoreLargeBFloat16Kernel, gen.TensorCoreLargeBFloat16, dtype.BFloat16, 128},
	{&gen.TensorCoreSmallFloat16Kernel, gen.TensorCoreSmallFloat16, dtype.Float16, 64},
	{&gen.TensorCoreSmallBFloat16Kernel, gen.TensorCoreSmallBFloat16, dtype.BFloat16, 64},
}

func (v *tensorCoreConv) tiles(r *correlation) int {
	return ints.CeilDiv(r.rows(), v.rows) * ints.CeilDiv(r.stops(), conv.TensorCoreColumns)
}

// variant returns the one that repays packing the operands, or nil.
func (r *correlation) variant(q device.Queue) *tensorCoreConv {
	const (
		leastRows     = 16
		leastChannels = 3 // fewer would be mostly the zeros that fill a chunk
		leastProducts = 1 << 20
	)
	channels := r.x.Dims[innerAxis]
	if q.OnHost() || r.rows() < leastRows || channels < leastChannels || r.taps() < leastProducts/r.dst.Count() {
		return nil
	}
	largest := max(r.x.Count()/r.groups()/channels, r.taps()/channels) * wholeChunks(channels)
	if max(largest, r.dst.Count()/r.groups()) > conv.TensorCoreLimit || r.newSweep().Bounds.Origin > math.MaxUint32 {
		return nil
	}
	for i := range tensorCoreConvs {
		v := &tensorCoreConvs[i]
		// A tall tile must be mostly full, and leave no unit idle.
		suits := v.rows == 64 || -r.rows()&(v.rows-1) < 64 && r.groups()*v.tiles(r) >= ComputeUnits(q)
		if v.elements == r.x.Type && suits && (&Variant{v.kernel, v.check}).Usable(q) {
			return v
		}
	}
	return nil
}

func wholeChunks(channels int) int { return ints.CeilDiv(channels, conv.Chunk) * conv.Chunk }

// channelsLast returns a grouped operand, or a copy of it, that is dense with its
// channels last. Zeros fill them up to whole chunks.
func (ts *Temps) channelsLast(q device.Queue, o Operand) (Operand, error) {
	src := o
	src.Layout, _ = o.Split(1 << innerAxis)
	src.Append(o.Dims[innerAxis], o.Strides[innerAxis])
	last, shape := src.Rank-1, src.Layout
	shape.Dims[last] = wholeChunks(src.Dims[last])
	if shape == src.Layout && src.IsContiguous() && src.Offset%conv.Chunk == 0 && src.Offset < conv.TensorCoreLimit {
		return o, nil
	}
	packed, err := ts.New(q, o.Type, &shape)
	if err == nil && shape != src.Layout {
		err = Fill(q, packed, 0)
	}
	if err != nil {
		return Operand{}, err
	}
	filled := packed
	filled.Dims = src.Dims
	packed.Layout, _ = packed.SplitLast(1)
	packed.Insert(innerAxis, shape.Dims[last], 1)
	return packed, Copy(q, filled, src)
}

func (v *tensorCoreConv) queue(q device.Queue, r correlation) (err error) {
	var temps Temps
	defer temps.Close()
	for _, o := range []*Operand{&r.x, &r.weight} {
		if *o, err = temps.channelsLast(q, *o); err != nil {
			return err
		}
	}
	op := &convOp{correlation: r, tuned: v, sweep: r.newSweep()}
	taps := &op.sweep.Taps
	layout.Simplify(&taps[0], &taps[1], &taps[2]) // in the weight's order, which the kernel reads as a matrix
	const round = 64
	parts := r.partsFor(r.groups()*v.tiles(&r), wantedConvTiles/2, 2*leastConvDepth)
	op.partDepth = ints.CeilDiv(r.taps(), parts*round) * round
	op.parts = ints.CeilDiv(r.taps(), op.partDepth)
	return op.runInParts(q)
}

// check tries a whole tile and its edges, with padding, for more rounds than the pipeline has stages, into both kinds of layout.
func (v *tensorCoreConv) check(trial *Trial) error {
	tolerance := map[dtype.Type]float64{dtype.Float16: 0x1p-9, dtype.BFloat16: 0x1p-6}[v.elements]
	rows, random := v.rows+6, func(shape ...int) Operand { return trial.Random(v.elements, shape...) }
	portable := correlation{
		dst: random(1, rows, 2, 7, 10), x: random(1, 2, 30, 7, 10), weight: random(1, rows, 30, 3, 3), bias: random(1, rows),
		slides: []Slide{{1, 1, 1}, {1, 2, 2}},
	}
	if err := portable.portably(trial.Queue); err != nil {
		return err
	}
	rowsLast := random(1, 2, 7, 10, rows)
	rowsLast.Layout, _ = rowsLast.SplitLast(1)
	rowsLast.Insert(outerAxis, rows, 1)
	for _, dst := range []Operand{random(portable.dst.Shape()...), rowsLast} {
		tuned := portable
		tuned.dst = dst
		if err := v.queue(trial.Queue, tuned); err != nil {
			return err
		}
		if err := trial.Compare(dst, portable.dst, tolerance); err != nil {
			return err
		}
	}
	return nil
}
