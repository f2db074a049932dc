package host

import (
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/simd"
)

// A slab of b, packed, stays in the second-level cache while every row of a block
// passes over it, simd.TileRows at a time from the first-level cache.
const (
	slabDepth = 512
	// slabRowBytes is four of the widest tiles. Narrower vectors come with smaller caches, and take half.
	slabRowBytes = 1024
	slabBytes    = slabDepth * slabRowBytes
	// A panel is the rows of a that are converted or gathered together.
	panelRows  = 8 * simd.TileRows
	panelBytes = panelRows * slabDepth * 8
	// maxBlockRows is enough to make packing cheap, and its sums fit the workspace.
	maxBlockRows = 172 * simd.TileRows
	// nearBytes is the extent of a slab that is as quick to read unpacked.
	nearBytes = 32 << 10
)

// planTiles may follow the number of cores in its choice of blocks, because an
// element's sum is the same in any block.
func (p *product[T]) planTiles() {
	p.method = byTiles
	tileCols, batches := p.ops.TileCols(), p.cBatch.Count()
	p.blockRows = evenShare(p.m, maxBlockRows, simd.TileRows)
	p.blockCols = evenShare(p.n, max(slabRowBytes/2/sizeOf[T](), 4*tileCols), tileCols)
	if size := p.m * p.n; size <= 4*blockElements {
		p.splitDepth(batches, min(p.k/slabDepth, size*p.k/grainProducts))
	}
	for count, grain := p.tasks(); grain == 1; count, grain = p.tasks() {
		// Narrower blocks read a again, and shorter ones pack b again, which costs more.
		switch narrow := p.blockCols <= tileCols; {
		case count > 4*(parallel.Workers()-1) || narrow && p.blockRows <= simd.TileRows:
			return
		case narrow || p.blockRows > 2*p.blockCols:
			p.blockRows = ints.RoundUp(ints.CeilDiv(p.blockRows, 2), simd.TileRows)
		default:
			p.blockCols = ints.RoundUp(ints.CeilDiv(p.blockCols, 2), tileCols)
		}
	}
}

// evenShare cuts n into the fewest pieces of at most limit, and returns a size
// for them that is a multiple of unit, as limit is.
func evenShare(n, limit, unit int) int {
	return ints.RoundUp(ints.CeilDiv(n, ints.CeilDiv(n, limit)), unit)
}

func (p *product[T]) multiplyTiles(w *block, space []byte) {
	slab, panel, spare := space[:slabBytes], space[slabBytes:][:panelBytes], space[slabBytes+panelBytes:]
	width := ints.RoundUp(w.n, p.ops.Lanes())
	sums, inPlace := w.c, w.c.hasRowsOf(p.typ) && width == w.n && p.epilogue == nil
	if !inPlace {
		sums = dense(spare, p.typ, width)
	}
	step := evenShare(w.k, slabDepth, 16)
	for first := 0; first < w.k; first += step {
		depth := min(step, w.k-first)
		b := p.pack(slab, w.b.from(first, 0), depth, w.n)
		for row := 0; row < w.m; row += panelRows {
			if p.ctx.Err() != nil {
				return
			}
			rows, a := min(panelRows, w.m-row), w.a.from(row, first)
			if a.typ != p.typ || abs(a.colStride)*depth*sizeOf[T]() > nearBytes {
				a = p.gather(panel, a, rows, depth)
			}
			p.multiplyPanel(typed[T](sums.from(row, 0)), typed[T](a), &b, rows, width, depth, first > 0)
			// These rows are final and still cached.
			if first+depth == w.k && !inPlace {
				p.store(w, row, rows, sums.from(row, 0))
			}
		}
	}
}

func (p *product[T]) multiplyPanel(c, a simd.Matrix[T], b *strips[T], rows, cols, depth int, add bool) {
	for tileCols := p.ops.TileCols(); rows > 0; rows -= simd.TileRows {
		tile, strip := c, b.first
		for col := 0; col < cols; col += tileCols {
			p.ops.Tile(&tile, &a, &strip, min(simd.TileRows, rows), min(tileCols, cols-col), depth, simd.TileRows*a.RowStride+col, add)
			tile.Offset, strip.Offset = tile.Offset+tileCols, strip.Offset+b.stride
		}
		c.Offset, a.Offset = c.Offset+simd.TileRows*c.RowStride, a.Offset+simd.TileRows*a.RowStride
	}
}

// gather copies a panel of a to space, as T. A tile takes either order, so it keeps a's.
func (p *product[T]) gather(space []byte, a matrix, rows, depth int) matrix {
	if a.isColumnMajor() {
		return p.gather(space, a.transposed(), depth, rows).transposed()
	}
	panel := dense(space, p.typ, depth)
	copyMatrix(panel, a, rows, depth)
	return panel
}

// strips is a slab of b, cut into pieces that are one tile wide.
type strips[T simd.Number] struct {
	first  simd.Matrix[T]
	stride int
}

// pack makes each strip dense, and pads the last to whole vectors.
func (p *product[T]) pack(space []byte, b matrix, depth, cols int) strips[T] {
	tileCols, padding := p.ops.TileCols(), -cols&(p.ops.Lanes()-1)
	if b.hasRowsOf(p.typ) && padding == 0 && abs(b.rowStride)*depth*sizeOf[T]() <= nearBytes {
		return strips[T]{typed[T](b), tileCols}
	}
	first, stride, whole := dense(space, p.typ, min(tileCols, cols+padding)), depth*tileCols, cols/tileCols
	if padding > 0 {
		// The padding's products are dropped, but stale values could be subnormal, and slow.
		clear(first.shifted(whole*stride).bytes(0, depth*first.rowStride))
	}
	switch narrow := narrowOps(b.typ); {
	case b.colStride != 1:
		whole = 0
	case narrow != nil:
		narrow.Pack(elements[float32](space), stride, typed[uint16](b), depth, whole)
	default:
		p.ops.Pack(elements[T](space), stride, typed[T](b), depth, whole)
	}
	for col := whole * tileCols; col < cols; col += tileCols {
		copyMatrix(first.shifted(col*depth), b.from(0, col), depth, min(tileCols, cols-col))
	}
	return strips[T]{typed[T](first), stride}
}
