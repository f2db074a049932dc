// Package cudasim is a stand-in for NVIDIA's driver, for tests alone. Package
// cuda binds it as it would the real library. It enforces the real one's rules,
// runs queued work as late as CUDA allows, and runs a kernel's CUDA C on the
// host. It never runs PTX, and a run on it is never a run on hardware.
package cudasim

import (
	"cmp"
	"embed"
	"fmt"
	"sync"
	"testing"

	"github.com/puregpu/puregpu/cuda"
	"github.com/puregpu/puregpu/internal/standin"
	"github.com/puregpu/puregpu/internal/standin/cudalikesim"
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
	// CompilerLibrary is the real NVRTC, whose results are kept in CacheDir if that is set.
	CompilerLibrary, CacheDir string
}

// Poison fills fresh device, pinned and shared memory. It is a NaN in every float type.
const Poison = 0xff

// Some of CUDA's error codes, for FailCall and FailKernel.
const (
	InvalidValue      = 1
	OutOfMemory       = 2
	NoDevice          = 100
	InvalidPTX        = 218
	IllegalAddress    = 700
	LaunchTimeout     = 702
	MisalignedAddress = 716
	LaunchFailed      = 719
	Unknown           = 999
)

// Live counts what has not been released, over all devices.
type Live = cudalikesim.Live

// Sim is one stand-in driver, which shares no state with any other. It is safe
// for concurrent use. The name of its Library serves in [cuda.Options] for both
// the driver and the runtime.
type Sim struct {
	*cudalikesim.Core
	cuda      *cuda.Driver
	expecting sync.Mutex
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
	s.CloseWith(t)
	return s
}

var build = cudalikesim.Builder(native, "libcuda.cc")

// Start starts a stand-in that lasts until Close, for a fixture that tests share.
// The first call on a machine compiles it, which takes some seconds.
func Start(options Options) (*Sim, error) {
	core, err := cudalikesim.Start(build, cudalikesim.Machine{
		Devices: options.Devices, Memory: options.Memory, Integrated: options.Integrated,
		ComputeCapability: cmp.Or(options.ComputeCapability, 90), Version: cmp.Or(options.DriverVersion, 12040),
	})
	if err != nil {
		return nil, fmt.Errorf("the CUDA stand-in: %w", err)
	}
	name := core.Library().Name
	return &Sim{Core: core, cuda: cuda.New(cuda.Options{
		Library: name, RuntimeLibrary: name, CompilerLibrary: options.CompilerLibrary, CacheDir: cmp.Or(options.CacheDir, "off"),
	})}, nil
}
