package driver

import (
	"cmp"
	"errors"
	"fmt"
)

// Every error of the library wraps one of these, a context's error or an I/O error.
var (
	// ErrSessionClosed reports use of a session, or of something it made, after Close.
	ErrSessionClosed = errors.New("closed")
	// ErrBackendNotAvail reports that a backend or a device cannot start.
	ErrBackendNotAvail = errors.New("backend not available")
	// ErrNoBackends reports that a GPU was required and none works.
	ErrNoBackends = errors.New("no usable GPU backend")
	// ErrOutOfMemory reports a failed allocation. The device stays usable.
	ErrOutOfMemory = errors.New("out of memory")
	// ErrInvalidShape reports shapes or axes that do not fit an operation.
	ErrInvalidShape = errors.New("invalid shape")
	// ErrInvalidArgument reports any other bad argument.
	ErrInvalidArgument = errors.New("invalid argument")
	// ErrNotSupported reports a valid request that the device cannot serve.
	ErrNotSupported = errors.New("not supported")
	// ErrKernelFailed reports a kernel that did not load, start or finish. The device stays usable.
	ErrKernelFailed = errors.New("kernel failed")
	// ErrDeviceLost reports a device that can do no more work.
	ErrDeviceLost = errors.New("device lost")
)

// Error says which operation failed, and on which backend.
type Error struct {
	Op      string
	Backend Backend // Auto when the failure came before a backend was chosen
	Err     error
}

func (e *Error) Error() string {
	if e == nil {
		return "<nil>"
	}
	if e.Backend == Auto {
		return fmt.Sprintf("puregpu: %s: %v", e.Op, e.Err)
	}
	return fmt.Sprintf("puregpu: %s on %s: %v", e.Op, e.Backend, e.Err)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return cmp.Or(e, &Error{}).Err }
