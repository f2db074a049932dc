// Package conformance runs the tests that the built-in backends pass on a driver
// from another module:
//
//	func TestConformance(t *testing.T) { conformance.Run(t, mydriver.New(), conformance.Options{}) }
//
// They cover memory, streams, events and every operation, on the driver's first
// device. The known answers from outside the project are skipped unless
// PUREGPU_VECTORS names their folder.
package conformance

import (
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/conformance"
)

// Options adjusts Run. The zero value runs every case.
type Options struct {
	// Sample runs a fraction of the cases and, on a software device, loads few kernels.
	Sample bool
}

// Run runs each test as a subtest of t. Calls take turns.
func Run(t *testing.T, d driver.Driver, options Options) { conformance.Run(t, d, !options.Sample) }
