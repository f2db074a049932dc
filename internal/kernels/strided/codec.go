package strided

import (
	"math"

	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/kernels/dtype"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Codec moves a family of element types to and from the type V that they are
// computed in. One kernel for each codec then serves every type. Raw is a run
// that has been requested from memory and not yet looked at.
type Codec[V arith.Value, Raw any] interface {
	Fetch(src []byte, f Format, r Run) Raw
	Decode(f Format, raw Raw) [4]V
	Store(dst []byte, f Format, r Run, values [4]V)
}

// Float32s is the codec of float32, float16 and bfloat16.
type Float32s struct{}

// Fetch implements Codec.
func (Float32s) Fetch(src []byte, f Format, r Run) Packed { return Fetch(src, f, r) }

// Decode implements Codec.
func (Float32s) Decode(f Format, raw Packed) [4]float32 {
	if f.Type == dtype.Float32 {
		return [4]float32{math.Float32frombits(raw[0]), math.Float32frombits(raw[1]), math.Float32frombits(raw[2]), math.Float32frombits(raw[3])}
	}
	if f.Type == dtype.BFloat16 {
		return widen[simt.BFloat16](raw)
	}
	return widen[simt.Float16](raw)
}

type half interface {
	~uint16
	Float32() float32
}

func widen[H half](raw Packed) [4]float32 {
	return [4]float32{H(raw[0]).Float32(), H(raw[0] >> 16).Float32(), H(raw[1]).Float32(), H(raw[1] >> 16).Float32()}
}

// Store implements Codec.
func (Float32s) Store(dst []byte, f Format, r Run, values [4]float32) {
	var elements [4]uint32
	switch f.Type {
	case dtype.Float32:
		//simt:unroll
		for i, x := range values {
			elements[i] = math.Float32bits(x)
		}
	case dtype.BFloat16:
		//simt:unroll
		for i, x := range values {
			elements[i] = uint32(simt.ToBFloat16(x))
		}
	default:
		//simt:unroll
		for i, x := range values {
			elements[i] = uint32(simt.ToFloat16(x))
		}
	}
	Put(dst, f, r, elements)
}

// Float64s is the codec of float64.
type Float64s struct{}

// Fetch implements Codec.
func (Float64s) Fetch(src []byte, f Format, r Run) [4]uint64 { return load64(src, f, r) }

// Decode implements Codec.
func (Float64s) Decode(_ Format, e [4]uint64) [4]float64 {
	return [4]float64{math.Float64frombits(e[0]), math.Float64frombits(e[1]), math.Float64frombits(e[2]), math.Float64frombits(e[3])}
}

// Store implements Codec.
func (Float64s) Store(dst []byte, f Format, r Run, x [4]float64) {
	store64(dst, f, r, [4]uint64{math.Float64bits(x[0]), math.Float64bits(x[1]), math.Float64bits(x[2]), math.Float64bits(x[3])})
}

// Integers is the codec of bool and the integer types. V is uint64 for that type, and int64 for the rest.
type Integers[V int64 | uint64] struct{}

// Fetch implements Codec.
func (Integers[V]) Fetch(src []byte, f Format, r Run) [4]uint64 { return LoadBits(src, f, r) }

// Decode implements Codec.
func (Integers[V]) Decode(f Format, raw [4]uint64) (values [4]V) {
	//simt:unroll
	for i := range 4 {
		values[i] = V(f.Type.DecodeInt64(raw[i]))
	}
	return values
}

// Store implements Codec.
func (Integers[V]) Store(dst []byte, f Format, r Run, values [4]V) {
	var elements [4]uint64
	//simt:unroll
	for i := range 4 {
		elements[i] = f.Type.EncodeInt64(int64(values[i]))
	}
	StoreBits(dst, f, r, elements)
}
