package rocm

import (
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/cudalike"
)

type device struct {
	cudalike.Device
	hip    *started
	target target
}

// Close has nothing to release: HIP keeps a device's state until the process ends.
func (*device) Close() error { return nil }

type graphDevice struct{ *device }

var (
	_ driver.MemoryWrapper = (*device)(nil)
	_ driver.StreamWrapper = (*device)(nil)
	_ driver.GraphRecorder = graphDevice{}
)

func (d graphDevice) RecordGraph(record func(driver.Commands) error) (driver.Graph, error) {
	return d.CaptureGraph(record)
}

// switcher sets a thread's current device.
type switcher struct {
	api   *cudalike.Library
	index int
}

func (s *switcher) Enter() (previous int, err error) {
	if previous, err = s.api.Ask(hipGetDevice); err != nil || previous == s.index {
		return previous, err
	}
	return previous, s.api.Check(hipSetDevice, s.api.Invoke(hipSetDevice, uintptr(s.index)))
}

func (s *switcher) Leave(previous int, last result) {
	if last != cudalike.Success {
		// The thread remembers the error, and another library would take it for its own.
		s.api.Invoke(hipGetLastError)
	}
	if previous != s.index {
		s.api.Invoke(hipSetDevice, uintptr(previous)) // it was current a moment ago
	}
}
