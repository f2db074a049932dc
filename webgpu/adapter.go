package webgpu

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/adapters"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/pci"
)

const (
	assumedMemory = 4 << 30
	// spareHandles is room for adapters that appear between counting and listing, which takes no capacity.
	spareHandles = 64
	// maxAddressable keeps every byte offset in a kernel within 32 bits.
	maxAddressable = 1 << 32
)

var backendNames = map[uint32]string{backendD3D12: "Direct3D 12", backendMetal: "Metal", backendVulkan: "Vulkan"}

// adapter is a device before it is opened. Like its instance, it is never released.
type adapter struct {
	wgpu     *functions
	handle   handle
	info     driver.Info
	limits   limits
	features []uint32 // those that a device asks for
}

func findAdapters(wgpu *functions, version string, options Options) ([]*adapter, error) {
	// Any flag turns off the default ones, which compile shaders for indirect calls at each opening.
	extras := instanceExtras{chain: chainedStruct{sType: sTypeInstanceExtras}, backends: primaryBackends, flags: discardLabels}
	instance := wgpu.CreateInstance.Call(uintptr(unsafe.Pointer(&instanceDescriptor{nextInChain: &extras})))
	if instance == 0 {
		return nil, errors.New("wgpuCreateInstance failed")
	}
	handles := make([]handle, wgpu.InstanceEnumerateAdapters.Call(instance, 0, 0)+spareHandles)
	handles = handles[:wgpu.InstanceEnumerateAdapters.Call(instance, 0, uintptr(unsafe.Pointer(&handles[0])))]
	var found []*adapter
	for _, h := range handles {
		if a := (&adapter{wgpu: wgpu, handle: h}); a.describe(version, options) {
			found = append(found, a)
		}
	}
	if len(found) == 0 {
		return nil, errors.New(version + " finds no Vulkan, Metal or Direct3D 12 device")
	}
	adapters.Sort(found)
	return found, nil
}

// Facts implements adapters.Adapter.
func (a *adapter) Facts() (*driver.Info, error) { return &a.info, nil }

func (a *adapter) describe(version string, options Options) (ok bool) {
	var about adapterInfo
	if uint32(a.wgpu.AdapterGetLimits.Call(a.handle, uintptr(unsafe.Pointer(&a.limits)))) != succeeded ||
		uint32(a.wgpu.AdapterGetInfo.Call(a.handle, uintptr(unsafe.Pointer(&about)))) != succeeded {
		return false
	}
	defer dl.CallWithStruct(a.wgpu.AdapterInfoFreeMembers, about)
	isSoftware := about.adapterType == adapterCPU
	if options.Baseline {
		a.limits.lowerToDefaults(isSoftware)
	} else {
		a.chooseFeatures(about.backendType)
	}
	l := &a.limits
	groups := int(min(l.maxComputeWorkgroupsPerDimension, 1<<31-1))
	a.info = driver.Info{
		Backend: driver.WebGPU, Name: about.device.String(), Vendor: pci.VendorName(about.vendorID),
		DriverVersion: fmt.Sprintf("%s (%s on %s)", strings.TrimSpace(about.vendor.String()+" "+about.description.String()),
			version, backendNames[about.backendType]),
		IsDiscrete: about.adapterType == adapterDiscrete, IsUnifiedMemory: about.adapterType == adapterIntegrated || isSoftware,
		IsSoftware: isSoftware, TotalMemory: cmp.Or(options.TotalMemory, assumedMemory),
		MaxWorkgroupSize: int(min(l.maxComputeInvocationsPerWorkgroup, l.maxComputeWorkgroupSizeX)),
		Capabilities: driver.Capabilities{
			Float64: a.has(featureFloat64), Subgroups: true, SplitsWideStores: true,
			// An allocation is always bound whole.
			MaxBufferSize:   min(l.maxBufferSize, l.maxStorageBufferBindingSize, maxAddressable) &^ (vectorSize - 1),
			MaxSharedMemory: int(l.maxComputeWorkgroupStorageSize), MaxGroups: [3]int{groups, groups, groups},
		},
	}
	if !a.has(featureSubgroups) {
		a.info.SIMDWidth = emulatedWidth
	}
	return true
}

func (a *adapter) has(feature uint32) bool { return slices.Contains(a.features, feature) }

func (a *adapter) chooseFeatures(backend uint32) {
	take := func(together ...uint32) {
		for _, feature := range together {
			if uint32(a.wgpu.AdapterHasFeature.Call(a.handle, uintptr(feature))) == 0 {
				return
			}
		}
		a.features = append(a.features, together...)
	}
	take(featureSubgroups)
	if take(featureInt64); a.has(featureInt64) { // nothing else holds a float64's bits
		take(featureFloat64)
	}
	if backend != backendMetal { // Apple's GPUs take timestamps only at the edges of a pass
		take(featureTimestamps, featureEncoderTimestamps)
	}
}

// lowerToDefaults keeps to the limits that the standard promises, and the loop watch's binding.
func (l *limits) lowerToDefaults(watched bool) {
	buffers := uint32(8)
	if watched {
		buffers++
	}
	l.maxStorageBuffersPerShaderStage = min(l.maxStorageBuffersPerShaderStage, buffers)
	l.maxStorageBufferBindingSize = min(l.maxStorageBufferBindingSize, 128<<20)
	l.maxComputeWorkgroupStorageSize = min(l.maxComputeWorkgroupStorageSize, 16<<10)
	l.maxComputeInvocationsPerWorkgroup = min(l.maxComputeInvocationsPerWorkgroup, 256)
	l.maxComputeWorkgroupsPerDimension = min(l.maxComputeWorkgroupsPerDimension, 1<<16-1)
	l.minStorageBufferOffsetAlignment, l.minUniformBufferOffsetAlignment = 256, 256
}
