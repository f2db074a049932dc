package arith

import (
	"math"

	"github.com/puregpu/puregpu/kernels/simt"
)

// Value is a type that elements are computed in.
type Value interface {
	int64 | uint64 | float32 | float64
}

func isFloat[V Number]() bool { return V(1)/V(2) != 0 }

// Apply returns x op y, for the operations up to Minimum.
func Apply[V Number](op Binary, x, y V) V {
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Maximum:
		return max(x, y)
	case Minimum:
		return min(x, y)
	}
	if y == 0 && !isFloat[V]() {
		return 0
	}
	return x / y
}

// Combiner returns the operation that folds a reduction's values.
func (r Reduction) Combiner() Binary {
	switch r {
	case Max:
		return Maximum
	case Min:
		return Minimum
	case Prod:
		return Mul
	}
	return Add
}

// OfNothing returns the result over no values, which Max and Min do not have.
func (r Reduction) OfNothing() float64 {
	if r == Mean {
		return math.NaN()
	}
	return Identity[float64](r)
}

// Identity returns the value that a reduction starts from.
func Identity[V Value](r Reduction) V {
	var lowest, highest V
	switch top := uint64(math.MaxUint64); {
	case isFloat[V]():
		highest = V(simt.BitCast[float32](uint32(0x7f800000)))
		lowest = -highest
	case lowest-1 < 0:
		highest = V(top >> 1)
		lowest = -highest - 1
	default:
		highest = V(top)
	}
	switch r {
	case Max:
		return lowest
	case Min:
		return highest
	case Prod:
		return 1
	}
	return 0
}

// ApplyQuad is Apply on four pairs. The commonest operations are chosen once for all four.
func ApplyQuad[V Value](op Binary, x, y [4]V) [4]V {
	switch op {
	case Add:
		return [4]V{x[0] + y[0], x[1] + y[1], x[2] + y[2], x[3] + y[3]}
	case Mul:
		return [4]V{x[0] * y[0], x[1] * y[1], x[2] * y[2], x[3] * y[3]}
	}
	return [4]V{Apply(op, x[0], y[0]), Apply(op, x[1], y[1]), Apply(op, x[2], y[2]), Apply(op, x[3], y[3])}
}
