package opencl

import (
	"fmt"

	"github.com/puregpu/puregpu/driver"
)

// failure returns nil for success. Otherwise it wraps ErrOutOfMemory where the status says so, or else kind.
func failure(function string, code status, kind error) error {
	switch code {
	case success:
		return nil
	case errAllocation, errOutOfHostMemory, errBufferSize:
		kind = driver.ErrOutOfMemory
	}
	return fmt.Errorf("%w: %s returned %d", kind, function, code)
}

// check is failure for a call on valid objects, which fails only when the device has.
func check(function string, result uintptr) error {
	return failure(function, status(result), driver.ErrDeviceLost)
}
