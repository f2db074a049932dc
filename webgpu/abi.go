package webgpu

import (
	"unsafe"

	"github.com/puregpu/puregpu/internal/dl"
)

// This file holds every fact that the binding takes from webgpu.h and wgpu.h. A
// test checks each constant and struct against the C name in its comment.

// handle is any object of the library.
type handle = uintptr

const (
	sTypeWGSL           = 2       // WGPUSType_ShaderSourceWGSL
	sTypeInstanceExtras = 0x30006 // WGPUSType_InstanceExtras

	primaryBackends = 0x2d // WGPUInstanceBackend_Primary
	discardLabels   = 4    // WGPUInstanceFlag_DiscardHalLabels

	adapterDiscrete   = 1 // WGPUAdapterType_DiscreteGPU
	adapterIntegrated = 2 // WGPUAdapterType_IntegratedGPU
	adapterCPU        = 3 // WGPUAdapterType_CPU
	backendD3D12      = 4 // WGPUBackendType_D3D12
	backendMetal      = 5 // WGPUBackendType_Metal
	backendVulkan     = 6 // WGPUBackendType_Vulkan

	featureTimestamps        = 3       // WGPUFeatureName_TimestampQuery
	featureFloat64           = 0x3001d // WGPUNativeFeature_ShaderF64
	featureSubgroups         = 0x30021 // WGPUNativeFeature_Subgroup
	featureEncoderTimestamps = 0x30024 // WGPUNativeFeature_TimestampQueryInsideEncoders
	featureInt64             = 0x30026 // WGPUNativeFeature_ShaderInt64

	usageMapRead      = 0x1   // WGPUBufferUsage_MapRead
	usageCopySource   = 0x4   // WGPUBufferUsage_CopySrc
	usageCopyTarget   = 0x8   // WGPUBufferUsage_CopyDst
	usageUniform      = 0x40  // WGPUBufferUsage_Uniform
	usageStorage      = 0x80  // WGPUBufferUsage_Storage
	usageQueryResolve = 0x200 // WGPUBufferUsage_QueryResolve
	mapRead           = 1     // WGPUMapMode_Read

	bindingUniform = 2 // WGPUBufferBindingType_Uniform
	bindingStorage = 3 // WGPUBufferBindingType_Storage
	stageCompute   = 4 // WGPUShaderStage_Compute
	queryTimestamp = 2 // WGPUQueryType_Timestamp

	callDuringPoll   = 2 // WGPUCallbackMode_AllowProcessEvents
	succeeded        = 1 // WGPUMapAsyncStatus_Success WGPUQueueWorkDoneStatus_Success WGPURequestDeviceStatus_Success WGPUStatus_Success
	errorOutOfMemory = 3 // WGPUErrorType_OutOfMemory
)

type stringView struct { // WGPUStringView
	data   *byte
	length uintptr
}

func viewOf(s string) stringView { return stringView{unsafe.StringData(s), uintptr(len(s))} }

// libraryString holds no Go pointer, since the address of an empty one may be invalid.
type libraryString struct{ data, length uintptr } // WGPUStringView

func (s libraryString) String() string {
	switch {
	case s.data == 0 || s.length == 0:
		return ""
	case s.length == ^uintptr(0):
		return dl.String(s.data)
	}
	return string(unsafe.Slice((*byte)(dl.Pointer(s.data)), s.length))
}

type chainedStruct struct { // WGPUChainedStruct
	_     uintptr
	sType uint32
}

type callbackInfo struct { // WGPUBufferMapCallbackInfo WGPUQueueWorkDoneCallbackInfo WGPURequestDeviceCallbackInfo WGPUDeviceLostCallbackInfo
	nextInChain                    uintptr
	mode                           uint32
	callback, userdata1, userdata2 uintptr
}

type errorCallbackInfo struct { // WGPUUncapturedErrorCallbackInfo
	nextInChain, callback, userdata1, userdata2 uintptr
}

type instanceDescriptor struct { // WGPUInstanceDescriptor
	nextInChain *instanceExtras
	features    [3]uintptr
}

type instanceExtras struct { // WGPUInstanceExtras
	chain           chainedStruct
	backends, flags uint64
	_               [7]uintptr
}

type adapterInfo struct { // WGPUAdapterInfo
	nextInChain                                  uintptr
	vendor, architecture, device, description    libraryString
	backendType, adapterType, vendorID, deviceID uint32
}

type limits struct { // WGPULimits
	nextInChain                       uintptr
	_                                 [11]uint32
	maxStorageBuffersPerShaderStage   uint32
	_                                 [2]uint32
	maxUniformBufferBindingSize       uint64
	maxStorageBufferBindingSize       uint64
	minUniformBufferOffsetAlignment   uint32
	minStorageBufferOffsetAlignment   uint32
	maxVertexBuffers                  uint32
	maxBufferSize                     uint64
	_                                 [5]uint32
	maxComputeWorkgroupStorageSize    uint32
	maxComputeInvocationsPerWorkgroup uint32
	maxComputeWorkgroupSizeX          uint32
	maxComputeWorkgroupSizeY          uint32
	maxComputeWorkgroupSizeZ          uint32
	maxComputeWorkgroupsPerDimension  uint32
}

