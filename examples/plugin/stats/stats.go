// Package stats holds the kernels of the example's plugin. The program does not import it.
package stats

import "github.com/puregpu/puregpu/kernels/simt"

const (
	// Bins is the number of bars in a histogram.
	Bins      = 16
	groupSize = 256
)

// Rescale maps the range from low to high onto that from 0 to 1.
//
//simt:kernel group=256
func Rescale(t *simt.Thread, x []float32, low, high float32) {
	if i := t.GlobalX(); i < len(x) {
		x[i] = (x[i] - low) / (high - low)
	}
}

// Histogram adds to counts how many of x lie in each of Bins equal parts of the range from 0 to 1.
//
//simt:kernel group=256
func Histogram(t *simt.Thread, counts []uint32, x []float32) {
	if len(counts) != Bins {
		panic("counts needs an element for each bin")
	}
	// A group counts by itself first, so that few of its atomics meet another's.
	local, bin := simt.Shared[[Bins]uint32](t), t.LocalX()
	if bin < Bins {
		local[bin] = 0
	}
	t.Barrier()
	for i := t.GlobalX(); i < len(x); i += t.GroupsX() * groupSize {
		if x[i] >= 0 && x[i] < 1 {
			simt.AtomicAdd(&local[int(x[i]*Bins)], 1)
		}
	}
	t.Barrier()
	if bin < Bins {
		simt.AtomicAdd(&counts[bin], local[bin])
	}
}
