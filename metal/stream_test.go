package metal_test

import (
	"bytes"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin/metalsim"
)

func TestCopiesAndClearsAtAnyAlignment(t *testing.T) {
	onEachMac(t, func(r *rig) {
		const room = 66 << 10
		want, source := make([]byte, room), make([]byte, room)
		random := rand.NewChaCha8([32]byte{})
		_, _ = random.Read(source)
		dst, src := r.upload(want), r.upload(source)
		for _, size := range []int{1, 2, 4, 7, 256, 64<<10 + 8, 64<<10 + 9} {
			for offsets := range 16 {
				to, from := 8+offsets&3, 4*offsets+offsets>>2
				r.ok(r.stream.Copy(part(dst, to, size), part(src, from, size)))
				copy(want[to:][:size], source[from:])
				if offsets%3 == 0 {
					r.ok(r.stream.Zero(part(dst, to+offsets&4, size)))
					clear(want[to+offsets&4:][:size])
				}
				if !bytes.Equal(r.download(dst), want) {
					r.Fatalf("wrong bytes after moving %d from %d to %d", size, from, to)
				}
			}
		}
	})
}

func TestStreamsTakeTurnsThroughEvents(t *testing.T) {
	onEachMac(t, func(r *rig) {
		const turns, steps = 7, 70
		x, k, streams := r.upload(make([]byte, 4)), r.loadStep(), []driver.Stream{r.newStream(), r.newStream()}
		var last driver.Event
		for turn := range turns {
			s := streams[turn%2]
			if last != nil {
				r.ok(s.Await(last))
			}
			for range steps {
				r.ok(s.Launch(k, over(x)))
			}
			last = r.record(s, false)
		}
		r.ok(r.stream.Await(last))
		r.ok(r.sync())
		if done, err := last.Done(); !done || err != nil {
			r.Errorf("an awaited event is done: %v, %v", done, err)
		}
		if got := r.download(x)[0]; got != stepped(turns*steps) {
			r.Errorf("got %d, want %d", got, stepped(turns*steps))
		}
	})
}

func TestAnEventStandsForUnrelatedEarlierWork(t *testing.T) {
	onEachMac(t, func(r *rig) {
		k, cells := r.loadStep(), []driver.HostMemory{r.pinned(4), r.pinned(4), r.pinned(4)}
		var last driver.Event
		for _, cell := range cells {
			cell.Bytes()[0] = 1
			r.ok(r.stream.Launch(k, over(driver.Range{Memory: cell, Size: 4})))
			last = r.record(r.stream, false)
		}
		var waiters sync.WaitGroup
		for _, cell := range cells {
			waiters.Go(func() {
				if err := last.Wait(); err != nil || cell.Bytes()[0] != 4 {
					r.Errorf("got %d, %v", cell.Bytes()[0], err)
				}
			})
		}
		waiters.Wait()
	})
}

func TestTimedEvents(t *testing.T) {
	onEachMac(t, func(r *rig) {
		x, began := r.upload(make([]byte, 4<<20)), time.Now()
		start := r.record(r.stream, true)
		r.ok(start.Wait())
		r.ok(r.stream.Zero(x))
		end := r.record(r.stream, true)
		r.ok(end.Wait())
		if elapsed, err := end.Since(start); err != nil || elapsed <= 0 || elapsed > time.Since(began) {
			r.Errorf("%v of %v: %v", elapsed, time.Since(began), err)
		}
		_, err := end.Since(r.record(r.stream, false))
		expectError(r, err, driver.ErrInvalidArgument, "not timed")
	})
}

func TestWorkStartsWithoutAFurtherCall(t *testing.T) {
	r := onStandIn(t, metalsim.Options{})
	x := r.upload(make([]byte, 4))
	for range 2 {
		before := r.sim.Calls("commit")
		r.ok(r.stream.Zero(x))
		for deadline := time.Now().Add(time.Minute); r.sim.Calls("commit") == before; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the work was never committed")
			}
		}
	}
	r.ok(r.sync())
}

func TestLaunchesAreBatchedAndDoNotAllocate(t *testing.T) {
	r := onStandIn(t, metalsim.Options{})
	k, launch := r.loadStep(), over(r.upload(make([]byte, 4)))
	// The timer may cut any one round short on a busy machine, and the stand-in allocates when it does.
	for range 100 {
		commits, binds := r.sim.Calls("commit"), r.sim.Calls("setBuffer:offset:atIndex:")
		allocations := testing.AllocsPerRun(1, func() {
			for range 20 {
				_ = r.stream.Launch(k, launch) // the wait reports it
			}
		})
		r.ok(r.sync())
		if allocations == 0 && r.sim.Calls("commit") == commits+1 && r.sim.Calls("setBuffer:offset:atIndex:") == binds+1 {
			return
		}
	}
	t.Error("40 launches never made one command buffer with one binding and no allocation")
}

func TestDoneDoesNotBlock(t *testing.T) {
	r := onStandIn(t, metalsim.Options{})
	x := r.upload(make([]byte, 4))
	r.sim.Pause()
	r.ok(r.stream.Zero(x))
	e := r.record(r.stream, false)
	var waiter sync.WaitGroup
	waiter.Go(func() { _ = e.Wait() })
	if done, err := e.Done(); done || err != nil {
		t.Errorf("paused work is done: %v, %v", done, err)
	}
	r.sim.Resume()
	waiter.Wait()
	if done, err := e.Done(); !done || err != nil {
		t.Errorf("finished work is done: %v, %v", done, err)
	}
}

func TestWorkThatFailsLosesTheDevice(t *testing.T) {
	failWork := func(code int) func(*metalsim.Sim) { return func(sim *metalsim.Sim) { sim.FailWork(1, code) } }
	for _, c := range []struct {
		inject func(*metalsim.Sim)
		want   error
		text   string
	}{
		{failWork(metalsim.Timeout), driver.ErrKernelFailed, "injected"},
		{failWork(metalsim.PageFault), driver.ErrKernelFailed, "injected"},
		{failWork(metalsim.OutOfMemory), driver.ErrDeviceLost, "injected"},
		{failWork(metalsim.AccessRevoked), driver.ErrDeviceLost, "injected"},
		{failWork(metalsim.DeviceRemoved), driver.ErrDeviceLost, "injected"},
		{func(sim *metalsim.Sim) { sim.FailCall("commandBuffer", 1) }, driver.ErrDeviceLost, "no command buffer"},
		{func(sim *metalsim.Sim) { sim.FailCall("blitCommandEncoder", 1) }, driver.ErrDeviceLost, "no encoder"},
	} {
		r := onStandIn(t, metalsim.Options{})
		x := r.upload(make([]byte, 4))
		r.ok(r.sync())
		c.inject(r.sim)
		r.ok(r.stream.Zero(x))
		done, err := r.device.NewEvent(false)
		r.ok(err)
		if err = r.stream.Record(done); err == nil {
			err = done.Wait()
		}
		expectError(t, err, c.want, c.text)
		expectError(t, r.newStream().Zero(x), driver.ErrDeviceLost, c.text)
		r.ok(done.Close())
	}
}
