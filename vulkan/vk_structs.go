package vulkan

// These mirror the structures of vulkan_core.h, and a test compares every size
// and offset. Members that stay zero are blank. Pointers are typed, so that
// whatever a structure refers to moves to the heap with it, and lives as long.

// handle is any Vulkan object. Both kinds are 64 bits wide on the platforms served.
type handle = uintptr

// header is VkBaseOutStructure, with which every extensible structure starts.
type header struct {
	sType uint32
	pNext *header
}

// extend sets the type of next, and adds it to the chain that starts at h.
func (h *header) extend(next *header, sType uint32) {
	*next = header{sType: sType, pNext: h.pNext}
	h.pNext = next
}

type vkApplicationInfo struct {
	header
	_           [2]uint64
	pEngineName *byte
	_           uint32
	apiVersion  uint32
}

type vkInstanceCreateInfo struct {
	header
	flags                   uint32
	pApplicationInfo        *vkApplicationInfo
	enabledLayerCount       uint32
	ppEnabledLayerNames     **byte
	enabledExtensionCount   uint32
	ppEnabledExtensionNames **byte
}

type vkValidationFeaturesEXT struct {
	header
	enabledValidationFeatureCount uint32
	pEnabledValidationFeatures    *uint32
	_                             [2]uint64
}

type vkDebugUtilsMessengerCreateInfoEXT struct {
	header
	_               uint32
	messageSeverity uint32
	messageType     uint32
	pfnUserCallback uintptr
	pUserData       uintptr
}

type vkDebugUtilsMessengerCallbackDataEXT struct {
	_              [3]uint64
	pMessageIdName uintptr //nolint:revive // the header's spelling
	_              int32
	pMessage       uintptr
	_              [6]uint64
}

type vkDeviceQueueCreateInfo struct {
	header
	_                uint32
	queueFamilyIndex uint32
	queueCount       uint32
	pQueuePriorities *float32
}

type vkDeviceCreateInfo struct {
	header
	_                       uint32
	queueCreateInfoCount    uint32
	pQueueCreateInfos       *vkDeviceQueueCreateInfo
	_                       [2]uint64
	enabledExtensionCount   uint32
	ppEnabledExtensionNames **byte
	_                       uintptr
}

type vkBufferCreateInfo struct {
	header
	_     uint32
	size  uint64
	usage uint32
	_     [2]uint64
}

type vkMemoryRequirements struct {
	size           uint64
	_              uint64
	memoryTypeBits uint32
}

type vkMemoryAllocateInfo struct {
	header
	allocationSize  uint64
	memoryTypeIndex uint32
}

type vkMemoryAllocateFlagsInfo struct {
	header
	flags uint32
	_     uint32
}

type vkBufferDeviceAddressInfo struct {
	header
	buffer handle
}

type vkSemaphoreCreateInfo struct {
	header
	_ uint32
}

type vkSemaphoreTypeCreateInfo struct {
	header
	semaphoreType uint32
	_             uint64
}

type vkSemaphoreWaitInfo struct {
	header
	_              uint32
	semaphoreCount uint32
	pSemaphores    *handle
	pValues        *uint64
}

type vkSubmitInfo struct {
	header
	waitSemaphoreCount   uint32
	pWaitSemaphores      *handle
	pWaitDstStageMask    *uint32
	commandBufferCount   uint32
	pCommandBuffers      *handle
	signalSemaphoreCount uint32
	pSignalSemaphores    *handle
}

type vkTimelineSemaphoreSubmitInfo struct {
	header
	waitSemaphoreValueCount   uint32
	pWaitSemaphoreValues      *uint64
	signalSemaphoreValueCount uint32
	pSignalSemaphoreValues    *uint64
}

type vkQueryPoolCreateInfo struct {
	header
	_          uint32
	queryType  uint32
	queryCount uint32
	_          uint32
}

type vkCommandPoolCreateInfo struct {
	header
	flags            uint32
	queueFamilyIndex uint32
}

type vkCommandBufferAllocateInfo struct {
	header
	commandPool        handle
	_                  uint32
	commandBufferCount uint32
}

type vkCommandBufferBeginInfo struct {
	header
	flags uint32
	_     uintptr
}

type vkMemoryBarrier struct {
	header
	srcAccessMask uint32
	dstAccessMask uint32
}

type vkBufferCopy struct {
	srcOffset uint64
	dstOffset uint64
	size      uint64
}

type vkDescriptorSetLayoutBinding struct {
	binding         uint32
	descriptorType  uint32
	descriptorCount uint32
	stageFlags      uint32
	_               uintptr
}

type vkDescriptorSetLayoutCreateInfo struct {
	header
	_            uint32
	bindingCount uint32
	pBindings    *vkDescriptorSetLayoutBinding
}

type vkDescriptorPoolSize struct {
	descriptorType  uint32 `c:"type"`
	descriptorCount uint32
}

type vkDescriptorPoolCreateInfo struct {
	header
	_             uint32
	maxSets       uint32
	poolSizeCount uint32
	pPoolSizes    *vkDescriptorPoolSize
}

type vkDescriptorSetAllocateInfo struct {
	header
	descriptorPool     handle
	descriptorSetCount uint32
	pSetLayouts        *handle
}

type vkDescriptorBufferInfo struct {
	buffer handle
	offset uint64
	size   uint64 `c:"range"`
}

type vkWriteDescriptorSet struct {
	header
	dstSet          handle
	dstBinding, _   uint32
	descriptorCount uint32
	descriptorType  uint32
	_               uintptr
	pBufferInfo     *vkDescriptorBufferInfo
	_               uintptr
}

type vkPipelineLayoutCreateInfo struct {
	header
	_                      uint32
	setLayoutCount         uint32
	pSetLayouts            *handle
	pushConstantRangeCount uint32
	pPushConstantRanges    *vkPushConstantRange
}

type vkPushConstantRange struct {
	stageFlags, _, size uint32
}

type vkPipelineCacheCreateInfo struct {
	header
	_               uint32
	initialDataSize uintptr
	pInitialData    *byte
}

type vkShaderModuleCreateInfo struct {
	header
	_        uint32
	codeSize uintptr
	pCode    *uint32
}

type vkPipelineShaderStageCreateInfo struct {
	header
	flags               uint32
	stage               uint32
	module              handle
	pName               *byte
	pSpecializationInfo *vkSpecializationInfo
}

type vkSpecializationInfo struct {
	mapEntryCount uint32
	pMapEntries   *vkSpecializationMapEntry
	dataSize      uintptr
	pData         *uint32
}

type vkSpecializationMapEntry struct {
	constantID uint32
	offset     uint32
	size       uintptr
}

type vkPipelineShaderStageRequiredSubgroupSizeCreateInfo struct {
	header
	requiredSubgroupSize uint32
}

type vkComputePipelineCreateInfo struct {
	header
	_      uint32
	stage  vkPipelineShaderStageCreateInfo
	layout handle
	_      [2]uint64
}
