// Package layout does the arithmetic of shapes and strides. Its errors wrap
// driver.ErrInvalidShape and hold the offending values.
package layout

import (
	"fmt"
	"math/bits"

	"github.com/puregpu/puregpu/internal/errs"
)

// MaxRank is the most axes that a tensor has.
const MaxRank = 8

// maxCount keeps a size in bytes, and the sum of a few, inside an int64.
const maxCount = 1 << 56

// Layout maps indices to positions in storage. Strides and Offset count
// elements; a stride may be zero or negative.
type Layout struct {
	Rank    int
	Dims    [MaxRank]int
	Strides [MaxRank]int
	Offset  int
}

// shown copies values for an error message, so that the original need not escape to the heap.
func shown(values []int) []int { return append([]int{}, values...) }

// Dense returns the row-major layout of a shape.
func Dense(shape ...int) (Layout, error) {
	if len(shape) > MaxRank {
		return Layout{}, errs.BadShape("shape %v has more than %d axes", shown(shape), MaxRank)
	}
	l := Layout{Rank: len(shape)}
	stride := 1
	for axis := len(shape) - 1; axis >= 0; axis-- {
		dim := shape[axis]
		if dim < 0 {
			return Layout{}, errs.BadShape("shape %v has a negative size", shown(shape))
		}
		l.Dims[axis], l.Strides[axis] = dim, stride
		if !productFits(stride, dim) {
			return Layout{}, errs.BadShape("shape %v has too many elements", shown(shape))
		}
		stride *= max(dim, 1)
	}
	return l, nil
}

// Check returns why l, which a caller may have filled in, is not safe to compute with.
func (l *Layout) Check() error {
	if l == nil || l.Rank < 0 || l.Rank > MaxRank {
		return errs.BadShape("the layout is nil, or does not have 0 to %d axes", MaxRank)
	}
	count, fits := 1, productFits(l.Offset, 1)
	for axis, dim := range l.Shape() {
		fits = fits && dim >= 0 && productFits(count, dim) && productFits(l.Strides[axis], max(dim-1, 0))
		count *= max(dim, 1)
	}
	if !fits {
		return errs.BadShape("shape %v with strides %v at offset %d is out of range", *l, shown(l.Strides[:l.Rank]), l.Offset)
	}
	return nil
}

// productFits reports whether |x|·count is at most maxCount.
func productFits(x, count int) bool {
	high, low := bits.Mul64(uint64(max(x, -x)), uint64(count))
	return high == 0 && low <= maxCount
}

// Shape returns the sizes of the axes. The slice aliases l.
func (l *Layout) Shape() []int { return l.Dims[:l.Rank] }

// String returns the shape, such as "[2 3]".
func (l Layout) String() string { return fmt.Sprint(shown(l.Shape())) }

// Count returns the number of elements.
func (l *Layout) Count() int {
	count := 1
	for _, dim := range l.Shape() {
		count *= dim
	}
	return count
}

// Packed returns the row-major layout of l's shape.
func (l *Layout) Packed() Layout {
	packed := Layout{Rank: l.Rank, Dims: l.Dims}
	stride := 1
	for axis := l.Rank - 1; axis >= 0; axis-- {
		packed.Strides[axis] = stride
		stride *= max(l.Dims[axis], 1)
	}
	return packed
}

// IsContiguous reports whether the elements lie in row-major order with no gaps.
func (l *Layout) IsContiguous() bool {
	stride := 1
	for axis := l.Rank - 1; axis >= 0; axis-- {
		if l.Dims[axis] != 1 && l.Strides[axis] != stride {
			return l.Count() == 0
		}
		stride *= l.Dims[axis]
	}
	return true
}

// Extent returns the range of storage positions that l touches.
func (l *Layout) Extent() (start, end int) {
	if l.Count() == 0 {
		return 0, 0
	}
	start, end = l.Offset, l.Offset+1
	for axis, dim := range l.Shape() {
		reach := (dim - 1) * l.Strides[axis]
		start, end = start+min(reach, 0), end+max(reach, 0)
	}
	return start, end
}

// Repeats reports whether broadcasting maps several indices to one position.
func (l *Layout) Repeats() bool {
	for axis, dim := range l.Shape() {
		if dim > 1 && l.Strides[axis] == 0 {
			return l.Count() > 0
		}
	}
	return false
}

// Append adds a last axis.
func (l *Layout) Append(dim, stride int) {
	l.Dims[l.Rank], l.Strides[l.Rank] = dim, stride
	l.Rank++
}

// Insert adds an axis before the given one.
func (l *Layout) Insert(axis, dim, stride int) {
	copy(l.Dims[axis+1:], l.Dims[axis:l.Rank])
	copy(l.Strides[axis+1:], l.Strides[axis:l.Rank])
	l.Dims[axis], l.Strides[axis] = dim, stride
	l.Rank++
}

// Axis resolves an axis that may count from the end.
func (l *Layout) Axis(axis int) (int, error) {
	if axis < -l.Rank || axis >= l.Rank {
		return 0, errs.BadShape("axis %d is out of range for shape %v", axis, *l)
	}
	if axis < 0 {
		axis += l.Rank
	}
	return axis, nil
}

// AxisSet has one bit for each axis.
type AxisSet uint32

// Has reports whether the set holds an axis.
func (s AxisSet) Has(axis int) bool { return s>>axis&1 != 0 }

// Axes resolves distinct axes. None means all.
func (l *Layout) Axes(axes []int) (AxisSet, error) {
	if len(axes) == 0 {
		return 1<<l.Rank - 1, nil
	}
	var set AxisSet
	for _, given := range axes {
		axis, err := l.Axis(given)
		if err != nil {
			return 0, err
		}
		if set.Has(axis) {
			return 0, errs.BadShape("axes %v name axis %d of shape %v twice", shown(axes), axis, *l)
		}
		set |= 1 << axis
	}
	return set, nil
}

// Split separates the axes outside a set from those in it. The first result keeps the offset.
func (l *Layout) Split(set AxisSet) (outside, inside Layout) {
	outside.Offset = l.Offset
	for axis, dim := range l.Shape() {
		if set.Has(axis) {
			inside.Append(dim, l.Strides[axis])
		} else {
			outside.Append(dim, l.Strides[axis])
		}
	}
	return outside, inside
}

// SplitLast is Split for the last count axes.
func (l *Layout) SplitLast(count int) (leading, last Layout) {
	return l.Split((1<<count - 1) << (l.Rank - count))
}

// Position returns where the element with the given row-major index is stored.
func (l *Layout) Position(index int) int {
	position := l.Offset
	for axis := l.Rank - 1; axis >= 0; axis-- {
		position += index % l.Dims[axis] * l.Strides[axis]
		index /= l.Dims[axis]
	}
	return position
}
