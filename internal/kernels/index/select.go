package index

import (
	"github.com/puregpu/puregpu/internal/kernels/generate"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Coordinates writes the coordinates of each element that raises a running count, at that count.
//
//simt:kernel group=256
func Coordinates(t *simt.Thread, dst, counts []int, rank int, shape [8]strided.Divisor) {
	flat, before := t.GlobalX(), 0
	if flat >= len(counts) {
		return
	}
	if flat > 0 {
		before = counts[flat-1]
	}
	if counts[flat] == before || (before+1)*rank > len(dst) {
		return
	}
	for axis := rank - 1; axis >= 0; axis-- {
		flat, dst[before*rank+axis] = shape[axis].Divide(flat)
	}
}

// DrawPlan describes rows of cumulative probabilities.
type DrawPlan struct {
	Length int
	// Mass is the share of a row, from its start, that may be drawn from.
	Mass       float32
	Seed       uint64
	StepFormat strided.Format
	StepAt     int
	HasStep    bool
}

// Draw picks a position in each row of cumulative by its probability, and writes it, or its label if there are any.
//
//simt:kernel group=256
func Draw(t *simt.Thread, dst []int, cumulative []float32, labels []int, step []byte, plan DrawPlan) {
	row := t.GlobalX()
	if row >= len(dst) {
		return
	}
	var counter uint64
	if plan.HasStep {
		counter = uint64(strided.LoadInteger(step, plan.StepFormat, plan.StepAt))
	}
	sums := cumulative[row*plan.Length:][:plan.Length]
	total := sums[plan.Length-1]
	if !(total > 0) {
		panic("the logits are all -Inf, or hold +Inf or NaN")
	}
	allowed := firstReaching(sums, plan.Mass*total)
	fraction := float32(generate.Philox(plan.Seed, uint64(row), counter)[0]>>8+1) * 0x1p-24
	if dst[row] = firstReaching(sums[:allowed+1], fraction*sums[allowed]); len(labels) > 0 {
		dst[row] = labels[row*plan.Length+dst[row]]
	}
}

// firstReaching returns the first position whose sum is at least level, or the last one.
func firstReaching(sums []float32, level float32) int {
	low, high := 0, len(sums)-1
	for low < high {
		if middle := (low + high) >> 1; sums[middle] >= level {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}
