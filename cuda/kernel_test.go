package cuda_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
	"github.com/puregpu/puregpu/internal/testenv"
)

func TestTestKernelSuitsNVIDIAsTools(t *testing.T) {
	nvcc, ptxas := testenv.NeedToolFile(t, "bin/nvcc"), testenv.NeedToolFile(t, "bin/ptxas")
	r := newRig(t, newSim(t).Driver(), 0)
	compiled := filepath.Join(t.TempDir(), "add.ptx")
	for _, command := range []*exec.Cmd{
		exec.Command(ptxas, "-arch=sm_70", "-o", compiled+".cubin", "testdata/add.ptx"),
		exec.Command(nvcc, "-arch=compute_70", "-ptx", "-o", compiled, "testdata/add.cu"),
	} {
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, output)
		}
	}
	// The stand-in holds the launch to the parameters that nvcc laid out.
	ptx, err := os.ReadFile(compiled)
	check(t, err)
	add, data := r.load(cudasim.WithBuilds(addShape, addSource, string(ptx))), r.upload(counting(0, 100))
	check(t, r.stream.Launch(add, addLaunch(data, data, 2)))
	wantBytes(t, r.download(r.stream, data), counting(2, 100))
}

func TestAllSharedMemoryCanBeReserved(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		r := newRig(t, m, 0)
		p := *addProgram
		p.DynamicSharedMemory = r.Info().Capabilities.MaxSharedMemory
		add, data := r.load(&p), r.upload(counting(0, 100))
		check(t, r.stream.Launch(add, addLaunch(data, data, 2)))
		wantBytes(t, r.download(r.stream, data), counting(2, 100))
	})
}

func TestDynamicSharedMemoryReachesTheKernel(t *testing.T) {
	shape := driver.Program{GroupSize: [3]int{1, 1, 1}, Writes: []bool{true}, ArgsSize: 24, SharedMemory: 1 << 10, DynamicSharedMemory: 48 << 10}
	r := newRig(t, newSim(t).Driver(), 0)
	kernel, out := r.load(cudasim.WithSource(shape, `struct Args { long long header[3]; };
extern "C" __global__ void puregpu_kernel(char* out, Args) {
  volatile char* last = standin::dynamic_shared<char>() + 48 * 1024 - 1;
  *last = 42;
  *out = *last;
}`)), r.alloc(1)
	check(t, r.stream.Launch(kernel, &driver.Launch{Groups: [3]int{1, 1, 1}, Buffers: []driver.Range{out}, Args: make([]byte, 24)}))
	wantBytes(t, r.download(r.stream, out), []byte{42})
}

func TestLoadFailures(t *testing.T) {
	changed := func(change func(*driver.Program)) *driver.Program {
		p := *addProgram
		change(&p)
		return &p
	}
	edited := func(old, replacement string) *driver.Program {
		return cudasim.WithBuilds(addShape, addSource, strings.Replace(addPTX, old, replacement, 1))
	}
	const emptyZip = "PK\x05\x06\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	cases := []struct {
		program *driver.Program
		text    string
		want    error
	}{
		{changed(func(p *driver.Program) { p.Needs.ComputeCapability = 100 }), "add needs compute capability 10.0", driver.ErrNotSupported},
		{changed(func(p *driver.Program) { p.GroupSize[1] = 17 }), "1088 threads", driver.ErrNotSupported},
		{changed(func(p *driver.Program) { p.SharedMemory, p.DynamicSharedMemory = 1, 227<<10 }), "shared memory", driver.ErrNotSupported},
		{changed(func(p *driver.Program) { p.Writes = make([]bool, 512) }), "bytes of parameters", driver.ErrNotSupported},
		{changed(func(p *driver.Program) { p.Bundle = emptyZip }), "no kernel.ptx", driver.ErrNotSupported},
		{changed(func(p *driver.Program) { p.Bundle = "torn" }), "builds of add", driver.ErrKernelFailed},
		{edited("sm_70", "sm_100"), "stand-in: the .target does not run", driver.ErrKernelFailed},
		{edited("8.4", "9.2"), "CUDA_ERROR_UNSUPPORTED_PTX_VERSION (222)", driver.ErrKernelFailed},
		{edited("args[32]", "args[40]"), "differ in their parameters", driver.ErrKernelFailed},
		{edited(driver.EntryPoint, "other"), "loading add", driver.ErrKernelFailed},
	}
	r := newRig(t, newSim(t).Driver(), 0)
	for _, c := range cases {
		wantError(t, errorOf(r.Load(c.program)), c.text, c.want)
	}
}

func TestDeviceOutlivesPTXThatDoesNotCompile(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		r := newRig(t, m, 0)
		broken := cudasim.WithBuilds(addShape, addSource, strings.Replace(addPTX, ".target sm_70", "", 1))
		wantError(t, errorOf(r.Load(broken)), "loading add", driver.ErrKernelFailed)
		r.load(addProgram)
	})
}

func TestLaunchOfTheWrongShape(t *testing.T) {
	r := newRig(t, newSim(t).Driver(), 0)
	launch := addLaunch(driver.Range{}, driver.Range{}, 0)
	launch.Args = make([]byte, 8000)
	wantError(t, r.stream.Launch(r.load(addProgram), launch), "not 2 and 8000", driver.ErrInvalidArgument)
}
