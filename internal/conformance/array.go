package conformance

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/kernels/dtype"
)

var (
	floatTypes   = []gpu.DType{gpu.Float32, gpu.Float16, gpu.BFloat16, gpu.Float64}
	integerTypes = []gpu.DType{gpu.Int32, gpu.Int8, gpu.Int16, gpu.Int64, gpu.Uint8, gpu.Uint16, gpu.Uint32, gpu.Uint64}
	numberTypes  = slices.Concat(floatTypes, integerTypes)
	allTypes     = slices.Concat(numberTypes, []gpu.DType{gpu.Bool, gpu.Float8E4M3, gpu.Float8E5M2})
)

// array is a row-major tensor on the host, for plain reference computations.
type array struct {
	dtype gpu.DType
	shape []int
	bits  []uint64
}

func count(shape []int) int {
	n := 1
	for _, dim := range shape {
		n *= dim
	}
	return n
}

// build returns the array whose element at each index is the bits that element gives.
func build(t gpu.DType, shape []int, element func(index []int) uint64) array {
	a := array{t, slices.Clone(shape), make([]uint64, count(shape))}
	index := make([]int, len(shape))
	for i := range a.bits {
		a.bits[i] = element(index)
		for axis := len(shape) - 1; axis >= 0; axis-- {
			if index[axis]++; index[axis] < shape[axis] {
				break
			}
			index[axis] = 0
		}
	}
	return a
}

// buildFloats is build for values that are rounded to t.
func buildFloats(t gpu.DType, shape []int, element func(index []int) float64) array {
	return build(t, shape, func(index []int) uint64 { return fromFloat(t, element(index)) })
}

// buildInts is build for values that wrap to t.
func buildInts(t gpu.DType, shape []int, element func(index []int) int64) array {
	return build(t, shape, func(index []int) uint64 { return t.EncodeInt64(element(index)) })
}

func fromFloat(t gpu.DType, x float64) uint64 {
	return dtype.Convert(t, gpu.Float64, math.Float64bits(x))
}

func toFloat(t gpu.DType, bits uint64) float64 {
	return math.Float64frombits(dtype.Convert(gpu.Float64, t, bits))
}

// at returns the bits at an index, which may have more axes and broadcasts.
func (a array) at(index ...int) uint64 {
	index, flat := index[len(index)-len(a.shape):], 0
	for axis, dim := range a.shape {
		if flat *= dim; dim > 1 {
			flat += index[axis]
		}
	}
	return a.bits[flat]
}

func (a array) float(index ...int) float64 { return toFloat(a.dtype, a.at(index...)) }

func (a array) int(index ...int) int64 { return a.dtype.DecodeInt64(a.at(index...)) }

func (a array) bytes() []byte {
	data := make([]byte, 0, len(a.bits)*a.dtype.Size()+8)
	for _, bits := range a.bits {
		data = binary.LittleEndian.AppendUint64(data, bits)[:len(data)+a.dtype.Size()]
	}
	return data
}

func fromBytes(t gpu.DType, shape []int, data []byte) array {
	a := array{t, shape, make([]uint64, count(shape))}
	for i := range a.bits {
		var element [8]byte
		copy(element[:], data[i*t.Size():][:t.Size()])
		a.bits[i] = binary.LittleEndian.Uint64(element[:])
	}
	return a
}

// randomArray has floats of the order of 1, or integers over their whole range.
func (r *rig) randomArray(t gpu.DType, shape ...int) array {
	return build(t, shape, func([]int) uint64 {
		switch {
		case t.IsFloat():
			return fromFloat(t, r.random.NormFloat64())
		case t == gpu.Bool:
			return r.random.Uint64() & 1
		}
		return t.EncodeInt64(int64(r.random.Uint64()) >> r.random.IntN(64))
	})
}

// edgeSizes lie round the widths of vectors, tiles and groups.
var edgeSizes = []int{1, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 1023, 1025}

// randomShape returns a shape of edge sizes with at most limit elements.
func (r *rig) randomShape(rank, limit int) []int {
	shape := make([]int, rank)
	for _, axis := range r.random.Perm(rank) {
		fitting, _ := slices.BinarySearch(edgeSizes, limit+1)
		shape[axis] = edgeSizes[r.random.IntN(fitting)]
		limit /= shape[axis]
	}
	return shape
}

func (r *rig) upload(a array) *gpu.Tensor {
	r.Helper()
	return r.must(r.ops.FromBytes(a.dtype, a.bytes(), a.shape...))
}

func (r *rig) download(t *gpu.Tensor) array {
	r.Helper()
	data := make([]byte, t.Len()*t.DType().Size())
	r.ok(r.ops.ReadBytes(data, t))
	return fromBytes(t.DType(), t.Shape(), data)
}

// tolerance allows |got - want| <= absolute + relative*|want|.
type tolerance struct{ relative, absolute float64 }

var exact tolerance

// rounding is the tolerance of a float32 or float64 computation on terms of the
// given total magnitude, whose result is then rounded to t.
func rounding(t gpu.DType, magnitude float64) tolerance {
	switch t {
	case gpu.Float64:
		return tolerance{0x1p-50, 0x1p-50 * magnitude}
	case gpu.Float32:
		return tolerance{0x1p-21, 0x1p-21 * magnitude}
	case gpu.Float16:
		return tolerance{0x1p-10, 0x1p-24 + 0x1p-21*magnitude}
	case gpu.BFloat16:
		return tolerance{0x1p-7, 0x1p-21 * magnitude}
	}
	return exact
}

// expect checks a tensor against an array.
func (r *rig) expect(what string, t *gpu.Tensor, want array, within tolerance) {
	r.Helper()
	r.compare(what, r.download(t), want, within)
}

func (r *rig) compare(what string, got, want array, within tolerance) {
	r.Helper()
	if got.dtype != want.dtype || !slices.Equal(got.shape, want.shape) {
		r.Fatalf("%s: got %s%v, want %s%v", what, got.dtype, got.shape, want.dtype, want.shape)
	}
	for i, bits := range got.bits {
		if bits == want.bits[i] {
			continue
		}
		x, y := toFloat(got.dtype, bits), toFloat(want.dtype, want.bits[i])
		near := !math.IsInf(y, 0) && math.Abs(x-y) <= within.absolute+within.relative*math.Abs(y)
		if !got.dtype.IsFloat() || !near && (!math.IsNaN(x) || !math.IsNaN(y)) {
			r.Fatalf("%s: element %d of %s%v is %v (%#x), want %v (%#x)", what, i, got.dtype, got.shape, x, bits, y, want.bits[i])
		}
	}
}
