package host

import (
	"github.com/puregpu/puregpu/internal/simd"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// cast converts adjacent elements between two different types.
func cast(to, from dtype.Type, dst, src []byte) {
	switch {
	case to == dtype.Float32 && narrowOps(from) != nil:
		narrowOps(from).Widen(elements[float32](dst), elements[uint16](src))
	case from == dtype.Float32 && narrowOps(to) != nil:
		narrowOps(to).Round(elements[uint16](dst), elements[float32](src))
	case narrowOps(from) != nil, narrowOps(to) != nil && from.Size() <= 2:
		castThroughFloat32(to, from, dst, src)
	case !isGoType(from) || !isGoType(to) && to != dtype.Bool:
		castEach(to, from, dst, src)
	default:
		goCasts[from](to, dst, src)
	}
}

func isGoType(t dtype.Type) bool { return t.IsInteger() || t == dtype.Float32 || t == dtype.Float64 }

// castThroughFloat32 is for sources that float32 holds exactly, which so round only once.
func castThroughFloat32(to, from dtype.Type, dst, src []byte) {
	scratch := blocks.get()
	defer blocks.put(scratch)
	for len(src) > 0 {
		n := min(len(src)/from.Size(), blockElements)
		wide := scratch[0][:4*n]
		cast(dtype.Float32, from, wide, src[:n*from.Size()])
		cast(to, dtype.Float32, dst[:n*to.Size()], wide)
		dst, src = dst[n*to.Size():], src[n*from.Size():]
	}
}

func castEach(to, from dtype.Type, dst, src []byte) {
	toSize, fromSize := to.Size(), from.Size()
	for i := range len(src) / fromSize {
		storeBits(dst, toSize, i, dtype.Convert(to, from, loadBits(src, fromSize, i)))
	}
}

func loadBits(data []byte, size, i int) uint64 {
	switch size {
	case 1:
		return uint64(data[i])
	case 2:
		return uint64(elements[uint16](data)[i])
	case 4:
		return uint64(elements[uint32](data)[i])
	}
	return elements[uint64](data)[i]
}

func storeBits(data []byte, size, i int, bits uint64) {
	switch size {
	case 1:
		data[i] = uint8(bits)
	case 2:
		elements[uint16](data)[i] = uint16(bits)
	case 4:
		elements[uint32](data)[i] = uint32(bits)
	default:
		elements[uint64](data)[i] = bits
	}
}

// goCasts holds, for each type that Go has, its cast to another such type or to Bool.
var goCasts = [...]func(to dtype.Type, dst, src []byte){
	dtype.Int8: castInteger[int8], dtype.Int16: castInteger[int16],
	dtype.Int32: castInteger[int32], dtype.Int64: castInteger[int64],
	dtype.Uint8: castInteger[uint8], dtype.Uint16: castInteger[uint16],
	dtype.Uint32: castInteger[uint32], dtype.Uint64: castInteger[uint64],
	dtype.Float32: castFloat[float32], dtype.Float64: castFloat[float64],
}

func castInteger[S simd.Number](to dtype.Type, dst, data []byte) {
	switch src := elements[S](data); to {
	case dtype.Bool:
		testNonZero(dst, src)
	case dtype.Int8, dtype.Uint8:
		convert(dst, src)
	case dtype.Int16, dtype.Uint16:
		convert(elements[uint16](dst), src)
	case dtype.Int32, dtype.Uint32:
		convert(elements[uint32](dst), src)
	case dtype.Int64, dtype.Uint64:
		convert(elements[uint64](dst), src)
	case dtype.Float32:
		convert(elements[float32](dst), src)
	case dtype.Float64:
		convert(elements[float64](dst), src)
	}
}

func castFloat[S float32 | float64](to dtype.Type, dst, data []byte) {
	switch src := elements[S](data); to {
	case dtype.Bool:
		testNonZero(dst, src)
	case dtype.Int8:
		saturate(elements[int8](dst), src, -1<<7, 1<<7-1)
	case dtype.Int16:
		saturate(elements[int16](dst), src, -1<<15, 1<<15-1)
	case dtype.Int32:
		saturate(elements[int32](dst), src, -1<<31, 1<<31-1)
	case dtype.Int64:
		saturate(elements[int64](dst), src, -1<<63, 1<<63-1)
	case dtype.Uint8:
		saturate(dst, src, 0, 1<<8-1)
	case dtype.Uint16:
		saturate(elements[uint16](dst), src, 0, 1<<16-1)
	case dtype.Uint32:
		saturate(elements[uint32](dst), src, 0, 1<<32-1)
	case dtype.Uint64:
		saturate(elements[uint64](dst), src, 0, 1<<64-1)
	case dtype.Float32:
		convert(elements[float32](dst), src)
	case dtype.Float64:
		convert(elements[float64](dst), src)
	}
}

func convert[D, S simd.Number](dst []D, src []S) {
	for i, x := range src[:len(dst)] {
		dst[i] = D(x)
	}
}

func testNonZero[S simd.Number](dst []byte, src []S) {
	for i, x := range src[:len(dst)] {
		var truth byte
		if x != 0 {
			truth = 1
		}
		dst[i] = truth
	}
}

func saturate[D simd.Number, S float32 | float64](dst []D, src []S, lowest, highest D) {
	low, high := S(lowest), S(highest) // high may round up, to a value that saturates anyway
	for i, x := range src[:len(dst)] {
		switch {
		case x > low && x < high:
			dst[i] = D(x)
		case x >= high:
			dst[i] = highest
		case x <= low:
			dst[i] = lowest
		default:
			dst[i] = 0
		}
	}
}
