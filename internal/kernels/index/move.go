// Package index holds the kernels that read or write at indices which are data.
// An index out of range is
// reported, and ends its thread.
package index

import (
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/simt"
)

// GroupSize is the threads in a group.
const GroupSize = 256

// The operands of a Plan.
const (
	Plain   = iota // has an element for each index
	Indexed        // has a stride of 0 in the walk along the axis that is indexed
	Indices
)

// Axis is the axis of a tensor that indices select along.
type Axis struct {
	Size, Stride int
}

// Plan pairs each element of one tensor with the element of another that its index selects.
type Plan struct {
	Format, IndexFormat strided.Format
	Axis                Axis
	Quads               strided.Quads[[3]int]
}

// offset returns how far the index at a position moves along the axis.
func (a Axis) offset(indices []byte, f strided.Format, position int) int {
	index := strided.LoadInteger(indices, f, position)
	if uint64(index) >= uint64(a.Size) {
		panic("index out of range")
	}
	return int(index) * a.Stride
}

// Gather copies from the indexed tensor to the plain one.
//
//simt:kernel group=256
func Gather(t *simt.Thread, plain, indexed, indices []byte, plan Plan) {
	move(t, plain, indexed, indices, &plan, Plain)
}

// Scatter copies from the plain tensor to the indexed one. Of several elements with one index, any may win.
//
//simt:kernel group=256
func Scatter(t *simt.Thread, indexed, plain, indices []byte, plan Plan) {
	move(t, indexed, plain, indices, &plan, Indexed)
}

func move(t *simt.Thread, dst, src, indices []byte, plan *Plan, written int) {
	if t.GlobalX() >= plan.Quads.Count {
		return
	}
	at, count := plan.Quads.Quad(t.GlobalX())
	strides, read := plan.Quads.Strides, Plain+Indexed-written
	if strides[Indices] == 0 { // whole rows move, as in an embedding
		at[Indexed] += plan.Axis.offset(indices, plan.IndexFormat, at[Indices])
		elements := strided.LoadBits(src, plan.Format, strided.Run{Position: at[read], Stride: strides[read], Count: count})
		strided.StoreBits(dst, plan.Format, strided.Run{Position: at[written], Stride: strides[written], Count: count}, elements)
		return
	}
	for i := range int(count) {
		offset := plan.Axis.offset(indices, plan.IndexFormat, at[Indices]+i*strides[Indices])
		here := [2]int{at[Plain] + i*strides[Plain], at[Indexed] + i*strides[Indexed] + offset}
		strided.StoreOne(dst, plan.Format, here[written], strided.LoadOne(src, plan.Format, here[read]))
	}
}

// AtomicAdd adds float32 or 32-bit integer elements of the plain tensor to the indexed one, in any order.
//
//simt:kernel group=256
func AtomicAdd(t *simt.Thread, integers []uint32, floats []float32, plain []uint32, indices []byte, plan Plan) {
	if t.GlobalX() >= plan.Quads.Count {
		return
	}
	at, count := plan.Quads.Quad(t.GlobalX())
	strides := plan.Quads.Strides
	for i := range int(count) {
		offset := plan.Axis.offset(indices, plan.IndexFormat, at[Indices]+i*strides[Indices])
		to, value := at[Indexed]+i*strides[Indexed]+offset, plain[at[Plain]+i*strides[Plain]]
		if plan.Format.Type.IsFloat() {
			simt.AtomicAdd(&floats[to], simt.BitCast[float32](value))
		} else {
			simt.AtomicAdd(&integers[to], value)
		}
	}
}
