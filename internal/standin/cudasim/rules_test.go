package cudasim_test

import (
	"bytes"
	"errors"
	"runtime"
	"testing"
	"time"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
)

func TestCallsNeedInitAndAContextOnTheirThread(t *testing.T) {
	sim := cudasim.New(t)
	alloc := func() int32 {
		var address uint64
		return int32(sim.Library().Lookup("cuMemAlloc_v2").Call(uintptr(unsafe.Pointer(&address)), 16))
	}
	if code := alloc(); code != 3 {
		t.Errorf("before cuInit: error %d, want 3", code)
	}
	wantViolation(t, sim, "the library has not been initialised")

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var context uintptr
	sim.Library().Lookup("cuInit").Call(0)
	sim.Library().Lookup("cuDevicePrimaryCtxRetain").Call(uintptr(unsafe.Pointer(&context)), 0)
	sim.Library().Lookup("cuCtxPushCurrent_v2").Call(context)
	if code := alloc(); code != 0 {
		t.Errorf("on the context's thread: error %d", code)
	}
	elsewhere := make(chan int32)
	go func() { elsewhere <- alloc() }()
	if code := <-elsewhere; code != 201 {
		t.Errorf("on another thread: error %d, want 201", code)
	}
	wantViolation(t, sim, "no context is current")
}

// rig is an open device with one of each object.
type rig struct {
	sim    *cudasim.Sim
	device driver.Device
	stream driver.Stream
	event  driver.Event
	host   driver.HostMemory
	all    driver.Range
}

const rigBytes = 64

func newRig(sim *cudasim.Sim, index int) *rig {
	d := must(sim.Driver().Open(index))
	return &rig{sim, d, must(d.NewStream()), must(d.NewEvent(false)), must(d.AllocHost(rigBytes)),
		driver.Range{Memory: must(d.Alloc(rigBytes)), Size: rigBytes}}
}

func (r *rig) sync() error { return errors.Join(r.stream.Record(r.event), r.event.Wait()) }

func (r *rig) part(offset, size int) driver.Range {
	return driver.Range{Memory: r.all.Memory, Offset: offset, Size: size}
}

// launch runs an empty kernel, after change has had its way with the description.
func (r *rig) launch(change func(*driver.Program, *driver.Launch)) (driver.Kernel, error) {
	p := kernel(oneGroup, "", "")
	l := &driver.Launch{Groups: oneGroup, Buffers: []driver.Range{r.all}, Args: make([]byte, argsSize)}
	change(p, l)
	loaded := must(r.device.Load(p))
	return loaded, r.stream.Launch(loaded, l)
}

func TestMisuseIsReported(t *testing.T) {
	launch := func(change func(*driver.Program, *driver.Launch)) func(*rig) error {
		return func(r *rig) error { _, err := r.launch(change); return err }
	}
	asIs := func(*driver.Program, *driver.Launch) {}
	cases := []struct {
		name, violation string
		refused         bool // as opposed to misuse that CUDA lets pass
		misuse          func(*rig) error
	}{
		{"fill past the end", "overrun", true, func(r *rig) error { return r.stream.Zero(r.part(1, rigBytes)) }},
		{"upload past the source", "overrun", true, func(r *rig) error { return r.stream.Upload(r.all, r.host, 1) }},
		{"download past the target", "overrun", true, func(r *rig) error { return r.stream.Download(r.host, 1, r.all) }},
		{"overlapping copy", "overlap", true, func(r *rig) error { return r.stream.Copy(r.part(0, 8), r.part(7, 8)) }},
		{"double free", "does not start a live allocation", true, func(r *rig) error {
			return errors.Join(r.all.Memory.Free(), r.all.Memory.Free())
		}},
		{"freed memory", "not in live device memory", true, func(r *rig) error {
			return errors.Join(r.all.Memory.Free(), r.stream.Zero(r.all))
		}},
		{"freed kernel buffer", "not live memory", true, func(r *rig) error {
			return errors.Join(r.all.Memory.Free(), launch(asIs)(r), r.sync())
		}},
		{"stale stream", "not a live stream", true, func(r *rig) error {
			return errors.Join(r.stream.Close(), r.stream.Zero(r.all))
		}},
		{"foreign event", "another context", true, func(r *rig) error { return r.stream.Record(newRig(r.sim, 1).event) }},
		{"foreign memory", "another context", true, func(r *rig) error { return r.stream.Zero(newRig(r.sim, 1).all) }},
		{"tall grid", "grid", true, launch(func(_ *driver.Program, l *driver.Launch) { l.Groups[1] = 65536 })},
		{"group past the launch bounds", "group", true, launch(func(p *driver.Program, _ *driver.Launch) { p.GroupSize[0] = 2 })},
		{"missing parameter", "bytes of parameters", true, launch(func(p *driver.Program, l *driver.Launch) {
			p.Writes, l.Buffers = nil, nil
		})},
		{"event never recorded", "never recorded", false, func(r *rig) error { return r.stream.Await(r.event) }},
		{"early free", "still uses the memory", false, func(r *rig) error {
			return errors.Join(r.stream.Zero(r.all), r.all.Memory.Free())
		}},
		{"early free of pinned memory", "still uses the memory", false, func(r *rig) error {
			return errors.Join(r.stream.Upload(r.all, r.host, 0), r.host.Free())
		}},
		{"early unload", "still uses the module", false, func(r *rig) error { return must(r.launch(asIs)).Close() }},
		{"leak", "4 objects were never released", false, func(r *rig) error { return r.device.Close() }},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			sim := cudasim.New(t, cudasim.Options{Devices: 2})
			if err := c.misuse(newRig(sim, 0)); (err != nil) != c.refused {
				t.Errorf("got error %v, want refusal %t", err, c.refused)
			}
			wantViolation(t, sim, c.violation)
		})
	}
}

