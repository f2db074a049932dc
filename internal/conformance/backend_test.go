package conformance

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/cuda"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
	"github.com/puregpu/puregpu/internal/standin/hipsim"
	"github.com/puregpu/puregpu/internal/testenv"
	"github.com/puregpu/puregpu/opencl"
	"github.com/puregpu/puregpu/rocm"
	"github.com/puregpu/puregpu/vulkan"
	"github.com/puregpu/puregpu/webgpu"
)

// backend is a driver under test, with one session that tests share so that kernels load once.
type backend struct {
	name    string
	driver  func() (driver.Driver, error)
	session func() (*gpu.Session, error)
	// complaints returns, once each, what a validation layer or a stand-in objected to.
	complaints func() []string
}

var (
	backends = []*backend{
		newBackend("cpu", func(*backend) (driver.Driver, error) { return cpu.New(), nil }),
		newBackend("cuda", func(*backend) (driver.Driver, error) { return cuda.New(cuda.Options{}), nil }),
		newBackend("vulkan", validatedVulkan),
		newBackend("opencl", func(*backend) (driver.Driver, error) {
			return opencl.New(opencl.Options{CacheDir: "off", CompilerFlags: testenv.OpenCLFlags()}), nil
		}),
		newBackend("rocm", func(*backend) (driver.Driver, error) { return rocm.New(rocm.Options{}), nil }),
		newBackend("webgpu", startWebGPU),
		newBackend("webgpu-baseline", startWebGPU),
		newBackend(standIn, cudaStandIn),
		newBackend("rocm-standin", rocmStandIn),
	}
	atExit []func() error
)

const standIn = "cuda-standin"

func newBackend(name string, start func(*backend) (driver.Driver, error)) *backend {
	b := &backend{name: name, complaints: func() []string { return nil }}
	b.driver = sync.OnceValues(func() (driver.Driver, error) { return start(b) })
	b.session = sync.OnceValues(func() (*gpu.Session, error) {
		d, err := b.driver()
		if err != nil {
			return nil, err
		}
		s, err := gpu.NewSession(gpu.WithDriver(d))
		atExit = append(atExit, func() error {
			if err := s.Close(); err != nil || len(b.complaints()) > 0 {
				return fmt.Errorf("%s did not close cleanly: %w", name, err)
			}
			return nil
		})
		return s, err
	})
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
	for _, finish := range atExit {
		if err := finish(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			code = 1
		}
	}
	os.Exit(code)
}

// rig is one test on one backend. Its session closes what the test makes.
type rig struct {
	*testing.T
	backend *backend
	s       *gpu.Session
	ops     gpu.TensorOps
	random  *rand.Rand
}

// onEveryBackend runs test as a subtest for each backend, and fails one that leaks device memory.
func onEveryBackend(t *testing.T, test func(r *rig)) {
	for _, b := range backends {
		t.Run(b.name, func(t *testing.T) {
			testenv.NeedSelected(t, b.name)
			s, err := b.session()
			testenv.NeedBackend(t, b.name, err)
			(&rig{T: t, backend: b, s: s}).scoped(t, test)
		})
	}
}

// beyondTheSample is onEveryBackend for a test that an emulated device runs only in
// the full tier, because it would spend most of its time compiling kernels.
func beyondTheSample(t *testing.T, test func(r *rig)) {
	onEveryBackend(t, func(r *rig) {
		r.needFullTier()
		test(r)
	})
}

func (r *rig) needFullTier() {
	if r.emulated() && !r.full() {
		r.Skipf("an emulated device runs it with PUREGPU_BACKENDS=%s", r.backend.name)
	}
}

func (r *rig) scoped(t *testing.T, test func(r *rig)) {
	before := r.s.Stats().BytesInUse
	defer func() {
		if err := r.s.Sync(); err != nil {
			t.Errorf("a failure was left on the stream: %v", err)
		}
		if after := r.s.Stats().BytesInUse; after > before {
			t.Errorf("%d bytes of device memory leaked", after-before)
		}
		for _, complaint := range r.backend.complaints() {
			t.Error(complaint)
		}
	}()
	err := r.s.Scope(func(s *gpu.Session) error {
		test(&rig{t, r.backend, s, s.Tensor(), rand.New(rand.NewPCG(1, 2))})
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

// run is T.Run with a scope of its own.
func (r *rig) run(name string, test func(r *rig)) {
	r.Run(name, func(t *testing.T) { r.scoped(t, test) })
}

// full reports whether the backend gets every case, and not a sample.
func (r *rig) full() bool { return r.backend.name == "cpu" || testenv.Named(r.backend.name) }

// emulated reports a device that is too slow for large cases.
func (r *rig) emulated() bool { return r.s.Device().IsSoftware }

// rounds returns how many random cases to run, of the given number for a full run.
func (r *rig) rounds(full int) int {
	if r.full() {
		return full
	}
	return max(full/8, 1)
}

// types returns the element types to try. A sample has only the first, since each
// further kernel takes an emulated device seconds to compile.
func (r *rig) types(candidates ...gpu.DType) (types []gpu.DType) {
	for _, t := range candidates {
		if (r.full() || types == nil) && (t != gpu.Float64 || r.s.Device().Capabilities.Float64) {
			types = append(types, t)
		}
	}
	return types
}

// fresh opens a session of its own on the backend.
func (r *rig) fresh(options ...gpu.Option) *gpu.Session {
	r.Helper()
	d, err := r.backend.driver()
	r.ok(err)
	s, err := gpu.NewSession(append([]gpu.Option{gpu.WithDriver(d)}, options...)...)
	r.ok(err)
	r.Cleanup(func() { r.ok(s.Close()) })
	return s
}

func (r *rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// must returns the tensor of a call that has to succeed.
func (r *rig) must(t *gpu.Tensor, err error) *gpu.Tensor {
	r.Helper()
	r.ok(err)
	return t
}

// fails checks that err is a *gpu.Error of op that wraps want and mentions each of the details.
func (r *rig) fails(err error, op string, want error, details ...string) {
	r.Helper()
	named, ok := errors.AsType[*gpu.Error](err)
	if !ok || !errors.Is(err, want) || named.Op != op {
		r.Errorf("got the error %v, want %q from %s", err, want, op)
		return
	}
	for _, detail := range details {
		if !strings.Contains(err.Error(), detail) {
			r.Errorf("the error %q does not mention %q", err, detail)
		}
	}
}

// errOf drops the value of a call that has to fail.
func errOf[T any](_ T, err error) error { return err }
