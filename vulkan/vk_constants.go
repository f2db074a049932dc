package vulkan

// Each name here is that of vulkan_core.h in camel case, and a test compares the values.

const (
	vkSuccess                   = 0
	vkIncomplete                = 5
	vkErrorOutOfHostMemory      = -1
	vkErrorOutOfDeviceMemory    = -2
	vkErrorInitializationFailed = -3
	vkErrorDeviceLost           = -4
	vkErrorMemoryMapFailed      = -5
	vkErrorLayerNotPresent      = -6
	vkErrorExtensionNotPresent  = -7
	vkErrorFeatureNotPresent    = -8
	vkErrorIncompatibleDriver   = -9
	vkErrorTooManyObjects       = -10
	vkErrorUnknown              = -13
)

const (
	vkStructureTypeApplicationInfo               = 0
	vkStructureTypeInstanceCreateInfo            = 1
	vkStructureTypeDeviceQueueCreateInfo         = 2
	vkStructureTypeDeviceCreateInfo              = 3
	vkStructureTypeSubmitInfo                    = 4
	vkStructureTypeMemoryAllocateInfo            = 5
	vkStructureTypeSemaphoreCreateInfo           = 9
	vkStructureTypeQueryPoolCreateInfo           = 11
	vkStructureTypeBufferCreateInfo              = 12
	vkStructureTypeShaderModuleCreateInfo        = 16
	vkStructureTypePipelineCacheCreateInfo       = 17
	vkStructureTypePipelineShaderStageCreateInfo = 18
	vkStructureTypeComputePipelineCreateInfo     = 29
	vkStructureTypePipelineLayoutCreateInfo      = 30
	vkStructureTypeDescriptorSetLayoutCreateInfo = 32
	vkStructureTypeDescriptorPoolCreateInfo      = 33
	vkStructureTypeDescriptorSetAllocateInfo     = 34
	vkStructureTypeWriteDescriptorSet            = 35
	vkStructureTypeCommandPoolCreateInfo         = 39
	vkStructureTypeCommandBufferAllocateInfo     = 40
	vkStructureTypeCommandBufferBeginInfo        = 42
	vkStructureTypeMemoryBarrier                 = 46

	vkStructureTypePhysicalDeviceVulkan11Features   = 49
	vkStructureTypePhysicalDeviceVulkan11Properties = 50
	vkStructureTypePhysicalDeviceVulkan12Features   = 51

	vkStructureTypePhysicalDeviceFeatures2                           = 1000059000
	vkStructureTypePhysicalDeviceProperties2                         = 1000059001
	vkStructureTypePhysicalDeviceMemoryProperties2                   = 1000059006
	vkStructureTypeMemoryAllocateFlagsInfo                           = 1000060000
	vkStructureTypeDebugUtilsMessengerCreateInfoEXT                  = 1000128004
	vkStructureTypePhysicalDeviceShaderSMBuiltinsPropertiesNV        = 1000154001
	vkStructureTypePhysicalDeviceDriverProperties                    = 1000196000
	vkStructureTypePhysicalDeviceFloatControlsProperties             = 1000197000
	vkStructureTypeSemaphoreTypeCreateInfo                           = 1000207002
	vkStructureTypeTimelineSemaphoreSubmitInfo                       = 1000207003
	vkStructureTypeSemaphoreWaitInfo                                 = 1000207004
	vkStructureTypePhysicalDeviceSubgroupSizeControlProperties       = 1000225000
	vkStructureTypePipelineShaderStageRequiredSubgroupSizeCreateInfo = 1000225001
	vkStructureTypePhysicalDeviceSubgroupSizeControlFeatures         = 1000225002
	vkStructureTypePhysicalDeviceShaderCoreProperties2AMD            = 1000227000
	vkStructureTypePhysicalDeviceMemoryBudgetPropertiesEXT           = 1000237000
	vkStructureTypeBufferDeviceAddressInfo                           = 1000244001
	vkStructureTypeValidationFeaturesEXT                             = 1000247000
	vkStructureTypePhysicalDeviceMaintenance4Properties              = 1000413001
	vkStructureTypePhysicalDeviceCooperativeMatrixFeaturesKHR        = 1000506000
	vkStructureTypeCooperativeMatrixPropertiesKHR                    = 1000506001
)

