// Package cuda runs kernels on NVIDIA GPUs of compute capability 7.0 and newer.
// It loads the driver's library at run time, and needs neither cgo nor the CUDA
// toolkit. The driver must support CUDA 12.4, as release 550 and later do.
//
// Devices use the primary context, as the CUDA runtime and the libraries built
// on it do, so device addresses and stream handles pass freely between them;
// see [Runtime]. No call changes which context is current on a thread.
//
// A kernel that faults ends the context for the whole process. From then on
// work fails with both [driver.ErrDeviceLost] and [driver.ErrKernelFailed],
// while releasing objects still succeeds.
package cuda

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/cudalike"
	"github.com/puregpu/puregpu/internal/diskcache"
	"github.com/puregpu/puregpu/internal/errs"
)

const (
	minComputeCapability = 70
	// minDriverVersion is the first that compiles PTX 8.4, which the kernels are built as.
	minDriverVersion Version = 12040
)

// Version is a CUDA version as NVIDIA encodes it: major*1000 + minor*10.
type Version int

// String returns the version as "12.4".
func (v Version) String() string { return fmt.Sprintf("%d.%d", v.major(), v%1000/10) }

func (v Version) major() int { return int(v) / 1000 }

// Options choose the libraries. The zero value looks in the usual places.
type Options struct {
	// Library is loaded in place of libcuda.so.1 or nvcuda.dll.
	Library string
	// RuntimeLibrary is loaded in place of libcudart or cudart64_*.dll. NVIDIA's
	// runtime finds the driver by itself, whatever Library says.
	RuntimeLibrary string
	// CompilerLibrary is loaded in place of NVRTC, which only CUDA C without PTX needs.
	CompilerLibrary string
	// CacheDir is the folder for what NVRTC compiles, or "off". The default is
	// $PUREGPU_CACHE, or else "puregpu" in the user's cache folder.
	CacheDir string
}

// Driver is the CUDA backend. It is safe for concurrent use.
type Driver struct {
	options      Options
	start        func() (*started, error)
	bindRuntime  func() (*cudalike.Library, error)
	bindCompiler func() (*compiler, error)
}

var _ driver.Driver = (*Driver)(nil)

// started is an initialised driver library.
type started struct {
	api     *cudalike.Library
	version Version
}

// New returns the backend. Each library is loaded when it is first needed.
func New(opts Options) *Driver {
	d := &Driver{options: opts}
	d.start = sync.OnceValues(func() (*started, error) { return start(opts.driverLibraries()) })
	d.bindRuntime = sync.OnceValues(func() (*cudalike.Library, error) {
		return cudalike.Bind(toolkitLibraries(opts.RuntimeLibrary, runtimeReleases, d.version()), runtimeSymbols, explainRuntime)
	})
	d.bindCompiler = sync.OnceValues(func() (*compiler, error) {
		return bindCompiler(toolkitLibraries(opts.CompilerLibrary, compilerReleases, d.version()), diskcache.Open(opts.CacheDir))
	})
	return d
}

// version returns the driver's version, or 0 if it does not start.
func (d *Driver) version() Version {
	if s, err := d.start(); err == nil {
		return s.version
	}
	return 0
}

func start(names []string) (*started, error) {
	api, err := cudalike.Bind(names, driverSymbols, explainDriver, cuFuncGetParamInfo)
	if err != nil {
		return nil, err
	}
	if err := api.Call(cudalike.Init, 0); err != nil {
		return nil, unavailable(err)
	}
	var version int32
	if err := api.Call(cuDriverGetVersion, uintptr(unsafe.Pointer(&version))); err != nil {
		return nil, unavailable(err)
	}
	return &started{api, Version(version)}, nil
}

// made returns d or, in place of a nil or zero driver, one that never starts.
func (d *Driver) made() *Driver {
	if d == nil || d.start == nil {
		return &Driver{start: errs.NoDriver[*started], bindRuntime: errs.NoDriver[*cudalike.Library]}
	}
	return d
}

// Backend returns [driver.CUDA].
func (*Driver) Backend() driver.Backend { return driver.CUDA }

// Requirements names the driver's library and what provides it.
func (d *Driver) Requirements() driver.Requirements {
	return driver.Requirements{
		Libraries: d.made().options.driverLibraries(),
		Install:   "NVIDIA's driver for Linux or Windows, release 550 or later; the CUDA toolkit is not needed",
	}
}

// Devices lists the visible GPUs, including any that Open refuses as too old.
func (d *Driver) Devices() ([]driver.Info, error) {
	s, err := d.made().start()
	if err != nil {
		return nil, err
	}
	count, err := s.deviceCount()
	if err != nil {
		return nil, err
	}
	infos := make([]driver.Info, count)
	for index := range infos {
		if infos[index], err = s.deviceInfo(index); err != nil {
			return nil, err
		}
	}
	return infos, nil
}

// Open retains the primary context of a device. The result also implements
// [driver.MemoryWrapper] and [driver.StreamWrapper].
func (d *Driver) Open(index int) (driver.Device, error) {
	s, info, err := d.find(index)
	if err != nil {
		return nil, err
	}
	if capability := info.Capabilities.ComputeCapability; capability < minComputeCapability {
		return nil, fmt.Errorf("%w: %s has compute capability %s, and %s or newer is needed",
			driver.ErrBackendNotAvail, info.Name, capabilityString(capability), capabilityString(minComputeCapability))
	}
	if s.version < minDriverVersion {
		return nil, fmt.Errorf("%w: the NVIDIA driver supports CUDA %s, and %s is needed; update it to release 550 or later",
			driver.ErrBackendNotAvail, s.version, minDriverVersion)
	}
	context, err := retainContext(s.api, index)
	if err != nil {
		return nil, unavailable(err)
	}
	return &device{cudalike.Device{Context: &context.Context, Facts: info, EndOfOptions: launchParamEnd}, context, d.bindCompiler}, nil
}

// find starts the driver and describes one device.
func (d *Driver) find(index int) (*started, driver.Info, error) {
	s, err := d.made().start()
	if err != nil {
		return nil, driver.Info{}, err
	}
	count, err := s.deviceCount()
	if err != nil {
		return nil, driver.Info{}, err
	}
	if index < 0 || index >= count {
		return nil, driver.Info{}, fmt.Errorf("%w: there is no CUDA device %d among the %d visible",
			driver.ErrBackendNotAvail, index, count)
	}
	info, err := s.deviceInfo(index)
	return s, info, err
}
