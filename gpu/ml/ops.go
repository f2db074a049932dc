// Package ml holds the layers of neural networks, which a session's ML method
// returns. They follow PyTorch's functional interface, for inference.
//
// The conventions are those of package tensor: an operation returns a new tensor
// that the caller closes, inputs may be any views, and types are never promoted.
// Narrow floats are computed in float32 and rounded once.
package ml

import "github.com/puregpu/puregpu/gpu/device"

// Tensor is an array on a device.
type Tensor = device.Tensor

// Ops is the machine-learning operations of one session. It is a small value, safe for concurrent use.
type Ops struct {
	queue device.Queue
}

// On returns the operations that work on a queue.
func On(q device.Queue) Ops { return Ops{q} }
