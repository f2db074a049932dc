package ml

import "github.com/puregpu/puregpu/kernels/arith"

// Activation is a function that a layer applies to its result before storing it.
type Activation uint32

// The activations that layers fuse. Each is the method of Ops with the same name.
const (
	NoActivation = Activation(arith.Unchanged)
	ReLU         = Activation(arith.ReLU)
	GELU         = Activation(arith.GELU)
	GELUTanh     = Activation(arith.GELUTanh)
	SiLU         = Activation(arith.SiLU)
	Tanh         = Activation(arith.Tanh)
	Sigmoid      = Activation(arith.Sigmoid)
)

// IsValid reports whether a is one of the activations.
func (a Activation) IsValid() bool { return a <= Sigmoid }
