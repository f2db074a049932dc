package kernelc_test

import (
	"testing"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/cuda"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernelc"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
	"github.com/puregpu/puregpu/internal/standin/hipsim"
	"github.com/puregpu/puregpu/internal/testenv"
	"github.com/puregpu/puregpu/metal"
	"github.com/puregpu/puregpu/opencl"
	"github.com/puregpu/puregpu/rocm"
	"github.com/puregpu/puregpu/vulkan"
	"github.com/puregpu/puregpu/webgpu"
)

// target is one way to run a translation. A new language needs only an entry in targets.
type target struct {
	name string
	// start ends the test if the target does not run here.
	start func(t *testing.T) driver.Driver
	// build makes a fresh translation loadable.
	build func(t *testing.T, translation *kernelc.Translation) *driver.Program

	lacksFloat64 bool
	// slow marks a target that takes seconds to compile a random program, and so runs fewer.
	slow bool
}

var asGo = target{name: "cpu", start: func(*testing.T) driver.Driver { return cpu.New() }}

var targets = []target{
	{
		name:  "vulkan",
		start: func(t *testing.T) driver.Driver { return backend(t, vulkan.New(vulkan.Options{CacheDir: "off"})) },
		build: compiledBy("glslangValidator", driver.SPIRV),
	},
	{
		name:  "cuda",
		start: func(t *testing.T) driver.Driver { return backend(t, cuda.New(cuda.Options{})) },
		build: compiledBy("nvcc", driver.PTX),
	},
	{
		name: "opencl",
		start: func(t *testing.T) driver.Driver {
			return backend(t, opencl.New(opencl.Options{CacheDir: "off", CompilerFlags: testenv.OpenCLFlags()}))
		},
		build: compiledBy("go", driver.OpenCLC), // the driver is its compiler
		slow:  true,
	},
	webGPUTarget("webgpu", webgpu.Options{}),
	webGPUTarget("webgpu-baseline", webgpu.Options{Baseline: true}),
	{
		name:  "cuda-standin",
		start: func(t *testing.T) driver.Driver { return cudasim.New(t).Driver() },
		build: func(_ *testing.T, translation *kernelc.Translation) *driver.Program {
			return cudasim.WithSource(translation.Program, string(translation.Sources[driver.CUDASource]))
		},
	},
	{
		name:         "metal",
		start:        func(t *testing.T) driver.Driver { return backend(t, metal.New(metal.Options{})) },
		build:        compiledBy("go", driver.MSL), // the driver is its compiler
		lacksFloat64: true,
	},
	{name: "metal-standin", start: startMetalStandIn, build: checkedMSL, lacksFloat64: true},
	{
		name:  "rocm",
		start: func(t *testing.T) driver.Driver { return backend(t, rocm.New(rocm.Options{CacheDir: "off"})) },
		build: compiledBy("go", driver.CUDASource), // the driver is its compiler
	},
	inWebAssembly,
	rocmStandIn("rocm-standin", hipsim.Options{OwnBuilds: testenv.Named("rocm-standin")}),
	rocmStandIn("rocm-standin-wave32", hipsim.Options{WaveSize: 32}),
}

func rocmStandIn(name string, options hipsim.Options) target {
	return target{name: name, build: compiledBy("go", driver.CUDASource), start: func(t *testing.T) driver.Driver {
		testenv.NeedSelected(t, "rocm-standin")
		return hipsim.New(t, options).Driver()
	}}
}

func webGPUTarget(name string, options webgpu.Options) target {
	options.Library = testenv.WebGPULibrary()
	d := webgpu.New(options)
	return target{name: name, lacksFloat64: options.Baseline, slow: true, build: compiledBy("go", driver.WGSL), start: func(t *testing.T) driver.Driver {
		if options.Baseline && !testenv.Required(name) {
			t.Skip("it runs only where it is asked for")
		}
		_, err := d.Devices()
		testenv.NeedBackend(t, name, err)
		return d
	}}
}

func backend(t *testing.T, d driver.Driver) driver.Driver {
	_, err := d.Devices()
	testenv.NeedBackend(t, d.Backend().String(), err)
	return d
}

func compiledBy(tool string, format driver.Format) func(*testing.T, *kernelc.Translation) *driver.Program {
	return func(t *testing.T, translation *kernelc.Translation) *driver.Program {
		testenv.NeedTool(t, tool)
		builds, err := translation.Compile(t.Context(), format)
		check(t, err)
		bundle, err := builds.Bundle()
		check(t, err)
		program := translation.Program
		program.Bundle = string(bundle)
		return &program
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, d driver.Driver) device.Queue {
	t.Helper()
	opened, err := device.Open(d, 0, device.Options{})
	check(t, err)
	t.Cleanup(func() {
		if err := opened.Close(); err != nil {
			t.Error(err)
		}
	})
	return opened.Queue()
}

func onEach(t *testing.T, list []target, test func(t *testing.T, q device.Queue)) {
	t.Parallel()
	for _, target := range list {
		t.Run(target.name, func(t *testing.T) { test(t, open(t, target.start(t))) })
	}
}

// everywhere runs a test that knows its answers, as Go and on each target.
func everywhere(t *testing.T, test func(t *testing.T, q device.Queue)) {
	onEach(t, append([]target{asGo}, targets...), test)
}

// needKernel skips a device that lacks float64 or subgroups.
func needKernel(t *testing.T, q device.Queue, k *device.Kernel) {
	if !q.Device().Supports(k) {
		t.Skipf("%s lacks what %s needs", q.Device().Info(), k.Describe().Name)
	}
}

func upload[T any](t *testing.T, q device.Queue, values []T) device.Slice[T] {
	t.Helper()
	buffer, err := q.NewBuffer(len(device.Bytes(values)))
	check(t, err)
	check(t, q.Write(buffer.Span(), device.Bytes(values)))
	return device.Slice[T](buffer.Span())
}

func zeroed[T any](t *testing.T, q device.Queue, count int) device.Slice[T] {
	t.Helper()
	return upload(t, q, make([]T, count))
}

func download[T any](t *testing.T, q device.Queue, from device.Slice[T]) []T {
	t.Helper()
	values := make([]T, from.Len())
	check(t, q.Read(device.Bytes(values), from.Span()))
	return values
}

func expectSame[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%d %s, want %d and at least one", len(got), what, len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("%s[%d] = %+v, want %+v", what, i, got[i], want[i])
			return
		}
	}
}
