package layout

import "github.com/puregpu/puregpu/internal/errs"

// Broadcast returns the dense layout of the shape that a and b broadcast to.
func Broadcast(a, b *Layout) (Layout, error) {
	var dims [MaxRank]int
	rank := max(a.Rank, b.Rank)
	for back := 1; back <= rank; back++ {
		x, y := a.dimFromEnd(back), b.dimFromEnd(back)
		if x != y && x != 1 && y != 1 {
			return Layout{}, errs.BadShape("shapes %v and %v do not broadcast", *a, *b)
		}
		if x == 1 {
			x = y
		}
		dims[rank-back] = x
	}
	return Dense(dims[:rank]...)
}

func (l *Layout) dimFromEnd(back int) int {
	if back > l.Rank {
		return 1
	}
	return l.Dims[l.Rank-back]
}

// BroadcastTo repeats l, through strides of zero, to the shape of target.
func (l *Layout) BroadcastTo(target *Layout) (Layout, error) {
	out := Layout{Rank: target.Rank, Dims: target.Dims, Offset: l.Offset}
	added := target.Rank - l.Rank
	for axis, dim := range l.Shape() {
		switch {
		case added >= 0 && dim == target.Dims[added+axis]:
			out.Strides[added+axis] = l.Strides[axis]
		case added < 0 || dim != 1:
			return Layout{}, errs.BadShape("shape %v does not broadcast to %v", *l, *target)
		}
	}
	return out, nil
}

// Coalesce rewrites layouts of one shape to the fewest axes, but at least one,
// that visit the same positions in the same order.
func Coalesce(layouts ...*Layout) {
	first, rank := layouts[0], 0
	for axis := range first.Rank {
		dim := first.Dims[axis]
		if dim == 1 {
			continue
		}
		merges := rank > 0
		for _, l := range layouts {
			merges = merges && l.Strides[rank-1] == l.Strides[axis]*dim
		}
		for _, l := range layouts {
			if merges {
				l.Dims[rank-1], l.Strides[rank-1] = l.Dims[rank-1]*dim, l.Strides[axis]
			} else {
				l.Dims[rank], l.Strides[rank] = dim, l.Strides[axis]
			}
		}
		if !merges {
			rank++
		}
	}
	for _, l := range layouts {
		l.Rank = rank
		clear(l.Dims[rank:])
		clear(l.Strides[rank:])
		if rank == 0 {
			l.Append(1, 1)
		}
	}
}

// Simplify is Coalesce for work whose order does not matter: it first sorts the
// axes so that the first layout's storage is walked as densely as it can be.
func Simplify(layouts ...*Layout) {
	first := layouts[0]
	for sorted := 1; sorted < first.Rank; sorted++ {
		for axis := sorted; axis > 0 && first.coarseness(axis-1) < first.coarseness(axis); axis-- {
			for _, l := range layouts {
				l.Dims[axis-1], l.Dims[axis] = l.Dims[axis], l.Dims[axis-1]
				l.Strides[axis-1], l.Strides[axis] = l.Strides[axis], l.Strides[axis-1]
			}
		}
	}
	Coalesce(layouts...)
}

// coarseness orders axes from innermost to outermost; a broadcast axis goes outside.
func (l *Layout) coarseness(axis int) int {
	if stride := l.Strides[axis]; stride != 0 {
		return max(stride, -stride)
	}
	return maxCount + 1
}
