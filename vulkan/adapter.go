package vulkan

import (
	"fmt"
	"math"
	"strings"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/pci"
)

// adapter is a physical device and what it reports. Whatever it is too old to
// report stays zero.
type adapter struct {
	instance *instance
	handle   handle
	info     driver.Info

	extensions    map[string]bool
	features      features
	properties    vkPhysicalDeviceProperties
	properties11  vkPhysicalDeviceVulkan11Properties
	software      vkPhysicalDeviceDriverProperties
	floatControls vkPhysicalDeviceFloatControlsProperties
	subgroupSizes vkPhysicalDeviceSubgroupSizeControlProperties
	maintenance4  vkPhysicalDeviceMaintenance4Properties
	coresNVIDIA   vkPhysicalDeviceShaderSMBuiltinsPropertiesNV
	coresAMD      vkPhysicalDeviceShaderCoreProperties2AMD
	matrices      matrixShape

	memory      vkPhysicalDeviceMemoryProperties
	memoryTypes memoryTypes

	familyIndex uint32
	family      vkQueueFamilyProperties
}

func probe(inst *instance, physical handle) *adapter {
	a := &adapter{instance: inst, handle: physical}
	vk := &inst.vk
	vk.GetPhysicalDeviceProperties.Call(physical, uintptr(unsafe.Pointer(&a.properties)))
	vk.GetPhysicalDeviceMemoryProperties.Call(physical, uintptr(unsafe.Pointer(&a.memory)))
	// A device that cannot list its extensions is used without any.
	a.extensions, _ = extensionNames(func(count *uint32, items *vkExtensionProperties) uintptr {
		return vk.EnumerateDeviceExtensionProperties.Call(physical, 0, uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)))
	})
	families, _ := enumerate("listing queue families", func(count *uint32, items *vkQueueFamilyProperties) uintptr {
		vk.GetPhysicalDeviceQueueFamilyProperties.Call(physical, uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)))
		return vkSuccess
	})
	a.familyIndex, a.family = chooseFamily(families)
	if a.properties.apiVersion >= vkAPIVersion12 {
		a.probeExtendedProperties()
		vk.GetPhysicalDeviceFeatures2.Call(physical, uintptr(unsafe.Pointer(a.features.chain(a.extensions))))
		a.features = a.features.wanted()
		a.matrices = a.chooseMatrices(a.offeredMatrices())
	}
	a.memoryTypes = chooseMemoryTypes(&a.memory, a.isUnified())
	a.info = a.describe()
	return a
}

func (a *adapter) probeExtendedProperties() {
	all := vkPhysicalDeviceProperties2{header: header{sType: vkStructureTypePhysicalDeviceProperties2}}
	all.extend(&a.properties11.header, vkStructureTypePhysicalDeviceVulkan11Properties)
	all.extend(&a.software.header, vkStructureTypePhysicalDeviceDriverProperties)
	all.extend(&a.floatControls.header, vkStructureTypePhysicalDeviceFloatControlsProperties)
	if a.extensions[vkEXTSubgroupSizeControlExtensionName] {
		all.extend(&a.subgroupSizes.header, vkStructureTypePhysicalDeviceSubgroupSizeControlProperties)
	}
	if a.extensions[vkKHRMaintenance4ExtensionName] {
		all.extend(&a.maintenance4.header, vkStructureTypePhysicalDeviceMaintenance4Properties)
	}
	if a.extensions[vkNVShaderSMBuiltinsExtensionName] {
		all.extend(&a.coresNVIDIA.header, vkStructureTypePhysicalDeviceShaderSMBuiltinsPropertiesNV)
	}
	if a.extensions[vkAMDShaderCoreProperties2ExtensionName] {
		all.extend(&a.coresAMD.header, vkStructureTypePhysicalDeviceShaderCoreProperties2AMD)
	}
	a.instance.vk.GetPhysicalDeviceProperties2.Call(a.handle, uintptr(unsafe.Pointer(&all)))
	a.properties = all.properties
}

// chooseFamily prefers compute queues that can time work, and then those that
// do no graphics, where a long kernel does not freeze the desktop.
func chooseFamily(families []vkQueueFamilyProperties) (index uint32, chosen vkQueueFamilyProperties) {
	best := 0
	for i, family := range families {
		if family.queueFlags&vkQueueComputeBit == 0 {
			continue
		}
		score := 1
		if family.timestampValidBits > 0 {
			score += 2
		}
		if family.queueFlags&vkQueueGraphicsBit == 0 {
			score++
		}
		if score > best {
			best, index, chosen = score, uint32(i), family
		}
	}
	return index, chosen
}

