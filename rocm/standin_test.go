package rocm_test

import (
	"encoding/binary"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin/cudalikesim"
	"github.com/puregpu/puregpu/internal/standin/hipsim"
	"github.com/puregpu/puregpu/rocm"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func wantError(t *testing.T, err error, text string, want error) {
	t.Helper()
	if !errors.Is(err, want) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %q with %q", err, want, text)
	}
}

const rotateSource = `extern "C" __global__ void __launch_bounds__(64) rotate(char by, int* out, long long first) {
  out[threadIdx.x] = first + __shfl(int(threadIdx.x), threadIdx.x + by);
}`

func rotate(format driver.Format, code []byte) *driver.Program {
	return &driver.Program{Name: "rotate", GroupSize: [3]int{64, 1, 1}, Writes: []bool{true}, ArgsSize: 16, Foreign: &driver.Foreign{
		Format: format, Code: code, Entry: "rotate", Params: []driver.Param{{Offset: 8, Size: 1}, {}, {Offset: 0, Size: 8}},
	}}
}

func TestEachReleaseAndWaveSize(t *testing.T) {
	for _, machine := range []hipsim.Options{{Version: 50_700_000, WaveSize: 64}, {Version: 60_300_000, WaveSize: 32}, {Version: 70_100_000, WaveSize: 64}} {
		machine.Devices, machine.CacheDir = 2, t.TempDir()
		sim := hipsim.New(t, machine)
		d, p := must(sim.Driver().Open(1)), rotate(driver.HIPSource, []byte(rotateSource))
		first, k, stream, event := must(d.Load(p)), must(d.Load(p)), must(d.NewStream()), must(d.NewEvent(false))
		memory, host := must(d.Alloc(256)), must(d.AllocHost(256))
		address := memory.(driver.Addressable).Address()
		out := driver.Range{Memory: must(d.(driver.MemoryWrapper).WrapMemory(address, 256)), Size: 256}
		wantError(t, errorOf(d.(driver.MemoryWrapper).WrapMemory(address, 257)), "ends after", driver.ErrInvalidArgument)
		wantError(t, errorOf(d.(driver.StreamWrapper).WrapStream(48)), "not a stream", driver.ErrInvalidArgument)
		launch := &driver.Launch{Groups: [3]int{1, 1, 1}, Buffers: []driver.Range{out}, Args: []byte{0: 100, 8: 3, 15: 0}}
		must(0, errors.Join(stream.Launch(k, launch), stream.Download(host, 0, out), stream.Record(event), event.Wait()))
		for i := range 64 {
			wave := machine.WaveSize
			if got, want := int(binary.LittleEndian.Uint32(host.Bytes()[4*i:])), 100+i/wave*wave+(i+3)%wave; got != want {
				t.Fatalf("%+v: lane %d has %d, want %d", machine, i, got, want)
			}
		}
		must(0, errors.Join(first.Close(), k.Close(), stream.Close(), event.Close(), memory.Free(), host.Free(), d.Close()))
		if compiled := sim.Calls("hiprtcCompileProgram"); compiled != 1 || sim.LivePrograms() != 0 || sim.Live() != (cudalikesim.Live{}) {
			t.Errorf("compiled %d times, and left %+v", compiled, sim.Live())
		}
	}
}

func TestBadForeignKernels(t *testing.T) {
	d := must(hipsim.New(t).Driver().Open(0))
	code := must(hipsim.CodeObject(rotateSource, "gfx90a:sramecc+:xnack-"))
	bundled := func(id string) []byte {
		id = "hipv4-amdgcn-amd-amdhsa--" + id
		head := must(binary.Append([]byte("__CLANG_OFFLOAD_BUNDLE__"), binary.LittleEndian, []int64{1, int64(56 + len(id)), int64(len(code)), int64(len(id))}))
		return append(append(head, id...), code...)
	}
	bundle := bundled("gfx90a:xnack-")
	must(0, must(d.Load(rotate(driver.HIPCodeObject, bundle))).Close())
	for size := range len(bundle) {
		wantError(t, errorOf(d.Load(rotate(driver.HIPCodeObject, bundle[:size]))), "", driver.ErrKernelFailed)
	}
	wantError(t, errorOf(d.Load(rotate(driver.HIPCodeObject, bundled("gfx90a:xnack+")))), "the device is", driver.ErrKernelFailed)
	wantError(t, errorOf(d.Load(rotate(driver.HIPSource, []byte("__global__ void k() { nonsense; }")))), "nonsense", driver.ErrKernelFailed)
	wantError(t, errorOf(d.Load(rotate(driver.PTX, nil))), "ROCm takes", driver.ErrNotSupported)
	for text, change := range map[string]func(*driver.Program){
		"no kernel":          func(p *driver.Program) { p.Foreign.Entry = "other" },
		"3 parameters":       func(p *driver.Program) { p.Foreign.Params = nil },
		"not a buffer":       func(p *driver.Program) { p.Foreign.Params[2].Size = 0 },
		"not a value":        func(p *driver.Program) { p.Foreign.Params[1].Size = 8 },
		"outside":            func(p *driver.Program) { p.ArgsSize = 8 },
		"of up to 64 thread": func(p *driver.Program) { p.GroupSize[1] = 2 },
	} {
		p := rotate(driver.HIPCodeObject, code)
		change(p)
		wantError(t, errorOf(d.Load(p)), text, driver.ErrInvalidArgument)
	}
}

func TestStartFailures(t *testing.T) {
	wantError(t, errorOf(rocm.New(rocm.Options{Library: t.TempDir() + "/absent"}).Devices()), "", driver.ErrBackendNotAvail)
	wantError(t, errorOf(hipsim.New(t, hipsim.Options{Version: 80_000_000}).Driver().Devices()), "is HIP 8.0", driver.ErrBackendNotAvail)
	sim := hipsim.New(t)
	wantError(t, errorOf(sim.Driver().Open(1)), "no ROCm device 1", driver.ErrBackendNotAvail)
	for _, function := range []string{"hipInit", "hipGetDeviceCount", "hiprtcVersion", "hipDeviceGetAttribute", "hipGetDevicePropertiesR0600"} {
		sim.FailCall(function, 1, 1)
		wantError(t, errorOf(sim.Driver().Open(0)), "", driver.ErrBackendNotAvail)
	}
}

func TestFailuresLeaveTheThreadAsItWas(t *testing.T) {
	sim := hipsim.New(t, hipsim.Options{Devices: 2})
	d := must(sim.Driver().Open(1))
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for code, want := range map[int]error{1: driver.ErrInvalidArgument, 2: driver.ErrOutOfMemory, 700: driver.ErrDeviceLost, 801: driver.ErrNotSupported} {
		sim.FailCall("hipStreamCreateWithFlags", 1, code)
		wantError(t, errorOf(d.NewStream()), "hipStreamCreateWithFlags", want)
	}
	if left, switches := int32(sim.Library().Lookup("hipGetLastError").Call()), sim.Calls("hipSetDevice"); left != 0 || switches != 8 {
		t.Errorf("error %d is left, after %d switches of device", left, switches)
	}
}
