// Package strided lets kernels read and write tensors of any layout and element
// type, four neighbouring elements at a time.
package strided

import "math/bits"

// Positions holds one storage position, or one stride, for each operand of a walk.
type Positions interface {
	~[1]int | ~[2]int | ~[3]int | ~[4]int | ~[5]int | ~[8]int
}

// maxAxes is the rank of the largest tensor.
const maxAxes = 8

// Walk maps a flat index to a position in each of several tensors of one shape.
type Walk[P Positions] struct {
	Origin P
	Count  int
	rank   int32
	axes   [maxAxes]axis[P] // innermost first
}

type axis[P Positions] struct {
	size    Divisor
	strides P
}

// NewWalk returns a walk of one step, to which AddOuter adds axes.
func NewWalk[P Positions](origin P) Walk[P] { return Walk[P]{Origin: origin, Count: 1} }

// AddOuter adds an axis outside those that the walk has.
func (w *Walk[P]) AddOuter(size int, strides P) {
	w.axes[w.rank] = axis[P]{NewDivisor(size), strides}
	w.rank++
	w.Count *= size
}

// Locate returns the positions of the step with the given index, and its index along the innermost axis.
func (w *Walk[P]) Locate(index int) (at P, inner int) {
	at = w.Origin
	for i := range w.rank {
		along := index
		if i < w.rank-1 {
			index, along = w.axes[i].size.Divide(index)
		}
		if i == 0 {
			inner = along
		}
		//simt:unroll
		for operand := range len(at) {
			at[operand] += along * w.axes[i].strides[operand]
		}
	}
	return at, inner
}

// Divisor divides by a number that is fixed for a launch. GPUs have no integer
// divider, so small dividends are multiplied by a reciprocal instead.
type Divisor struct {
	Value             int
	multiplier, shift uint32
}

const smallLimit = 1 << 31

// NewDivisor prepares division by a positive value.
func NewDivisor(value int) Divisor {
	if value <= 0 || value >= smallLimit {
		return Divisor{Value: value, shift: 31}
	}
	shift := bits.Len(uint(value - 1))
	return Divisor{value, uint32((1<<shift-value)<<32/value + 1), uint32(shift)}
}

// Divide returns the quotient and remainder of a dividend that is not negative.
func (d Divisor) Divide(n int) (quotient, remainder int) {
	if n >= smallLimit {
		quotient = int(uint64(n) / uint64(d.Value))
		return quotient, n - quotient*d.Value
	}
	small := uint32(n)
	q := (uint32(uint64(small)*uint64(d.multiplier)>>32) + small) >> (d.shift & 31)
	return int(q), int(small - q*uint32(d.Value))
}

// Quads is a walk whose steps are runs of up to four elements along the innermost axis.
type Quads[P Positions] struct {
	Walk[P]
	// Length and Strides describe the innermost axis, in elements.
	Length  int
	Strides P
}

// Start makes zero Quads those along one axis, to which AddOuter adds the others.
func (q *Quads[P]) Start(origin P, length int, strides P) {
	q.Origin, q.Count, q.Length, q.Strides = origin, 1, length, strides
	for operand := range len(strides) {
		strides[operand] *= 4
	}
	q.AddOuter((length+3)/4, strides)
}

// Quad returns where a step starts in each operand, and how many elements it has.
func (q *Quads[P]) Quad(index int) (at P, count int32) {
	at, inner := q.Locate(index)
	return at, int32(min(q.Length-4*inner, 4))
}
