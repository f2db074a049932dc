package cuda

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/cudalike"
	"github.com/puregpu/puregpu/internal/dl"
)

// Error is a failure that NVIDIA's driver or runtime reported. It is always
// wrapped together with a sentinel of package driver; find it with [errors.As].
type Error struct {
	Function    string // the symbol that was called, such as "cuMemAlloc_v2"
	Code        int    // the CUresult or cudaError_t
	Name        string // such as "CUDA_ERROR_OUT_OF_MEMORY"; empty if the library has none
	Description string // the library's own words
}

func (e *Error) Error() string {
	if e == nil {
		return "<nil>"
	}
	if e.Name == "" {
		return fmt.Sprintf("%s: error %d", e.Function, e.Code)
	}
	return fmt.Sprintf("%s: %s (%d): %s", e.Function, e.Name, e.Code, e.Description)
}

func failure(l *cudalike.Library, f cudalike.Function, code result, name, description uintptr) error {
	return fmt.Errorf("%w: %w", sentinel(f, code), &Error{l.Symbols[f], int(code), dl.String(name), dl.String(description)})
}

func explainDriver(l *cudalike.Library, f cudalike.Function, code result) error {
	// On failure, as for a code that the library does not know, the address stays 0.
	var name, description uintptr
	l.Procs[cuGetErrorName].Call(uintptr(code), uintptr(unsafe.Pointer(&name)))
	l.Procs[cuGetErrorString].Call(uintptr(code), uintptr(unsafe.Pointer(&description)))
	return failure(l, f, code, name, description)
}

func explainRuntime(l *cudalike.Library, f cudalike.Function, code result) error {
	return failure(l, f, code, l.Procs[cudaGetErrorName].Call(uintptr(code)), l.Procs[cudaGetErrorString].Call(uintptr(code)))
}

// hasCode reports whether the library failed with the given result.
func hasCode(err error, code result) bool {
	cause, ok := errors.AsType[*Error](err)
	return ok && cause.Code == int(code)
}

// errKernelFault is a fault in a running kernel, which CUDA makes permanent.
var errKernelFault = fmt.Errorf("%w: %w", driver.ErrDeviceLost, driver.ErrKernelFailed)

// sentinel classifies a failure. A fatal code comes back from whichever call
// follows the fault, so only the other codes take their meaning from f.
func sentinel(f cudalike.Function, code result) error {
	switch code {
	case errIllegalAddress, errLaunchTimeout, errAssert, errHardwareStack, errIllegalInstruction,
		errMisalignedAddress, errInvalidAddressSpace, errInvalidPC, errLaunchFailed:
		return errKernelFault
	case errDeinitialized, errDeviceUnavailable, errInvalidContext, errECCUncorrectable,
		errNVLinkUncorrectable, errContextDestroyed, errMPSTerminated, errExternalDevice, errUnknown:
		return driver.ErrDeviceLost
	case errOutOfMemory:
		return driver.ErrOutOfMemory
	case errNotSupported, errNotPermitted:
		return driver.ErrNotSupported
	}
	if errFirstCapture <= code && code <= errLastCapture {
		// Another library is recording a graph, during which CUDA forbids some calls.
		return driver.ErrNotSupported
	}
	switch f {
	case cuModuleLoadDataEx, cudalike.ModuleGetFunction, cuFuncSetAttribute, cudalike.LaunchKernel:
		return driver.ErrKernelFailed
	case cudalike.MemAlloc, cudalike.HostAlloc, cudaMalloc:
		// A huge size, or a limit on locked pages, comes back under other codes.
		return driver.ErrOutOfMemory
	}
	switch code {
	case errInvalidValue, errInvalidHandle, cudalike.NotReady, errCopyDirection:
		return driver.ErrInvalidArgument
	}
	return driver.ErrDeviceLost
}

// startAdvice says in plain words why CUDA does not start.
var startAdvice = map[result]string{
	errOutOfMemory:        "there is too little free memory to start CUDA",
	errStubLibrary:        "the library is the toolkit's stub for linking, not the driver; take its stubs folder off the library path",
	errInsufficientDriver: "the NVIDIA driver is missing, or older than the CUDA runtime",
	errDeviceUnavailable:  "the GPU is reserved by another process, or its compute mode forbids use",
	errNoDevice:           "no NVIDIA GPU is visible; check CUDA_VISIBLE_DEVICES, and that a container was given the GPU",
	errSystemNotReady:     "the system is not ready; machines with NVSwitch need the fabric manager running",
	errDriverMismatch:     "the driver's library and its kernel module differ in version; restart after a driver update",
	errCompatNotSupported: "the forward-compatibility library does not support this GPU; use the system's own driver",
	errUnknown:            "the driver failed to start; check that the nvidia_uvm module is loaded, or reload it after a suspend",
}

// unavailable restates a failure during start-up as ErrBackendNotAvail alone.
func unavailable(err error) error {
	cause, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	if advice, ok := startAdvice[result(cause.Code)]; ok {
		return fmt.Errorf("%w: %s: %w", driver.ErrBackendNotAvail, advice, cause)
	}
	return fmt.Errorf("%w: %w", driver.ErrBackendNotAvail, cause)
}
