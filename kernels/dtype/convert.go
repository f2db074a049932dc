package dtype

import (
	"math"
	"math/bits"

	"github.com/puregpu/puregpu/kernels/simt"
)

// Convert casts one element, given and returned as its zero-extended bits.
// Floats round once, to nearest even. A float becomes an integer by truncation,
// saturating, with NaN giving 0. Integers wrap. Anything but zero is true.
func Convert(to, from Type, element uint64) uint64 {
	if to != Float64 && from != Float64 {
		return ConvertBelowFloat64(to, from, element)
	}
	var x float64
	switch {
	case to == from:
		return element
	case from == Float64:
		x = math.Float64frombits(element)
	case from.IsFloat():
		x = float64(from.DecodeFloat32(uint32(element)))
	case from.IsSigned():
		x = float64(from.DecodeInt64(element))
	default:
		x = float64(uint64(from.DecodeInt64(element)))
	}
	switch {
	case to == Float64:
		return math.Float64bits(x)
	case to == Float32:
		return uint64(math.Float32bits(float32(x)))
	case to.IsFloat():
		return uint64(to.EncodeFloat32(floatRoundedToOdd(x)))
	}
	return saturate(to, x)
}

// ConvertBelowFloat64 is Convert for devices without float64, which neither type may be.
func ConvertBelowFloat64(to, from Type, element uint64) uint64 {
	if to == from {
		return element
	}
	if from.IsFloat() {
		x := from.DecodeFloat32(uint32(element))
		if to.IsFloat() {
			return uint64(to.EncodeFloat32(x))
		}
		return saturate(to, x)
	}
	n := from.DecodeInt64(element)
	if !to.IsFloat() {
		return to.EncodeInt64(n)
	}
	magnitude, negative := uint64(n), from.IsSigned() && n < 0
	if negative {
		magnitude = -magnitude
	}
	if to != Float32 {
		magnitude = integerRoundedToOdd(magnitude)
	}
	x := float32(magnitude)
	if negative {
		x = -x
	}
	return uint64(to.EncodeFloat32(x))
}

// DecodeFloat32 widens an element of a float type other than Float64.
func (t Type) DecodeFloat32(element uint32) float32 {
	switch t {
	case Float16:
		return simt.Float16(element).Float32()
	case BFloat16:
		return simt.BFloat16(element).Float32()
	case Float8E4M3:
		return simt.Float8E4M3(element).Float32()
	case Float8E5M2:
		return simt.Float8E5M2(element).Float32()
	}
	return math.Float32frombits(element)
}

// EncodeFloat32 rounds x to an element of a float type other than Float64.
func (t Type) EncodeFloat32(x float32) uint32 {
	switch t {
	case Float16:
		return uint32(simt.ToFloat16(x))
	case BFloat16:
		return uint32(simt.ToBFloat16(x))
	case Float8E4M3:
		return uint32(simt.ToFloat8E4M3(x))
	case Float8E5M2:
		return uint32(simt.ToFloat8E5M2(x))
	}
	return math.Float32bits(x)
}

// DecodeInt64 widens an element of an integer type or Bool. A Uint64 keeps its bits.
func (t Type) DecodeInt64(element uint64) int64 {
	switch t {
	case Bool:
		return int64(min(element, 1))
	case Int8:
		return int64(int8(element))
	case Int16:
		return int64(int16(element))
	case Int32:
		return int64(int32(element))
	}
	return int64(element)
}

// EncodeInt64 wraps n to an element of an integer type, or tests it for Bool.
func (t Type) EncodeInt64(n int64) uint64 {
	if t == Bool {
		return min(uint64(n), 1)
	}
	return uint64(n) & t.mask()
}

func (t Type) mask() uint64 { return math.MaxUint64 >> uint32(64-8*t.Size()) }

// saturate converts x to an element of an integer type or Bool.
func saturate[F float32 | float64](to Type, x F) uint64 {
	highest := to.mask()
	if to.IsSigned() {
		highest >>= 1
	}
	limit := 2 * F(highest>>1+1) // highest + 1: a power of two, and so exact
	switch {
	case to == Bool && x != 0:
		return 1
	case x >= limit:
		return highest
	case x > 0:
		return uint64(x)
	case to.IsSigned() && x <= -limit:
		return highest + 1
	case to.IsSigned() && x < 0:
		return to.EncodeInt64(int64(x))
	}
	return 0
}

// floatRoundedToOdd narrows x so that a second rounding equals a single one.
func floatRoundedToOdd(x float64) float32 {
	nearest := float32(x)
	given, got := math.Abs(x), math.Abs(float64(nearest))
	switch {
	case got > given:
		return math.Float32frombits((math.Float32bits(nearest) - 1) | 1)
	case got < given:
		return math.Float32frombits(math.Float32bits(nearest) | 1)
	}
	return nearest
}

// integerRoundedToOdd cuts n to float32's 24 bits so that a second rounding equals a single one.
func integerRoundedToOdd(n uint64) uint64 {
	dropped := uint64(1)<<uint32(max(bits.Len64(n)-24, 0)) - 1
	return (n | (n&dropped + dropped)) &^ dropped
}
