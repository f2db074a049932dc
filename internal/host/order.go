package host

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/puregpu/puregpu/internal/kernels/order"
)

// Order writes along dst's last axis the indices that sort src's, as many as dst has room for.
// When ctx ends, it soon returns that error.
func Order(ctx context.Context, dst, src *View, keying order.Keying) error {
	var stopped atomic.Bool
	if src.Count() > longSort {
		defer context.AfterFunc(ctx, func() { stopped.Store(true) })()
	}
	to, from := linesOf(dst), linesOf(src)
	indices, keep := elements[int64](dst.Data), to.length
	from.each(16, func(start, end int) {
		entries := make([]order.Entry, 0, min(from.length, 2*keep+64))
		for i := start; i < end && !stopped.Load(); i++ {
			out := to.line(i)
			for rank, entry := range firstEntries(entries, from.line(i), from.length, keep, &keying, &stopped) {
				indices[out.offset+rank*out.colStride] = int64(entry.Index)
			}
		}
	})
	if stopped.Load() {
		return ctx.Err()
	}
	return nil
}

// longSort is the elements from which watching a context is worth its cost.
const longSort = 1 << 16

// firstEntries sorts whenever entries is full, and then takes only what could still be among the first keep.
func firstEntries(entries []order.Entry, line matrix, length, keep int, keying *order.Keying, stopped *atomic.Bool) []order.Entry {
	settle := func() {
		slices.SortFunc(entries, func(a, b order.Entry) int {
			if stopped.Load() {
				return 0 // what is all equal is sorted in one pass
			}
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
