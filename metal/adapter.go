package metal

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/adapters"
)

const (
	oldestMacOS = 12
	// maxGroups keeps the threads along an axis within 32 bits.
	maxGroups  = 1<<32/maxThreads - 1
	appleWidth = 32
)

// adapter is a device before it is opened. It keeps its MTLDevice for good.
type adapter struct {
	*api
	handle  object
	info    driver.Info
	macOS   int // the major version
	isApple bool
	// unusable says why the device does not open, or is nil.
	unusable error
}

func findAdapters(mtl *api) ([]*adapter, error) {
	// The words around the number are in the user's language.
	system := mtl.text(mtl.Send(mtl.processInfoClass, mtl.sel.ProcessInfo), mtl.sel.OSVersion)
	version := regexp.MustCompile(`\d+(\.\d+)*`).FindString(system)
	major, _ := strconv.Atoi(strings.Split(version, ".")[0])
	if major < oldestMacOS {
		return nil, fmt.Errorf("it needs macOS %d, and this is %q", oldestMacOS, system)
	}
	var found []*adapter
	for _, handle := range mtl.devices() {
		a := &adapter{api: mtl, handle: handle, macOS: major}
		a.describe("macOS " + version)
		found = append(found, a)
	}
	if found == nil {
		return nil, errors.New("the system has no Metal device")
	}
	adapters.Sort(found)
	return found, nil
}

// devices returns each MTLDevice, retained. The list may be empty without a display.
func (a *api) devices() []object {
	list := a.copyAllDevices.Call()
	defer a.Send(list, a.sel.Release)
	handles := a.elements(list)
	for _, handle := range handles {
		a.Send(handle, a.sel.Retain)
	}
	if len(handles) == 0 {
		if handle := a.defaultDevice.Call(); handle != 0 {
			return []object{handle}
		}
	}
	return handles
}

// Facts implements adapters.Adapter.
func (a *adapter) Facts() (*driver.Info, error) { return &a.info, a.unusable }

func (a *adapter) describe(system string) {
	supports := func(family uintptr) bool { return a.Ask(a.handle, a.sel.SupportsFamily, family) }
	name, unified := a.text(a.handle, a.sel.Name), a.Ask(a.handle, a.sel.IsUnified)
	vendor, _, _ := strings.Cut(name, " ")
	a.isApple = supports(familyApple1)
	// These have SIMD-group shuffles and groups of 1024. A virtual machine claims an older family than its host's.
	modern := a.isApple || supports(familyMac2)
	a.info = driver.Info{
		Backend: driver.Metal, Name: name, Vendor: strings.TrimSuffix(vendor, "(R)"), DriverVersion: system,
		IsDiscrete: !unified, IsUnifiedMemory: unified,
		TotalMemory: uint64(a.Send(a.handle, a.sel.WorkingSet)), MaxWorkgroupSize: maxThreads,
		Capabilities: driver.Capabilities{
			Subgroups: modern, MatrixUnits: supports(familyApple7),
			MaxBufferSize:   uint64(a.Send(a.handle, a.sel.MaxBuffer)),
			MaxSharedMemory: int(a.Send(a.handle, a.sel.MaxSharedMemory)),
			MaxGroups:       [3]int{maxGroups, 1<<16 - 1, 1<<16 - 1},
		},
	}
	switch {
	case !modern:
		a.unusable = errors.New("it is older than the GPU family Mac2")
	case a.isApple:
		a.info.SIMDWidth = appleWidth
	default: // only a pipeline tells, and on Intel's GPUs another may differ
		var mover *kernel
		if mover, a.unusable = a.loadMover(); a.unusable == nil {
			a.info.SIMDWidth = int(a.Send(mover.pipeline, a.sel.Width))
			a.release(mover.pipeline)
		}
	}
}
