package gpu

import (
	"fmt"
	"slices"
	"sync"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/cuda"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/metal"
	"github.com/puregpu/puregpu/opencl"
	"github.com/puregpu/puregpu/rocm"
	"github.com/puregpu/puregpu/vulkan"
	"github.com/puregpu/puregpu/webgpu"
)

var registry struct {
	sync.Mutex
	drivers []driver.Driver // replaced, never changed
}

// drivers returns the drivers in the order that Auto tries them, the CPU last.
func drivers() []driver.Driver {
	registry.Lock()
	defer registry.Unlock()
	return driversLocked()
}

func driversLocked() []driver.Driver {
	if registry.drivers == nil {
		registry.drivers = []driver.Driver{
			cuda.New(cuda.Options{}),
			metal.New(metal.Options{}),
			rocm.New(rocm.Options{}),
			vulkan.New(vulkan.Options{}),
			opencl.New(opencl.Options{}), webgpu.New(webgpu.Options{}),
			cpu.New(),
		}
	}
	return registry.drivers
}

// Register adds a driver whose Backend comes from [driver.NewBackend]. It can
// then be named, is listed, and is tried by Auto after the built-in GPU
// backends. [WithDriver] uses a driver without registering it.
func Register(d driver.Driver) error {
	if d == nil {
		return failure("Register", Auto, fmt.Errorf("%w: the driver is nil", ErrInvalidArgument))
	}
	b := d.Backend()
	if _, err := driver.ParseBackend(b.String()); err != nil {
		return failure("Register", b, err)
	}
	registry.Lock()
	defer registry.Unlock()
	known := driversLocked()
	if b == Auto || slices.ContainsFunc(known, func(other driver.Driver) bool { return other.Backend() == b }) {
		return failure("Register", b, fmt.Errorf("%w: the backend %s has a driver already", ErrInvalidArgument, b))
	}
	registry.drivers = slices.Insert(slices.Clone(known), len(known)-1, d)
	return nil
}
