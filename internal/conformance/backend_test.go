package conformance

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/cuda"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
	"github.com/puregpu/puregpu/internal/standin/hipsim"
	"github.com/puregpu/puregpu/internal/testenv"
	"github.com/puregpu/puregpu/metal"
	"github.com/puregpu/puregpu/opencl"
	"github.com/puregpu/puregpu/rocm"
	"github.com/puregpu/puregpu/vulkan"
	"github.com/puregpu/puregpu/webgpu"
)

func init() {
	backends = []*backend{
		newBackend("cpu", func(*backend) (driver.Driver, error) { return cpu.New(), nil }),
		newBackend("cuda", func(*backend) (driver.Driver, error) { return cuda.New(cuda.Options{}), nil }),
		newBackend("vulkan", validatedVulkan),
		openCLBackend(),
		newBackend("metal", func(*backend) (driver.Driver, error) { return metal.New(metal.Options{}), nil }),
		newBackend("rocm", func(*backend) (driver.Driver, error) { return rocm.New(rocm.Options{}), nil }),
		newBackend("webgpu", startWebGPU),
		newBackend("webgpu-baseline", startWebGPU),
		newBackend(standIn, cudaStandIn),
		newBackend("rocm-standin", rocmStandIn),
		newBackend("metal-standin", metalStandIn),
	}
}

const standIn = "cuda-standin"

func openCLBackend() *backend {
	with := func(flags string) *backend {
		return newBackend("opencl", func(*backend) (driver.Driver, error) {
			return opencl.New(opencl.Options{CacheDir: "off", CompilerFlags: flags}), nil
		})
	}
	b := with(testenv.OpenCLFlags())
	b.optimized = with("")
	return b
}

// validatedVulkan switches the validation layer on where the project's tools are installed.
func validatedVulkan(b *backend) (driver.Driver, error) {
	tools := os.Getenv("PUREGPU_TOOLS")
	if tools == "" {
		return vulkan.New(vulkan.Options{}), nil
	}
	var mu sync.Mutex
	var messages []string
	b.complaints = func() (taken []string) {
		mu.Lock()
		defer mu.Unlock()
		taken, messages = messages, nil
		return taken
	}
	return vulkan.New(vulkan.Options{Library: filepath.Join(tools, "lib", "libvulkan.so.1"), Validate: func(message string) {
		mu.Lock()
		defer mu.Unlock()
		messages = append(messages, message)
	}}), nil
}

func startWebGPU(b *backend) (driver.Driver, error) {
	baseline := b.name != "webgpu"
	if baseline && !testenv.Required(b.name) {
		return nil, errors.New("it runs only where it is asked for")
	}
	return webgpu.New(webgpu.Options{Library: testenv.WebGPULibrary(), Baseline: baseline}), nil
}

func cudaStandIn(b *backend) (driver.Driver, error) {
	sim, err := cudasim.Start(cudasim.Options{})
	if err != nil {
		return nil, err
	}
	b.complaints = sim.TakeViolations
	return sim.Driver(), nil
}

func rocmStandIn(b *backend) (driver.Driver, error) {
	sim, err := hipsim.Start(hipsim.Options{})
	if err != nil {
		return nil, err
	}
	b.complaints = sim.TakeViolations
	return sim.Driver(), nil
}

func TestMain(m *testing.M) {
	code := m.Run()
	for _, b := range backends {
		if err := b.close(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			code = 1
		}
	}
	os.Exit(code)
}

func TestSuite(t *testing.T) { runSuite(t) }

func TestVectors(t *testing.T) { runVectors(t) }
