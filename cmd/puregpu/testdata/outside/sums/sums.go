// Package sums is a user's package of kernels.
package sums

import "github.com/puregpu/puregpu/kernels/simt"

//go:generate go tool puregpu build

// Affine maps x to Scale·x + Offset.
type Affine struct{ Scale, Offset uint32 }

// Map applies f to each element.
//
//simt:kernel group=64
func Map(t *simt.Thread, x []uint32, f Affine) {
	if i := t.GlobalX(); i < len(x) {
		x[i] = f.Scale*x[i] + f.Offset
	}
}

// Totals sets each total to the sum of 64 elements.
//
//simt:kernel group=64
func Totals(t *simt.Thread, totals, x []uint32) {
	total := simt.Shared[[1]uint32](t)
	if t.LocalX() == 0 {
		total[0] = 0
	}
	t.Barrier()
	if sum := simt.SubgroupSum(t, x[t.GlobalX()]); t.Lane() == 0 {
		simt.AtomicAdd(&total[0], sum)
	}
	t.Barrier()
	if t.LocalX() == 0 {
		totals[t.GroupX()] = total[0]
	}
}
