package cuda_test

import (
	"bytes"
	"errors"
	"runtime"
	"testing"
	"unsafe"

	"github.com/puregpu/puregpu/cuda"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
	"github.com/puregpu/puregpu/internal/testenv"
)

func TestNVIDIAsRuntimeBinds(t *testing.T) {
	standin.Need(t)
	d := cuda.New(cuda.Options{RuntimeLibrary: testenv.NeedToolFile(t, "lib/libcudart.so.12")})
	// Binding fails unless every symbol is there.
	if version, err := d.RuntimeVersion(); version.String() != "12.4" || err != nil {
		t.Fatalf("got version %v, %v", version, err)
	}
	rt, err := d.OpenRuntime(0)
	if _, driverErr := d.Devices(); driverErr == nil {
		check(t, err)
		check(t, rt.Close())
		return
	}
	wantError(t, err, "cudaGetDeviceCount: cudaError", driver.ErrBackendNotAvail)
	t.Log(err)
}

func TestRuntimeIsFoundInAToolkit(t *testing.T) {
	standin.Need(t)
	t.Setenv("CUDA_PATH", testenv.NeedToolFile(t, "."))
	// A driver of CUDA 12 rules out any newer runtime on the machine.
	version, err := cuda.New(cuda.Options{Library: newSim(t).Library().Name}).RuntimeVersion()
	if version/1000 != 12 || err != nil {
		t.Errorf("got version %v, %v", version, err)
	}
}

func (m machine) runtime(t *testing.T) *cuda.Runtime {
	t.Helper()
	rt, err := m.openRuntime(0)
	if _, fromLibrary := errors.AsType[*cuda.Error](err); err != nil && !fromLibrary {
		rt, err = cuda.New(cuda.Options{RuntimeLibrary: testenv.NeedToolFile(t, "lib/libcudart.so.12")}).OpenRuntime(0)
	}
	check(t, err)
	t.Cleanup(func() { check(t, rt.Close()) })
	return rt
}

func TestDriverUsesTheRuntimesMemoryAndStream(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		r, rt := newRig(t, m, 0), m.runtime(t)
		handle, err := rt.NewStream()
		r.own(err, func() error { return rt.DestroyStream(handle) })
		base, err := rt.Malloc(4096)
		r.own(err, func() error { return rt.Free(base) })
		check(t, rt.Upload(base, counting(0, 1024), handle))

		stream, err := r.Device.(driver.StreamWrapper).WrapStream(handle)
		check(t, err)
		memory, err := r.Device.(driver.MemoryWrapper).WrapMemory(base+2048, 2048)
		check(t, err)
		half := driver.Range{Memory: memory, Size: 2048}
		check(t, stream.Launch(r.load(addProgram), addLaunch(half, half, 1000)))
		check(t, rt.SyncStream(handle))
		check(t, errors.Join(stream.Close(), memory.Free()))

		got := make([]byte, 4096)
		check(t, rt.Download(got, base, handle))
		wantBytes(t, got, append(counting(0, 512), counting(1512, 512)...))
	})
}

func TestRuntimeUsesTheDriversMemoryAndStream(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		r, rt := newRig(t, m, 0), m.runtime(t)
		handle := r.stream.(driver.NativeStream).Handle()
		in, out := r.upload(counting(0, 100)), r.alloc(404)
		check(t, r.stream.Launch(r.load(addProgram), addLaunch(in, in, 5)))
		check(t, rt.Memset(address(out), 7, out.Size, handle))
		check(t, rt.Copy(address(out), address(in), in.Size, handle))
		wantBytes(t, r.download(r.stream, out), append(counting(5, 100), bytes.Repeat([]byte{7}, 4)...))
	})
}

func TestRuntimeRefusesBadCalls(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		rt := m.runtime(t)
		if rt.Version() < 11000 {
			t.Errorf("the version is %v", rt.Version())
		}
		wantError(t, errorOf(m.openRuntime(99)), "", driver.ErrBackendNotAvail)
		wantError(t, errorOf(rt.Malloc(-1)), "negative", driver.ErrInvalidArgument)
		wantError(t, rt.Copy(0, 0, -1, 0), "negative", driver.ErrInvalidArgument)
		wantError(t, rt.Memset(0, 0, -1, 0), "negative", driver.ErrInvalidArgument)
		wantError(t, rt.Upload(0, nil, 2), "per-thread", driver.ErrInvalidArgument)
		wantError(t, rt.SyncStream(2), "per-thread", driver.ErrInvalidArgument)
		wantError(t, errorOf(rt.Malloc(1<<42)), "cudaMalloc", driver.ErrOutOfMemory)
		check(t, rt.Download(nil, 0, 0))
		check(t, rt.Close())
		wantError(t, errorOf(rt.NewStream()), "runtime", driver.ErrSessionClosed)
	})
}

func TestRuntimeLeavesNoErrorOnTheThread(t *testing.T) {
	sim := newSim(t)
	rt := machine{openRuntime: sim.OpenRuntime}.runtime(t)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	wantError(t, errorOf(rt.Malloc(1<<42)), "cudaMalloc", driver.ErrOutOfMemory)
	if code := int32(sim.Library().Lookup("cudaGetLastError").Call()); code != 0 {
		t.Errorf("error %d is left for another library to find", code)
	}
}

func TestWrapMemoryChecksTheRange(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		r := newRig(t, m, 0)
		const size = 2 << 20
		base, pinned := address(r.alloc(size)), uint64(uintptr(unsafe.Pointer(&r.allocHost(64).Bytes()[0])))
		cases := []struct {
			address uint64
			size    int
			text    string
		}{
			{base, 0, "positive"},
			{base + 4, 16, "aligned"},
			{base + 16, size - 15, "ends after"},
			{base, 1<<63 - 1, "ends after"},
			{pinned, 16, "not device memory"},
			{4096, 16, "no such allocation"},
		}
		for _, c := range cases {
			wantError(t, errorOf(r.Device.(driver.MemoryWrapper).WrapMemory(c.address, c.size)), c.text, driver.ErrInvalidArgument)
		}
	})
}

func TestWrappingRefusesWhatTheContextCannotUse(t *testing.T) {
	sim := newSim(t, cudasim.Options{Devices: 2})
	r, other := newRig(t, sim.Driver(), 0), newRig(t, sim.Driver(), 1)
	memories, streams := r.Device.(driver.MemoryWrapper), r.Device.(driver.StreamWrapper)
	wantError(t, errorOf(memories.WrapMemory(address(other.alloc(16)), 16)), "on device 1, not 0", driver.ErrInvalidArgument)
	sim.FailCall("cuPointerGetAttribute", 6, cudasim.InvalidValue)
	wantError(t, errorOf(memories.WrapMemory(address(r.alloc(16)), 16)), "cannot reach", driver.ErrInvalidArgument)
	wantError(t, errorOf(streams.WrapStream(other.stream.(driver.NativeStream).Handle())), "primary context", driver.ErrInvalidArgument)
	wantError(t, errorOf(streams.WrapStream(2)), "per-thread", driver.ErrInvalidArgument)
}

func TestDefaultStreamCanBeWrapped(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		r := newRig(t, m, 0)
		stream, err := r.Device.(driver.StreamWrapper).WrapStream(0)
		r.own(err, func() error { return stream.Close() })
		memory := r.alloc(4)
		check(t, stream.Zero(memory))
		wantBytes(t, r.download(stream, memory), make([]byte, 4))
	})
}