func (r *rig) wantHost(t *testing.T, when string, value byte) {
	t.Helper()
	if !bytes.Equal(r.host.Bytes(), bytes.Repeat([]byte{value}, rigBytes)) {
		t.Errorf("%s the host holds %x, want all %02x", when, r.host.Bytes(), value)
	}
}

func TestMissingWaitsReadStaleData(t *testing.T) {
	r := newRig(cudasim.New(t), 0)
	producer := must(r.device.NewStream())
	clear(r.host.Bytes())
	check(t, producer.Zero(r.all))
	check(t, r.stream.Download(r.host, 0, r.all))
	time.Sleep(5 * time.Millisecond)
	r.wantHost(t, "before the wait", 0)
	check(t, r.sync())
	r.wantHost(t, "without waiting for the producer", cudasim.Poison)
}

func TestPauseHoldsWork(t *testing.T) {
	r := newRig(cudasim.New(t), 0)
	r.sim.Pause()
	synced := make(chan error)
	go func() { synced <- r.sync() }()
	select {
	case err := <-synced:
		t.Fatalf("a wait ended during the pause, with %v", err)
	case <-time.After(20 * time.Millisecond):
	}
	r.sim.Resume()
	check(t, <-synced)
}

func TestInjectionHitsTheNthCallOfOneSim(t *testing.T) {
	r, other := newRig(cudasim.New(t), 0), newRig(cudasim.New(t), 0)
	r.sim.FailCall("cuMemAlloc", 2, cudasim.OutOfMemory)
	for call := 1; call <= 3; call++ {
		if _, err := r.device.Alloc(1); (err != nil) != (call == 2) {
			t.Errorf("call %d gave %v", call, err)
		}
	}
	want := cudasim.Live{Contexts: 1, Allocations: 3, HostAllocations: 1, Streams: 1, Events: 1, Bytes: rigBytes + 2}
	if live, calls := r.sim.Live(), r.sim.Calls("cuMemAlloc"); live != want || calls != 4 {
		t.Errorf("%d calls left %+v, want 4 and %+v", calls, live, want)
	}
	if live, calls := other.sim.Live(), other.sim.Calls("cuMemAlloc"); live.Allocations != 1 || calls != 1 {
		t.Errorf("another stand-in saw %d calls and holds %+v", calls, live)
	}
}

func TestCloseEndsWaitsAndLaterCalls(t *testing.T) {
	r := newRig(cudasim.New(t), 0)
	r.sim.Pause()
	check(t, r.stream.Record(r.event))
	waited := make(chan error)
	go func() { waited <- r.event.Wait() }()
	r.sim.Close()
	<-waited
	if _, err := r.device.Alloc(1); !errors.Is(err, driver.ErrDeviceLost) {
		t.Errorf("got %v, want a lost device", err)
	}
}
