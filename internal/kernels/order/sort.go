package order

import (
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/simt"
)

const (
	// GroupSize is the threads in a group.
	GroupSize = 256
	// BlockSize is the entries that a group sorts in shared memory.
	BlockSize = 1024
	// MergedPerThread is the entries that a thread of Merge writes.
	MergedPerThread = 8
)

// BlockPlan describes the first pass of a sort, which cuts each line into runs of 1<<RunBits.
type BlockPlan struct {
	Format  strided.Format
	Keying  Keying
	RunBits uint32
	Runs    strided.Divisor // in a line
	Lines   strided.Lines[[1]int]
}

type block [BlockSize]Entry

// SortBlocks writes each line's entries to a dense row of dst, with each run sorted by a bitonic network.
//
//simt:kernel group=256
func SortBlocks(t *simt.Thread, dst []Entry, src []byte, plan BlockPlan) {
	entries, thread := simt.Shared[block](t), int32(t.LocalX())
	for slot := thread; slot < BlockSize; slot += GroupSize {
		entries[slot] = last()
		if line, index, ok := plan.locate(t, slot); ok {
			origin, _ := plan.Lines.Locate(line)
			entries[slot] = Entry{plan.Keying.Key(strided.LoadOne(src, plan.Format, origin[0]+index*plan.Lines.Strides[0])), index}
		}
	}
	for size := int32(2); size <= 1<<(plan.RunBits&15); size <<= 1 {
		for distance := size >> 1; distance > 0; distance >>= 1 {
			t.Barrier()
			for pair := thread; pair < BlockSize/2; pair += GroupSize {
				low := 2*pair - pair&(distance-1)
				high := low + distance
				if 2*distance == size {
					high = low ^ (size - 1) // mirroring the first step lets every comparison point one way
				}
				if entries[high].Before(entries[low]) {
					entries[low], entries[high] = entries[high], entries[low]
				}
			}
		}
	}
	t.Barrier()
	for slot := thread; slot < BlockSize; slot += GroupSize {
		if line, index, ok := plan.locate(t, slot); ok {
			simt.Store(dst, line*plan.Lines.Length+index, entries[slot])
		}
	}
}

func (plan *BlockPlan) locate(t *simt.Thread, slot int32) (line, index int, ok bool) {
	flat, bits := t.GroupX()*BlockSize+int(slot), plan.RunBits&15
	line, run := plan.Runs.Divide(flat >> bits)
	index = run<<bits + flat&(1<<bits-1)
	return line, index, line < plan.Lines.Count && index < plan.Lines.Length
}

// MergePlan describes dense lines of sorted runs, of which only the first Keep entries matter.
type MergePlan struct {
	Lines, Length, Run, Keep int
	// Threads is how many share a pair of runs, and Pairs how many a line has.
	Threads, Pairs strided.Divisor
}

// Merge joins each pair of runs. A thread finds where its entries start in both by bisection.
//
//simt:kernel group=256
func Merge(t *simt.Thread, dst, src []Entry, plan MergePlan) {
	pair, share := plan.Threads.Divide(t.GlobalX())
	line, pair := plan.Pairs.Divide(pair)
	if line >= plan.Lines {
		return
	}
	start, left := line*plan.Length+2*pair*plan.Run, plan.Length-2*pair*plan.Run
	a := src[start:][:min(left, plan.Run, plan.Keep)]
	b := src[start+min(left, plan.Run):][:min(max(left-plan.Run, 0), plan.Run, plan.Keep)]
	first := share * MergedPerThread
	end := min(first+MergedPerThread, len(a)+len(b), plan.Keep)
	if first >= end {
		return
	}
	i, high := max(first-len(b), 0), min(first, len(a))
	for i < high {
		if middle := (i + high) >> 1; entryAt(a, middle).Before(entryAt(b, first-1-middle)) {
			i = middle + 1
		} else {
			high = middle
		}
	}
	fromA, fromB := entryAt(a, i), entryAt(b, first-i)
	for at := first; at < end; at++ {
		if fromA.Before(fromB) {
			simt.Store(dst, start+at, fromA)
			i++
			fromA = entryAt(a, i)
		} else {
			simt.Store(dst, start+at, fromB)
			fromB = entryAt(b, at+1-i)
		}
	}
}

func entryAt(run []Entry, i int) Entry {
	if i >= len(run) {
		return last()
	}
	return simt.Load[Entry](run, i)
}
