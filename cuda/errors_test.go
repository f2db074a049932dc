package cuda_test

import (
	"errors"
	"testing"

	"github.com/puregpu/puregpu/cuda"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
)

func TestErrorMapping(t *testing.T) {
	sim := newSim(t)
	r := newRig(t, sim.Driver(), 0)
	add, memory, host, event := r.load(addProgram), r.alloc(16), r.allocHost(16), r.record(r.stream)
	check(t, event.Wait())
	withShared := *addProgram
	withShared.DynamicSharedMemory = 16
	load := func() error { return errorOf(r.Load(&withShared)) }

	// Each call has a sentinel for an invalid value, and one for a code it has never seen.
	invalid, lost, failed, full := driver.ErrInvalidArgument, driver.ErrDeviceLost, driver.ErrKernelFailed, driver.ErrOutOfMemory
	calls := []struct {
		function            string
		call                func() error
		onInvalid, onUnseen error
	}{
		{"cuMemAlloc", func() error { return errorOf(r.Alloc(1)) }, full, full},
		{"cuMemHostAlloc", func() error { return errorOf(r.AllocHost(1)) }, full, full},
		{"cuModuleLoadDataEx", load, failed, failed},
		{"cuModuleGetFunction", load, failed, failed},
		{"cuFuncSetAttribute", load, failed, failed},
		{"cuLaunchKernel", func() error { return r.stream.Launch(add, addLaunch(memory, memory, 0)) }, failed, failed},
		{"cuCtxPushCurrent", func() error { return r.stream.Zero(memory) }, invalid, lost},
		{"cuCtxPushCurrent", func() error { return errorOf(event.Done()) }, invalid, lost},
		{"cuMemGetInfo", func() error { _, _, err := r.MemoryInfo(); return err }, invalid, lost},
		{"cuMemcpyHtoDAsync", func() error { return r.stream.Upload(memory, host, 0) }, invalid, lost},
		{"cuMemcpyDtoHAsync", func() error { return r.stream.Download(host, 0, memory) }, invalid, lost},
		{"cuMemcpyDtoDAsync", func() error { return r.stream.Copy(part(memory, 0, 8), part(memory, 8, 8)) }, invalid, lost},
		{"cuMemsetD8Async", func() error { return r.stream.Zero(memory) }, invalid, lost},
		{"cuStreamCreate", func() error { return errorOf(r.NewStream()) }, invalid, lost},
		{"cuStreamWaitEvent", func() error { return r.stream.Await(event) }, invalid, lost},
		{"cuStreamGetCtx", func() error { return errorOf(r.Device.(driver.StreamWrapper).WrapStream(0)) }, invalid, lost},
		{"cuPointerGetAttribute", func() error { return errorOf(r.Device.(driver.MemoryWrapper).WrapMemory(address(memory), 1)) }, invalid, lost},
		{"cuEventCreate", func() error { return errorOf(r.NewEvent(true)) }, invalid, lost},
		{"cuEventRecord", func() error { return r.stream.Record(event) }, invalid, lost},
		{"cuEventQuery", event.Wait, invalid, lost},
		{"cuEventElapsedTime", func() error { return errorOf(event.Since(event)) }, invalid, lost},
	}
	for _, c := range calls {
		expect := func(codes []int, want ...error) {
			t.Helper()
			for _, code := range codes {
				sim.FailCall(c.function, 1, code)
				err := c.call()
				wantError(t, err, c.function, want...)
				if cause, ok := errors.AsType[*cuda.Error](err); !ok || cause.Code != code {
					t.Errorf("%v does not hold code %d", err, code)
				}
			}
		}
		expect([]int{700, 702, 710, 714, 715, 716, 717, 718, 719}, lost, failed)
		expect([]int{4, 46, 201, 214, 220, 709, 810, 911, 999}, lost)
		expect([]int{2}, full)
		expect([]int{800, 801, 900, 904, 908}, driver.ErrNotSupported)
		expect([]int{1, 21, 400}, c.onInvalid)
		expect([]int{304, 12345}, c.onUnseen)
	}
}

func TestOutOfMemoryLeavesTheDeviceUsable(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		r := newRig(t, m, 0)
		wantError(t, errorOf(r.Alloc(1<<42)), "cuMemAlloc_v2: CUDA_ERROR_OUT_OF_MEMORY (2): ", driver.ErrOutOfMemory)
		wantBytes(t, r.download(r.stream, r.upload([]byte{9})), []byte{9})
	})
}

func TestMemoryInfo(t *testing.T) {
	r := newRig(t, newSim(t, cudasim.Options{Memory: 1000}).Driver(), 0)
	r.alloc(300)
	if free, total, err := r.MemoryInfo(); free != 700 || total != 1000 || err != nil {
		t.Errorf("got %d free of %d, %v", free, total, err)
	}
	wantError(t, errorOf(r.Alloc(701)), "701 bytes", driver.ErrOutOfMemory)
}

// The rig's cleanup checks that every release succeeds on the lost device.
func TestKernelFaultLosesTheDevice(t *testing.T) {
	faults := map[string]func(*cudasim.Sim, *driver.Launch) (violations int){
		"overrun": func(_ *cudasim.Sim, l *driver.Launch) int { l.Buffers[0].Offset = 4; return 1 },
		"injected": func(sim *cudasim.Sim, _ *driver.Launch) int {
			sim.FailKernel(1, cudasim.IllegalAddress)
			return 0
		},
	}
	for name, arrange := range faults {
		t.Run(name, func(t *testing.T) {
			sim := newSim(t, cudasim.Options{Devices: 2})
			r, neighbour := newRig(t, sim.Driver(), 0), newRig(t, sim.Driver(), 1)
			add, memory := r.load(addProgram), r.upload(counting(0, 10))
			launch := addLaunch(memory, memory, 1)
			violations := arrange(sim, launch)
			check(t, r.stream.Launch(add, launch))
			event := r.record(r.stream)
			for _, err := range []error{event.Wait(), errorOf(event.Done()), r.stream.Zero(memory), errorOf(r.Alloc(1))} {
				wantError(t, err, "CUDA_ERROR_ILLEGAL_ADDRESS", driver.ErrDeviceLost, driver.ErrKernelFailed)
			}
			wantError(t, errorOf(sim.Driver().Open(0)), "CUDA_ERROR_ILLEGAL_ADDRESS", driver.ErrBackendNotAvail)
			wantBytes(t, neighbour.download(neighbour.stream, neighbour.upload([]byte{9})), []byte{9})
			if got := sim.TakeViolations(); len(got) != violations {
				t.Errorf("violations are %q", got)
			}
		})
	}
}

func TestFailedWaitLeavesNoWorkRunning(t *testing.T) {
	sim := newSim(t)
	r := newRig(t, sim.Driver(), 0)
	host := r.allocHost(1)
	check(t, r.stream.Download(host, 0, r.upload([]byte{9})))
	event := r.record(r.stream)
	sim.FailCall("cuEventQuery", 1, cudasim.InvalidValue)
	wantError(t, event.Wait(), "cuEventQuery", driver.ErrInvalidArgument)
	wantBytes(t, host.Bytes(), []byte{9})

	sim.FailCall("cuEventQuery", 1, cudasim.InvalidValue)
	sim.FailCall("cuCtxSynchronize", 1, cudasim.InvalidValue)
	wantError(t, event.Wait(), "cuCtxSynchronize", driver.ErrInvalidArgument, driver.ErrDeviceLost)
}
