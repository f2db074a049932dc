package cuda_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/cuda"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
)

func TestMissingLibrary(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent")
	d := cuda.New(cuda.Options{Library: path, RuntimeLibrary: path})
	if got := d.Requirements(); d.Backend() != driver.CUDA || !slices.Equal(got.Libraries, []string{path}) || got.Install == "" {
		t.Errorf("backend %s requires %+v", d.Backend(), got)
	}
	for _, err := range []error{errorOf(d.Devices()), errorOf(d.Open(0)), errorOf(d.RuntimeVersion()), errorOf(d.OpenRuntime(0))} {
		wantError(t, err, "", driver.ErrBackendNotAvail)
	}
}

func TestLibraryThatLacksFunctions(t *testing.T) {
	standin.Need(t)
	path, err := standin.Build(standin.Sources{"empty.cc": nil}, "empty.cc")
	check(t, err)
	wantError(t, errorOf(cuda.New(cuda.Options{Library: path}).Devices()), "no function cuInit", driver.ErrBackendNotAvail)
}

func TestInfo(t *testing.T) {
	sim := newSim(t, cudasim.Options{Devices: 2, ComputeCapability: 86, DriverVersion: 13010, Memory: 5 << 30})
	want := driver.Info{
		Backend: driver.CUDA, Index: 1, Name: "CUDA stand-in, not a GPU", Vendor: "NVIDIA", DriverVersion: "CUDA 13.1",
		IsDiscrete: true, TotalMemory: 5 << 30, MaxWorkgroupSize: 1024, SIMDWidth: 32, ComputeUnits: 4,
		Capabilities: driver.Capabilities{
			Float64: true, Subgroups: true, MatrixUnits: true, RawAddresses: true, ComputeCapability: 86,
			MaxBufferSize: 5 << 30, MaxSharedMemory: 99 << 10, MaxGroups: [3]int{1<<31 - 1, 65535, 65535},
		},
	}
	d := cuda.New(cuda.Options{Library: sim.Library().Name})
	infos, err := d.Devices()
	check(t, err)
	if len(infos) != 2 || infos[1] != want {
		t.Errorf("got %#v, want a second device of %#v", infos, want)
	}
	if sim.Calls("cuDevicePrimaryCtxRetain") != 0 {
		t.Error("listing devices made a context")
	}
	if got := newRig(t, d, 1).Info(); got != want {
		t.Errorf("the open device is %#v", got)
	}
	if info := newRig(t, sim.Driver(), 0).Info(); !info.IsSoftware {
		t.Error("the stand-in passes for hardware")
	}
}

func TestIntegratedDevice(t *testing.T) {
	sim := newSim(t, cudasim.Options{Integrated: true})
	info := newRig(t, cuda.New(cuda.Options{Library: sim.Library().Name}), 0).Info()
	if info.IsDiscrete || !info.IsUnifiedMemory {
		t.Errorf("got %#v", info)
	}
}

func TestOpenRefuses(t *testing.T) {
	cases := []struct {
		reason  string
		options cudasim.Options
		index   int
	}{
		{"compute capability 6.1, and 7.0 or newer", cudasim.Options{ComputeCapability: 61}, 0},
		{"supports CUDA 12.3, and 12.4", cudasim.Options{DriverVersion: 12030}, 0},
		{"no CUDA device 1", cudasim.Options{}, 1},
		{"no CUDA device -1", cudasim.Options{}, -1},
	}
	for _, c := range cases {
		d := newSim(t, c.options).Driver()
		check(t, errorOf(d.Devices()))
		wantError(t, errorOf(d.Open(c.index)), c.reason, driver.ErrBackendNotAvail)
	}
	newRig(t, newSim(t, cudasim.Options{ComputeCapability: 70}).Driver(), 0)
}

func TestStartFailures(t *testing.T) {
	cases := []struct {
		function string
		code     int
		reason   string
	}{
		{"cuInit", 34, "toolkit's stub"},
		{"cuInit", 100, "no NVIDIA GPU is visible"},
		{"cuInit", 802, "fabric manager"},
		{"cuInit", 803, "differ in version"},
		{"cuInit", 804, "forward-compatibility"},
		{"cuInit", 999, "nvidia_uvm"},
		{"cuInit", 12345, "cuInit: error 12345"},
		{"cuDriverGetVersion", 1, "CUDA_ERROR_INVALID_VALUE"},
		{"cuDeviceGetCount", 4, "CUDA_ERROR_DEINITIALIZED"},
		{"cuDeviceGet", 101, "cuDeviceGet:"},
		{"cuDeviceGetName", 1, "cuDeviceGetName"},
		{"cuDeviceTotalMem", 1, "cuDeviceTotalMem_v2"},
		{"cuDeviceGetAttribute", 1, "cuDeviceGetAttribute"},
		{"cuDevicePrimaryCtxRetain", 2, "too little free memory"},
		{"cuDevicePrimaryCtxRetain", 46, "reserved by another process"},
	}
	for _, c := range cases {
		sim := newSim(t)
		sim.FailCall(c.function, 1, c.code)
		wantError(t, errorOf(sim.Driver().Open(0)), c.reason, driver.ErrBackendNotAvail)
	}
}

func TestDeviceOpenTwice(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		first, err := m.Open(0)
		check(t, err)
		r := newRig(t, m, 0)
		memory := r.upload(counting(1, 10))
		check(t, first.Close())
		wantBytes(t, r.download(r.stream, memory), counting(1, 10))
	})
}
