package index

import (
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/simt"
)

// CombinePlan describes a scatter that needs no atomics. The operand Indices is
// the permutation that sorts each line's indices stably, and the fourth operand
// is those indices in their first order.
type CombinePlan struct {
	Op arith.Binary
	// Replace makes the last element with an index win, in place of Op.
	Replace             bool
	Format, IndexFormat strided.Format
	Axis                Axis
	LineCount           strided.Divisor
	Lines               strided.Lines[[4]int]
}

const unsorted = 3

// CombineFloat32 serves float32, float16 and bfloat16.
//
//simt:kernel group=256
func CombineFloat32(t *simt.Thread, indexed, plain []byte, order []int, indices []byte, plan CombinePlan) {
	combine(t, strided.Float32s{}, indexed, plain, order, indices, &plan)
}

// CombineFloat64 serves float64.
//
//simt:kernel group=256
func CombineFloat64(t *simt.Thread, indexed, plain []byte, order []int, indices []byte, plan CombinePlan) {
	combine(t, strided.Float64s{}, indexed, plain, order, indices, &plan)
}

// CombineInt64 serves the integer types but uint64.
//
//simt:kernel group=256
func CombineInt64(t *simt.Thread, indexed, plain []byte, order []int, indices []byte, plan CombinePlan) {
	combine(t, strided.Integers[int64]{}, indexed, plain, order, indices, &plan)
}

// CombineUint64 serves uint64 and, with Replace, every type.
//
//simt:kernel group=256
func CombineUint64(t *simt.Thread, indexed, plain []byte, order []int, indices []byte, plan CombinePlan) {
	combine(t, strided.Integers[uint64]{}, indexed, plain, order, indices, &plan)
}

// combine gives each run of equal indices to the thread of its first element.
func combine[V arith.Value, Raw any, C strided.Codec[V, Raw]](
	t *simt.Thread, codec C, indexed, plain []byte, order []int, indices []byte, plan *CombinePlan,
) {
	rank, line := plan.LineCount.Divide(t.GlobalX())
	if rank >= plan.Lines.Length {
		return
	}
	origin, _ := plan.Lines.Locate(line)
	strides := plan.Lines.Strides
	element := order[origin[Indices]+rank*strides[Indices]]
	offset := plan.Axis.offset(indices, plan.IndexFormat, origin[unsorted]+element*strides[unsorted])
	index, _ := plan.sorted(order, indices, origin, rank)
	if previous, _ := plan.sorted(order, indices, origin, max(rank-1, 0)); rank > 0 && previous == index {
		return
	}

	target := strided.Run{Position: origin[Indexed] + offset, Count: 1}
	total := codec.Decode(plan.Format, codec.Fetch(indexed, plan.Format, target))
	for ; rank < plan.Lines.Length; rank++ {
		next, element := plan.sorted(order, indices, origin, rank)
		if next != index {
			break
		}
		source := strided.Run{Position: origin[Plain] + element*strides[Plain], Count: 1}
		value := codec.Decode(plan.Format, codec.Fetch(plain, plan.Format, source))[0]
		if !plan.Replace {
			value = arith.Apply(plan.Op, total[0], value)
		}
		total[0] = value
	}
	codec.Store(indexed, plan.Format, target, total)
}

// sorted returns the index of the given rank in a line, and the element that has it.
func (plan *CombinePlan) sorted(order []int, indices []byte, origin [4]int, rank int) (index uint64, element int) {
	element = order[origin[Indices]+rank*plan.Lines.Strides[Indices]]
	return strided.LoadOne(indices, plan.IndexFormat, origin[unsorted]+element*plan.Lines.Strides[unsorted]), element
}
