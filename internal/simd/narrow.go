package simd

import "github.com/puregpu/puregpu/kernels/simt"

// Narrow is the routines for a 16-bit float, held as its bits and computed in float32.
type Narrow struct {
	isBFloat16 bool
	lanes      int // of float32
	tileCols   int
	widen      func(dst *float32, src *uint16, vectors int)
	round      func(dst *uint16, src *float32, vectors int)
	rowKernels[float32, uint16]
}

// Widen fills dst with the exact values of src.
func (f *Narrow) Widen(dst []float32, src []uint16) {
	src, done := src[:len(dst)], 0
	if f.widen != nil && len(dst) >= f.lanes {
		done = len(dst) &^ (f.lanes - 1)
		f.widen(&dst[0], &src[0], done/f.lanes)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = f.decode(src[i])
	}
}

// Round fills dst with the values of src, rounded to nearest with ties to even.
func (f *Narrow) Round(dst []uint16, src []float32) {
	src, done := src[:len(dst)], 0
	if f.round != nil && len(dst) >= f.lanes {
		done = len(dst) &^ (f.lanes - 1)
		f.round(&dst[0], &src[0], done/f.lanes)
	}
	for i := done; i < len(dst); i++ {
		if f.isBFloat16 {
			dst[i] = uint16(simt.ToBFloat16(src[i]))
		} else {
			dst[i] = uint16(simt.ToFloat16(src[i]))
		}
	}
}

func (f *Narrow) decode(bits uint16) float32 {
	if f.isBFloat16 {
		return simt.BFloat16(bits).Float32()
	}
	return simt.Float16(bits).Float32()
}
