package opencl

import "github.com/puregpu/puregpu/internal/dl"

// This file holds every fact that the binding takes from Khronos's headers. The
// comment after a constant gives its C name, which a test checks it against.

// status is a cl_int result.
type status int32

const (
	success            status = 0     // CL_SUCCESS
	errAllocation      status = -4    // CL_MEM_OBJECT_ALLOCATION_FAILURE
	errOutOfHostMemory status = -6    // CL_OUT_OF_HOST_MEMORY
	errMisaligned      status = -13   // CL_MISALIGNED_SUB_BUFFER_OFFSET
	errKernelName      status = -46   // CL_INVALID_KERNEL_NAME
	errBufferSize      status = -61   // CL_INVALID_BUFFER_SIZE
	errNoPlatform      status = -1001 // CL_PLATFORM_NOT_FOUND_KHR
)

const (
	deviceTypeCPU = 1 << 1     // CL_DEVICE_TYPE_CPU
	deviceTypeAll = 0xffffffff // CL_DEVICE_TYPE_ALL

	deviceType          = 0x1000 // CL_DEVICE_TYPE
	deviceComputeUnits  = 0x1002 // CL_DEVICE_MAX_COMPUTE_UNITS
	deviceMaxGroupSize  = 0x1004 // CL_DEVICE_MAX_WORK_GROUP_SIZE
	deviceMaxAllocation = 0x1010 // CL_DEVICE_MAX_MEM_ALLOC_SIZE
	deviceSingleConfig  = 0x101b // CL_DEVICE_SINGLE_FP_CONFIG
	deviceMemory        = 0x101f // CL_DEVICE_GLOBAL_MEM_SIZE
	deviceLocalMemory   = 0x1023 // CL_DEVICE_LOCAL_MEM_SIZE
	deviceLittleEndian  = 0x1026 // CL_DEVICE_ENDIAN_LITTLE
	deviceHasCompiler   = 0x1028 // CL_DEVICE_COMPILER_AVAILABLE
	deviceName          = 0x102b // CL_DEVICE_NAME
	deviceVendor        = 0x102c // CL_DEVICE_VENDOR
	deviceDriverVersion = 0x102d // CL_DRIVER_VERSION
	deviceProfile       = 0x102e // CL_DEVICE_PROFILE
	deviceVersion       = 0x102f // CL_DEVICE_VERSION
	deviceExtensions    = 0x1030 // CL_DEVICE_EXTENSIONS
	deviceUnifiedMemory = 0x1035 // CL_DEVICE_HOST_UNIFIED_MEMORY

	correctlyRoundedDivide = 1 << 7 // CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
	contextPlatform        = 0x1084 // CL_CONTEXT_PLATFORM
	queueProfiling         = 1 << 1 // CL_QUEUE_PROFILING_ENABLE

	memoryReadWrite  = 1 << 0 // CL_MEM_READ_WRITE
	memoryReadOnly   = 1 << 2 // CL_MEM_READ_ONLY
	memoryOnHost     = 1 << 4 // CL_MEM_ALLOC_HOST_PTR
	memoryCopied     = 1 << 5 // CL_MEM_COPY_HOST_PTR
	mapRead          = 1 << 0 // CL_MAP_READ
	mapWrite         = 1 << 1 // CL_MAP_WRITE
	migrateUndefined = 1 << 1 // CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED

	bufferRegion = 0x1220 // CL_BUFFER_CREATE_TYPE_REGION

	programBinarySizes = 0x1165 // CL_PROGRAM_BINARY_SIZES
	programBinaries    = 0x1166 // CL_PROGRAM_BINARIES
	programBuildLog    = 0x1183 // CL_PROGRAM_BUILD_LOG

	kernelParams  = 0x1191 // CL_KERNEL_NUM_ARGS
	paramSpace    = 0x1196 // CL_KERNEL_ARG_ADDRESS_QUALIFIER
	spaceGlobal   = 0x119b // CL_KERNEL_ARG_ADDRESS_GLOBAL
	spaceConstant = 0x119d // CL_KERNEL_ARG_ADDRESS_CONSTANT
	spacePrivate  = 0x119e // CL_KERNEL_ARG_ADDRESS_PRIVATE

	eventStatus  = 0x11d3 // CL_EVENT_COMMAND_EXECUTION_STATUS
	complete     = 0      // CL_COMPLETE
	profilingEnd = 0x1283 // CL_PROFILING_COMMAND_END
)

// functions holds the entry points of OpenCL 1.2, each named as in C without its "cl".
type functions struct {
	GetPlatformIDs, GetDeviceIDs, GetDeviceInfo                      dl.Proc
	CreateContext, ReleaseContext                                    dl.Proc
	CreateCommandQueue, ReleaseCommandQueue, Flush, Finish           dl.Proc
	CreateBuffer, ReleaseMemObject, EnqueueMigrateMemObjects         dl.Proc
	CreateSubBuffer, GetKernelInfo, GetKernelArgInfo                 dl.Proc
	EnqueueMapBuffer, EnqueueUnmapMemObject                          dl.Proc
	EnqueueWriteBuffer, EnqueueReadBuffer                            dl.Proc
	EnqueueCopyBuffer, EnqueueFillBuffer                             dl.Proc
	CreateProgramWithSource, CreateProgramWithBinary, BuildProgram   dl.Proc
	GetProgramInfo, GetProgramBuildInfo, ReleaseProgram              dl.Proc
	CreateKernel, SetKernelArg, EnqueueNDRangeKernel, ReleaseKernel  dl.Proc
	EnqueueMarkerWithWaitList, EnqueueBarrierWithWaitList            dl.Proc
	GetEventInfo, GetEventProfilingInfo, WaitForEvents, ReleaseEvent dl.Proc
}
