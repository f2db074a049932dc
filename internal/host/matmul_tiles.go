package host

import (
	"github.com/puregpu/puregpu/cpu/simd"
	"github.com/puregpu/puregpu/internal/parallel"
)

// A slab of b, packed, stays in the second-level cache while every row of a block
// passes over it, simd.TileRows at a time from the first-level cache.
const (
	slabDepth    = 256
	slabRowBytes = 1024
	slabBytes    = slabDepth * slabRowBytes
	panelBytes   = simd.TileRows * slabDepth * 8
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
	p.blockCols = evenShare(p.n, slabRowBytes/sizeOf[T](), tileCols)
	if size := p.m * p.n; size <= 4*blockElements {
		p.splitDepth(batches, min(p.k/slabDepth/2, size*p.k/grainProducts))
	}
	wanted := 0
	for count, grain := p.tasks(); grain == 1; count, grain = p.tasks() {
		if wanted == 0 {
			wanted = 4*parallel.Workers() - 3
		}
		// Narrower blocks read a again, and shorter ones pack b again, which costs more.
		switch narrow := p.blockCols <= tileCols; {
		case count >= wanted || narrow && p.blockRows <= simd.TileRows:
			return
		case narrow || p.blockRows > 2*p.blockCols:
			p.blockRows = roundUp(ceilDiv(p.blockRows, 2), simd.TileRows)
		default:
			p.blockCols = roundUp(ceilDiv(p.blockCols, 2), tileCols)
		}
	}
}

// evenShare cuts n into the fewest pieces of at most limit, and returns a size
// for them that is a multiple of unit, as limit is.
func evenShare(n, limit, unit int) int { return roundUp(ceilDiv(n, ceilDiv(n, limit)), unit) }

func (p *product[T]) multiplyTiles(w *block, space []byte) {
	slab, panel, spare := space[:slabBytes], space[slabBytes:][:panelBytes], space[slabBytes+panelBytes:]
	width := roundUp(w.n, p.ops.Lanes())
	sums, inPlace := w.c, w.c.hasRowsOf(p.typ) && width == w.n
	if !inPlace {
		sums = dense(spare, p.typ, width)
	}
	tileCols, step := p.ops.TileCols(), evenShare(w.k, slabDepth, 16)
	for first := 0; first < w.k; first += step {
		depth := min(step, w.k-first)
		b, tileStride := p.pack(slab, w.b.from(first, 0), depth, w.n)
		for row := 0; row < w.m; row += simd.TileRows {
			if p.ctx.Err() != nil {
				return
			}
			rows, source := min(simd.TileRows, w.m-row), w.a.from(row, first)
			a := typed[T](source)
			if source.typ != p.typ || abs(source.colStride)*depth*sizeOf[T]() > nearBytes {
				a = typed[T](dense(panel, p.typ, depth))
				copyMatrix(dense(panel, p.typ, depth), source, rows, depth)
			}
			c, b := typed[T](sums.from(row, 0)), b
			for col := 0; col < width; col += tileCols {
				p.ops.Tile(&c, &a, &b, rows, min(tileCols, width-col), depth, first > 0)
				c.Offset, b.Offset = c.Offset+tileCols, b.Offset+tileStride
			}
			// These rows are final and still cached: the place for any work on the result.
			if first+depth == w.k && !inPlace {
				copyMatrix(w.c.from(row, 0), sums.from(row, 0), rows, w.n)
			}
		}
	}
}

// pack lays a slab out as dense strips, each one tile wide and padded to whole
// vectors. It returns the first strip, and the distance from each to the next.
func (p *product[T]) pack(space []byte, b matrix, depth, cols int) (first simd.Matrix[T], tileStride int) {
	tileCols, padding := p.ops.TileCols(), -cols&(p.ops.Lanes()-1)
	if b.hasRowsOf(p.typ) && padding == 0 && abs(b.rowStride)*depth*sizeOf[T]() <= nearBytes {
		return typed[T](b), tileCols
	}
	strips, tileStride := dense(space, p.typ, min(tileCols, cols+padding)), depth*tileCols
	if padding > 0 {
		// The padding's products are dropped, but stale values could be subnormal, and slow.
		clear(strips.shifted(cols/tileCols*tileStride).bytes(0, depth*strips.rowStride))
	}
	for col := 0; col < cols; col += tileCols {
		copyMatrix(strips.shifted(col*depth), b.from(0, col), depth, min(tileCols, cols-col))
	}
	return typed[T](strips), tileStride
}
