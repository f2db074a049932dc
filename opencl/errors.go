package opencl

import (
	"fmt"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// failure returns nil for success. Otherwise it wraps the sentinel that the status implies, or else kind.
func failure(function string, code status, kind error) error {
	switch code {
	case success:
		return nil
	case errAllocation, errOutOfHostMemory, errBufferSize:
		kind = driver.ErrOutOfMemory
	case errMisaligned:
		return errs.BadArgument("the device cannot bind a buffer at that offset")
	case errKernelName:
		return errs.BadArgument("the program has no kernel of that name")
	}
	return fmt.Errorf("%w: %s returned %d", kind, function, code)
}

// check is failure for a call on valid objects, which fails only when the device has.
func check(function string, result uintptr) error {
	return failure(function, status(result), driver.ErrDeviceLost)
}
