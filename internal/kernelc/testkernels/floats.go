package testkernels

import (
	"math"

	"github.com/puregpu/puregpu/kernels/simt"
)

// Floats probes the float32 operations that are exact or correctly rounded on every device.
// Its inputs are the bits of floats.
//
//simt:kernel group=1
func Floats(t *simt.Thread, traces []Trace, inputs []Input) {
	r, in := &traces[t.GlobalX()], inputs[t.GlobalX()]
	x, y := math.Float32frombits(uint32(in.A)), math.Float32frombits(uint32(in.B))
	for _, result := range exactOperations(r, x, y) {
		noteFloat32(r, result)
	}
	for _, result := range fromIntegers[float32](r, in.A*0x9e3779b97f4a7c15>>(in.B&31), in.B) {
		noteFloat32(r, result)
	}
}

// Doubles is Floats for float64, with the functions of package math that are exact.
//
//simt:kernel group=1
func Doubles(t *simt.Thread, traces []Trace, inputs []Input) {
	r, in := &traces[t.GlobalX()], inputs[t.GlobalX()]
	x, y := math.Float64frombits(in.A), math.Float64frombits(in.B)
	for _, result := range exactOperations(r, x, y) {
		noteFloat64(r, result)
	}
	for _, result := range fromIntegers[float64](r, in.A*0x9e3779b97f4a7c15>>(in.B&31), in.B) {
		noteFloat64(r, result)
	}
	fraction, exponent := math.Frexp(x)
	note(r, exponent)
	for _, result := range [...]float64{
		float64(float32(x)), fraction, math.Ldexp(x, 3), math.Inf(1), math.Inf(-1), math.NaN(),
		math.Abs(x), math.Floor(x), math.Ceil(x), math.Trunc(x), math.Round(x), math.RoundToEven(x),
		math.Copysign(3, math.Float64frombits(in.B&^(1<<62))), math.Max(x, y), math.Min(x, y), math.FMA(x, y, -float64(x*y)),
		math.MaxFloat64, math.SmallestNonzeroFloat64, math.Pi, float64(tenths[1]), float64(float32(oddInteger)),
		float64(tenths[in.A&1]), float64(third[float32]()), widened[float32](),
	} {
		noteFloat64(r, result)
	}
	noteBool(r, math.IsInf(x, 0))
}

var (
	tenths     = [2]float32{0.7, 0.1}
	oddInteger = int32(1<<24 + 1)
)

func third[F simt.Float]() F { return F(1.0 / 3) }

func widened[F simt.Float]() float64 { return float64(F(0.1)) }

func exactOperations[F simt.Float](r *Trace, x, y F) [19]F {
	for _, holds := range [...]bool{x == y, x != y, x < y, x <= y, x > y, x >= y, !(x < y), x != x, [1]F{x} == [1]F{x}} {
		noteBool(r, holds)
	}
	if simt.Abs(x) < 1<<31 {
		note(r, int32(x))
		noteFloat32(r, float32(F(int32(x))))
		note(r, uint32(simt.Abs(x)))
	}
	if simt.Abs(x) < 1<<63 {
		note(r, int64(x))
		note(r, uint64(simt.Abs(x)+simt.Abs(x)))
	}
	if simt.Abs(x) < 128 {
		note(r, int8(x))
	}
	product := F(x * y)
	return [...]F{
		x + y, x - y, x * y, -x, x - x, x * 0, x + 0, x + y - y, x * 0.1,
		F(x*y) - product, // a fused form would give the rounding error
		F(x*x) + y,
		min(x, y), max(x, y), max(x, 0, y),
		simt.Abs(x), simt.Floor(x), simt.Ceil(x), simt.Trunc(x), simt.RoundToEven(x),
	}
}

func fromIntegers[F simt.Float](r *Trace, n, m uint64) [9]F {
	// There and back again is not the identity.
	note(r, int32(F(int32(n)>>1)))
	note(r, uint32(F(uint32(n)>>1)))
	note(r, int64(F(int64(n)>>1)))
	note(r, uint64(F(n>>1)))
	// Passing through a wider float would round the last of these twice.
	return [...]F{F(n), F(int64(n)), F(-int64(n)), F(uint32(n)), F(int32(n)), F(int8(n)), F(uint16(n)), F(m), F(1<<60 + 1<<36 + m&1)}
}

// Approximations holds the results whose rounding may differ between devices.
type Approximations struct {
	Quotient, Root, Exp2, Log2, MulAdd float32
}

// Approximate applies the inexact functions to positive numbers.
//
//simt:kernel group=1
func Approximate(t *simt.Thread, results []Approximations, inputs []float32) {
	x := inputs[t.GlobalX()]
	results[t.GlobalX()] = Approximations{
		Quotient: 3 / x, Root: simt.Sqrt(x), Exp2: simt.FastExp2(x), Log2: simt.FastLog2(x), MulAdd: x*x + 1,
	}
}

// ApproximateDoubles is Approximate for float64, which not every device has.
//
//simt:kernel group=1
func ApproximateDoubles(t *simt.Thread, results [][7]float64, inputs []float32) {
	x := float64(inputs[t.GlobalX()])
	results[t.GlobalX()] = [...]float64{3 / x, math.Sqrt(x), math.Exp(x), math.Log(x), math.Tanh(x), math.Erf(x), math.Atan(x)}
}

// Narrowed is one float32 in each narrow format.
type Narrowed struct {
	Half  simt.Float16
	Brain simt.BFloat16
	E4M3  simt.Float8E4M3
	E5M2  simt.Float8E5M2
}

// NarrowFloats widens the bits of its thread's index in each format, and narrows one input to each.
//
//simt:kernel
func NarrowFloats(t *simt.Thread, wide [][4]float32, narrow []Narrowed, inputs []float32) {
	i := t.GlobalX()
	if i < len(wide) {
		wide[i] = [4]float32{simt.Float16(i).Float32(), simt.BFloat16(i).Float32(), simt.Float8E4M3(i).Float32(), simt.Float8E5M2(i).Float32()}
	}
	if i < len(inputs) {
		x := inputs[i]
		narrow[i] = Narrowed{simt.ToFloat16(x), simt.ToBFloat16(x), simt.ToFloat8E4M3(x), simt.ToFloat8E5M2(x)}
	}
}
