package curves

import (
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/msm"
)

// windows is a way to cut scalars into signed digits. Window w goes to set w%sets of
// 2^(bits-1) buckets, with the base times 2^(bits·sets·(w/sets)).
type windows struct{ bits, count, sets int }

const (
	leastWindowBits = 2
	mostWindowBits  = 22
	// The costs, in products, of an entry, of weighing a bucket, and of reopening one for another chunk.
	entryCost, bucketCost, reopeningCost = 10, 36, 2

	// threadsPerUnit is whole waves of groups, however many fit at the kernels' counts of registers.
	threadsPerUnit = 12 * msm.GroupSize
	// entriesPerUnit bounds a launch in the cheapest group.
	entriesPerUnit = 1 << 18

	// A call asks for a workspace of at most mostWorkspace, and for less while the device refuses.
	mostWorkspace, leastWorkspace = 2 << 30, 64 << 10
)

func newWindows(scalarBits, bits, copies int) windows {
	count := ints.CeilDiv(scalarBits, bits)
	return windows{bits, count, ints.CeilDiv(count, copies)}
}

func (w windows) buckets() int { return w.sets << (w.bits - 1) }

func (w windows) copies() int { return ints.CeilDiv(w.count, w.sets) }

// limits is what one pass may take of a device.
type limits struct {
	buckets, entries, points, threads int
}

// newLimits gives half of the workspace to buckets, and an eighth or a quarter to each other use.
func (k *Kernels) newLimits(units, largestBuffer, workspace int) limits {
	threads := min(units*threadsPerUnit, min(workspace/8, largestBuffer/4)/k.sumSize())
	return limits{
		buckets: min(workspace/2, largestBuffer/2) / (k.sumSize() + counterSize),
		entries: min(units*entriesPerUnit/k.weight, min(workspace/8, largestBuffer)/entrySize),
		points:  min(workspace/4, largestBuffer) / (k.pointSize + scalarSize),
		threads: threads,
	}
}

// chunk returns the most points that one launch takes.
func (l limits) chunk(w windows) int { return max(min(l.entries/w.count, l.points), 1) }

// cheapest picks the windows for rows of a length, given so many multiples of each base.
func (l limits) cheapest(scalarBits, length, copies int) windows {
	cost := func(w windows) int {
		return length*w.count*entryCost + w.buckets()*(bucketCost+reopeningCost*ints.CeilDiv(length, l.chunk(w)))
	}
	best := newWindows(scalarBits, leastWindowBits, copies)
	for bits := leastWindowBits + 1; bits <= mostWindowBits; bits++ {
		if w := newWindows(scalarBits, bits, copies); w.buckets() <= l.buckets && cost(w) < cost(best) {
			best = w
		}
	}
	return best
}

// schedule cuts a problem into passes of whole rows, and a row into chunks that add to the same buckets.
// A pass has several rows only if each is one chunk.
type schedule struct {
	windows
	rows, chunk, threads int
}

func (l limits) schedule(w windows, rows, length, longestPart int) schedule {
	s := schedule{windows: w, rows: 1, chunk: ints.CeilDiv(length, ints.CeilDiv(length, min(l.chunk(w), longestPart)))}
	if s.chunk == length {
		s.rows = max(min(rows, l.chunk(w)/length, l.buckets/w.buckets()), 1)
	}
	s.threads = min(l.threads, ints.CeilDiv(s.entries(), msm.ShortestRun))
	return s
}

func (s schedule) entries() int { return s.rows * s.chunk * s.count }
