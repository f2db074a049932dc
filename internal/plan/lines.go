package plan

import (
	"math/bits"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Last returns o with one axis moved to the end.
func (o Operand) Last(axis int) Operand {
	outer, moved := o.Split(1 << axis)
	outer.Append(moved.Dims[0], moved.Strides[0])
	return o.With(outer)
}

// length returns the size of the last axis.
func (o *Operand) length() int { return o.Dims[o.Rank-1] }

// hasDenseLines reports whether each run along the last axis has no gaps.
func (o *Operand) hasDenseLines() bool { return o.length() <= 1 || o.Strides[o.Rank-1] == 1 }

// linesOf returns the runs along the last axis of operands that differ at most in that axis. The length is the last one's.
func linesOf[P strided.Positions](operands ...*Operand) (l strided.Lines[P]) {
	var outer [4]layout.Layout
	var layouts [4]*layout.Layout
	for i, o := range operands {
		outer[i], _ = o.SplitLast(1)
		layouts[i], l.Strides[i], l.Length = &outer[i], o.Strides[o.Rank-1], o.length()
	}
	layout.Coalesce(layouts[:len(operands)]...)
	l.Walk = Walk[P](layouts[:len(operands)]...)
	return l
}

// laneBitsFor returns the binary logarithm of the smallest team, within a group, that has at least so many threads.
func laneBitsFor(threads int) uint32 {
	return uint32(bits.Len(uint(min(max(threads, 1), strided.TeamGroupSize) - 1)))
}

// teamGrid returns the grid with a team for each part of each line.
func teamGrid(lines int, laneBits uint32, parts int) device.Grid {
	return device.Grid{ints.CeilDiv(lines, strided.TeamGroupSize>>laneBits), parts, 1}
}

// shaped returns a row-major intermediate of a shape.
func (ts *Temps) shaped(q device.Queue, t dtype.Type, shape ...int) (Operand, error) {
	l, err := layout.Dense(shape...)
	if err != nil {
		return Operand{}, err
	}
	return ts.New(q, t, &l)
}

// Resized returns a row-major intermediate in the shape of o, with another size along the last axis.
func (ts *Temps) Resized(q device.Queue, t dtype.Type, o Operand, length int) (Operand, error) {
	o.Dims[o.Rank-1] = length
	return ts.shaped(q, t, o.Shape()...)
}

// Part returns count indices of the last axis, from start on.
func (o Operand) Part(start, count int) Operand {
	o.Offset += start * o.Strides[o.Rank-1]
	o.Dims[o.Rank-1] = count
	return o
}
