package vulkan

import "slices"

// span is the bytes from start up to end. It is never empty.
type span struct{ start, end uint64 }

// spanSet is a set of bytes, as spans in order that neither overlap nor touch.
type spanSet []span

// firstReaching returns the index of the first span that ends at or after position.
func (set spanSet) firstReaching(position uint64) int {
	low, high := 0, len(set)
	for low < high {
		if middle := (low + high) / 2; set[middle].end < position {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

func (set spanSet) overlaps(s span) bool {
	i := set.firstReaching(s.start + 1)
	return i < len(set) && set[i].start < s.end
}

func (set *spanSet) add(s span) {
	spans := *set
	first := spans.firstReaching(s.start)
	last := first
	for ; last < len(spans) && spans[last].start <= s.end; last++ {
		s = span{min(s.start, spans[last].start), max(s.end, spans[last].end)}
	}
	*set = slices.Replace(spans, first, last, s)
}

// take removes the lowest run of size bytes, and returns where it starts.
func (set *spanSet) take(size uint64) (start uint64, ok bool) {
	for i, s := range *set {
		switch {
		case s.end-s.start > size:
			(*set)[i].start += size
			return s.start, true
		case s.end-s.start == size:
			*set = slices.Delete(*set, i, i+1)
			return s.start, true
		}
	}
	return 0, false
}
