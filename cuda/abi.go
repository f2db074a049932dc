package cuda

import "github.com/puregpu/puregpu/internal/cudalike"

// This file holds the facts from NVIDIA's headers that package cudalike lacks. The
// comment after a constant gives its C names, which a test checks it against.
// No struct crosses the boundary.

// result is a CUresult or a cudaError_t. The two agree on the codes used here.
type result = cudalike.Result

const (
	errInvalidValue        result = 1   // CUDA_ERROR_INVALID_VALUE cudaErrorInvalidValue
	errOutOfMemory         result = 2   // CUDA_ERROR_OUT_OF_MEMORY cudaErrorMemoryAllocation
	errDeinitialized       result = 4   // CUDA_ERROR_DEINITIALIZED cudaErrorCudartUnloading
	errCopyDirection       result = 21  // cudaErrorInvalidMemcpyDirection
	errStubLibrary         result = 34  // CUDA_ERROR_STUB_LIBRARY cudaErrorStubLibrary
	errInsufficientDriver  result = 35  // cudaErrorInsufficientDriver
	errDeviceUnavailable   result = 46  // CUDA_ERROR_DEVICE_UNAVAILABLE cudaErrorDevicesUnavailable
	errNoDevice            result = 100 // CUDA_ERROR_NO_DEVICE cudaErrorNoDevice
	errInvalidContext      result = 201 // CUDA_ERROR_INVALID_CONTEXT cudaErrorDeviceUninitialized
	errECCUncorrectable    result = 214 // CUDA_ERROR_ECC_UNCORRECTABLE cudaErrorECCUncorrectable
	errNVLinkUncorrectable result = 220 // CUDA_ERROR_NVLINK_UNCORRECTABLE cudaErrorNvlinkUncorrectable
	errInvalidHandle       result = 400 // CUDA_ERROR_INVALID_HANDLE cudaErrorInvalidResourceHandle
	errNotFound            result = 500 // CUDA_ERROR_NOT_FOUND
	errIllegalAddress      result = 700 // CUDA_ERROR_ILLEGAL_ADDRESS cudaErrorIllegalAddress
	errLaunchTimeout       result = 702 // CUDA_ERROR_LAUNCH_TIMEOUT cudaErrorLaunchTimeout
	errContextDestroyed    result = 709 // CUDA_ERROR_CONTEXT_IS_DESTROYED cudaErrorContextIsDestroyed
	errAssert              result = 710 // CUDA_ERROR_ASSERT cudaErrorAssert
	errHardwareStack       result = 714 // CUDA_ERROR_HARDWARE_STACK_ERROR cudaErrorHardwareStackError
	errIllegalInstruction  result = 715 // CUDA_ERROR_ILLEGAL_INSTRUCTION cudaErrorIllegalInstruction
	errMisalignedAddress   result = 716 // CUDA_ERROR_MISALIGNED_ADDRESS cudaErrorMisalignedAddress
	errInvalidAddressSpace result = 717 // CUDA_ERROR_INVALID_ADDRESS_SPACE cudaErrorInvalidAddressSpace
	errInvalidPC           result = 718 // CUDA_ERROR_INVALID_PC cudaErrorInvalidPc
	errLaunchFailed        result = 719 // CUDA_ERROR_LAUNCH_FAILED cudaErrorLaunchFailure
	errNotPermitted        result = 800 // CUDA_ERROR_NOT_PERMITTED cudaErrorNotPermitted
	errNotSupported        result = 801 // CUDA_ERROR_NOT_SUPPORTED cudaErrorNotSupported
	errSystemNotReady      result = 802 // CUDA_ERROR_SYSTEM_NOT_READY cudaErrorSystemNotReady
	errDriverMismatch      result = 803 // CUDA_ERROR_SYSTEM_DRIVER_MISMATCH cudaErrorSystemDriverMismatch
	errCompatNotSupported  result = 804 // CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE cudaErrorCompatNotSupportedOnDevice
	errMPSTerminated       result = 810 // CUDA_ERROR_MPS_CLIENT_TERMINATED cudaErrorMpsClientTerminated
	errFirstCapture        result = 900 // CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED cudaErrorStreamCaptureUnsupported
	errLastCapture         result = 908 // CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD cudaErrorStreamCaptureWrongThread
	errExternalDevice      result = 911 // CUDA_ERROR_EXTERNAL_DEVICE cudaErrorExternalDevice
	errUnknown             result = 999 // CUDA_ERROR_UNKNOWN cudaErrorUnknown
)

