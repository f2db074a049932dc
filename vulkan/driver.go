// Package vulkan is the backend for Vulkan 1.2 devices. It binds the system's
// loader at run time.
//
// Kernels reach memory by device address, so a device needs the features
// bufferDeviceAddress, timelineSemaphore, shaderInt64, storageBuffer8BitAccess
// and storageBuffer16BitAccess. One that lacks any is listed but does not open.
//
// A stream gathers its work in a command buffer, with a barrier only where two
// commands touch the same bytes and one of them writes. The buffer is submitted
// when an event is recorded, when it is full, or shortly after its first command.
package vulkan

import (
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"
	"sync"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/adapters"
	"github.com/puregpu/puregpu/internal/diskcache"
	"github.com/puregpu/puregpu/internal/errs"
)

// Options configures a Driver. The zero value is the usual case.
type Options struct {
	// Library is the name or path of the Vulkan loader, in place of the system's.
	Library string
	// CacheDir is the folder for compiled pipelines, or "off". The default is
	// $PUREGPU_CACHE, or else "puregpu" in the user's cache folder.
	CacheDir string
	// Validate switches on the Khronos validation layer, with its synchronization
	// checks, and receives its warnings and errors from any goroutine. It must not
	// call the driver. Without the layer, the driver does not start.
	Validate func(message string)
}

// Driver implements [driver.Driver] for Vulkan.
type Driver struct {
	libraries []string
	cacheDir  string
	instance  func() (*instance, error)
}

var _ driver.Driver = (*Driver)(nil)

// New returns a driver, which loads nothing until it is asked for a device.
func New(opts Options) *Driver {
	libraries := systemLibraries(runtime.GOOS, os.Getenv("VULKAN_SDK"))
	if opts.Library != "" {
		libraries = []string{opts.Library}
	}
	return &Driver{
		libraries: libraries,
		cacheDir:  opts.CacheDir,
		instance: sync.OnceValues(func() (*instance, error) {
			inst, err := openInstance(libraries, opts.Validate)
			if err != nil {
				return nil, fmt.Errorf("%w: %w", driver.ErrBackendNotAvail, err)
			}
			return inst, nil
		}),
	}
}

func systemLibraries(goos, sdk string) (names []string) {
	switch goos {
	case "windows":
		return []string{"vulkan-1.dll"}
	case "darwin":
		// The dynamic linker does not search the folders that Homebrew and the SDK fill.
		folders := []string{"", "/opt/homebrew/lib", "/usr/local/lib"}
		if path.IsAbs(sdk) {
			folders = slices.Insert(folders, 1, path.Join(sdk, "lib"))
		}
		for _, name := range []string{"libvulkan.1.dylib", "libMoltenVK.dylib"} {
			for _, folder := range folders {
				names = append(names, path.Join(folder, name))
			}
		}
		return names
	}
	return []string{"libvulkan.so.1"}
}

// made returns d or, in place of a nil or zero driver, one that never starts.
func (d *Driver) made() *Driver {
	if d == nil || d.instance == nil {
		return &Driver{instance: errs.NoDriver[*instance]}
	}
	return d
}

// Backend returns [driver.Vulkan].
func (*Driver) Backend() driver.Backend { return driver.Vulkan }

// Requirements names the loader's libraries and what provides them.
func (d *Driver) Requirements() driver.Requirements {
	install := "the Vulkan loader (libvulkan1 or vulkan-loader) and your GPU's Vulkan driver: " +
		"mesa-vulkan-drivers for AMD and Intel, or NVIDIA's driver together with libegl1 and libgl1"
	switch runtime.GOOS {
	case "windows":
		install = "a current graphics driver from your GPU's maker"
	case "darwin":
		install = "MoltenVK (brew install molten-vk) or the Vulkan SDK"
	}
	return driver.Requirements{Libraries: append([]string(nil), d.made().libraries...), Install: install}
}

// Devices lists discrete GPUs, then integrated ones, then others, and software devices last.
func (d *Driver) Devices() ([]driver.Info, error) {
	inst, err := d.made().instance()
	if err != nil {
		return nil, err
	}
	return adapters.Infos(inst.adapters, nil)
}

// Open opens the device with the given index, or says which features it lacks.
func (d *Driver) Open(index int) (driver.Device, error) {
	inst, err := d.made().instance()
	if err != nil {
		return nil, err
	}
	a, err := adapters.Pick(inst.adapters, index)
	if err != nil {
		return nil, err
	}
	dev, err := openDevice(a, diskcache.Open(d.cacheDir))
	if err != nil {
		return nil, fmt.Errorf("%w: opening %s: %w", driver.ErrBackendNotAvail, a.info, err)
	}
	return dev, nil
}
