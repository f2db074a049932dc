package testenv

import (
	"runtime/metrics"
	"testing"
)

// LimitAllocation fails the test if the process allocates more than so many bytes while f runs.
// The runtime counts small objects late, so a further megabyte is allowed.
func LimitAllocation(t testing.TB, bytes int, f func()) {
	t.Helper()
	before := Allocated()
	f()
	if used := Allocated() - before; used > bytes+1<<20 {
		t.Errorf("%d bytes were allocated, and the limit is %d", used, bytes)
	}
}

// Allocated returns the bytes that the process has allocated so far.
func Allocated() int {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}
