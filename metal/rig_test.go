package metal_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/kernelc"
	"github.com/puregpu/puregpu/internal/standin/metalsim"
	"github.com/puregpu/puregpu/internal/testenv"
	"github.com/puregpu/puregpu/metal"
)

// rig is an open device with one stream. It releases what a test makes.
type rig struct {
	*testing.T
	sim    *metalsim.Sim // nil on a Mac
	device driver.Device
	stream driver.Stream
}

func open(t *testing.T, d driver.Driver, sim *metalsim.Sim) *rig {
	r := &rig{T: t, sim: sim}
	var err error
	r.device, err = d.Open(0)
	r.keep(err, func() error { return r.device.Close() })
	r.stream = r.newStream()
	return r
}

func newSim(t *testing.T, options metalsim.Options) *metalsim.Sim {
	testenv.NeedSelected(t, "metal-standin")
	return metalsim.New(t, options)
}

func onStandIn(t *testing.T, options metalsim.Options) *rig {
	sim := newSim(t, options)
	return open(t, sim.Driver(), sim)
}

// onEachMac runs a test on this machine's GPU, and on stand-ins for a new Mac and an old one.
func onEachMac(t *testing.T, test func(r *rig)) {
	t.Run("metal", func(t *testing.T) {
		d := metal.New(metal.Options{})
		_, err := d.Devices()
		testenv.NeedBackend(t, "metal", err)
		test(open(t, d, nil))
	})
	t.Run("apple-standin", func(t *testing.T) { test(onStandIn(t, metalsim.Options{})) })
	t.Run("amd-standin", func(t *testing.T) {
		test(onStandIn(t, metalsim.Options{GPUs: []metalsim.GPU{metalsim.AMD}, MacOS: 12}))
	})
}

func (r *rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) keep(err error, release func() error) {
	r.Helper()
	r.ok(err)
	r.Cleanup(func() { r.ok(release()) })
}

func expectError(t testing.TB, err, want error, detail string) {
	t.Helper()
	if !errors.Is(err, want) || !strings.Contains(err.Error(), detail) {
		t.Errorf("got %v, want %q with %q", err, want, detail)
	}
}

func (r *rig) newStream() driver.Stream {
	s, err := r.device.NewStream()
	r.keep(err, s.Close)
	return s
}

func (r *rig) record(s driver.Stream, timed bool) driver.Event {
	e, err := r.device.NewEvent(timed)
	r.keep(err, e.Close)
	r.ok(s.Record(e))
	return e
}

func (r *rig) sync() error { return r.record(r.stream, false).Wait() }

func (r *rig) pinned(size int) driver.HostMemory {
	m, err := r.device.AllocHost(size)
	r.keep(err, func() error { return m.Free() })
	return m
}

func (r *rig) upload(contents []byte) driver.Range {
	m, err := r.device.Alloc(len(contents))
	r.keep(err, func() error { return m.Free() })
	staged, whole := r.pinned(len(contents)), driver.Range{Memory: m, Size: len(contents)}
	copy(staged.Bytes(), contents)
	r.ok(r.stream.Upload(whole, staged, 0))
	r.ok(r.sync())
	return whole
}

func (r *rig) download(from driver.Range) []byte {
	staged := r.pinned(from.Size)
	r.ok(r.stream.Download(staged, 0, from))
	r.ok(r.sync())
	return staged.Bytes()
}

func part(of driver.Range, offset, size int) driver.Range {
	return driver.Range{Memory: of.Memory, Offset: of.Offset + offset, Size: size}
}

func (r *rig) load(p *driver.Program) driver.Kernel {
	k, err := r.device.Load(p)
	r.keep(err, func() error { return k.Close() })
	return k
}

// stepSource is a kernel in the embedded convention: it takes the first byte of its buffer from x to 3x+1.
const stepSource = `#include <metal_stdlib>
using namespace metal;
kernel void puregpu_kernel(device uchar* x [[buffer(0)]], constant uint* launch [[buffer(1)]], uint i [[thread_position_in_grid]]) {
	if (i == 0) x[launch[0]] = 3 * x[launch[0]] + 1;
}`

func (r *rig) program(builds kernelc.Builds) *driver.Program {
	bundle, err := builds.Bundle()
	r.ok(err)
	return &driver.Program{Name: "step", GroupSize: [3]int{64, 1, 1}, Bundle: string(bundle)}
}

func (r *rig) loadStep() driver.Kernel {
	return r.load(r.program(kernelc.Builds{driver.MSL: []byte(stepSource)}))
}

func over(buffers ...driver.Range) *driver.Launch {
	return &driver.Launch{Groups: [3]int{1, 1, 1}, Buffers: buffers, Args: make([]byte, 24)}
}

// stepped returns what so many steps make of 0.
func stepped(steps int) (x byte) {
	for range steps {
		x = 3*x + 1
	}
	return x
}
