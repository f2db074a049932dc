// Package custom holds kernels as a user would write them, each with twins written
// by hand: a Go loop and CUDA C.
package custom

import "github.com/puregpu/puregpu/kernels/simt"

//go:generate go run ../../kernelc/kernelgen .

// GroupSize is that of every kernel here.
const GroupSize = 256

// Scale does the least work for each byte, and is small enough for Go to inline.
//
//simt:kernel group=256
func Scale(t *simt.Thread, dst, src []float32, a float32) {
	if i := t.GlobalX(); i < len(dst) {
		dst[i] = a*src[i] + 1
	}
}

// ScaleByHand is Scale for the elements from first up to last.
func ScaleByHand(dst, src []float32, a float32, first, last int) {
	for i := first; i < last; i++ {
		dst[i] = a*src[i] + 1
	}
}

// ScaleInCUDA is Scale in CUDA C.
//
//simt:cuda source=twins.cu group=256 arch=70 writes=dst define=SCALE
type ScaleInCUDA func(t *simt.Thread, dst, src []float32, a float32)

// Smooth is cheap, but too long for Go to inline, so that each thread pays for a call.
//
//simt:kernel group=256
func Smooth(t *simt.Thread, dst, src []float32, a float32) {
	if i, end := t.GlobalX(), len(dst)-1; i <= end {
		near, far := src[max(i-1, 0)]+src[min(i+1, end)], src[max(i-2, 0)]+src[min(i+2, end)]
		x := (6*src[i] + 4*near + far) / 16
		dst[i] = ((a*x+1)*x+a)*x + 1
	}
}

// SmoothByHand is Smooth for the elements from first up to last.
func SmoothByHand(dst, src []float32, a float32, first, last int) {
	for i, end := first, len(dst)-1; i < last; i++ {
		near, far := src[max(i-1, 0)]+src[min(i+1, end)], src[max(i-2, 0)]+src[min(i+2, end)]
		x := (6*src[i] + 4*near + far) / 16
		dst[i] = ((a*x+1)*x+a)*x + 1
	}
}

// SmoothInCUDA is Smooth in CUDA C.
//
//simt:cuda source=twins.cu group=256 arch=70 writes=dst
type SmoothInCUDA func(t *simt.Thread, dst, src []float32, a float32)
