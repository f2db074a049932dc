package elementwise

import "github.com/puregpu/puregpu/internal/kernels/arith"

// The limits of one pass, which keep a thread's values in its registers.
const (
	MaxInputs = 4
	MaxSaved  = 3
	MaxSteps  = 32
)

// Source names a value: an input, counted from 0, or one of those below.
type Source uint32

const (
	// Saved is the first of the places that Save writes.
	Saved Source = MaxInputs
	// Constant is the step's own constant.
	Constant = Saved + MaxSaved
)

// Action is what a step does to the accumulator, a, with its source, s.
type Action uint32

// The actions.
const (
	Load            Action = iota // a = s
	Save                          // s = a
	Map                           // a = Unary(a)
	Select                        // a = s, where Condition is zero
	Combine                       // a = a Binary s
	CombineReversed               // a = s Binary a
)

// Step is one instruction of a machine with an accumulator. A program is a list
// of them, whose last leaves the result there. Bools are the numbers 0 and 1.
type Step struct {
	Action            Action
	Source, Condition Source
	Unary             arith.Unary
	Binary            arith.Binary
	// Constant holds the bits of a float32, a float64 or a 64-bit integer.
	Constant uint64
}