// missing lists what the device needs in order to open.
func (a *adapter) missing() []string {
	if version := a.properties.apiVersion; version < vkAPIVersion12 {
		return []string{"Vulkan 1.2 (its driver has " + versionString(version) + ")"}
	}
	var missing []string
	for _, need := range []struct {
		name    string
		present uint32
	}{
		{"a compute queue", a.family.queueCount},
		{"bufferDeviceAddress", a.features.v12.bufferDeviceAddress},
		{"timelineSemaphore", a.features.v12.timelineSemaphore},
		{"shaderInt64", a.features.core.features.shaderInt64},
		{"storageBuffer8BitAccess", a.features.v12.storageBuffer8BitAccess},
		{"storageBuffer16BitAccess", a.features.v11.storageBuffer16BitAccess},
	} {
		if need.present == 0 {
			missing = append(missing, need.name)
		}
	}
	return missing
}

func (a *adapter) isUnified() bool {
	kind := a.properties.deviceType
	return kind == vkPhysicalDeviceTypeIntegratedGPU || kind == vkPhysicalDeviceTypeCPU
}

// hasSubgroupOperations reports whether kernels may use all of the given VkSubgroupFeatureFlags.
func (a *adapter) hasSubgroupOperations(operations uint32) bool {
	return a.properties11.subgroupSupportedStages&vkShaderStageComputeBit != 0 &&
		a.properties11.subgroupSupportedOperations&operations == operations
}

func (a *adapter) describe() driver.Info {
	limits := &a.properties.limits
	info := driver.Info{
		Backend:          driver.Vulkan,
		Name:             goString(a.properties.deviceName[:]),
		Vendor:           pci.VendorName(a.properties.vendorID),
		DriverVersion:    a.driverVersion(),
		IsDiscrete:       a.properties.deviceType == vkPhysicalDeviceTypeDiscreteGPU,
		IsUnifiedMemory:  a.isUnified(),
		IsSoftware:       a.properties.deviceType == vkPhysicalDeviceTypeCPU,
		MaxWorkgroupSize: int(min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0])),
		SIMDWidth:        int(max(a.properties11.subgroupSize, 1)),
		ComputeUnits:     int(max(a.coresNVIDIA.shaderSMCount, a.coresAMD.activeComputeUnitCount)),
		Capabilities: driver.Capabilities{
			Float64:         a.features.core.features.shaderFloat64 != 0,
			Subgroups:       a.hasSubgroupOperations(vkSubgroupFeatureBasicBit | vkSubgroupFeatureShuffleBit),
			MatrixUnits:     a.matrices != matrixShape{},
			RawAddresses:    a.features.v12.bufferDeviceAddress != 0,
			MaxSharedMemory: int(limits.maxComputeSharedMemorySize),
		},
	}
	for axis, count := range limits.maxComputeWorkGroupCount {
		info.Capabilities.MaxGroups[axis] = int(min(count, math.MaxInt32))
	}
	var largest uint64
	for _, heap := range a.deviceHeaps() {
		info.TotalMemory += a.memory.memoryHeaps[heap].size
		largest = max(largest, a.memory.memoryHeaps[heap].size)
	}
	for _, limit := range []uint64{a.properties11.maxMemoryAllocationSize, a.maintenance4.maxBufferSize} {
		if limit != 0 {
			largest = min(largest, limit)
		}
	}
	info.Capabilities.MaxBufferSize = largest &^ (allocationAlignment - 1)
	return info
}

func (a *adapter) driverVersion() string {
	name := strings.TrimSpace(goString(a.software.driverName[:]) + " " + goString(a.software.driverInfo[:]))
	return strings.TrimSpace(name + " (Vulkan " + versionString(a.properties.apiVersion) + ")")
}

func versionString(version uint32) string {
	return fmt.Sprintf("%d.%d.%d", version>>22&0x7f, version>>12&0x3ff, version&0xfff)
}

// Facts implements adapters.Adapter.
func (a *adapter) Facts() (*driver.Info, error) {
	if missing := a.missing(); len(missing) > 0 {
		return &a.info, fmt.Errorf("it lacks %s", strings.Join(missing, ", "))
	}
	return &a.info, nil
}
