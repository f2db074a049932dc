package cudalike

import "maps"

// This file holds what CUDA and HIP agree on. The comment after a constant gives
// its C names, which each backend's tests check it against.

// Result is what a C function returns.
type Result int32

// The results that mean the same to both.
const (
	Success  Result = 0   // CUDA_SUCCESS cudaSuccess NVRTC_SUCCESS hipSuccess HIPRTC_SUCCESS
	NotReady Result = 600 // CUDA_ERROR_NOT_READY cudaErrorNotReady hipErrorNotReady
)

// A flag and a handle of streams.
const (
	StreamNonBlocking = 1 // CU_STREAM_NON_BLOCKING cudaStreamNonBlocking hipStreamNonBlocking
	StreamPerThread   = 2 // CU_STREAM_PER_THREAD cudaStreamPerThread hipStreamPerThread
)

const (
	hostAllocPortable     = 1 // CU_MEMHOSTALLOC_PORTABLE hipHostMallocPortable
	captureRelaxed        = 2 // CU_STREAM_CAPTURE_MODE_RELAXED hipStreamCaptureModeRelaxed
	eventBlockingSync     = 1 // CU_EVENT_BLOCKING_SYNC hipEventBlockingSync
	eventDisableTiming    = 2 // CU_EVENT_DISABLE_TIMING hipEventDisableTiming
	launchParamBuffer     = 1 // CU_LAUNCH_PARAM_BUFFER_POINTER HIP_LAUNCH_PARAM_BUFFER_POINTER
	launchParamBufferSize = 2 // CU_LAUNCH_PARAM_BUFFER_SIZE HIP_LAUNCH_PARAM_BUFFER_SIZE
)

// Function is a C function. [Symbols] gives each vendor's name for it.
type Function int

// The functions that take the same arguments from both vendors. A backend numbers
// its others from FirstOwn.
const (
	Init Function = iota
	DeviceGetCount
	DeviceGet
	DeviceGetName
	DeviceGetAttribute
	DeviceTotalMem
	Synchronize
	MemGetInfo
	MemAlloc
	MemFree
	HostAlloc
	HostFree
	PointerGetAttribute
	CopyToDevice
	CopyToHost
	CopyOnDevice
	Memset
	StreamCreate
	StreamDestroy
	StreamWaitEvent
	EventCreate
	EventDestroy
	EventRecord
	EventQuery
	EventSynchronize
	EventElapsedTime
	ModuleUnload
	ModuleGetFunction
	LaunchKernel
	BeginCapture
	EndCapture
	GraphInstantiate
	GraphDestroy
	GraphLaunch
	GraphExecDestroy

	compilerVersion
	compilerErrorString
	createProgram
	destroyProgram
	compileProgram
	programLogSize
	programLog

	FirstOwn
)

// CompilerSymbols returns the symbols that NVRTC and hiprtc share, behind the
// prefix of one, together with its own.
func CompilerSymbols(prefix string, own Symbols) Symbols {
	symbols := Symbols{
		compilerVersion:     prefix + "Version",
		compilerErrorString: prefix + "GetErrorString",
		createProgram:       prefix + "CreateProgram",
		destroyProgram:      prefix + "DestroyProgram",
		compileProgram:      prefix + "CompileProgram",
		programLogSize:      prefix + "GetProgramLogSize",
		programLog:          prefix + "GetProgramLog",
	}
	maps.Copy(symbols, own)
	return symbols
}
