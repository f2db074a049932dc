package cuda_test

import (
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
)

func TestCopiesHonourOffsets(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		r := newRig(t, m, 0)
		host, first, second := r.allocHost(16), r.alloc(16), r.upload([]byte("................"))
		copy(host.Bytes(), "0123456789abcdef")
		check(t, r.stream.Upload(part(first, 1, 10), host, 3))
		check(t, r.stream.Copy(part(second, 5, 7), part(first, 2, 7)))
		check(t, r.stream.Zero(part(second, 7, 3)))
		check(t, r.stream.Download(host, 2, part(second, 4, 9)))
		check(t, r.record(r.stream).Wait())
		wantBytes(t, host.Bytes(), []byte("01.45\x00\x00\x009a.bcdef"))
	})
}

func TestLaunchKeepsNothingOfItsArguments(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		r := newRig(t, m, 0)
		add, in, out := r.load(addProgram), r.upload(counting(0, 1000)), r.alloc(4*900)
		for _, l := range []*driver.Launch{
			addLaunch(part(out, 0, 4*400), part(in, 4*100, 4*400), 7),
			addLaunch(part(out, 4*400, 4*500), in, 507),
			addLaunch(driver.Range{}, driver.Range{}, 1),
		} {
			check(t, r.stream.Launch(add, l))
			clear(l.Args)
			clear(l.Buffers)
		}
		wantBytes(t, r.download(r.stream, out), counting(107, 900))
	})
}

func TestAwaitOrdersStreams(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		r := newRig(t, m, 0)
		add, consumer, data := r.load(addProgram), r.newStream(), r.upload(counting(0, 5000))
		produced, err := r.NewEvent(false)
		check(t, err)
		check(t, r.stream.Record(produced))
		check(t, consumer.Await(produced))
		check(t, consumer.Launch(add, addLaunch(data, data, 3)))
		wantBytes(t, r.download(consumer, data), counting(3, 5000))

		// The event may be recorded again, and closed, while an Await is queued.
		check(t, consumer.Await(produced))
		check(t, r.stream.Record(produced))
		check(t, produced.Wait())
		check(t, produced.Close())
		check(t, r.record(consumer).Wait())
	})
}

func TestPollingAndTiming(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		r := newRig(t, m, 0)
		start, end, memory := r.newEvent(true), r.newEvent(true), r.alloc(16<<20)
		began := time.Now()
		check(t, errors.Join(r.stream.Record(start), r.stream.Zero(memory), r.stream.Record(end)))
		for done := false; !done; {
			var err error
			done, err = end.Done()
			check(t, err)
		}
		wall := time.Since(began)
		elapsed, err := end.Since(start)
		check(t, err)
		if elapsed < 2*time.Microsecond || elapsed > wall {
			t.Errorf("clearing 16 MiB took %v, within %v on the host", elapsed, wall)
		}
	})
}

func TestOnlyALongWaitSleepsInTheDriver(t *testing.T) {
	sim := newSim(t)
	r := newRig(t, sim.Driver(), 0)
	sim.Pause()
	event := r.record(r.stream)
	if done, err := event.Done(); done || err != nil {
		t.Fatalf("Done gave %t, %v for work that has not run", done, err)
	}
	waited := make(chan error)
	go func() { waited <- event.Wait() }()
	for sim.Calls("cuEventSynchronize") == 0 {
		time.Sleep(time.Millisecond)
	}
	sim.Resume()
	check(t, <-waited)
	check(t, event.Wait())
	if sleeps := sim.Calls("cuEventSynchronize"); sleeps != 1 {
		t.Errorf("%d waits slept, want only the first", sleeps)
	}
}

func TestQueueingDoesNotAllocate(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector makes sync.Pool drop items")
	}
	onEachMachine(t, func(t *testing.T, m machine) {
		r := newRig(t, m, 0)
		add, memory, host, event := r.load(addProgram), r.alloc(64), r.allocHost(64), r.newEvent(false)
		launch := addLaunch(memory, memory, 1)
		allocations := testing.AllocsPerRun(100, func() {
			check(t, errors.Join(r.stream.Upload(memory, host, 0), r.stream.Launch(add, launch), r.stream.Zero(memory),
				r.stream.Download(host, 0, memory), r.stream.Record(event), r.stream.Await(event), event.Wait()))
		})
		if allocations != 0 {
			t.Errorf("%v allocations a round", allocations)
		}
	})
}

func TestCallsLeaveTheThreadsContextAlone(t *testing.T) {
	sim := newSim(t, cudasim.Options{Devices: 2})
	r := newRig(t, sim.Driver(), 0)
	library := sim.Library()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	currentAfterWork := func() (context uintptr) {
		r.download(r.stream, r.upload([]byte{1}))
		wantError(t, errorOf(r.Alloc(1<<40)), "", driver.ErrOutOfMemory)
		library.Lookup("cuCtxGetCurrent").Call(uintptr(unsafe.Pointer(&context)))
		return context
	}
	if got := currentAfterWork(); got != 0 {
		t.Errorf("context %#x stayed current", got)
	}
	var foreign uintptr
	library.Lookup("cuDevicePrimaryCtxRetain").Call(uintptr(unsafe.Pointer(&foreign)), 1)
	defer library.Lookup("cuDevicePrimaryCtxRelease_v2").Call(1)
	library.Lookup("cuCtxPushCurrent_v2").Call(foreign)
	if got := currentAfterWork(); got != foreign {
		t.Errorf("context %#x replaced another library's %#x", got, foreign)
	}
}

func TestConcurrentUse(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		var streamCalls sync.Mutex // The contract keeps these from overlapping.
		var workers sync.WaitGroup
		for worker := range uint32(8) {
			workers.Go(func() {
				t.Run("worker", func(t *testing.T) {
					r := newRig(t, m, 0)
					add, memory, host := r.load(addProgram), r.alloc(400), r.allocHost(400)
					copy(host.Bytes(), counting(0, 100))
					for range 50 {
						event := r.newEvent(false)
						streamCalls.Lock()
						err := errors.Join(r.stream.Upload(memory, host, 0), r.stream.Launch(add, addLaunch(memory, memory, worker)),
							r.stream.Download(host, 0, memory), r.stream.Record(event))
						streamCalls.Unlock()
						check(t, errors.Join(err, errorOf(event.Done()), event.Wait()))
						runtime.Gosched()
					}
					wantBytes(t, host.Bytes(), counting(50*worker, 100))
				})
			})
		}
		workers.Wait()
	})
}
