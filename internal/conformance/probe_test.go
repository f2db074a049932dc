package conformance

import (
	"flag"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/standin"
	"github.com/puregpu/puregpu/internal/standin/cudalikesim"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
	"github.com/puregpu/puregpu/internal/standin/hipsim"
	"github.com/puregpu/puregpu/internal/standin/metalsim"
	"github.com/puregpu/puregpu/internal/standin/relay"
	"github.com/puregpu/puregpu/internal/testenv"
	"github.com/puregpu/puregpu/opencl"
	"github.com/puregpu/puregpu/vulkan"
)

var (
	endurance = flag.Bool("endurance", false, "run the long forms of the tests of load and faults")
	seed      = flag.Uint64("seed", 1, "seed the choices of the tests of load and faults")
)

// probe is a backend with a tap on its calls: the vendor's where a stand-in or a relay can tap those, and else the driver's.
type probe struct {
	tap
	driver driver.Driver
	faults []fault
	// violations returns and forgets what a stand-in objected to.
	violations func() []string
	// compiles marks a device that spends long over each kernel in each session.
	compiles bool
}

type tap interface {
	Calls(function string) int
	Handles() int
	Disarm()
}

// fault is one way for a function to fail.
type fault struct {
	function string
	arm      func(nth int)
	// want has the errors that may come of it.
	want []error
}

var (
	exhaustion = []error{gpu.ErrOutOfMemory}
	loss       = []error{gpu.ErrDeviceLost}
	refusal    = []error{gpu.ErrKernelFailed}
)

func (p *probe) add(want []error, arm func(function string, nth int), functions ...string) {
	for _, function := range functions {
		p.faults = append(p.faults, fault{function, func(nth int) { arm(function, nth) }, want})
	}
}

func (p *probe) open(options ...gpu.Option) (*gpu.Session, error) {
	return gpu.NewSession(append(options, gpu.WithDriver(p.driver), gpu.WithLogger(slog.New(slog.DiscardHandler)))...)
}

// onEveryProbe runs test on the CPU, on the CPU in a GPU's disguise, and on the other backends that are asked for.
func onEveryProbe(t *testing.T, test func(t *testing.T, p *probe)) {
	for _, b := range backends {
		run := func(name string, start func(t *testing.T) *probe) {
			t.Run(name, func(t *testing.T) {
				if b.need(t); b.name != "cpu" && !testenv.Required(b.name) {
					t.Skipf("it runs with PUREGPU_BACKENDS=%s", b.name)
				}
				test(t, start(t))
			})
		}
		run(b.name, func(t *testing.T) *probe { return probeOf(t, b) })
		if b.name == "cpu" {
			run("disguised", func(*testing.T) *probe { return spyOn(testenv.Disguise(cpu.New()), driver.NewBackend("disguised")) })
		}
	}
}

func probeOf(t *testing.T, b *backend) *probe {
	switch linux := runtime.GOOS == "linux"; {
	case b.name == "cuda-standin":
		sim := cudasim.New(t)
		return onCudalike(sim.Core, sim.Driver(), cudaCalls)
	case b.name == "rocm-standin":
		sim := hipsim.New(t)
		return onCudalike(sim.Core, sim.Driver(), hipCalls)
	case b.name == "metal-standin":
		return onMetal(metalsim.New(t))
	case b.name == "vulkan" && linux:
		return onVulkan(t)
	case b.name == "opencl" && linux:
		return onOpenCL(t)
	}
	d, _ := b.driver() // which has started
	p := spyOn(d, driver.Auto)
	p.compiles = b.name != "cpu"
	return p
}

func spyOn(d driver.Driver, alias driver.Backend) *probe {
	s := newSpy(d, alias)
	p := &probe{tap: s, driver: s, violations: func() []string { return nil }}
	with := func(err error) func(string, int) {
		return func(function string, nth int) { s.failCall(function, nth, err) }
	}
	p.add(exhaustion, with(gpu.ErrOutOfMemory), spiedCalls...)
	p.add(loss, with(gpu.ErrDeviceLost), spiedCalls...)
	p.add(refusal, with(gpu.ErrKernelFailed), "Load", "Launch", "Wait")
	return p
}

