package metal_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/standin/metalsim"
	"github.com/puregpu/puregpu/metal"
)

func TestAMissingOrWrongLibrary(t *testing.T) {
	reasons := map[string]string{filepath.Join(t.TempDir(), "absent"): ""}
	if runtime.GOOS == "linux" && dl.Supported {
		reasons["libc.so.6"] = "has no function objc_msgSend"
	}
	if runtime.GOOS != "darwin" {
		reasons[""] = "only macOS"
	}
	for library, reason := range reasons {
		_, err := metal.New(metal.Options{Library: library}).Open(0)
		expectError(t, err, driver.ErrBackendNotAvail, reason)
	}
}

func TestAMacThatCannotStart(t *testing.T) {
	for _, c := range []struct {
		options         metalsim.Options
		failing, reason string
	}{
		{metalsim.Options{MacOS: 11}, "", "needs macOS 12"},
		{metalsim.Options{GPUs: []metalsim.GPU{}}, "", "no Metal device"},
		{metalsim.Options{GPUs: []metalsim.GPU{metalsim.NVIDIA}}, "", "Mac2"},
		{metalsim.Options{GPUs: []metalsim.GPU{metalsim.AMD}}, "newLibraryWithSource:options:error:", "no reason"},
		{metalsim.Options{}, "objc_getClass", "no class"},
		{metalsim.Options{}, "newCommandQueueWithMaxCommandBufferCount:", "no command queue"},
		{metalsim.Options{}, "newBufferWithLength:options:", "no memory"},
	} {
		sim := newSim(t, c.options)
		sim.FailCall(c.failing, 1)
		_, err := sim.Driver().Open(0)
		expectError(t, err, driver.ErrBackendNotAvail, c.reason)
	}
}

func TestDevicesAreDescribedAndRanked(t *testing.T) {
	d := newSim(t, metalsim.Options{GPUs: []metalsim.GPU{metalsim.NVIDIA, metalsim.Intel, metalsim.Apple, metalsim.AMD}}).Driver()
	infos, err := d.Devices()
	if err != nil || len(infos) != 4 {
		t.Fatal(infos, err)
	}
	type facts struct {
		vendor             string
		width              int
		discrete, matrices bool
	}
	for i, want := range []facts{{"AMD", 64, true, false}, {"Intel", 16, false, false}, {"Apple", 32, false, true}, {"NVIDIA", 0, true, false}} {
		info := infos[i]
		got := facts{info.Vendor, info.SIMDWidth, info.IsDiscrete, info.Capabilities.MatrixUnits}
		if got != want || info.Index != i || info.DriverVersion != "macOS 15.1" || info.Capabilities.Float64 || info.IsUnifiedMemory == want.discrete {
			t.Errorf("device %d is %+v, want %+v", i, info, want)
		}
	}
	_, err = d.Open(4)
	expectError(t, err, driver.ErrBackendNotAvail, "no device 4")
}

func TestAMacWithoutADisplayHasItsDefaultDevice(t *testing.T) {
	if name := onStandIn(t, metalsim.Options{Headless: true}).device.Info().Name; name != metalsim.Apple.Name {
		t.Errorf("opened %q", name)
	}
}

func TestUnifiedMemoryIsReachedInPlace(t *testing.T) {
	onEachMac(t, func(r *rig) {
		x := r.upload([]byte{1, 2, 3, 4})
		host, reachable := x.Memory.(driver.HostMemory)
		if reachable != r.device.Info().IsUnifiedMemory {
			r.Fatalf("the host reaches the memory of %+v: %v", r.device.Info(), reachable)
		}
		if reachable {
			host.Bytes()[1] = 7
			r.ok(r.stream.Launch(r.loadStep(), over(part(x, 1, 1))))
			if r.ok(r.sync()); host.Bytes()[1] != 22 {
				r.Errorf("got %v", host.Bytes())
			}
		}
	})
}

func TestMemoryEndsAtTheWorkingSet(t *testing.T) {
	r := onStandIn(t, metalsim.Options{Memory: 1 << 20})
	before, _, _ := r.device.MemoryInfo()
	first, err := r.device.Alloc(600 << 10)
	r.ok(err)
	if free, total, err := r.device.MemoryInfo(); err != nil || total != 1<<20 || before-free != 600<<10 {
		t.Errorf("%d of %d bytes are free, after %d: %v", free, total, before, err)
	}
	_, err = r.device.Alloc(600 << 10)
	expectError(t, err, driver.ErrOutOfMemory, "free")
	r.ok(first.Free())
	_, err = r.device.AllocHost(900 << 10)
	expectError(t, err, driver.ErrOutOfMemory, "no buffer")
	for _, selector := range []string{"newBufferWithLength:options:", "contents"} {
		r.sim.FailCall(selector, 1)
		_, err = r.device.Alloc(16)
		expectError(t, err, driver.ErrOutOfMemory, "16 bytes")
	}
	r.upload(make([]byte, 400<<10))
}

func TestTheMoverIsValidMSL(t *testing.T) {
	source, err := os.ReadFile("mover.metal")
	if err == nil {
		err = metalsim.Check(t, source)
	}
	if err != nil {
		t.Error(err)
	}
}
