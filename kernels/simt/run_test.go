package simt_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/puregpu/puregpu/kernels/simt"
)

func run(t *testing.T, grid simt.Grid, kernel func(*simt.Thread)) {
	t.Helper()
	if err := grid.Run(kernel); err != nil {
		t.Fatal(err)
	}
}

func oneGroup(threads int) simt.Grid { return simt.Grid{Groups: [3]int{1}, GroupSize: [3]int{threads}} }

func expectPanic(t *testing.T, words string, do func()) {
	t.Helper()
	defer func() {
		t.Helper()
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, words) {
			t.Errorf("panicked with %s, want %q", cause, words)
		}
	}()
	do()
}

func TestEveryThreadOfAPartialGridRunsOnce(t *testing.T) {
	for _, independent := range []bool{false, true} {
		grid := simt.Grid{Groups: [3]int{2, 0, 3}, GroupSize: [3]int{4, 2}, First: [3]int{1, 5, 0}, Total: [3]int{9, 8, 7}, Independent: independent}
		visits := map[[3]int]int{}
		run(t, grid, func(thread *simt.Thread) {
			global := [3]int{thread.GlobalX(), thread.GlobalY(), thread.GlobalZ()}
			visits[global]++
			if global != [3]int{4*thread.GroupX() + thread.LocalX(), 2*thread.GroupY() + thread.LocalY(), thread.GroupZ() + thread.LocalZ()} ||
				[3]int{thread.GroupsX(), thread.GroupsY(), thread.GroupsZ()} != grid.Total {
				t.Errorf("the indices of the thread at %v disagree", global)
			}
		})
		for i := range 48 {
			if at := [3]int{4 + i%8, 10 + i/8%2, i / 16}; visits[at] != 1 || len(visits) != 48 {
				t.Fatalf("the thread at %v ran %d times, among %d threads", at, visits[at], len(visits))
			}
		}
	}
}

func TestBarrierPublishesSharedMemory(t *testing.T) {
	type tile [4]int32
	got := make([]int32, 8)
	run(t, simt.Grid{Groups: [3]int{2}, GroupSize: [3]int{4}}, func(thread *simt.Thread) {
		shared := simt.Shared[tile](thread)
		shared[thread.LocalX()] = int32(thread.GlobalX())
		simt.Shared[[4]int32](thread)[thread.LocalX()] = -1 // another type, and so other memory
		thread.Barrier()
		got[thread.GlobalX()] = shared[3-thread.LocalX()]
	})
	if want := []int32{3, 2, 1, 0, 7, 6, 5, 4}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMistakesAreCaughtAndLeaveNoCoroutine(t *testing.T) {
	before := runtime.NumGoroutine()
	err := oneGroup(16).Run(func(thread *simt.Thread) {
		if thread.LocalX() != 3 {
			thread.Barrier()
		}
	})
	if err == nil || !strings.Contains(err.Error(), "barrier") {
		t.Errorf("a divergent barrier gives %v", err)
	}
	expectPanic(t, "[5]", func() {
		run(t, oneGroup(16), func(thread *simt.Thread) {
			if thread.LocalX() == 5 {
				panic([]int{5})
			}
			thread.Barrier()
		})
	})
	// Under the race detector a thread is a goroutine, which ends just after it says so.
	for start := time.Now(); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Since(start) > 10*time.Second {
			t.Fatalf("%d goroutines became %d", before, runtime.NumGoroutine())
		}
	}
	independent := oneGroup(2)
	independent.Independent = true
	expectPanic(t, "Independent", func() { run(t, independent, (*simt.Thread).Barrier) })
	for _, grid := range []simt.Grid{oneGroup(0), {GroupSize: [3]int{1}, SubgroupSize: 3}, {GroupSize: [3]int{1}, SubgroupSize: 128}} {
		if grid.Run(func(*simt.Thread) {}) == nil {
			t.Errorf("%+v runs", grid)
		}
	}
}

func TestAtomicsHoldAcrossConcurrentGroups(t *testing.T) {
	const groups, threads = 8, 500
	var count, greatest int32
	var sum float32
	tickets := make([]int32, groups*threads)
	grid := simt.Grid{Groups: [3]int{groups}, GroupSize: [3]int{threads}, Independent: true}
	var running sync.WaitGroup
	for group := range groups {
		running.Go(func() {
			if err := grid.RunGroups(group, group+1, func(thread *simt.Thread) {
				tickets[thread.GlobalX()] = simt.AtomicAdd(&count, 1)
				simt.AtomicMax(&greatest, int32(thread.GlobalX())-100)
				simt.AtomicAdd(&sum, 0.5)
			}); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
	slices.Sort(tickets)
	if tickets[0] != 0 || len(slices.Compact(tickets)) != groups*threads || count != 4000 || greatest != 3899 || sum != 2000 {
		t.Errorf("got count %d, greatest %d and sum %g, with tickets from %d", count, greatest, sum, tickets[0])
	}
}

func TestAtomicsReturnTheOldValue(t *testing.T) {
	word := int32(12)
	got := []int32{
		simt.AtomicMin(&word, -4), simt.AtomicMax(&word, 6), simt.AtomicAnd(&word, 3), simt.AtomicOr(&word, 10), simt.AtomicXor(&word, 3),
		simt.AtomicSwap(&word, 20), simt.AtomicCompareAndSwap(&word, 19, 1), simt.AtomicCompareAndSwap(&word, 20, 2), simt.AtomicAdd(&word, 0),
	}
	if want := []int32{12, -4, 6, 2, 10, 9, 20, 20, 2}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWideAccessesKeepToTheDevicesRules(t *testing.T) {
	run(t, oneGroup(1), func(thread *simt.Thread) {
		words := simt.Shared[[10]uint32](thread)[:]
		simt.Store(words, 4, [2]uint64{1 | 2<<32, 3 | 4<<32})
		if got := simt.Load[[3]uint32](words, 5); got != [3]uint32{2, 3, 4} {
			t.Errorf("loaded %v", got)
		}
		expectPanic(t, "not aligned", func() { simt.Load[[4]uint32](words, 2) })
		expectPanic(t, "past the end", func() { simt.Store(words, 8, [4]uint32{}) })
		expectPanic(t, "different sizes", func() { simt.BitCast[uint64](words[0]) })
	})
}
