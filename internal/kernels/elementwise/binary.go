// Package elementwise holds the kernels in which each result depends on one
// element of each input. A thread handles one quad of a strided.Quads walk.
package elementwise

import (
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/simt"
)

// GroupSize is the threads, and so the quads, in a group.
const GroupSize = 256

// BinaryPlan describes dst = a op b. Its arrays are in that order.
type BinaryPlan struct {
	Op      arith.Binary
	Formats [3]strided.Format
	Quads   strided.Quads[[3]int]
}

// BinaryFloat32 serves float32, float16 and bfloat16.
//
//simt:kernel group=256
func BinaryFloat32(t *simt.Thread, dst, a, b []byte, plan BinaryPlan) {
	binary(t, strided.Float32s{}, dst, a, b, &plan)
}

// BinaryFloat64 serves float64.
//
//simt:kernel group=256
func BinaryFloat64(t *simt.Thread, dst, a, b []byte, plan BinaryPlan) {
	binary(t, strided.Float64s{}, dst, a, b, &plan)
}

// BinaryInt64 serves the integer types but uint64.
//
//simt:kernel group=256
func BinaryInt64(t *simt.Thread, dst, a, b []byte, plan BinaryPlan) {
	binary(t, strided.Integers[int64]{}, dst, a, b, &plan)
}

// BinaryUint64 serves uint64.
//
//simt:kernel group=256
func BinaryUint64(t *simt.Thread, dst, a, b []byte, plan BinaryPlan) {
	binary(t, strided.Integers[uint64]{}, dst, a, b, &plan)
}

func binary[V arith.Value, Raw any, C strided.Codec[V, Raw]](t *simt.Thread, codec C, dst, a, b []byte, plan *BinaryPlan) {
	if t.GlobalX() >= plan.Quads.Count {
		return
	}
	at, count := plan.Quads.Quad(t.GlobalX())
	rawA := codec.Fetch(a, plan.Formats[1], strided.Run{Position: at[1], Stride: plan.Quads.Strides[1], Count: count})
	rawB := codec.Fetch(b, plan.Formats[2], strided.Run{Position: at[2], Stride: plan.Quads.Strides[2], Count: count})
	result := arith.ApplyQuad(plan.Op, codec.Decode(plan.Formats[1], rawA), codec.Decode(plan.Formats[2], rawB))
	codec.Store(dst, plan.Formats[0], strided.Run{Position: at[0], Stride: plan.Quads.Strides[0], Count: count}, result)
}
