// Package opencl is the backend for OpenCL 1.2 devices. It binds the system's
// ICD loader at run time, compiles each kernel's embedded source on first use, and
// keeps the binaries on disk.
package opencl

import (
	"fmt"
	"reflect"
	"runtime"
	"sync"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/adapters"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/errs"
)

// Options configures a Driver. The zero value is the usual case.
type Options struct {
	// Library is the name or path of the ICD loader, in place of the system's.
	Library string
	// CacheDir is the folder for compiled programs, or "off". The default is
	// $PUREGPU_CACHE, or else "puregpu" in the user's cache folder.
	CacheDir string
	// CompilerFlags are added to those of every compilation, as in "-cl-opt-disable".
	CompilerFlags string
}

// Driver implements driver.Driver for OpenCL.
type Driver struct {
	options  Options
	adapters func() ([]*adapter, error)
}

// discovery is held while devices are listed: PoCL lists none for a thread that asks during its start.
var discovery sync.Mutex

// New returns a driver, which loads nothing until it is asked for a device.
func New(options Options) *Driver {
	d := &Driver{options: options}
	d.adapters = sync.OnceValues(func() (adapters []*adapter, err error) {
		discovery.Lock()
		defer discovery.Unlock()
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

// Backend returns driver.OpenCL.
func (*Driver) Backend() driver.Backend { return driver.OpenCL }

// Requirements names the loader and what provides it.
func (d *Driver) Requirements() driver.Requirements {
	r := driver.Requirements{Install: "your GPU's driver, which brings OpenCL"}
	switch runtime.GOOS {
	case "linux":
		r.Libraries = []string{"libOpenCL.so.1"}
		r.Install = "an ICD loader (ocl-icd-libopencl1) and your GPU's OpenCL driver: NVIDIA's, intel-opencl-icd or mesa-opencl-icd"
	case "darwin":
		r.Libraries = []string{"/System/Library/Frameworks/OpenCL.framework/OpenCL"}
	case "windows":
		r.Libraries = []string{"OpenCL.dll"}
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
	cl := new(functions)
	for field, value := range reflect.ValueOf(cl).Elem().Fields() {
		proc, err := library.Require("cl" + field.Name)
		if err != nil {
			return nil, fmt.Errorf("%w: it is older than OpenCL 1.2", err)
		}
		value.SetUint(uint64(proc))
	}
	return findAdapters(cl)
}

// Devices lists discrete GPUs, then integrated ones, and processors last.
func (d *Driver) Devices() ([]driver.Info, error) {
	return adapters.Infos(d.made().adapters())
}

// Open opens the device with the given index, or says what it lacks.
func (d *Driver) Open(index int) (opened driver.Device, err error) {
	found, err := d.made().adapters()
	if err != nil {
		return nil, err
	}
	a, err := adapters.Pick(found, index)
	if err != nil {
		return nil, err
	}
	dl.KeepSignalHandlers(func() { opened, err = openDevice(a, d.options) })
	return opened, err
}
