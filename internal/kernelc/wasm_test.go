package kernelc_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernelc"
	"github.com/puregpu/puregpu/internal/kernelc/testdata/edges"
	"github.com/puregpu/puregpu/internal/sandbox"
	"github.com/puregpu/puregpu/internal/testenv"
	"github.com/puregpu/puregpu/kernels/simt"
)

var inWebAssembly = target{
	name: "wasm",
	start: func(t *testing.T) driver.Driver {
		testenv.NeedSelected(t, "cpu")
		testenv.NeedTool(t, "clang-19")
		testenv.NeedTool(t, "wasm-ld-19")
		return wasmDriver{cpu.New()}
	},
	build: func(t *testing.T, translation *kernelc.Translation) *driver.Program {
		program, err := sandboxed(translation)
		check(t, err)
		return program
	},
}

func sandboxed(translation *kernelc.Translation) (*driver.Program, error) {
	code, stack, err := translation.CompileWebAssembly(context.Background())
	program := translation.Program
	program.Sandbox = sandbox.Module{
		Name: program.Name, Code: code, Stack: stack, Writes: program.Writes, MemoryLimit: sandbox.MaxMemory, CacheDir: "off",
	}.Open
	return &program, err
}

// sandboxedKernels compiles each test kernel when it is first asked for, since bundles hold no WebAssembly.
var sandboxedKernels = sync.OnceValues(func() (map[string]func() (*driver.Program, error), error) {
	kernels := map[string]func() (*driver.Program, error){}
	for pattern, options := range map[string]kernelc.Options{"./testkernels": {}, "./testkernels/checked": {Checked: true}} {
		packages, err := kernelc.Packages(".", options, pattern)
		if err != nil {
			return nil, err
		}
		for _, translation := range packages[0].Translations {
			kernels[translation.Program.Name] = sync.OnceValues(func() (*driver.Program, error) { return sandboxed(translation) })
		}
	}
	return kernels, nil
})

// wasmDriver is the CPU with every kernel's WebAssembly in place of its Go.
type wasmDriver struct{ driver.Driver }

func (d wasmDriver) Open(index int) (driver.Device, error) {
	opened, err := d.Driver.Open(index)
	return wasmDevice{opened}, err
}

type wasmDevice struct{ driver.Device }

func (d wasmDevice) Load(p *driver.Program) (driver.Kernel, error) {
	if p.Host != nil {
		kernels, err := sandboxedKernels()
		if err != nil {
			return nil, err
		}
		if kernels[p.Name] == nil {
			return nil, fmt.Errorf("%s is not a test kernel", p.Name)
		}
		if p, err = kernels[p.Name](); err != nil {
			return nil, err
		}
	}
	return d.Device.Load(p)
}

func TestInteriorGroupsMatchGo(t *testing.T) {
	t.Parallel()
	q := open(t, inWebAssembly.start(t))
	packages, err := kernelc.Packages(".", kernelc.Options{}, "./testdata/edges")
	check(t, err)
	translation := packages[0].Translations[0]
	f, err := device.NewFunction(*inWebAssembly.build(t, translation), translation.Describe())
	check(t, err)
	for count := 36; count < 52; count++ {
		for limit := 30; limit < 56; limit++ {
			src, want := randomValues[int32](count), make([]int64, 2*64)
			grid := simt.Grid{Groups: [3]int{8}, GroupSize: translation.GroupSize}
			check(t, grid.Run(func(thread *simt.Thread) { edges.Edges(thread, want, src, limit, 34) }))
			got := zeroed[int64](t, q, len(want))
			check(t, q.Call(f, device.Groups(8), got.Span(), upload(t, q, src).Span(), limit, 34))
			expectSame(t, fmt.Sprintf("results for %d and %d", count, limit), download(t, q, got), want)
		}
	}
}
