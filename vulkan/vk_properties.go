package vulkan

// The structures that describe a device, under the rules of vk_structs.go.

type vkExtensionProperties struct {
	extensionName [256]byte
	_             uint32
}

type vkPhysicalDeviceProperties2 struct {
	header
	properties vkPhysicalDeviceProperties
}

type vkPhysicalDeviceProperties struct {
	apiVersion        uint32
	driverVersion     uint32
	vendorID          uint32
	deviceID          uint32
	deviceType        uint32
	deviceName        [256]byte
	pipelineCacheUUID [16]byte
	limits            vkPhysicalDeviceLimits
	_                 [5]uint32
}

type vkPhysicalDeviceLimits struct {
	_                                           [7]uint32
	maxStorageBufferRange, maxPushConstantsSize uint32
	maxMemoryAllocationCount                    uint32
	_                                           [22]uint64
	maxComputeSharedMemorySize                  uint32
	maxComputeWorkGroupCount                    [3]uint32
	maxComputeWorkGroupInvocations              uint32
	maxComputeWorkGroupSize                     [3]uint32
	_                                           [10]uint64
	minStorageBufferOffsetAlignment             uint64
	_                                           [11]uint64
	timestampPeriod                             float32
	_                                           [9]uint64
}

type vkPhysicalDeviceVulkan11Properties struct {
	header
	deviceUUID                  [16]byte
	driverUUID                  [16]byte
	_                           [4]uint32
	subgroupSize                uint32
	subgroupSupportedStages     uint32
	subgroupSupportedOperations uint32
	_                           [6]uint32
	maxMemoryAllocationSize     uint64
}

type vkPhysicalDeviceDriverProperties struct {
	header
	_          uint32
	driverName [256]byte
	driverInfo [256]byte
	_          [4]byte
}

type vkPhysicalDeviceFloatControlsProperties struct {
	header
	denormBehaviorIndependence            uint32
	_                                     uint32
	shaderSignedZeroInfNanPreserveFloat16 uint32
	shaderSignedZeroInfNanPreserveFloat32 uint32
	shaderSignedZeroInfNanPreserveFloat64 uint32
	shaderDenormPreserveFloat16           uint32
	shaderDenormPreserveFloat32           uint32
	shaderDenormPreserveFloat64           uint32
	_                                     [9]uint32
}

type vkPhysicalDeviceSubgroupSizeControlProperties struct {
	header
	minSubgroupSize              uint32
	maxSubgroupSize              uint32
	maxComputeWorkgroupSubgroups uint32
	requiredSubgroupSizeStages   uint32
}

type vkPhysicalDeviceMaintenance4Properties struct {
	header
	maxBufferSize uint64
}

type vkPhysicalDeviceShaderSMBuiltinsPropertiesNV struct {
	header
	shaderSMCount uint32
	_             uint32
}

type vkPhysicalDeviceShaderCoreProperties2AMD struct {
	header
	_                      uint32
	activeComputeUnitCount uint32
}

type vkPhysicalDeviceFeatures2 struct {
	header
	features vkPhysicalDeviceFeatures
}

type vkPhysicalDeviceFeatures struct {
	_             [39]uint32
	shaderFloat64 uint32
	shaderInt64   uint32
	shaderInt16   uint32
	_             [13]uint32
}

type vkPhysicalDeviceVulkan11Features struct {
	header
	storageBuffer16BitAccess           uint32
	uniformAndStorageBuffer16BitAccess uint32
	_                                  [10]uint32
}

type vkPhysicalDeviceVulkan12Features struct {
	header
	_                                 [2]uint32
	storageBuffer8BitAccess           uint32
	uniformAndStorageBuffer8BitAccess uint32
	_                                 uint32
	shaderBufferInt64Atomics          uint32
	shaderSharedInt64Atomics          uint32
	shaderFloat16                     uint32
	shaderInt8                        uint32
	_                                 [22]uint32
	scalarBlockLayout                 uint32
	_                                 uint32
	uniformBufferStandardLayout       uint32
	shaderSubgroupExtendedTypes       uint32
	_                                 [2]uint32
	timelineSemaphore                 uint32
	bufferDeviceAddress               uint32
	_                                 [2]uint32
	vulkanMemoryModel                 uint32
	vulkanMemoryModelDeviceScope      uint32
	_                                 [3]uint32
	subgroupBroadcastDynamicId        uint32 //nolint:revive // the header's spelling
}

type vkPhysicalDeviceSubgroupSizeControlFeatures struct {
	header
	subgroupSizeControl  uint32
	computeFullSubgroups uint32
}

type vkPhysicalDeviceCooperativeMatrixFeaturesKHR struct {
	header
	cooperativeMatrix uint32
	_                 uint32
}

type vkCooperativeMatrixPropertiesKHR struct {
	header
	rows                   uint32 `c:"MSize"`
	columns                uint32 `c:"NSize"`
	depth                  uint32 `c:"KSize"`
	aType                  uint32 `c:"AType"`
	bType                  uint32 `c:"BType"`
	cType                  uint32 `c:"CType"`
	resultType             uint32 `c:"ResultType"`
	saturatingAccumulation uint32
	scope                  uint32
}

type vkQueueFamilyProperties struct {
	queueFlags         uint32
	queueCount         uint32
	timestampValidBits uint32
	_                  [3]uint32
}

type vkPhysicalDeviceMemoryProperties2 struct {
	header
	memoryProperties vkPhysicalDeviceMemoryProperties
}

type vkPhysicalDeviceMemoryProperties struct {
	memoryTypeCount uint32
	memoryTypes     [vkMaxMemoryTypes]vkMemoryType
	_               uint32
	memoryHeaps     [vkMaxMemoryHeaps]vkMemoryHeap
}

type vkMemoryType struct {
	propertyFlags uint32
	heapIndex     uint32
}

type vkMemoryHeap struct {
	size uint64
	_    uint32
}

type vkPhysicalDeviceMemoryBudgetPropertiesEXT struct {
	header
	heapBudget [vkMaxMemoryHeaps]uint64
	heapUsage  [vkMaxMemoryHeaps]uint64
}
