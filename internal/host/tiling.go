package host

import (
	"math/bits"

	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/elementwise"
	"github.com/puregpu/puregpu/internal/layout"
)

// grainElements is the least elementwise work that is worth another core.
const grainElements = 1 << 16

// maxViews is a result and the most inputs that an operation has.
const maxViews = 1 + elementwise.MaxInputs

// squareSide returns the side of a square of about so many elements. Squares are
// kindest to the cache when operands disagree on the densest axis.
func squareSide(elements int) int { return 1 << (bits.Len(uint(elements)) / 2) }

// tiling cuts a few views of one shape into matching matrices. The first
// view is the result, and its densest axis runs along their rows.
type tiling struct {
	views                          int
	outer                          [maxViews]layout.Layout // the other axes
	planes                         [maxViews]matrix
	rows, cols, tileRows, tileCols int
	// crossed says that an input is densest down the columns.
	crossed bool
}

func (t *tiling) init(views ...*View) {
	t.views = len(views)
	var layouts [maxViews]*layout.Layout
	for i, v := range views {
		t.outer[i], layouts[i] = v.Layout, &t.outer[i]
	}
	layout.Simplify(layouts[:t.views]...)

	colAxis := t.outer[0].Rank - 1
	rowAxis := colAxis - 1
	for _, l := range layouts[1:t.views] {
		if axis := densestAxis(l); axis != colAxis {
			rowAxis, t.crossed = axis, true
		}
	}
	for i, v := range views {
		plane := &t.planes[i]
		plane.data, plane.typ = v.Data, v.Type
		t.cols, plane.colStride = takeAxis(&t.outer[i], colAxis)
		t.rows, plane.rowStride = takeAxis(&t.outer[i], rowAxis)
	}
}

// densestAxis returns the axis with the least stride other than zero. An input
// that repeats along the last axis is as cheap to read along it as any.
func densestAxis(l *layout.Layout) int {
	best := l.Rank - 1
	for axis := range best {
		if stride := abs(l.Strides[axis]); stride != 0 && stride < abs(l.Strides[best]) {
			best = axis
		}
	}
	return best
}

// takeAxis removes an axis from l. A negative axis stands for one of size 1.
func takeAxis(l *layout.Layout, axis int) (dim, stride int) {
	if axis < 0 {
		return 1, 0
	}
	dim, stride = l.Dims[axis], l.Strides[axis]
	l.Rank--
	for ; axis < l.Rank; axis++ {
		l.Dims[axis], l.Strides[axis] = l.Dims[axis+1], l.Strides[axis+1]
	}
	return dim, stride
}

// cut sets the most elements in a tile. It returns the number of tiles, and how
// many of them are worth another core.
func (t *tiling) cut(limit int) (count, grain int) {
	t.tileCols = min(t.cols, limit)
	if t.crossed {
		t.tileCols = min(t.cols, limit/min(t.rows, squareSide(limit)))
	}
	t.tileRows = min(t.rows, limit/t.tileCols)
	count = t.outer[0].Count() * ints.CeilDiv(t.rows, t.tileRows) * ints.CeilDiv(t.cols, t.tileCols)
	return count, ints.CeilDiv(grainElements, t.tileRows*t.tileCols)
}

// tile returns one tile of each view, and its size.
func (t *tiling) tile(index int) (tiles [maxViews]matrix, rows, cols int) {
	down, across := ints.CeilDiv(t.rows, t.tileRows), ints.CeilDiv(t.cols, t.tileCols)
	plane, row, col := index/across/down, index/across%down*t.tileRows, index%across*t.tileCols
	for i := range t.views {
		tiles[i] = t.planes[i].from(row, col).shifted(t.outer[i].Position(plane))
	}
	return tiles, min(t.tileRows, t.rows-row), min(t.tileCols, t.cols-col)
}
