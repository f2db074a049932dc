package relay

// Some of the libraries' codes, for FailCall.
const (
	VulkanOutOfMemory    = -1
	VulkanDeviceLost     = -4
	OpenCLOutOfResources = -5
	OpenCLOutOfMemory    = -6
)

// Vulkan starts a relay to a Vulkan loader, for one of its devices.
func Vulkan(loader string) (*Relay, error) {
	functions := []function{
		{"vkGetInstanceProcAddr", none, 0}, {"vkGetDeviceProcAddr", none, 0}, // the native side takes these to be first
		{"vkAllocateMemory", inResult, 1}, {"vkFreeMemory", none, -1},
		{"vkCreateComputePipelines", inResult, 1}, {"vkDestroyPipeline", none, -1},
	}
	for _, object := range []string{
		"Device", "Buffer", "Semaphore", "QueryPool", "DescriptorSetLayout", "DescriptorPool", "PipelineLayout", "ShaderModule", "PipelineCache", "CommandPool",
	} {
		functions = append(functions, function{"vkCreate" + object, inResult, 1}, function{"vkDestroy" + object, none, -1})
	}
	for _, name := range []string{
		"BindBufferMemory", "MapMemory", "QueueSubmit", "DeviceWaitIdle", "GetSemaphoreCounterValue", "WaitSemaphores", "GetQueryPoolResults",
		"AllocateDescriptorSets", "MergePipelineCaches", "GetPipelineCacheData", "ResetCommandPool", "AllocateCommandBuffers",
		"BeginCommandBuffer", "EndCommandBuffer",
	} {
		functions = append(functions, function{"vk" + name, inResult, 0})
	}
	return start(loader, functions)
}

// OpenCL starts a relay to an ICD loader.
func OpenCL(loader string) (*Relay, error) {
	functions := []function{
		{"clCreateContext", 5, 1}, {"clCreateCommandQueue", 3, 1}, {"clCreateBuffer", 4, 1}, {"clCreateSubBuffer", 4, 1},
		{"clCreateProgramWithSource", 4, 1}, {"clCreateProgramWithBinary", 6, 1}, {"clCreateKernel", 2, 1},
		{"clEnqueueMapBuffer", 9, 0}, {"clEnqueueMarkerWithWaitList", inResult, 1},
	}
	for _, object := range []string{"Context", "CommandQueue", "MemObject", "Program", "Kernel", "Event"} {
		functions = append(functions, function{"clRelease" + object, inResult, -1})
	}
	for _, name := range []string{
		"GetPlatformIDs", "GetDeviceIDs", "GetDeviceInfo", "Flush", "Finish", "EnqueueMigrateMemObjects", "GetKernelInfo", "GetKernelArgInfo",
		"EnqueueUnmapMemObject", "EnqueueWriteBuffer", "EnqueueReadBuffer", "EnqueueCopyBuffer", "EnqueueFillBuffer", "BuildProgram",
		"GetProgramInfo", "GetProgramBuildInfo", "SetKernelArg", "EnqueueNDRangeKernel", "EnqueueBarrierWithWaitList",
		"GetEventInfo", "GetEventProfilingInfo", "WaitForEvents",
	} {
		functions = append(functions, function{"cl" + name, inResult, 0})
	}
	return start(loader, functions)
}
