package strided

import "github.com/puregpu/puregpu/kernels/simt"

// LoadOne reads one element of any size, as its zero-extended bits.
func LoadOne(src []byte, f Format, position int) uint64 {
	switch f.size {
	case 8:
		return simt.Load[uint64](src, position*8)
	case 4:
		return uint64(simt.Load[uint32](src, position*4))
	case 2:
		return uint64(simt.Load[uint16](src, position*2))
	}
	return uint64(src[position])
}

// StoreOne is the inverse of LoadOne.
func StoreOne(dst []byte, f Format, position int, bits uint64) {
	switch f.size {
	case 8:
		simt.Store(dst, position*8, bits)
	case 4:
		simt.Store(dst, position*4, uint32(bits))
	case 2:
		simt.Store(dst, position*2, uint16(bits))
	default:
		dst[position] = byte(bits)
	}
}

// LoadInteger reads one element of an integer type.
func LoadInteger(src []byte, f Format, position int) int64 {
	return f.Type.DecodeInt64(LoadOne(src, f, position))
}
