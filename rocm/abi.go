package rocm

import "github.com/puregpu/puregpu/internal/cudalike"

// This file holds the facts from AMD's headers that package cudalike lacks. The
// comment after a constant gives its C name, which a test checks it against.

type result = cudalike.Result

const (
	errInvalidValue       result = 1   // hipErrorInvalidValue
	errOutOfMemory        result = 2   // hipErrorOutOfMemory
	errNotInitialized     result = 3   // hipErrorNotInitialized
	errDeinitialized      result = 4   // hipErrorDeinitialized
	errInvalidPointer     result = 17  // hipErrorInvalidDevicePointer
	errInsufficientDriver result = 35  // hipErrorInsufficientDriver
	errNoDevice           result = 100 // hipErrorNoDevice
	errInvalidDevice      result = 101 // hipErrorInvalidDevice
	errInvalidContext     result = 201 // hipErrorInvalidContext
	errECCUncorrectable   result = 214 // hipErrorECCNotCorrectable
	errInvalidHandle      result = 400 // hipErrorInvalidHandle
	errNotFound           result = 500 // hipErrorNotFound
	errIllegalAddress     result = 700 // hipErrorIllegalAddress
	errLaunchTimeout      result = 702 // hipErrorLaunchTimeOut
	errAssert             result = 710 // hipErrorAssert
	errLaunchFailed       result = 719 // hipErrorLaunchFailure
	errNotSupported       result = 801 // hipErrorNotSupported
	errFirstCapture       result = 900 // hipErrorStreamCaptureUnsupported
	errLastCapture        result = 908 // hipErrorStreamCaptureWrongThread
)

const (
	deviceIntegrated      = 16 // hipDeviceAttributeIntegrated
	deviceMaxGridX        = 29 // hipDeviceAttributeMaxGridDimX
	deviceMaxGridY        = 30 // hipDeviceAttributeMaxGridDimY
	deviceMaxGridZ        = 31 // hipDeviceAttributeMaxGridDimZ
	deviceMaxThreads      = 56 // hipDeviceAttributeMaxThreadsPerBlock
	deviceMultiprocessors = 63 // hipDeviceAttributeMultiprocessorCount
	deviceMaxShared       = 74 // hipDeviceAttributeMaxSharedMemoryPerBlock
	deviceWaveSize        = 87 // hipDeviceAttributeWarpSize

	pointerMemoryType    = 2 // HIP_POINTER_ATTRIBUTE_MEMORY_TYPE
	pointerDeviceOrdinal = 9 // HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL
	launchParamEnd       = 3 // HIP_LAUNCH_PARAM_END
)

// HIP 6 changed these.
const (
	memoryTypeDevice5 = 1    // hipMemoryTypeDevice
	memoryTypeDevice6 = 2    // hipMemoryTypeDevice
	targetOffset5     = 396  // offsetof(hipDeviceProp_t,gcnArchName)
	targetOffset6     = 1160 // offsetof(hipDeviceProp_t,gcnArchName)
)

// The functions beyond those of package cudalike, named as in C source.
const (
	hipRuntimeGetVersion = cudalike.FirstOwn + iota
	hipGetErrorName
	hipGetErrorString
	hipGetLastError
	hipGetDevice
	hipSetDevice
	hipGetDeviceProperties
	hipGetDevicePropertiesR0600
	hipMemGetAddressRange
	hipGetStreamDeviceId //nolint:revive // HIP's spelling
	hipModuleLoadData

	hiprtcGetCodeSize
	hiprtcGetCode
)

// Only one of these need be there.
var propertyFunctions = []cudalike.Function{hipGetDeviceProperties, hipGetDevicePropertiesR0600}

var (
	runtimeSymbols = cudalike.Symbols{
		cudalike.Init:                "hipInit",
		cudalike.DeviceGetCount:      "hipGetDeviceCount",
		cudalike.DeviceGet:           "hipDeviceGet",
		cudalike.DeviceGetName:       "hipDeviceGetName",
		cudalike.DeviceGetAttribute:  "hipDeviceGetAttribute",
		cudalike.DeviceTotalMem:      "hipDeviceTotalMem",
		cudalike.Synchronize:         "hipDeviceSynchronize",
		cudalike.MemGetInfo:          "hipMemGetInfo",
		cudalike.MemAlloc:            "hipMalloc",
		cudalike.MemFree:             "hipFree",
		cudalike.HostAlloc:           "hipHostMalloc",
		cudalike.HostFree:            "hipHostFree",
		cudalike.PointerGetAttribute: "hipPointerGetAttribute",
		cudalike.CopyToDevice:        "hipMemcpyHtoDAsync",
		cudalike.CopyToHost:          "hipMemcpyDtoHAsync",
		cudalike.CopyOnDevice:        "hipMemcpyDtoDAsync",
		cudalike.Memset:              "hipMemsetAsync",
		cudalike.StreamCreate:        "hipStreamCreateWithFlags",
		cudalike.StreamDestroy:       "hipStreamDestroy",
		cudalike.StreamWaitEvent:     "hipStreamWaitEvent",
		cudalike.EventCreate:         "hipEventCreateWithFlags",
		cudalike.EventDestroy:        "hipEventDestroy",
		cudalike.EventRecord:         "hipEventRecord",
		cudalike.EventQuery:          "hipEventQuery",
		cudalike.EventSynchronize:    "hipEventSynchronize",
		cudalike.EventElapsedTime:    "hipEventElapsedTime",
		cudalike.ModuleUnload:        "hipModuleUnload",
		cudalike.ModuleGetFunction:   "hipModuleGetFunction",
		cudalike.LaunchKernel:        "hipModuleLaunchKernel",
		cudalike.BeginCapture:        "hipStreamBeginCapture",
		cudalike.EndCapture:          "hipStreamEndCapture",
		cudalike.GraphInstantiate:    "hipGraphInstantiateWithFlags",
		cudalike.GraphDestroy:        "hipGraphDestroy",
		cudalike.GraphLaunch:         "hipGraphLaunch",
		cudalike.GraphExecDestroy:    "hipGraphExecDestroy",

		hipRuntimeGetVersion:        "hipRuntimeGetVersion",
		hipGetErrorName:             "hipGetErrorName",
		hipGetErrorString:           "hipGetErrorString",
		hipGetLastError:             "hipGetLastError",
		hipGetDevice:                "hipGetDevice",
		hipSetDevice:                "hipSetDevice",
		hipGetDeviceProperties:      "hipGetDeviceProperties",
		hipGetDevicePropertiesR0600: "hipGetDevicePropertiesR0600",
		hipMemGetAddressRange:       "hipMemGetAddressRange",
		hipGetStreamDeviceId:        "hipGetStreamDeviceId",
		hipModuleLoadData:           "hipModuleLoadData",
	}
	compilerSymbols = cudalike.CompilerSymbols("hiprtc", cudalike.Symbols{
		hiprtcGetCodeSize: "hiprtcGetCodeSize",
		hiprtcGetCode:     "hiprtcGetCode",
	})
)