const (
	deviceMaxThreads      = 1  // CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK
	deviceMaxGridX        = 5  // CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X
	deviceMaxGridY        = 6  // CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y
	deviceMaxGridZ        = 7  // CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z
	deviceMaxShared       = 8  // CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK
	deviceWarpSize        = 10 // CU_DEVICE_ATTRIBUTE_WARP_SIZE
	deviceMultiprocessors = 16 // CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
	deviceIntegrated      = 18 // CU_DEVICE_ATTRIBUTE_INTEGRATED
	deviceCapabilityMajor = 75 // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
	deviceCapabilityMinor = 76 // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR
	deviceMaxSharedOptIn  = 97 // CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN

	pointerMemoryType    = 2  // CU_POINTER_ATTRIBUTE_MEMORY_TYPE
	pointerDeviceAddress = 3  // CU_POINTER_ATTRIBUTE_DEVICE_POINTER
	pointerDeviceOrdinal = 9  // CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL
	pointerRangeStart    = 11 // CU_POINTER_ATTRIBUTE_RANGE_START_ADDR
	pointerRangeSize     = 12 // CU_POINTER_ATTRIBUTE_RANGE_SIZE
	memoryTypeDevice     = 2  // CU_MEMORYTYPE_DEVICE

	jitErrorLog              = 5 // CU_JIT_ERROR_LOG_BUFFER
	jitErrorLogSize          = 6 // CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES
	functionMaxDynamicShared = 8 // CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
	launchParamEnd           = 0 // CU_LAUNCH_PARAM_END

	copyHostToDevice   = 1 // cudaMemcpyHostToDevice
	copyDeviceToHost   = 2 // cudaMemcpyDeviceToHost
	copyDeviceToDevice = 3 // cudaMemcpyDeviceToDevice
)

// The functions beyond those of package cudalike, named as in C source.
const (
	cuDriverGetVersion = cudalike.FirstOwn + iota
	cuGetErrorName
	cuGetErrorString
	cuDevicePrimaryCtxRetain
	cuDevicePrimaryCtxRelease
	cuCtxPushCurrent
	cuCtxPopCurrent
	cuStreamGetCtx
	cuModuleLoadDataEx
	cuFuncSetAttribute
	cuFuncGetParamInfo

	cudaRuntimeGetVersion
	cudaGetErrorName
	cudaGetErrorString
	cudaGetLastError
	cudaGetDeviceCount
	cudaMalloc
	cudaFree
	cudaMemcpyAsync
	cudaMemsetAsync
	cudaStreamCreateWithFlags
	cudaStreamDestroy
	cudaStreamSynchronize

	nvrtcGetNumSupportedArchs
	nvrtcGetSupportedArchs
	nvrtcGetPTXSize
	nvrtcGetPTX
	nvrtcGetCUBINSize
	nvrtcGetCUBIN
)

