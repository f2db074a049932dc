package host

import (
	"context"

	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/simd"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Convolution is, for each group, the product of a weight [rows, taps] and the
// unfolded input [taps, stops].
type Convolution struct {
	// Axis 0 of each view is the groups, and axis 1 of all but X the rows. The
	// sweep stands for their other axes and offsets. Bias may be the zero View.
	Dst, X, Weight, Bias *View
	Sweep                *Sweep
	// The taps are cut into parts of this depth, whose results lie PartStride apart. The first has the bias.
	PartDepth, PartStride int
}

// A block of the result is computed from slabs of the unfolded input, which stay in the second-level cache.
const (
	convBlockRows  = 42 * simd.TileRows
	convBlockBytes = 768 // of a row
	convSlabDepth  = 256
	// With few rows, wider blocks spread the cost of each step.
	convWideBytes = 8 << 10
)

// ConvBlocks returns about how many independent blocks a result of these sizes has.
func ConvBlocks(groups, rows, stops int) int {
	return groups * ints.CeilDiv(rows, convBlockRows) * ints.CeilDiv(stops, convBlockBytes/4)
}

// Convolve computes c in a reused workspace of 2 MiB for each core. The result
// does not depend on the cores. When ctx ends, it soon returns that error.
func Convolve(ctx context.Context, c *Convolution) error {
	if c.X.Type == dtype.Float64 {
		convolveIn(ctx, &vector.Float64, c)
	} else {
		convolveIn(ctx, &vector.Float32, c)
	}
	return ctx.Err()
}

type convolution[T float32 | float64] struct {
	*Convolution
	product product[T]
	// alongTaps unfolds a row for each stop and not for each tap, because taps have the better stretches.
	alongTaps                       bool
	rows, stops, taps               int
	blockRows, blockCols, slabDepth int
}

// convBlock is one task, and the memory that it works in.
type convBlock struct {
	group, row, rows, cols int
	stops, taps            []stretch
	sums                   matrix
	unfolded, slab, panel  []byte
}

func convolveIn[T float32 | float64](ctx context.Context, ops *simd.Ops[T], given *Convolution) {
	s := given.Sweep
	c := &convolution[T]{Convolution: given, rows: given.Dst.Dims[1], stops: s.Stops.count(), taps: s.Taps.count()}
	c.product = product[T]{ctx: ctx, ops: ops, typ: computeType(c.X.Type), method: byTiles}
	awkwardStops := s.Stops.innerLength() < shortRow || abs(s.Stops.innerStrides()[1]) > shortRow
	c.alongTaps = awkwardStops && s.Taps.innerLength() >= min(s.Stops.innerLength()+1, shortRow)
	rowBytes, depth := convBlockBytes, convSlabDepth
	switch {
	case c.rows > fewRows:
	case c.alongTaps:
		c.product.method, rowBytes, depth = byDots, 32*sizeOf[T](), 1024
	default:
		c.product.method, rowBytes, depth = byScaledRows, convWideBytes, 32
	}
	c.blockRows = evenShare(c.rows, convBlockRows, simd.TileRows)
	c.blockCols = min(evenShare(c.stops, rowBytes/sizeOf[T](), ops.TileCols()), rowBytes/sizeOf[T]())
	c.slabDepth = evenShare(c.PartDepth, depth, 1)

	count := c.Dst.Dims[0] * ints.CeilDiv(c.taps, c.PartDepth) * ints.CeilDiv(c.stops, c.blockCols) * ints.CeilDiv(c.rows, c.blockRows)
	cost := (c.blockRows + fewRows) * c.blockCols * min(c.PartDepth, grainProducts)
	parallel.For(count, ints.CeilDiv(grainProducts, cost), c.run)
}

func (c *convolution[T]) run(start, end int) {
	space, lists := workspaces.get(), stretchLists.get()
	defer workspaces.put(space)
	defer stretchLists.put(lists)
	const quarter = workspaceBytes / 4
	b := convBlock{stops: lists[0], taps: lists[1], unfolded: space[:quarter], slab: space[quarter : 2*quarter], panel: space[2*quarter : 3*quarter]}
	down, across, parts := ints.CeilDiv(c.rows, c.blockRows), ints.CeilDiv(c.stops, c.blockCols), ints.CeilDiv(c.taps, c.PartDepth)
	for index := start; index < end; index++ {
		col, part := index/down%across*c.blockCols, index/down/across%parts
		b.group, b.row = index/down/across/parts, index%down*c.blockRows
		b.rows, b.cols = min(c.blockRows, c.rows-b.row), min(c.blockCols, c.stops-col)
		b.stops = c.Sweep.Stops.cut(b.stops[:0], col, b.cols)
		b.sums = dense(space[3*quarter:], c.product.typ, ints.RoundUp(b.cols, c.product.ops.Lanes()))
		clear(b.sums.bytes(0, b.rows*b.sums.rowStride))
		for first, last := part*c.PartDepth, min((part+1)*c.PartDepth, c.taps); first < last; first += c.slabDepth {
			if c.product.ctx.Err() != nil {
				return
			}
			c.addSlab(&b, first, min(c.slabDepth, last-first))
		}
		c.store(&b, part)
	}
	lists[0], lists[1] = b.stops, b.taps
}

func (c *convolution[T]) addSlab(b *convBlock, first, depth int) {
	b.taps = c.Sweep.Taps.cut(b.taps[:0], first, depth)
	p, weights, x := &c.product, c.weights(b, first, depth), c.unfold(b, depth)
	if p.method == byTiles {
		strips := p.pack(b.slab, x, depth, b.cols)
		p.multiplyPanel(typed[T](b.sums), typed[T](weights), &strips, b.rows, b.sums.rowStride, depth, true)
		return
	}
	for row := range b.rows {
		p.addRowProduct(b.sums.from(row, 0), weights.from(row, 0), x, b.cols, depth)
	}
}

// weights returns the block's rows of a slab, as rows of T.
func (c *convolution[T]) weights(b *convBlock, first, depth int) matrix {
	w, taps := c.Weight, c.Sweep.Taps[0]
	src := matrix{w.Data, w.Type, b.group*w.Strides[0] + b.row*w.Strides[1], w.Strides[1], 1}
	panel := dense(b.panel, c.product.typ, depth)
	if taps.IsContiguous() {
		if src = src.shifted(taps.Offset + first); src.typ == panel.typ {
			return src
		}
		copyMatrix(panel, src, b.rows, depth)
		return panel
	}
	src.colStride = taps.Strides[taps.Rank-1]
	to := panel
	for _, s := range b.taps {
		copyMatrix(to, src.shifted(s.at[0]), b.rows, s.length)
		to = to.from(0, s.length)
	}
	return panel
}

// unfold returns the input at a slab's taps and a block's stops.
func (c *convolution[T]) unfold(b *convBlock, depth int) matrix {
	rows, cols, width := b.taps, b.stops, b.cols
	rowStrides, colStrides := c.Sweep.Taps.innerStrides(), c.Sweep.Stops.innerStrides()
	if c.alongTaps {
		rows, cols, width, rowStrides, colStrides = cols, rows, depth, colStrides, rowStrides
	}
	u := unfolding{c.X, c.Sweep.Bounds, colStrides, zeroElement}
	m, row := dense(b.unfolded, c.X.Type, width), 0
	for _, s := range rows {
		for i := range s.length {
			u.row(m.bytes(row, width), cols, b.group*c.X.Strides[0]+s.at[1]+i*rowStrides[1], s.at[2]+i*rowStrides[2])
			row++
		}
	}
	if c.alongTaps {
		return m.transposed()
	}
	return m
}

var zeroElement = make([]byte, 8)

func (c *convolution[T]) store(b *convBlock, part int) {
	if bias := c.Bias; bias.Type != 0 && part == 0 {
		src := matrix{bias.Data, bias.Type, bias.Offset + b.group*bias.Strides[0], 0, bias.Strides[1]}
		copyMatrix(dense(b.panel, b.sums.typ, b.rows), src.from(0, b.row), 1, b.rows)
		for row := range b.rows {
			sums := rowOf[T](&b.sums, row, b.cols)
			c.product.ops.Binary(arith.Add, sums, sums, elements[T](b.panel)[row:row+1], false)
		}
	}
	d := c.Dst
	dst := matrix{d.Data, d.Type, b.group*d.Strides[0] + part*c.PartStride, d.Strides[1], c.Sweep.Stops.innerStrides()[0]}
	scatterColumns(dst.from(b.row, 0), b.sums, b.rows, b.stops)
}
