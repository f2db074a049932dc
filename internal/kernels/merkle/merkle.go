// Package merkle holds the kernel that lines up the nodes of Merkle trees, so that any hash kernel can take them in pairs.
package merkle

import "github.com/puregpu/puregpu/kernels/simt"

// GroupSize is the threads in a group.
const GroupSize = 256

// Piece is what one thread moves. A node is a power of two of them.
type Piece [4]uint32

// Run says that the nodes from From on go to To on, as far as the next run's To.
type Run struct {
	From, To int
}

// Gather fills dst with nodes of 1<<shift pieces each. The runs are in order, and the first goes to 0.
//
//simt:kernel group=256
func Gather(t *simt.Thread, dst, nodes []Piece, runs []Run, shift uint32) {
	i := t.GlobalX()
	if i >= len(dst) {
		return
	}
	low, high := 0, len(runs)
	for high-low > 1 {
		if middle := (low + high) >> 1; runs[middle].To <= i>>shift {
			low = middle
		} else {
			high = middle
		}
	}
	simt.Store(dst, i, simt.Load[Piece](nodes, i+(runs[low].From-runs[low].To)<<shift))
}
