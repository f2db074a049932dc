package vulkan

// features holds the optional parts of Vulkan that kernels may use.
type features struct {
	core      vkPhysicalDeviceFeatures2
	v11       vkPhysicalDeviceVulkan11Features
	v12       vkPhysicalDeviceVulkan12Features
	subgroups vkPhysicalDeviceSubgroupSizeControlFeatures
	matrices  vkPhysicalDeviceCooperativeMatrixFeaturesKHR
}

// chain links the structures that a device with these extensions knows.
func (f *features) chain(extensions map[string]bool) *header {
	first := &f.core.header
	*first = header{sType: vkStructureTypePhysicalDeviceFeatures2}
	first.extend(&f.v11.header, vkStructureTypePhysicalDeviceVulkan11Features)
	first.extend(&f.v12.header, vkStructureTypePhysicalDeviceVulkan12Features)
	if extensions[vkEXTSubgroupSizeControlExtensionName] {
		first.extend(&f.subgroups.header, vkStructureTypePhysicalDeviceSubgroupSizeControlFeatures)
	}
	if extensions[vkKHRCooperativeMatrixExtensionName] {
		first.extend(&f.matrices.header, vkStructureTypePhysicalDeviceCooperativeMatrixFeaturesKHR)
	}
	return first
}

// wanted returns the features to enable out of those offered. The rest stay
// off, since some, such as robust buffer access, slow every kernel.
func (f *features) wanted() features {
	// With the memory model but not its device scope, ordinary atomics become invalid.
	memoryModel := f.v12.vulkanMemoryModel & f.v12.vulkanMemoryModelDeviceScope
	return features{
		core: vkPhysicalDeviceFeatures2{features: vkPhysicalDeviceFeatures{
			shaderFloat64: f.core.features.shaderFloat64,
			shaderInt64:   f.core.features.shaderInt64,
			shaderInt16:   f.core.features.shaderInt16,
		}},
		v11: vkPhysicalDeviceVulkan11Features{
			storageBuffer16BitAccess:           f.v11.storageBuffer16BitAccess,
			uniformAndStorageBuffer16BitAccess: f.v11.uniformAndStorageBuffer16BitAccess,
		},
		v12: vkPhysicalDeviceVulkan12Features{
			storageBuffer8BitAccess:           f.v12.storageBuffer8BitAccess,
			uniformAndStorageBuffer8BitAccess: f.v12.uniformAndStorageBuffer8BitAccess,
			shaderBufferInt64Atomics:          f.v12.shaderBufferInt64Atomics,
			shaderSharedInt64Atomics:          f.v12.shaderSharedInt64Atomics,
			shaderFloat16:                     f.v12.shaderFloat16,
			shaderInt8:                        f.v12.shaderInt8,
			scalarBlockLayout:                 f.v12.scalarBlockLayout,
			uniformBufferStandardLayout:       f.v12.uniformBufferStandardLayout,
			shaderSubgroupExtendedTypes:       f.v12.shaderSubgroupExtendedTypes,
			timelineSemaphore:                 f.v12.timelineSemaphore,
			bufferDeviceAddress:               f.v12.bufferDeviceAddress,
			vulkanMemoryModel:                 memoryModel,
			vulkanMemoryModelDeviceScope:      memoryModel,
			subgroupBroadcastDynamicId:        f.v12.subgroupBroadcastDynamicId,
		},
		subgroups: vkPhysicalDeviceSubgroupSizeControlFeatures{
			subgroupSizeControl:  f.subgroups.subgroupSizeControl,
			computeFullSubgroups: f.subgroups.computeFullSubgroups,
		},
		matrices: vkPhysicalDeviceCooperativeMatrixFeaturesKHR{
			cooperativeMatrix: f.matrices.cooperativeMatrix & memoryModel,
		},
	}
}

// wantedExtensions returns the device extensions to enable out of those offered.
func wantedExtensions(offered map[string]bool) []string {
	var wanted []string
	for _, name := range []string{
		vkKHRPortabilitySubsetExtensionName, // must be enabled wherever it is offered
		vkKHRCooperativeMatrixExtensionName,
		vkEXTMemoryBudgetExtensionName,
		vkEXTSubgroupSizeControlExtensionName,
	} {
		if offered[name] {
			wanted = append(wanted, name)
		}
	}
	return wanted
}
