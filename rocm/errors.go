package rocm

import (
	"errors"
	"fmt"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/cudalike"
	"github.com/puregpu/puregpu/internal/dl"
)

// Error is a failure that HIP's runtime reported. It is always wrapped together
// with a sentinel of package driver; find it with [errors.As].
type Error struct {
	Function    string // such as "hipMalloc"
	Code        int    // the hipError_t
	Name        string // such as "hipErrorOutOfMemory"
	Description string // the library's own words
}

func (e *Error) Error() string {
	if e == nil {
		return "<nil>"
	}
	return fmt.Sprintf("%s: %s (%d): %s", e.Function, e.Name, e.Code, e.Description)
}

func explain(l *cudalike.Library, f cudalike.Function, code result) error {
	name, description := l.Procs[hipGetErrorName].Call(uintptr(code)), l.Procs[hipGetErrorString].Call(uintptr(code))
	return fmt.Errorf("%w: %w", sentinel(f, code), &Error{l.Symbols[f], int(code), dl.String(name), dl.String(description)})
}

var errKernelFault = fmt.Errorf("%w: %w", driver.ErrDeviceLost, driver.ErrKernelFailed)

// sentinel classifies a failure. A fatal code comes back from whichever call
// follows the fault, so only the other codes take their meaning from f.
func sentinel(f cudalike.Function, code result) error {
	switch code {
	case errIllegalAddress, errLaunchTimeout, errAssert, errLaunchFailed:
		return errKernelFault
	case errNotInitialized, errDeinitialized, errInvalidContext, errECCUncorrectable:
		return driver.ErrDeviceLost
	case errOutOfMemory:
		return driver.ErrOutOfMemory
	}
	if code == errNotSupported || errFirstCapture <= code && code <= errLastCapture {
		return driver.ErrNotSupported
	}
	switch f {
	case hipModuleLoadData, cudalike.ModuleGetFunction, cudalike.LaunchKernel:
		return driver.ErrKernelFailed
	case cudalike.MemAlloc, cudalike.HostAlloc:
		return driver.ErrOutOfMemory
	}
	switch code {
	case errInvalidValue, errInvalidPointer, errInvalidHandle, errNotFound, cudalike.NotReady:
		return driver.ErrInvalidArgument
	}
	return driver.ErrDeviceLost
}

const noDeviceAdvice = "no AMD GPU is visible; check HIP_VISIBLE_DEVICES and ROCR_VISIBLE_DEVICES, " +
	"and on Linux that this user or container may open /dev/kfd and /dev/dri"

// startAdvice says in plain words why HIP does not start.
var startAdvice = map[result]string{
	errOutOfMemory:        "there is too little free memory to start HIP",
	errInsufficientDriver: "AMD's driver is missing, or older than HIP",
	errNoDevice:           noDeviceAdvice,
	errInvalidDevice:      noDeviceAdvice, // from hipInit, in some releases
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
