// Package tensor holds the operations on tensors, which a session's Tensor
// method returns. They follow NumPy and PyTorch.
//
// An operation checks its arguments, queues its work, and returns a new tensor
// that the caller closes. One whose name ends in Into writes to a given tensor
// instead, which may be a view and may overlap the inputs. Inputs may be any
// views. Axes may count from the end, shapes broadcast, and types are never
// promoted: use Cast.
package tensor

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/kernels/dtype"
)

type (
	// Tensor is an array on a device.
	Tensor = device.Tensor
	// DType is the type of a tensor's elements.
	DType = dtype.Type
	// Scalar is a Go bool or number. It takes the type of the tensor that it is
	// used with, which, unless that is a float type, must hold it exactly.
	Scalar = any
)

// Ops is the tensor operations of one session. It is a small value, safe for concurrent use.
type Ops struct {
	queue device.Queue
}

// On returns the operations that work on a queue.
func On(q device.Queue) Ops { return Ops{q} }
