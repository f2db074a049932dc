package parallel

import (
	"bytes"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func useWorkers(t *testing.T, n int) {
	previous := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(previous) })
	if Workers() != n {
		t.Skip("this platform has one thread")
	}
}

func TestForVisitsEachIndexOnce(t *testing.T) {
	useWorkers(t, 4)
	for _, n := range []int{0, 1, 2, 7, 64, 1000, 100003} {
		for _, grain := range []int{0, 1, 3, 64, 1 << 62} {
			visits := make([]byte, n)
			For(n, grain, func(start, end int) {
				if start >= end || start%max(grain, 1) != 0 {
					t.Errorf("n %d, grain %d: got the range %d to %d", n, grain, start, end)
				}
				for i := start; i < end; i++ {
					visits[i]++
				}
			})
			if bytes.Count(visits, []byte{1}) != n {
				t.Errorf("n %d, grain %d: some index was not visited exactly once", n, grain)
			}
		}
	}
}

// Each body waits for all the others, so a helper lost in a handoff would hang the loop.
func TestForUsesEveryWorker(t *testing.T) {
	const workers = 4
	useWorkers(t, workers)
	for round := range 200 {
		var arrived sync.WaitGroup
		arrived.Add(workers)
		For(workers, 1, func(int, int) {
			arrived.Done()
			arrived.Wait()
		})
		for start := time.Now(); time.Since(start) < spinTime*time.Duration(round)/100; {
			runtime.Gosched()
		}
	}
}

func TestForNestedAndConcurrent(t *testing.T) {
	useWorkers(t, 4)
	var total atomic.Int64
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			For(50, 1, func(start, end int) {
				for range end - start {
					For(100, 3, func(start, end int) { total.Add(int64(end - start)) })
				}
			})
		})
	}
	callers.Wait()
	if got := total.Load(); got != 8*50*100 {
		t.Errorf("counted %d, want %d", got, 8*50*100)
	}
}

func TestForRaisesAPanicInTheCaller(t *testing.T) {
	useWorkers(t, 2)
	for culprit := range 2 {
		var arrived sync.WaitGroup
		arrived.Add(2)
		var running atomic.Int32
		func() {
			defer func() {
				if cause := recover(); cause != "boom" || running.Load() != 0 {
					t.Errorf("recovered %v with %d bodies running", cause, running.Load())
				}
			}()
			For(2, 1, func(start, _ int) {
				running.Add(1)
				defer running.Add(-1)
				arrived.Done()
				arrived.Wait()
				if start == culprit {
					panic("boom")
				}
				time.Sleep(time.Millisecond)
			})
		}()
	}
}

func TestHelpersEnd(t *testing.T) {
	useWorkers(t, 8)
	For(1000, 1, func(int, int) {})
	waitForHelpers(t)
}

func TestAHelperEndsWhenAnotherTakesItsLoop(t *testing.T) {
	waitForHelpers(t)
	idle.Add(-1) // the promise, as recruit makes it
	ended := make(chan *loop)
	go func() { ended <- nextLoop() }()
	time.Sleep(20 * time.Millisecond)
	idle.Add(1) // another helper arrives, and receives that loop
	select {
	case <-ended:
	case <-time.After(10 * time.Second):
		t.Error("it waits for ever")
	}
}

func waitForHelpers(t *testing.T) {
	stacks := make([]byte, 1<<20)
	for start := time.Now(); bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("parallel.recruit")); {
		if time.Since(start) > 10*time.Second {
			t.Fatal("helpers are still alive")
		}
		time.Sleep(time.Millisecond)
	}
}

func TestCopyAndClear(t *testing.T) {
	for _, n := range []int{0, 5, memoryGrain + 1, 9*memoryGrain - 3} {
		src, dst := make([]byte, n), bytes.Repeat([]byte{255}, n+1)
		for i := range src {
			src[i] = byte(i%251 + 1)
		}
		if Copy(dst, src); !bytes.Equal(dst[:n], src) || dst[n] != 255 {
			t.Errorf("copying %d bytes went wrong", n)
		}
		if Clear(dst[:n]); bytes.Count(dst, []byte{0}) != n || dst[n] != 255 {
			t.Errorf("clearing %d bytes went wrong", n)
		}
	}
}

func BenchmarkFor(b *testing.B) {
	for b.Loop() {
		For(Workers(), 1, func(int, int) {})
	}
}
