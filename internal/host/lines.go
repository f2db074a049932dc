package host

import (
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/parallel"
)

// lines is a view seen as runs along its last axis.
type lines struct {
	matrix
	outer  layout.Layout
	length int
}

func linesOf(v *View) lines {
	l := lines{matrix: matrix{data: v.Data, typ: v.Type}, outer: v.Layout}
	l.length, l.colStride = takeAxis(&l.outer, v.Rank-1)
	return l
}

// line returns one line, as a matrix of one row.
func (l *lines) line(index int) matrix { return l.shifted(l.outer.Position(index)) }

// each calls body on all cores for ranges of lines, whose elements cost about so many additions.
func (l *lines) each(cost int, body func(start, end int)) {
	parallel.For(l.outer.Count(), ints.CeilDiv(grainElements, max(l.length*cost, 1)), body)
}

// bitsAt returns a line's element.
func (m matrix) bitsAt(i int) uint64 { return loadBits(m.data, m.typ.Size(), m.offset+i*m.colStride) }
