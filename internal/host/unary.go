package host

import (
	"github.com/puregpu/puregpu/kernels/arith"
	"github.com/puregpu/puregpu/kernels/fmath"
)

// Activate replaces each value by op of it, on the calling goroutine.
func Activate[F fmath.Float](op arith.Unary, values []F) {
	for i, x := range values {
		values[i] = arith.ApplyUnary(op, x)
	}
}