var (
	cudaCalls = strings.Fields(`cuDeviceGetCount cuDeviceGet cuDeviceGetName cuDeviceGetAttribute cuDeviceTotalMem cuDevicePrimaryCtxRetain
		cuDevicePrimaryCtxRelease cuCtxPushCurrent cuMemGetInfo cuMemAlloc cuMemFree cuMemHostAlloc cuMemFreeHost cuMemcpyHtoDAsync
		cuMemcpyDtoHAsync cuMemcpyDtoDAsync cuMemsetD8Async cuStreamCreate cuStreamDestroy cuStreamWaitEvent cuEventCreate cuEventDestroy
		cuEventRecord cuEventQuery cuEventSynchronize cuEventElapsedTime cuModuleLoadDataEx cuModuleUnload cuModuleGetFunction
		cuFuncSetAttribute cuLaunchKernel cuStreamBeginCapture cuStreamEndCapture cuGraphInstantiateWithFlags cuGraphDestroy cuGraphLaunch cuGraphExecDestroy`)
	hipCalls = strings.Fields(`hipGetDeviceCount hipDeviceGet hipDeviceGetName hipDeviceGetAttribute hipDeviceTotalMem hipGetDevice hipMemGetInfo
		hipMalloc hipFree hipHostMalloc hipHostFree hipMemcpyHtoDAsync hipMemcpyDtoHAsync hipMemcpyDtoDAsync hipMemsetAsync
		hipStreamCreateWithFlags hipStreamDestroy hipStreamWaitEvent hipEventCreateWithFlags hipEventDestroy hipEventRecord hipEventQuery
		hipEventSynchronize hipEventElapsedTime hipModuleLoadData hipModuleUnload hipModuleGetFunction hipModuleLaunchKernel
		hipStreamBeginCapture hipStreamEndCapture hipGraphInstantiateWithFlags hipGraphDestroy hipGraphLaunch hipGraphExecDestroy`)
)

type cudalikeTap struct{ *cudalikesim.Core }

func (c cudalikeTap) Handles() int {
	l := c.Live()
	return int(l.Contexts + l.Allocations + l.HostAllocations + l.Streams + l.Events + l.Modules + l.Graphs)
}

func onCudalike(core *cudalikesim.Core, d driver.Driver, functions []string) *probe {
	p := &probe{tap: cudalikeTap{core}, driver: d, violations: core.TakeViolations}
	p.add(exhaustion, func(function string, nth int) { core.FailCall(function, nth, cudasim.OutOfMemory) }, functions...)
	p.add(loss, func(function string, nth int) { core.FailCall(function, nth, cudasim.IllegalAddress) }, functions...)
	return p
}

type metalTap struct{ *metalsim.Sim }

func (m metalTap) Handles() (count int) {
	for _, objects := range m.Live() {
		count += objects
	}
	return count
}

func onMetal(sim *metalsim.Sim) *probe {
	p := &probe{tap: metalTap{sim}, driver: sim.Driver(), violations: sim.TakeViolations}
	p.add(exhaustion, sim.FailCall, "newCommandQueueWithMaxCommandBufferCount:", "newBufferWithLength:options:")
	p.add(loss, sim.FailCall, "commandBuffer", "computeCommandEncoder", "blitCommandEncoder")
	p.add(slices.Concat(refusal, []error{gpu.ErrInvalidArgument}), sim.FailCall,
		"newLibraryWithSource:options:error:", "newLibraryWithData:error:", "newFunctionWithName:", "newComputePipelineStateWithFunction:error:")
	for _, code := range []int{metalsim.Timeout, metalsim.OutOfMemory, metalsim.DeviceRemoved} {
		p.add(loss, func(_ string, nth int) { sim.FailWork(nth, code) }, "work")
	}
	return p
}

func needRelay(t *testing.T, start func(loader string) (*relay.Relay, error), loader string) *relay.Relay {
	standin.Need(t)
	r, err := start(loader)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func onVulkan(t *testing.T) *probe {
	r := needRelay(t, relay.Vulkan, "libvulkan.so.1")
	p := &probe{tap: r, driver: vulkan.New(vulkan.Options{Library: r.Name(), CacheDir: t.TempDir()}), violations: func() []string { return nil }, compiles: true}
	// Work that could not be submitted, or waited for, leaves memory in an unknown state.
	p.add(slices.Concat(exhaustion, loss), func(function string, nth int) { r.FailCall(function, nth, relay.VulkanOutOfMemory) }, r.Functions()...)
	p.add(loss, func(function string, nth int) { r.FailCall(function, nth, relay.VulkanDeviceLost) },
		"vkCreateDevice", "vkQueueSubmit", "vkGetSemaphoreCounterValue", "vkWaitSemaphores", "vkGetQueryPoolResults")
	return p
}

func onOpenCL(t *testing.T) *probe {
	r := needRelay(t, relay.OpenCL, "libOpenCL.so.1")
	d := opencl.New(opencl.Options{Library: r.Name(), CacheDir: t.TempDir(), CompilerFlags: testenv.OpenCLFlags()})
	p := &probe{tap: r, driver: d, violations: func() []string { return nil }, compiles: true}
	p.add(slices.Concat(exhaustion, loss), func(function string, nth int) { r.FailCall(function, nth, relay.OpenCLOutOfMemory) }, r.Functions()...)
	// Drivers give this code for anything from a full device to a fault.
	p.add(slices.Concat(exhaustion, loss, refusal), func(function string, nth int) { r.FailCall(function, nth, relay.OpenCLOutOfResources) },
		"clCreateBuffer", "clEnqueueNDRangeKernel", "clEnqueueReadBuffer", "clFlush", "clWaitForEvents")
	return p
}
