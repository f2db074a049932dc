// Package parallel spreads loops over the processor's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls body on disjoint ranges that cover [0, n), and returns when every
// call has. Each range starts at a multiple of grain; beyond that, the ranges
// depend on scheduling. The caller works too, so For may be nested or called
// from many goroutines. A panic in body skips the ranges not yet started, and is
// raised again in the caller.
//
// What body captures escapes to the heap: a path that must not allocate tests
// for a small n before it builds the closure.
func For(n, grain int, body func(start, end int)) {
	if n <= 0 {
		return
	}
	grain = max(grain, 1)
	grains, workers := (n-1)/grain+1, 1
	if grains > 1 {
		workers = min(grains, Workers())
	}
	if workers == 1 {
		body(0, n)
		return
	}
	l := &loop{body: body, n: n, grain: grain, grains: int64(grains), workers: int64(workers)}
	l.unfinished.Store(l.grains)
	l.finished.Add(1)
	recruit(l, workers-1)
	l.work()
	if !spinUntil(func() bool { return l.unfinished.Load() == 0 }) {
		l.finished.Wait()
	}
	if cause := l.panicked.Load(); cause != nil {
		panic(*cause)
	}
}

// Workers returns the most goroutines that share one loop.
func Workers() int { return runtime.GOMAXPROCS(0) }

// loop is one call of For. Its counters are in grains.
type loop struct {
	body            func(start, end int)
	n, grain        int
	grains, workers int64

	next, unfinished atomic.Int64
	finished         sync.WaitGroup
	panicked         atomic.Pointer[any]
}

// work claims shrinking shares of what is left: few claims, and an even finish.
func (l *loop) work() {
	for {
		first := l.next.Load()
		if first == l.grains {
			return
		}
		share := max((l.grains-first)/(4*l.workers), 1)
		if l.next.CompareAndSwap(first, first+share) {
			l.run(first, share)
		}
	}
}

func (l *loop) run(first, share int64) {
	defer func() {
		if cause := recover(); cause != nil {
			l.panicked.CompareAndSwap(nil, new(cause))
		}
		if l.unfinished.Add(-share) == 0 {
			l.finished.Done()
		}
	}()
	if l.panicked.Load() == nil {
		start := int(first) * l.grain
		l.body(start, start+min(int(share)*l.grain, l.n-start))
	}
}

// memoryGrain is the bytes that one core moves in about the time that it takes to wake another.
const memoryGrain = 256 << 10

// Copy is the built-in copy on all cores, for slices that do not overlap.
func Copy(dst, src []byte) {
	n := min(len(dst), len(src))
	if n <= memoryGrain {
		copy(dst, src)
		return
	}
	For(n, memoryGrain, func(start, end int) { copy(dst[start:end], src[start:end]) })
}

// Clear is the built-in clear on all cores.
func Clear(dst []byte) {
	if len(dst) <= memoryGrain {
		clear(dst)
		return
	}
	For(len(dst), memoryGrain, func(start, end int) { clear(dst[start:end]) })
}
