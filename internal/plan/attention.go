package plan

import (
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/attention"
	"github.com/puregpu/puregpu/internal/kernels/attention/gen"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Attention is scaled dot-product attention on operands of shape [batch, heads,
// rows, columns]. Mask has the shape of the scores and Lengths the shape [batch];
// either may be absent. Dst lies apart from the others.
type Attention struct {
	Dst, Q, K, V, Mask, Lengths Operand
	Causal                      bool
	Scale                       float64
}

// Queue queues the operation.
func (a Attention) Queue(q device.Queue) (err error) {
	if a.Dst.Count() == 0 {
		return q.Err()
	}
	var temps Temps
	defer temps.Close()
	multiple := 4
	if q.OnHost() {
		multiple = 1
	}
	for _, o := range []*Operand{&a.Q, &a.K, &a.V} {
		if *o, err = temps.wholeRows(q, *o, multiple); err != nil {
			return err
		}
	}
	cost := Cost{Steps: Times(a.Q.Count()+a.Dst.Count(), a.keys()+1), Fallible: a.Lengths.Type != 0}
	return Run(q, &a, cost, &a.Dst, &a.Q, &a.K, &a.V, &a.Mask, &a.Lengths)
}

// wholeRows returns o, or else a copy padded with zeros, whose rows are dense and made of
// one or more aligned runs of some elements.
func (ts *Temps) wholeRows(q device.Queue, o Operand, multiple int) (Operand, error) {
	length := o.length()
	padded := max(ints.CeilDiv(length, multiple), 1) * multiple
	if padded == length && isAligned(&o, o.Rank-1, multiple) {
		return o, nil
	}
	copied, err := ts.Resized(q, o.Type, o, padded)
	if err != nil {
		return Operand{}, err
	}
	if err := Fill(q, copied.Part(length, padded-length), 0); err != nil {
		return Operand{}, err
	}
	return copied, Copy(q, copied.Part(0, length), o)
}

func (a *Attention) heads() int     { return a.Q.Dims[0] * a.Q.Dims[1] }
func (a *Attention) queries() int   { return a.Q.Dims[2] }
func (a *Attention) keys() int      { return a.K.Dims[2] }
func (a *Attention) valueSize() int { return a.Dst.Dims[3] }

// products counts those of a kernel whose groups take some queries and a panel of the values. Each panel computes the scores anew.
func (a *Attention) products(queries, panel int) int {
	rows := a.heads() * ints.CeilDiv(a.queries(), queries) * queries
	return Times(Times(rows, a.keys()), Times(ints.CeilDiv(a.valueSize(), panel), a.Q.Dims[3]+min(panel, a.valueSize())))
}

// OnHost implements Op.
func (a *Attention) OnHost(ctx context.Context) error {
	return host.Attention{
		Dst: &a.Dst.View, Q: &a.Q.View, K: &a.K.View, V: &a.V.View, Mask: &a.Mask.View, Lengths: &a.Lengths.View, Causal: a.Causal, Scale: a.Scale,
	}.Run(ctx)
}

// OnDevice implements Op.
func (a *Attention) OnDevice(q device.Queue) error {
	// Up to here, reading the keys once for each query beats a tile that is mostly empty.
	const maxSingleQueries = 8
	if a.queries() <= maxSingleQueries {
		return a.singly(q)
	}
	if flash := a.chooseFlash(q); flash != nil {
		return flash.run(q, *a, flashCachedBytes)
	}
	return a.byTiles(q)
}

func (a *Attention) singly(q device.Queue) error {
	laneBits := max(laneBitsFor(ints.CeilDiv(a.valueSize(), 4)), attention.LeastLaneBits)
	grid := device.Grid{a.heads(), a.queries(), ints.CeilDiv(a.valueSize(), 4<<laneBits)}
	return a.launch(q, grid, func(grid device.Grid, dst device.Span, p attention.Plan) error {
		q := multiplying(q, a.Q.Type, Times(a.products(1, 4<<laneBits), untiledCost))
		if a.Q.Type == dtype.Float64 {
			return gen.SingleFloat64(q, grid, dst, a.Q.Storage, a.K.Storage, a.V.Storage, a.Mask.Storage, a.Lengths.Storage, p, a.Scale, laneBits)
		}
		return byWidth(a.Q.Type, gen.SingleNarrow, gen.SingleFloat32)(q, grid, dst, a.Q.Storage, a.K.Storage, a.V.Storage,
			a.Mask.Storage, a.Lengths.Storage, p, float32(a.Scale), laneBits)
	})
}

func (a *Attention) byTiles(q device.Queue) error {
	grid := device.Grid{a.heads(), ints.CeilDiv(a.queries(), attention.Tile), ints.CeilDiv(a.valueSize(), attention.TiledPanel)}
	return a.launch(q, grid, func(grid device.Grid, dst device.Span, p attention.Plan) error {
		q := multiplying(q, a.Q.Type, a.products(attention.Tile, attention.TiledPanel))
		if a.Q.Type == dtype.Float64 {
			return gen.TiledFloat64(q, grid, dst, a.Q.Storage, a.K.Storage, a.V.Storage, a.Mask.Storage, a.Lengths.Storage, p, a.Scale)
		}
		return byWidth(a.Q.Type, gen.TiledNarrow, gen.TiledFloat32)(q, grid, dst, a.Q.Storage, a.K.Storage, a.V.Storage,
			a.Mask.Storage, a.Lengths.Storage, p, float32(a.Scale))
	})
}

func byWidth[T any](t dtype.Type, narrow, wide T) T {
	if t == dtype.Float32 {
		return wide
	}
	return narrow
}

// parts returns how many ways to cut the keys, where so many groups would leave the device idle.
func (a *Attention) parts(q device.Queue, groups int) int {
	const (
		maxUncut      = 1024 // keys that take less time than a second launch saves
		leastPartKeys = 256
		mostParts     = 64
	)
	if a.keys() <= maxUncut {
		return 1
	}
	// A software device's few cores say nothing of how it is best filled.
	return max(min(4*max(ComputeUnits(q), 16)/groups, a.keys()/leastPartKeys, mostParts), 1)
}

// launch runs a kernel over a grid for each part of the keys, and merges the parts in a fixed order.
func (a *Attention) launch(q device.Queue, grid device.Grid, kernel func(grid device.Grid, dst device.Span, p attention.Plan) error) error {
	whole, parts := a.kernelPlan(), a.parts(q, grid[0]*grid[1]*grid[2])
	if parts == 1 {
		return kernel(grid, a.Dst.Storage, whole)
	}
	var temps Temps
	defer temps.Close()
	partials, err := temps.Resized(q, ClassOf(a.Q.Type).Type(), a.Dst, parts*attention.PartialSize(a.valueSize()))
	if err != nil {
		return err
	}
	cut := whole
	cut.Dst, cut.Parts, grid[2] = attentionOperand(&partials), strided.NewDivisor(parts), grid[2]*parts
	if err := kernel(grid, partials.Storage, cut); err != nil {
		return err
	}
	quads := strided.NewDivisor(ints.CeilDiv(a.valueSize(), 4))
	grid = device.Grid{a.heads(), ints.CeilDiv(a.queries()*quads.Value, attention.GroupSize), 1}
	if a.Q.Type == dtype.Float64 {
		return gen.CombineFloat64(q, grid, a.Dst.Storage, device.Slice[float64](partials.Storage), whole, parts, quads)
	}
	return gen.CombineFloat32(q, grid, a.Dst.Storage, device.Slice[float32](partials.Storage), whole, parts, quads)
}

func (a *Attention) kernelPlan() attention.Plan {
	return attention.Plan{
		Dst: attentionOperand(&a.Dst), Q: attentionOperand(&a.Q), K: attentionOperand(&a.K), V: attentionOperand(&a.V),
		Mask: attentionOperand(&a.Mask), Lengths: attentionOperand(&a.Lengths),
		Heads: strided.NewDivisor(a.Q.Dims[1]), HeadsPerKeyHead: strided.NewDivisor(a.Q.Dims[1] / a.K.Dims[1]),
		Queries: a.queries(), Keys: a.keys(), Size: a.Q.Dims[3], ValueSize: a.valueSize(), Parts: strided.NewDivisor(1), Causal: a.Causal,
	}
}

func attentionOperand(o *Operand) attention.Operand {
	if o.Type == 0 {
		return attention.Operand{}
	}
	return attention.Operand{
		Format: o.Format(), Origin: o.Offset, BatchStride: o.Strides[0], HeadStride: o.Strides[1], RowStride: o.Strides[2], ColumnStride: o.Strides[3],
	}
}
