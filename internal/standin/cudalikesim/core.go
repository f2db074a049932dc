// Package cudalikesim is what the stand-ins for CUDA and HIP share: memory between
// guards, streams that run work as late as the rules allow, events, graphs,
// launches and injected faults. It is for tests alone.
package cudalikesim

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"structs"
	"sync"
	"testing"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/standin"
)

//go:embed native
var native embed.FS

// Builder returns a function that compiles a stand-in once, from main and the
// other files in the folder "native" of own.
func Builder(own fs.FS, main string) func() (path string, err error) {
	return sync.OnceValues(func() (string, error) {
		sources, err := standin.Header()
		for _, files := range []fs.FS{native, own} {
			more, readErr := standin.ReadSources(files, "native")
			if err = errors.Join(err, readErr); err != nil {
				return "", err
			}
			maps.Copy(sources, more)
		}
		return standin.Build(sources, "-O1", "-pthread", main)
	})
}

// Machine is what a stand-in pretends to be.
type Machine struct {
	Devices                              int // 0 means 1
	Memory                               int // 0 means 4 GiB
	Version, ComputeCapability, WaveSize int
	Integrated                           bool
}

// config is Config in native/state.h.
type config struct {
	_                                                                       structs.HostLayout
	devices, computeCapability, driverVersion, memory, integrated, waveSize int64
	execute                                                                 dl.Proc
}

// Core controls one running stand-in.
type Core struct{ library *dl.Library }

// Start loads a copy of the stand-in that build makes.
func Start(build func() (string, error), m Machine) (*Core, error) {
	if min(m.Devices, m.Memory, m.Version, m.ComputeCapability, m.WaveSize) < 0 {
		return nil, fmt.Errorf("its options must not be negative: %+v", m)
	}
	path, err := build()
	if err != nil {
		return nil, fmt.Errorf("building it: %w", err)
	}
	execute, err := standin.Executor()
	if err != nil {
		return nil, fmt.Errorf("building the kernel executor: %w", err)
	}
	library, err := standin.OpenCopy(path)
	if err != nil {
		return nil, fmt.Errorf("loading it: %w", err)
	}
	settings := &config{
		devices: int64(cmp.Or(m.Devices, 1)), memory: cmp.Or(int64(m.Memory), 4<<30), execute: execute,
		computeCapability: int64(m.ComputeCapability), driverVersion: int64(m.Version), waveSize: int64(m.WaveSize),
	}
	if m.Integrated {
		settings.integrated = 1
	}
	library.Lookup("sim_start").Call(uintptr(unsafe.Pointer(settings)))
	return &Core{library}, nil
}

// Close discards queued work and frees device memory. Later driver calls report
// a lost device, while counters and violations stay readable.
func (s *Core) Close() { s.library.Lookup("sim_stop").Call() }

// CloseWith closes the stand-in when a test ends, and fails the test if it has left violations.
func (s *Core) CloseWith(t testing.TB) {
	t.Cleanup(func() {
		s.Close()
		for _, violation := range s.TakeViolations() {
			t.Errorf("stand-in: %s", violation)
		}
	})
}

// Library returns the stand-in, for calls that bypass the backend.
func (s *Core) Library() *dl.Library { return s.library }

// AsSoftware keeps a stand-in's device from passing for hardware.
func AsSoftware(info driver.Info) driver.Info {
	info.Vendor, info.IsSoftware, info.IsDiscrete = "puregpu", true, false
	return info
}

// CString returns a copy of text that ends in a NUL.
func CString(text string) *byte { return &append([]byte(text), 0)[0] }
