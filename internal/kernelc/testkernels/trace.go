// Package testkernels holds kernels that probe the corners of the kernel
// language. Most record what they compute in a Trace, which must be the same on
// every device as it is in Go.
package testkernels

//go:generate go run ../kernelgen .

import (
	"math"

	"github.com/puregpu/puregpu/kernels/simt"
)

// Trace is the values that one thread has noted, in order.
type Trace struct {
	Count  int
	Values [320]uint64
}

// Input is what one thread computes from.
type Input struct{ A, B uint64 }

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

func note[T integer](r *Trace, n T) {
	r.Values[r.Count] = uint64(n)
	r.Count++
}

func noteBool(r *Trace, b bool) {
	if b {
		note(r, 1)
	} else {
		note(r, 0)
	}
}

// noteFloat32 leaves out a NaN's sign and payload, which Go does not define.
func noteFloat32(r *Trace, x float32) {
	note(r, min(math.Float32bits(x)<<1, 0xff000001))
	noteBool(r, x == x && simt.BitCast[int32](x) < 0)
}

func noteFloat64(r *Trace, x float64) {
	if math.IsNaN(x) {
		note(r, 1)
	} else {
		note(r, math.Float64bits(x))
	}
}

// noted makes the moment at which an operand is evaluated visible.
func noted[T integer](r *Trace, n T) T {
	note(r, n)
	return n
}

func notedBool(r *Trace, mark int, b bool) bool {
	note(r, mark)
	return b
}
