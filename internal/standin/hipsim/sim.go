// Package hipsim is a stand-in for HIP's runtime and hiprtc, for tests alone.
// Package rocm binds it as it would the real libraries. It enforces their rules,
// runs queued work as late as HIP allows, and runs a kernel's source on the host.
// It never runs AMD's machine code, and a run on it is never a run on hardware.
package hipsim

import (
	"cmp"
	"embed"
	"fmt"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin"
	"github.com/puregpu/puregpu/internal/standin/cudalikesim"
	"github.com/puregpu/puregpu/rocm"
)

//go:embed native
var native embed.FS

var build = cudalikesim.Builder(native, "libamdhip64.cc")

// Options describe the pretended machine. A zero field takes its default.
type Options struct {
	Devices    int // 1
	WaveSize   int // 64, as a gfx90a; or 32, as a gfx1100
	Version    int // major*10,000,000 + minor*100,000 + patch; 6.3
	Memory     int // bytes on each device, and in one pinned allocation; 4 GiB
	Integrated bool
	// OwnBuilds compiles every translated kernel behind the backend's prelude. By
	// default, one without subgroups shares its host build with the CUDA stand-in.
	OwnBuilds bool
	// CacheDir keeps code objects, which are good for this process alone; "off".
	CacheDir string
}

// Sim is one stand-in, which shares no state with any other. It is safe for concurrent use.
type Sim struct {
	*cudalikesim.Core
	cacheDir string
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

// Start starts a stand-in that lasts until Close, for a fixture that tests share.
func Start(options Options) (*Sim, error) {
	core, err := cudalikesim.Start(build, cudalikesim.Machine{
		Devices: options.Devices, Memory: options.Memory, Integrated: options.Integrated,
		WaveSize: cmp.Or(options.WaveSize, 64), Version: cmp.Or(options.Version, 60_300_000),
	})
	if err != nil {
		return nil, fmt.Errorf("the HIP stand-in: %w", err)
	}
	core.Library().Lookup("sim_set_compiler").Call(compilers()[options.OwnBuilds])
	return &Sim{core, cmp.Or(options.CacheDir, "off")}, nil
}

// LivePrograms counts hiprtc's programs that have not been destroyed.
func (s *Sim) LivePrograms() int { return int(s.Library().Lookup("sim_live_programs").Call()) }

// Options returns what binds package rocm to the stand-in.
func (s *Sim) Options() rocm.Options {
	return rocm.Options{Library: s.Library().Name, CompilerLibrary: s.Library().Name, CacheDir: s.cacheDir}
}

// Driver returns package rocm bound to the stand-in, with its devices marked as software.
func (s *Sim) Driver() driver.Driver { return simDriver{rocm.New(s.Options())} }

type simDriver struct{ driver.Driver }

func (d simDriver) Devices() ([]driver.Info, error) {
	infos, err := d.Driver.Devices()
	for i := range infos {
		infos[i] = cudalikesim.AsSoftware(infos[i])
	}
	return infos, err
}

func (d simDriver) Open(index int) (driver.Device, error) {
	opened, err := d.Driver.Open(index)
	if err != nil {
		return nil, err
	}
	device := simDevice{opened.(hipDevice)}
	if recorder, ok := opened.(driver.GraphRecorder); ok {
		return graphDevice{device, recorder}, nil
	}
	return device, nil
}

type hipDevice interface {
	driver.Device
	driver.MemoryWrapper
	driver.StreamWrapper
}

type simDevice struct{ hipDevice }

func (d simDevice) Info() driver.Info { return cudalikesim.AsSoftware(d.hipDevice.Info()) }

type graphDevice struct {
	simDevice
	driver.GraphRecorder
}
