// Package generate holds the kernels whose results depend on their positions
// alone. A thread writes four elements of a dense tensor. The CPU runs them as
// they are, which is what makes random numbers agree across backends.
package generate

import (
	"math"
	"unsafe"

	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/fmath"
	"github.com/puregpu/puregpu/kernels/simt"
)

// PerGroup is the elements that a group writes.
const PerGroup = 4 * 256

// Kind selects a sequence.
type Kind uint32

// The sequences.
const (
	Progression Kind = iota // Start + i*Step
	Uniform                 // in [0, 1), as multiples of 2**-Precision
	Normal
)

// Plan describes a sequence.
type Plan[V arith.Value] struct {
	Kind        Kind
	Format      strided.Format
	Count       int
	Start, Step V
	Seed        uint64
	Precision   uint32
}

// Float32 serves float32, float16 and bfloat16.
//
//simt:kernel group=256
func Float32(t *simt.Thread, dst []byte, plan Plan[float32]) {
	strided.Float32s{}.Store(dst, plan.Format, plan.run(t), floats(&plan, t.GlobalX()))
}

// Float64 serves float64.
//
//simt:kernel group=256
func Float64(t *simt.Thread, dst []byte, plan Plan[float64]) {
	strided.Float64s{}.Store(dst, plan.Format, plan.run(t), floats(&plan, t.GlobalX()))
}

// Integer serves progressions of the integer types.
//
//simt:kernel group=256
func Integer(t *simt.Thread, dst []byte, plan Plan[int64]) {
	strided.Integers[int64]{}.Store(dst, plan.Format, plan.run(t), plan.progression(t.GlobalX()))
}

func (p *Plan[V]) run(t *simt.Thread) strided.Run {
	first := 4 * t.GlobalX()
	return strided.Run{Position: first, Stride: 1, Count: int32(max(min(p.Count-first, 4), 0))}
}

func (p *Plan[V]) progression(quad int) (values [4]V) {
	//simt:unroll
	for i := range 4 {
		values[i] = p.Start + V(V(4*quad+i)*p.Step) //nolint:unconvert // forbids fusion, so that backends agree
	}
	return values
}

func floats[F fmath.Float](p *Plan[F], quad int) [4]F {
	if p.Kind == Progression {
		return p.progression(quad)
	}
	values := uniform[F](p.Seed, uint64(quad), p.Precision)
	if p.Kind == Normal {
		for range 2 { // Box and Muller's transform, on each pair in turn
			radius := simt.Sqrt(-2 * fmath.Log(1-values[0]))
			sin, cos := fmath.SinCos(2 * math.Pi * (values[1] - 0.5))
			values = [4]F{values[2], values[3], radius * cos, radius * sin}
		}
	}
	return values
}

// uniform takes the leading bits of one stream, so that a seed gives nearly the same numbers in every type.
func uniform[F fmath.Float](seed, quad uint64, precision uint32) (values [4]F) {
	high := Philox(seed, quad, 0)
	var low [4]uint32
	if unsafe.Sizeof(values[0]) == 8 {
		low = Philox(seed, quad, 1)
	}
	//simt:unroll
	for i := range 4 {
		kept := (uint64(high[i])<<32 | uint64(low[i])) &^ (math.MaxUint64 >> precision)
		values[i] = F(kept) * 0x1p-64
	}
	return values
}
