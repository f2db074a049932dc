// Package errs makes the errors that wrap package driver's sentinels.
package errs

import (
	"fmt"

	"github.com/puregpu/puregpu/driver"
)

// BadArgument returns a driver.ErrInvalidArgument with the offending values.
func BadArgument(format string, args ...any) error {
	return fmt.Errorf("%w: %w", driver.ErrInvalidArgument, fmt.Errorf(format, args...))
}

// BadShape returns a driver.ErrInvalidShape with the offending values.
func BadShape(format string, args ...any) error {
	return fmt.Errorf("%w: %w", driver.ErrInvalidShape, fmt.Errorf(format, args...))
}

// Unsupported returns a driver.ErrNotSupported with what was asked for.
func Unsupported(format string, args ...any) error {
	return fmt.Errorf("%w: %w", driver.ErrNotSupported, fmt.Errorf(format, args...))
}

// Reason returns a sentinel for one way in which an argument, or an item of a batch, is unfit.
// It wraps driver.ErrInvalidArgument.
func Reason(text string) error { return &reason{text} }

type reason struct{ text string }

func (r *reason) Error() string { return r.text }

func (*reason) Unwrap() error { return driver.ErrInvalidArgument }

// NoDriver stands for each way to start a driver that is nil or zero.
func NoDriver[T any]() (none T, _ error) {
	return none, BadArgument("the driver was not made by New")
}