type deviceDescriptor struct { // WGPUDeviceDescriptor
	nextInChain                 uintptr
	label                       stringView
	requiredFeatureCount        int
	requiredFeatures            *uint32
	requiredLimits              *limits
	defaultQueue                [3]uintptr
	deviceLostCallbackInfo      callbackInfo
	uncapturedErrorCallbackInfo errorCallbackInfo
}

type bufferDescriptor struct { // WGPUBufferDescriptor
	nextInChain      uintptr
	label            stringView
	usage, size      uint64
	mappedAtCreation uint32
}

type querySetDescriptor struct { // WGPUQuerySetDescriptor
	nextInChain uintptr
	label       stringView
	kind        uint32 `c:"type"`
	count       uint32
}

type shaderSource struct { // WGPUShaderSourceWGSL
	chain chainedStruct
	code  stringView
}

type shaderModuleDescriptor struct { // WGPUShaderModuleDescriptor
	nextInChain *shaderSource
	label       stringView
}

type bufferBindingLayout struct { // WGPUBufferBindingLayout
	_    uintptr
	kind uint32 `c:"type"`
	_    uint32
	_    uint64
}

type layoutEntry struct { // WGPUBindGroupLayoutEntry
	_          uintptr
	binding    uint32
	visibility uint64
	buffer     bufferBindingLayout
	_          [8]uintptr
}

type groupLayoutDescriptor struct { // WGPUBindGroupLayoutDescriptor
	nextInChain uintptr
	label       stringView
	entryCount  int
	entries     *layoutEntry
}

type pipelineLayoutDescriptor struct { // WGPUPipelineLayoutDescriptor
	nextInChain          uintptr
	label                stringView
	bindGroupLayoutCount int
	bindGroupLayouts     *handle
}

type stageDescriptor struct { // WGPUProgrammableStageDescriptor
	nextInChain uintptr
	module      handle
	entryPoint  stringView
	_           [2]uintptr
}

type pipelineDescriptor struct { // WGPUComputePipelineDescriptor
	nextInChain uintptr
	label       stringView
	layout      handle
	compute     stageDescriptor
}

type groupEntry struct { // WGPUBindGroupEntry
	_            uintptr
	binding      uint32
	buffer       handle
	offset, size uint64
	_            [2]handle
}

type groupDescriptor struct { // WGPUBindGroupDescriptor
	nextInChain uintptr
	label       stringView
	layout      handle
	entryCount  int
	entries     *groupEntry
}

// functions holds the entry points, each named as in C without its "wgpu".
type functions struct {
	CreateInstance, InstanceEnumerateAdapters                       dl.Proc
	AdapterGetInfo, AdapterInfoFreeMembers, AdapterGetLimits        dl.Proc
	AdapterHasFeature, AdapterRequestDevice                         dl.Proc
	DeviceGetQueue, DevicePoll, DeviceRelease                       dl.Proc
	QueueSubmit, QueueWriteBuffer, QueueOnSubmittedWorkDone         dl.Proc
	QueueGetTimestampPeriod, QueueRelease                           dl.Proc
	DeviceCreateBuffer, BufferMapAsync, BufferGetConstMappedRange   dl.Proc
	BufferUnmap, BufferRelease                                      dl.Proc
	DeviceCreateQuerySet, QuerySetRelease                           dl.Proc
	DeviceCreateShaderModule, ShaderModuleRelease                   dl.Proc
	DeviceCreateBindGroupLayout, BindGroupLayoutRelease             dl.Proc
	DeviceCreatePipelineLayout, PipelineLayoutRelease               dl.Proc
	DeviceCreateComputePipeline, ComputePipelineRelease             dl.Proc
	DeviceCreateBindGroup, BindGroupRelease                         dl.Proc
	DeviceCreateCommandEncoder, CommandEncoderFinish                dl.Proc
	CommandEncoderRelease, CommandBufferRelease                     dl.Proc
	CommandEncoderCopyBufferToBuffer, CommandEncoderClearBuffer     dl.Proc
	CommandEncoderWriteTimestamp, CommandEncoderResolveQuerySet     dl.Proc
	CommandEncoderBeginComputePass, ComputePassEncoderEnd           dl.Proc
	ComputePassEncoderSetPipeline, ComputePassEncoderSetBindGroup   dl.Proc
	ComputePassEncoderDispatchWorkgroups, ComputePassEncoderRelease dl.Proc
}
