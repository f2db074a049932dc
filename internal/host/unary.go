package host

import (
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/simd"
	"github.com/puregpu/puregpu/kernels/fmath"
)

// Activate replaces each value by op of it, on the calling goroutine.
func Activate[F fmath.Float](op arith.Unary, values []F) {
	if op != arith.Unchanged {
		mapFloats(op, values, values)
	}
}

func mapFloats[F fmath.Float](op arith.Unary, dst, src []F) {
	simd.Unary(floatOps[F](), op, dst, src)
}

// floatOps returns the routines in use for a float type.
func floatOps[F fmath.Float]() *simd.Ops[F] {
	if ops, ok := any(&vector.Float32).(*simd.Ops[F]); ok {
		return ops
	}
	return any(&vector.Float64).(*simd.Ops[F])
}

func mapIntegers[I arith.Integer](op arith.Unary, dst, src []I) {
	for i, x := range src {
		dst[i] = arith.ApplyIntegerUnary(op, x)
	}
}