// The symbols are those that the headers map the functions to. All but
// cuFuncGetParamInfo have been exported since CUDA 11.4, so a driver that is too old
// to use still binds, and is refused by its version.
var (
	driverSymbols = cudalike.Symbols{
		cudalike.Init:                "cuInit",
		cuDriverGetVersion:           "cuDriverGetVersion",
		cuGetErrorName:               "cuGetErrorName",
		cuGetErrorString:             "cuGetErrorString",
		cudalike.DeviceGetCount:      "cuDeviceGetCount",
		cudalike.DeviceGet:           "cuDeviceGet",
		cudalike.DeviceGetName:       "cuDeviceGetName",
		cudalike.DeviceGetAttribute:  "cuDeviceGetAttribute",
		cudalike.DeviceTotalMem:      "cuDeviceTotalMem_v2",
		cuDevicePrimaryCtxRetain:     "cuDevicePrimaryCtxRetain",
		cuDevicePrimaryCtxRelease:    "cuDevicePrimaryCtxRelease_v2",
		cuCtxPushCurrent:             "cuCtxPushCurrent_v2",
		cuCtxPopCurrent:              "cuCtxPopCurrent_v2",
		cudalike.Synchronize:         "cuCtxSynchronize",
		cudalike.MemGetInfo:          "cuMemGetInfo_v2",
		cudalike.MemAlloc:            "cuMemAlloc_v2",
		cudalike.MemFree:             "cuMemFree_v2",
		cudalike.HostAlloc:           "cuMemHostAlloc",
		cudalike.HostFree:            "cuMemFreeHost",
		cudalike.PointerGetAttribute: "cuPointerGetAttribute",
		cudalike.CopyToDevice:        "cuMemcpyHtoDAsync_v2",
		cudalike.CopyToHost:          "cuMemcpyDtoHAsync_v2",
		cudalike.CopyOnDevice:        "cuMemcpyDtoDAsync_v2",
		cudalike.Memset:              "cuMemsetD8Async",
		cudalike.StreamCreate:        "cuStreamCreate",
		cudalike.StreamDestroy:       "cuStreamDestroy_v2",
		cuStreamGetCtx:               "cuStreamGetCtx",
		cudalike.StreamWaitEvent:     "cuStreamWaitEvent",
		cudalike.EventCreate:         "cuEventCreate",
		cudalike.EventDestroy:        "cuEventDestroy_v2",
		cudalike.EventRecord:         "cuEventRecord",
		cudalike.EventQuery:          "cuEventQuery",
		cudalike.EventSynchronize:    "cuEventSynchronize",
		cudalike.EventElapsedTime:    "cuEventElapsedTime",
		cuModuleLoadDataEx:           "cuModuleLoadDataEx",
		cudalike.ModuleUnload:        "cuModuleUnload",
		cudalike.ModuleGetFunction:   "cuModuleGetFunction",
		cuFuncSetAttribute:           "cuFuncSetAttribute",
		cuFuncGetParamInfo:           "cuFuncGetParamInfo",
		cudalike.LaunchKernel:        "cuLaunchKernel",
		cudalike.BeginCapture:        "cuStreamBeginCapture_v2",
		cudalike.EndCapture:          "cuStreamEndCapture",
		cudalike.GraphInstantiate:    "cuGraphInstantiateWithFlags",
		cudalike.GraphDestroy:        "cuGraphDestroy",
		cudalike.GraphLaunch:         "cuGraphLaunch",
		cudalike.GraphExecDestroy:    "cuGraphExecDestroy",
	}
	runtimeSymbols = cudalike.Symbols{
		cudaRuntimeGetVersion:     "cudaRuntimeGetVersion",
		cudaGetErrorName:          "cudaGetErrorName",
		cudaGetErrorString:        "cudaGetErrorString",
		cudaGetLastError:          "cudaGetLastError",
		cudaGetDeviceCount:        "cudaGetDeviceCount",
		cudaMalloc:                "cudaMalloc",
		cudaFree:                  "cudaFree",
		cudaMemcpyAsync:           "cudaMemcpyAsync",
		cudaMemsetAsync:           "cudaMemsetAsync",
		cudaStreamCreateWithFlags: "cudaStreamCreateWithFlags",
		cudaStreamDestroy:         "cudaStreamDestroy",
		cudaStreamSynchronize:     "cudaStreamSynchronize",
	}
	compilerSymbols = cudalike.CompilerSymbols("nvrtc", cudalike.Symbols{
		nvrtcGetNumSupportedArchs: "nvrtcGetNumSupportedArchs",
		nvrtcGetSupportedArchs:    "nvrtcGetSupportedArchs",
		nvrtcGetPTXSize:           "nvrtcGetPTXSize",
		nvrtcGetPTX:               "nvrtcGetPTX",
		nvrtcGetCUBINSize:         "nvrtcGetCUBINSize",
		nvrtcGetCUBIN:             "nvrtcGetCUBIN",
	})
)
