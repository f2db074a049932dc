// Package webgpu is the backend for wgpu-native 27, which reaches Vulkan, Metal and
// Direct3D 12. It binds the library at run time, and compiles each kernel's
// embedded WGSL on first use.
package webgpu

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"sync"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/adapters"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/errs"
)

// majorVersion is the one release series whose structs and constants abi.go has.
const majorVersion = 27

// Options configures a Driver. The zero value is the usual case.
type Options struct {
	// Library is the name or path of wgpu-native, in place of the system's.
	Library string
	// Baseline keeps to what every WebGPU device has: no optional feature, and
	// the default limits. Kernels then emulate 64-bit integers and subgroups.
	Baseline bool
	// TotalMemory is the bytes that a device is taken to have, which WebGPU does
	// not tell. It sizes the memory pool and bounds one host buffer. The default is 4 GiB.
	TotalMemory uint64
}

// Driver implements driver.Driver for WebGPU.
type Driver struct {
	options  Options
	adapters func() ([]*adapter, error)
}

// New returns a driver, which loads nothing until it is asked for a device.
func New(options Options) *Driver {
	d := &Driver{options: options}
	d.adapters = sync.OnceValues(func() (adapters []*adapter, err error) {
		dl.KeepSignalHandlers(func() { adapters, err = d.load() })
		if err != nil {
			return nil, fmt.Errorf("%w: %w", driver.ErrBackendNotAvail, err)
		}
		return adapters, nil
	})
	return d
}

// made returns d or, in place of a nil or zero driver, one that never starts.
func (d *Driver) made() *Driver {
	if d == nil || d.adapters == nil {
		return &Driver{adapters: errs.NoDriver[[]*adapter]}
	}
	return d
}

// Backend returns driver.WebGPU.
func (*Driver) Backend() driver.Backend { return driver.WebGPU }

// Requirements names the library and what provides it.
func (d *Driver) Requirements() driver.Requirements {
	r := driver.Requirements{Install: fmt.Sprintf("wgpu-native %d, where the system's loader finds it, and your GPU's driver", majorVersion)}
	switch runtime.GOOS {
	case "linux":
		r.Libraries = []string{"libwgpu_native.so"}
	case "darwin":
		r.Libraries = []string{"libwgpu_native.dylib"}
	case "windows":
		r.Libraries = []string{"wgpu_native.dll"}
		if program, err := os.Executable(); err == nil { // a bare name is looked for in System32 alone
			r.Libraries = append(r.Libraries, filepath.Join(filepath.Dir(program), r.Libraries[0]))
		}
	}
	if d.made().options.Library != "" {
		r.Libraries = []string{d.options.Library}
	}
	return r
}

func (d *Driver) load() ([]*adapter, error) {
	library, err := dl.Open(d.Requirements().Libraries...)
	if err != nil {
		return nil, err
	}
	getVersion, err := library.Require("wgpuGetVersion")
	if err != nil {
		return nil, fmt.Errorf("%w, so it is not wgpu-native", err)
	}
	packed := uint32(getVersion.Call())
	version := fmt.Sprintf("wgpu-native %d.%d.%d.%d", byte(packed>>24), byte(packed>>16), byte(packed>>8), byte(packed))
	if packed>>24 != majorVersion {
		return nil, fmt.Errorf("%s is %s, and only version %d is supported, as each has its own binary interface", library.Name, version, majorVersion)
	}
	wgpu := new(functions)
	for field, value := range reflect.ValueOf(wgpu).Elem().Fields() {
		proc, err := library.Require("wgpu" + field.Name)
		if err != nil {
			return nil, err
		}
		value.SetUint(uint64(proc))
	}
	if _, err := threadFunction(); err != nil {
		return nil, err
	}
	return findAdapters(wgpu, version, d.options)
}

// Devices lists discrete GPUs, then integrated ones, and software last. The width
// of a device's own subgroups is known only once it is open, and is 0 here.
func (d *Driver) Devices() ([]driver.Info, error) {
	return adapters.Infos(d.made().adapters())
}

// Open opens the device with the given index.
func (d *Driver) Open(index int) (driver.Device, error) {
	found, err := d.made().adapters()
	if err != nil {
		return nil, err
	}
	a, err := adapters.Pick(found, index)
	if err != nil {
		return nil, err
	}
	var opened *device
	if dl.KeepSignalHandlers(func() { opened, err = openDevice(a) }); err != nil {
		return nil, fmt.Errorf("%w: opening %s: %w", driver.ErrBackendNotAvail, a.info.Name, err)
	}
	return opened, nil
}