const (
	vkAPIVersion12 = 1<<22 | 2<<12

	vkMaxMemoryTypes = 32
	vkMaxMemoryHeaps = 16

	vkInstanceCreateEnumeratePortabilityBitKHR            = 0x1
	vkValidationFeatureEnableSynchronizationValidationEXT = 4
	vkDebugUtilsMessageSeverityWarningBitEXT              = 0x100
	vkDebugUtilsMessageSeverityErrorBitEXT                = 0x1000
	vkDebugUtilsMessageTypeValidationBitEXT               = 0x2

	vkPhysicalDeviceTypeIntegratedGPU = 1
	vkPhysicalDeviceTypeDiscreteGPU   = 2
	vkPhysicalDeviceTypeCPU           = 4

	vkQueueGraphicsBit = 0x1
	vkQueueComputeBit  = 0x2

	vkSubgroupFeatureBasicBit           = 0x1
	vkSubgroupFeatureVoteBit            = 0x2
	vkSubgroupFeatureArithmeticBit      = 0x4
	vkSubgroupFeatureBallotBit          = 0x8
	vkSubgroupFeatureShuffleBit         = 0x10
	vkSubgroupFeatureShuffleRelativeBit = 0x20

	vkComponentTypeFloat16KHR = 0
	vkComponentTypeFloat32KHR = 1
	vkScopeSubgroupKHR        = 3

	vkShaderFloatControlsIndependence32BitOnly = 0
	vkShaderFloatControlsIndependenceNone      = 2

	vkMemoryPropertyDeviceLocalBit  = 0x1
	vkMemoryPropertyHostVisibleBit  = 0x2
	vkMemoryPropertyHostCoherentBit = 0x4
	vkMemoryPropertyHostCachedBit   = 0x8

	vkMemoryAllocateDeviceAddressBit = 0x2

	vkBufferUsageTransferSrcBit         = 0x1
	vkBufferUsageTransferDstBit         = 0x2
	vkBufferUsageUniformBufferBit       = 0x10
	vkBufferUsageStorageBufferBit       = 0x20
	vkBufferUsageShaderDeviceAddressBit = 0x20000

	vkPipelineStageComputeShaderBit = 0x800
	vkPipelineStageTransferBit      = 0x1000
	vkPipelineStageBottomOfPipeBit  = 0x2000
	vkPipelineStageHostBit          = 0x4000
	vkPipelineStageAllCommandsBit   = 0x10000

	vkAccessShaderReadBit    = 0x20
	vkAccessShaderWriteBit   = 0x40
	vkAccessTransferReadBit  = 0x800
	vkAccessTransferWriteBit = 0x1000
	vkAccessHostReadBit      = 0x2000

	vkShaderStageComputeBit                            = 0x20
	vkPipelineShaderStageCreateRequireFullSubgroupsBit = 0x2
	vkPipelineBindPointCompute                         = 1
	vkDescriptorTypeStorageBuffer                      = 7
	vkDescriptorTypeUniformBufferDynamic               = 8
	vkCommandPoolCreateTransientBit                    = 0x1
	vkCommandBufferUsageSimultaneousUseBit             = 0x4
	vkCommandBufferUsageOneTimeSubmitBit               = 0x1
	vkSemaphoreTypeTimeline                            = 1
	vkQueryTypeTimestamp                               = 2
	vkQueryResult64Bit                                 = 0x1
	vkQueryResultWaitBit                               = 0x2
)

const (
	vkKHRCooperativeMatrixExtensionName      = "VK_KHR_cooperative_matrix"
	vkKHRMaintenance4ExtensionName           = "VK_KHR_maintenance4"
	vkKHRPortabilityEnumerationExtensionName = "VK_KHR_portability_enumeration"
	vkKHRPortabilitySubsetExtensionName      = "VK_KHR_portability_subset"
	vkEXTDebugUtilsExtensionName             = "VK_EXT_debug_utils"
	vkEXTMemoryBudgetExtensionName           = "VK_EXT_memory_budget"
	vkEXTSubgroupSizeControlExtensionName    = "VK_EXT_subgroup_size_control"
	vkEXTValidationFeaturesExtensionName     = "VK_EXT_validation_features"
	vkAMDShaderCoreProperties2ExtensionName  = "VK_AMD_shader_core_properties2"
	vkNVShaderSMBuiltinsExtensionName        = "VK_NV_shader_sm_builtins"
)
