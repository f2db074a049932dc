// Package metal is the backend for the GPUs of Macs. It binds Metal at run time
// through the Objective-C runtime, and loads each kernel's embedded metallib or
// else compiles its source.
//
// A stream gathers commands in Go memory, and encodes them as one command buffer
// when an event is recorded, when there are enough, or shortly after the first.
// A device's streams share one queue, on which Metal orders the commands that
// touch one buffer.
package metal

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/adapters"
	"github.com/puregpu/puregpu/internal/errs"
)

// Options configures a Driver. The zero value is the usual case.
type Options struct {
	// Library is the path of one library that takes the place of the Objective-C
	// runtime and the frameworks, on any platform.
	Library string
}

// Without CoreGraphics, Metal may find no default device.
var systemLibraries = [...]string{
	"/usr/lib/libobjc.A.dylib",
	"/usr/lib/libSystem.B.dylib",
	"/System/Library/Frameworks/Foundation.framework/Foundation",
	"/System/Library/Frameworks/CoreGraphics.framework/CoreGraphics",
	"/System/Library/Frameworks/Metal.framework/Metal",
}

// Driver implements [driver.Driver] for Metal.
type Driver struct {
	options  Options
	adapters func() ([]*adapter, error)
}

// New returns a driver, which loads nothing until it is asked for a device.
func New(options Options) *Driver {
	d := &Driver{options: options}
	d.adapters = sync.OnceValues(func() ([]*adapter, error) {
		adapters, err := d.load()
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

// Backend returns [driver.Metal].
func (*Driver) Backend() driver.Backend { return driver.Metal }

// Requirements names the libraries, all of which come with macOS.
func (d *Driver) Requirements() driver.Requirements {
	r := driver.Requirements{Install: "macOS 12 or later"}
	if d.made().options.Library != "" {
		r.Libraries = []string{d.options.Library}
	} else if runtime.GOOS == "darwin" {
		r.Libraries = slices.Clone(systemLibraries[:])
	}
	return r
}

func (d *Driver) load() (adapters []*adapter, err error) {
	libraries := d.Requirements().Libraries
	if libraries == nil {
		return nil, errors.New("only macOS has Metal")
	}
	mtl, err := bind(libraries)
	if err != nil {
		return nil, err
	}
	mtl.Pooled(func() { adapters, err = findAdapters(mtl) })
	return adapters, err
}

// Devices lists discrete GPUs first.
func (d *Driver) Devices() ([]driver.Info, error) {
	return adapters.Infos(d.made().adapters())
}

// Open opens the device with the given index, or says what it lacks.
func (d *Driver) Open(index int) (driver.Device, error) {
	found, err := d.made().adapters()
	if err != nil {
		return nil, err
	}
	a, err := adapters.Pick(found, index)
	if err != nil {
		return nil, err
	}
	return openDevice(a)
}
