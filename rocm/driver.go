// Package rocm runs kernels on AMD GPUs through HIP 5, 6 or 7, on Linux and
// Windows. It loads HIP's runtime and its compiler, hiprtc, at run time, and
// needs no cgo. Each kernel is compiled on first use, and kept in a cache on disk.
//
// Device addresses and stream handles pass freely to and from other users of the
// same HIP runtime. No call changes which device is current on a thread.
package rocm

import (
	"fmt"
	"sync"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/cudalike"
	"github.com/puregpu/puregpu/internal/diskcache"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/errs"
)

// Options choose the libraries. The zero value looks in the usual places.
type Options struct {
	// Library is loaded in place of libamdhip64 or amdhip64*.dll.
	Library string
	// CompilerLibrary is loaded in place of the hiprtc that belongs to Library.
	CompilerLibrary string
	// CacheDir is the folder for compiled kernels, or "off". The default is
	// $PUREGPU_CACHE, or else "puregpu" in the user's cache folder.
	CacheDir string
}

// Driver is the ROCm backend. It is safe for concurrent use.
type Driver struct {
	options Options
	start   func() (*started, error)
}

var _ driver.Driver = (*Driver)(nil)

// version is HIP's: major*10,000,000 + minor*100,000 + patch.
type version int

func (v version) major() int { return int(v) / 10_000_000 }

func (v version) minor() int { return int(v) / 100_000 % 100 }

func (v version) String() string { return fmt.Sprintf("%d.%d.%d", v.major(), v.minor(), v%100_000) }

const oldestMajor, newestMajor = 5, 7

// started is an initialised runtime that has devices, and its compiler.
type started struct {
	api      *cudalike.Library
	compiler *cudalike.Compiler
	version  version
	devices  int
}

// New returns the backend. The libraries are loaded when they are first needed.
func New(opts Options) *Driver {
	return &Driver{opts, sync.OnceValues(func() (s *started, err error) {
		dl.KeepSignalHandlers(func() { s, err = start(opts) })
		return s, unavailable(err)
	})}
}

func start(opts Options) (*started, error) {
	api, err := cudalike.Bind(opts.runtimeLibraries(thisSystem()), runtimeSymbols, explain, propertyFunctions...)
	if err != nil {
		return nil, err
	}
	if err := api.Call(cudalike.Init, 0); err != nil {
		return nil, err
	}
	number, err := api.Ask(hipRuntimeGetVersion)
	if err != nil {
		return nil, err
	}
	s := &started{api: api, version: version(number)}
	if major := s.version.major(); major < oldestMajor || major > newestMajor {
		return nil, fmt.Errorf("%w: %s is HIP %s, and %d to %d is needed", driver.ErrBackendNotAvail, api.Name, s.version, oldestMajor, newestMajor)
	}
	if s.devices, err = api.Ask(cudalike.DeviceGetCount); err != nil {
		return nil, err
	} else if s.devices <= 0 {
		return nil, fmt.Errorf("%w: %s", driver.ErrBackendNotAvail, startAdvice[errNoDevice])
	}
	names := opts.compilerLibraries(thisSystem(), api.Name, s.version)
	// hiprtc's own version stays the same from one release to the next.
	if s.compiler, err = cudalike.BindCompiler(names, compilerSymbols, s.version.String(), diskcache.Open(opts.CacheDir)); err != nil {
		return nil, fmt.Errorf("%w; HIP %s needs its compiler, hiprtc: install %s", err, s.version, install)
	}
	return s, nil
}

const install = "ROCm's HIP runtime with hiprtc on Linux, or AMD's HIP SDK on Windows, release 5 to 7"

// made returns d or, in place of a nil or zero driver, one that never starts.
func (d *Driver) made() *Driver {
	if d == nil || d.start == nil {
		return &Driver{start: errs.NoDriver[*started]}
	}
	return d
}

// Backend returns [driver.ROCm].
func (*Driver) Backend() driver.Backend { return driver.ROCm }

// Requirements names HIP's runtime and what provides it.
func (d *Driver) Requirements() driver.Requirements {
	return driver.Requirements{Libraries: d.made().options.runtimeLibraries(thisSystem()), Install: install}
}

// Devices lists the visible GPUs.
func (d *Driver) Devices() ([]driver.Info, error) {
	s, err := d.made().start()
	if err != nil {
		return nil, err
	}
	infos := make([]driver.Info, s.devices)
	for index := range infos {
		if infos[index], _, err = s.describe(index); err != nil {
			return nil, unavailable(err)
		}
	}
	return infos, nil
}

// Open opens a device. The result also implements [driver.MemoryWrapper],
// [driver.StreamWrapper] and, from HIP 6 on, [driver.GraphRecorder].
func (d *Driver) Open(index int) (driver.Device, error) {
	s, err := d.made().start()
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= s.devices {
		return nil, fmt.Errorf("%w: there is no ROCm device %d among the %d visible", driver.ErrBackendNotAvail, index, s.devices)
	}
	info, target, err := s.describe(index)
	if err != nil {
		return nil, unavailable(err)
	}
	context := &cudalike.Context{API: s.api, Switcher: &switcher{s.api, index}}
	opened := &device{cudalike.Device{Context: context, Facts: info, EndOfOptions: launchParamEnd}, s, target}
	if s.version.major() == 5 { // a capture there may run some commands in place of recording them
		return opened, nil
	}
	return graphDevice{opened}, nil
}
