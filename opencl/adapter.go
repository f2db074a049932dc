package opencl

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/adapters"
)

const (
	// subgroupSize is that of the subgroups which kernels emulate in local memory.
	subgroupSize = 32
	// maxListed bounds the platforms, and the devices of one.
	maxListed = 64
	// maxGroups keeps the threads along an axis within 32 bits, which some drivers need.
	maxGroups = 1<<21 - 1
)

// adapter is a device before it is opened.
type adapter struct {
	cl               *functions
	platform, handle uintptr
	info             driver.Info
	// unusable says why the device does not open, or is nil.
	unusable error
	// translatedFlags are the compiler's flags for the translator's output.
	translatedFlags string
}

func findAdapters(cl *functions) ([]*adapter, error) {
	platforms, count := make([]uintptr, maxListed), new(uint32)
	code := status(cl.GetPlatformIDs.Call(maxListed, uintptr(unsafe.Pointer(&platforms[0])), uintptr(unsafe.Pointer(count))))
	if code == errNoPlatform || code == success && *count == 0 {
		return nil, errors.New("the loader finds no OpenCL driver")
	} else if code != success {
		return nil, fmt.Errorf("clGetPlatformIDs returned %d", code)
	}
	var found []*adapter
	for _, platform := range platforms[:min(*count, maxListed)] {
		handles := make([]uintptr, maxListed)
		// One broken driver must not hide the others.
		if status(cl.GetDeviceIDs.Call(platform, deviceTypeAll, maxListed, uintptr(unsafe.Pointer(&handles[0])), uintptr(unsafe.Pointer(count)))) == success {
			for _, handle := range handles[:min(*count, maxListed)] {
				found = append(found, describe(cl, platform, handle))
			}
		}
	}
	if len(found) == 0 {
		return nil, errors.New("no OpenCL driver has a device")
	}
	adapters.Sort(found)
	return found, nil
}

// Facts implements adapters.Adapter.
func (a *adapter) Facts() (*driver.Info, error) { return &a.info, a.unusable }

func describe(cl *functions, platform, handle uintptr) *adapter {
	a := &adapter{cl: cl, platform: platform, handle: handle, translatedFlags: "-cl-std=CL1.2 -w"}
	isProcessor, unified := a.number(deviceType)&deviceTypeCPU != 0, a.number(deviceUnifiedMemory) != 0
	extensions := strings.Fields(a.text(deviceExtensions))
	a.info = driver.Info{
		Backend: driver.OpenCL, Name: a.text(deviceName), Vendor: a.text(deviceVendor), DriverVersion: a.text(deviceDriverVersion),
		IsDiscrete: !unified && !isProcessor, IsUnifiedMemory: unified, IsSoftware: isProcessor,
		TotalMemory: a.number(deviceMemory), MaxWorkgroupSize: int(a.number(deviceMaxGroupSize)),
		SIMDWidth: subgroupSize, ComputeUnits: int(a.number(deviceComputeUnits)),
		Capabilities: driver.Capabilities{
			Float64: slices.Contains(extensions, "cl_khr_fp64"), Subgroups: true,
			MaxBufferSize: a.number(deviceMaxAllocation), MaxSharedMemory: int(a.number(deviceLocalMemory)),
			MaxGroups: [3]int{maxGroups, 1<<16 - 1, 1<<16 - 1},
		},
	}
	if a.number(deviceSingleConfig)&correctlyRoundedDivide != 0 {
		a.translatedFlags += " -cl-fp32-correctly-rounded-divide-sqrt"
	}
	if isProcessor {
		a.translatedFlags += " -DINLINE="
	}
	var major, minor int
	_, err := fmt.Sscanf(a.text(deviceVersion), "OpenCL %d.%d", &major, &minor)
	switch {
	case err != nil || major == 1 && minor < 2:
		a.unusable = errors.New("it lacks OpenCL 1.2")
	case a.number(deviceHasCompiler) == 0:
		a.unusable = errors.New("it lacks a compiler")
	case a.number(deviceLittleEndian) == 0:
		a.unusable = errors.New("it lacks little-endian memory")
	case a.text(deviceProfile) != "FULL_PROFILE" && !slices.Contains(extensions, "cles_khr_int64"):
		a.unusable = errors.New("it lacks 64-bit integers")
	}
	return a
}

// number returns a property of up to 8 bytes, or 0 for one that the device does not know.
func (a *adapter) number(property uintptr) (value uint64) {
	a.cl.GetDeviceInfo.Call(a.handle, property, unsafe.Sizeof(value), uintptr(unsafe.Pointer(&value)), 0)
	return value
}

func (a *adapter) text(property uintptr) string {
	return queryText(func(size uintptr, text *byte, needed *uintptr) {
		a.cl.GetDeviceInfo.Call(a.handle, property, size, uintptr(unsafe.Pointer(text)), uintptr(unsafe.Pointer(needed)))
	})
}

// queryText asks once for a text's size, and once for the text.
func queryText(query func(size uintptr, text *byte, needed *uintptr)) string {
	var size uintptr
	query(0, nil, &size)
	text := make([]byte, size+1)
	query(size, &text[0], nil)
	return strings.TrimSpace(strings.TrimRight(string(text), "\x00"))
}
