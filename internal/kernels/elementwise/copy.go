package elementwise

import (
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/dtype"
	"github.com/puregpu/puregpu/kernels/simt"
)

// CopyPlan describes dst = src. Its arrays are in that order.
type CopyPlan struct {
	Formats [2]strided.Format
	Quads   strided.Quads[[2]int]
}

// runs returns the thread's quad in dst and in src, which is empty past the end.
func (plan *CopyPlan) runs(t *simt.Thread) (to, from strided.Run) {
	if t.GlobalX() >= plan.Quads.Count {
		return to, from
	}
	at, count := plan.Quads.Quad(t.GlobalX())
	to = strided.Run{Position: at[0], Stride: plan.Quads.Strides[0], Count: count}
	return to, strided.Run{Position: at[1], Stride: plan.Quads.Strides[1], Count: count}
}

// Copy moves elements of one type.
//
//simt:kernel group=256
func Copy(t *simt.Thread, dst, src []byte, plan CopyPlan) {
	to, from := plan.runs(t)
	strided.StoreBits(dst, plan.Formats[0], to, strided.LoadBits(src, plan.Formats[1], from))
}

// CastFloat32 converts among float32, float16 and bfloat16.
//
//simt:kernel group=256
func CastFloat32(t *simt.Thread, dst, src []byte, plan CopyPlan) {
	var codec strided.Float32s
	to, from := plan.runs(t)
	codec.Store(dst, plan.Formats[0], to, codec.Decode(plan.Formats[1], codec.Fetch(src, plan.Formats[1], from)))
}

// Cast converts between any two types but float64.
//
//simt:kernel group=256
func Cast(t *simt.Thread, dst, src []byte, plan CopyPlan) {
	to, from := plan.runs(t)
	e := strided.LoadBits(src, plan.Formats[1], from)
	for range 4 { // rotating keeps the quad in registers without four copies of the conversion
		e = [4]uint64{e[1], e[2], e[3], dtype.ConvertBelowFloat64(plan.Formats[0].Type, plan.Formats[1].Type, e[0])}
	}
	strided.StoreBits(dst, plan.Formats[0], to, e)
}

// CastFloat64 converts between any two types.
//
//simt:kernel group=256
func CastFloat64(t *simt.Thread, dst, src []byte, plan CopyPlan) {
	to, from := plan.runs(t)
	e := strided.LoadBits(src, plan.Formats[1], from)
	for range 4 {
		e = [4]uint64{e[1], e[2], e[3], dtype.Convert(plan.Formats[0].Type, plan.Formats[1].Type, e[0])}
	}
	strided.StoreBits(dst, plan.Formats[0], to, e)
}

// FillPlan describes a tensor, and the bits that each of its elements gets.
type FillPlan struct {
	Bits   uint64
	Format strided.Format
	Quads  strided.Quads[[1]int]
}

// Fill writes one value everywhere.
//
//simt:kernel group=256
func Fill(t *simt.Thread, dst []byte, plan FillPlan) {
	if t.GlobalX() < plan.Quads.Count {
		at, count := plan.Quads.Quad(t.GlobalX())
		to := strided.Run{Position: at[0], Stride: plan.Quads.Strides[0], Count: count}
		strided.StoreBits(dst, plan.Format, to, [4]uint64{plan.Bits, plan.Bits, plan.Bits, plan.Bits})
	}
}
