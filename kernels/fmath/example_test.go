package fmath_test

import (
	"fmt"

	"github.com/puregpu/puregpu/kernels/fmath"
)

// Given a float32, a function computes in float32, and so needs no float64 of a device.
func Example() {
	fmt.Printf("%T %.4[1]f\n", fmath.Tanh(float32(0.5)))
	// Output: float32 0.4621
}
