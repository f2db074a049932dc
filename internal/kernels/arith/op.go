// Package arith defines what each elementwise operation and reduction means on
// single values. Kernels and host code share it.
package arith

// Binary selects an operation on two values of one type.
type Binary uint32

// The binary operations. Integers wrap, their division truncates, and division
// by zero gives 0. Maximum and Minimum propagate NaN.
const (
	Add Binary = iota
	Sub
	Mul
	Div
	Maximum
	Minimum
)

// Reduction selects how many values become one.
type Reduction uint32

// The reductions. Narrow floats accumulate in float32, integer sums wrap, and
// Max and Min propagate NaN. Mean is for floats.
const (
	Sum Reduction = iota
	Mean
	Max
	Min
	Prod
)
