// Package cudasim is a stand-in for NVIDIA's driver, for tests alone. Package
// cuda binds it as it would the real library. It enforces the real one's rules,
// runs queued work as late as CUDA allows, and runs a kernel's CUDA C on the
// host. It never runs PTX, and a run on it is never a run on hardware.
package cudasim

import (
	"cmp"
	"embed"
	"fmt"
	"maps"
	"structs"
	"sync"
	"testing"
	"unsafe"

	"github.com/puregpu/puregpu/cuda"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/standin"
)

//go:embed native
var native embed.FS

// Options describe the pretended machine. A zero field takes its default.
type Options struct {
	Devices           int // 1
	ComputeCapability int // major*10 + minor; 90
	DriverVersion     int // major*1000 + minor*10; 12040
	Memory            int // bytes on each device, and in one pinned allocation; 4 GiB
	Integrated        bool
}

// config is Config in native/state.h.
type config struct {
	_                                                             structs.HostLayout
	devices, computeCapability, driverVersion, memory, integrated int64
	execute                                                       dl.Proc
}

// Sim is one stand-in driver, which shares no state with any other. It is safe
// for concurrent use.
type Sim struct {
	library *dl.Library
	cuda    *cuda.Driver
}

// New starts a stand-in, with at most one Options, that lasts until the test
// ends. The test is skipped where none can be built, and fails if it leaves
// violations that it has not taken.
func New(t testing.TB, options ...Options) *Sim {
	t.Helper()
	standin.Need(t)
	s, err := Start(cmp.Or(options...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.Close()
		for _, violation := range s.TakeViolations() {
			t.Errorf("CUDA stand-in: %s", violation)
		}
	})
	return s
}

var build = sync.OnceValues(func() (string, error) {
	sources, err := standin.ReadSources(native, "native")
	if err != nil {
		return "", err
	}
	header, err := standin.Header()
	if err != nil {
		return "", err
	}
	maps.Copy(sources, header)
	return standin.Build(sources, "-O1", "-pthread", "libcuda.cc")
})

// Start starts a stand-in that lasts until Close, for a fixture that tests share.
// The first call on a machine compiles it, which takes some seconds.
func Start(options Options) (*Sim, error) {
	if min(options.Devices, options.ComputeCapability, options.DriverVersion, options.Memory) < 0 {
		return nil, fmt.Errorf("the CUDA stand-in's options must not be negative: %+v", options)
	}
	path, err := build()
	if err != nil {
		return nil, fmt.Errorf("building the CUDA stand-in: %w", err)
	}
	execute, err := standin.Executor()
	if err != nil {
		return nil, fmt.Errorf("building the kernel executor: %w", err)
	}
	library, err := standin.OpenCopy(path)
	if err != nil {
		return nil, fmt.Errorf("loading the CUDA stand-in: %w", err)
	}
	settings := &config{
		devices:           int64(cmp.Or(options.Devices, 1)),
		computeCapability: int64(cmp.Or(options.ComputeCapability, 90)),
		driverVersion:     int64(cmp.Or(options.DriverVersion, 12040)),
		memory:            cmp.Or(int64(options.Memory), 4<<30),
		execute:           execute,
	}
	if options.Integrated {
		settings.integrated = 1
	}
	library.Lookup("cudasim_start").Call(uintptr(unsafe.Pointer(settings)))
	return &Sim{library, cuda.New(cuda.Options{DriverLibrary: library.Name, RuntimeLibrary: library.Name})}, nil
}

// Close discards queued work and frees device memory. Later driver calls report
// a lost device, while counters and violations stay readable.
func (s *Sim) Close() { s.library.Lookup("cudasim_stop").Call() }

// Library returns the stand-in for calls that bypass package cuda. Its Name
// serves in [cuda.Options] for both the driver and the runtime.
func (s *Sim) Library() *dl.Library { return s.library }

func cString(text string) *byte { return &append([]byte(text), 0)[0] }
