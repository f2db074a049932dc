package msm

import (
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/kernels/simt"
)

// ShortestRun is the fewest entries that are worth a thread.
const ShortestRun = 8

// Layout is the array of sums: the buckets, then a piece for each thread, then the total of each set.
// A bucket belongs to the thread that has its first entry, and a thread that starts within it keeps a piece.
type Layout struct {
	Buckets, Threads uint32
}

// run returns the number of entries, which only the device knows, and each thread's share.
func (l Layout) run(starts []uint32) (total, length uint32) {
	total = starts[l.Buckets]
	return total, max((total+l.Threads-1)/l.Threads, ShortestRun)
}

// accumulate adds a run of entries to what their buckets hold.
func accumulate[M products[E], E field.Arithmetic[E]](sums []Sum[E], bases []Affine[E], entries []Entry, starts []uint32, l Layout, thread uint32) {
	total, length := l.run(starts)
	at := thread * length
	if at >= total {
		return
	}
	var sum Sum[E]
	end, bucket := min(at+length, total), entries[at].Bucket
	home := l.Buckets + thread
	if starts[bucket] == at {
		sum, home = simt.Load[Sum[E]](sums, int(bucket)), bucket
	}
	// One flat loop keeps a subgroup together at the addition, wherever its buckets end.
	for ; at < end; at++ {
		entry := simt.Load[Entry](entries, int(at))
		base := simt.Load[Affine[E]](bases, int(entry.Base>>1))
		if entry.Bucket != bucket {
			simt.Store(sums, int(home), sum)
			bucket, home = entry.Bucket, entry.Bucket
			sum = simt.Load[Sum[E]](sums, int(home))
		}
		if entry.Base&1 != 0 {
			base.Y = base.Y.Neg()
		}
		sum = addAffine[M](sum, base, false)
	}
	simt.Store(sums, int(home), sum)
}
