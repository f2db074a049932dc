package host

import (
	"cmp"
	"slices"

	"github.com/puregpu/puregpu/kernels/order"
)

// Order writes along dst's last axis the indices that sort src's, as many as dst has room for.
func Order(dst, src *View, keying order.Keying) {
	to, from := linesOf(dst), linesOf(src)
	indices, keep := elements[int64](dst.Data), to.length
	from.each(16, func(start, end int) {
		entries := make([]order.Entry, 0, min(from.length, 2*keep+64))
		for i := start; i < end; i++ {
			out := to.line(i)
			for rank, entry := range firstEntries(entries, from.line(i), from.length, keep, &keying) {
				indices[out.offset+rank*out.colStride] = int64(entry.Index)
			}
		}
	})
}

// firstEntries sorts whenever entries is full, and then takes only what could still be among the first keep.
func firstEntries(entries []order.Entry, line matrix, length, keep int, keying *order.Keying) []order.Entry {
	settle := func() {
		slices.SortFunc(entries, func(a, b order.Entry) int {
			if a.Key != b.Key {
				return cmp.Compare(a.Key, b.Key)
			}
			return a.Index - b.Index
		})
		entries = entries[:keep]
	}
	settled := false
	for i := range length {
		key := keying.Key(line.bitsAt(i))
		if settled && key >= entries[keep-1].Key {
			continue
		}
		if len(entries) == cap(entries) {
			settle()
			settled = true
		}
		entries = append(entries, order.Entry{Key: key, Index: i})
	}
	settle()
	return entries
}
