package gpu

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/cuda"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/opencl"
	"github.com/puregpu/puregpu/rocm"
	"github.com/puregpu/puregpu/vulkan"
)

const backendVariable = "PUREGPU_BACKEND"

// drivers returns the built-in drivers in the order that Auto tries them, the CPU last.
var drivers = sync.OnceValue(func() []driver.Driver {
	return []driver.Driver{cuda.New(cuda.Options{}), rocm.New(rocm.Options{}), vulkan.New(vulkan.Options{}), opencl.New(opencl.Options{}), cpu.New()}
})

// open returns the device that c asks for, and the backend that any failure is about.
func (c config) open(candidates []driver.Driver) (_ *device.Device, _ Backend, err error) {
	if c.device.Logger == nil {
		c.device.Logger = slog.Default()
	}
	if c.index < 0 {
		return nil, c.backend, fmt.Errorf("%w: the device index %d is negative", ErrInvalidArgument, c.index)
	}
	if name := os.Getenv(backendVariable); c.driver == nil && c.backend == Auto && name != "" {
		if c.backend, err = driver.ParseBackend(name); err != nil {
			return nil, Auto, fmt.Errorf("%w: %s: %w", ErrBackendNotAvail, backendVariable, err)
		}
	}
	if c.driver == nil && c.backend == Auto {
		d, err := c.openBest(candidates)
		return d, Auto, err
	}
	if c.driver == nil {
		if c.driver, err = driverOf(c.backend, candidates); err != nil {
			return nil, c.backend, err
		}
	}
	if c.requireGPU && c.driver.Backend() == CPU {
		return nil, CPU, fmt.Errorf("%w: the backend is set to the CPU", ErrNoBackends)
	}
	d, err := c.start(c.driver, c.index, false)
	return d, c.driver.Backend(), err
}

func driverOf(b Backend, candidates []driver.Driver) (driver.Driver, error) {
	for _, d := range candidates {
		if d.Backend() == b {
			return d, nil
		}
	}
	if _, err := driver.ParseBackend(b.String()); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%w: this version of the library has no driver for it", ErrBackendNotAvail)
}

// openBest returns the first device that is real and works.
func (c config) openBest(candidates []driver.Driver) (*device.Device, error) {
	var reasons []string
	passOver := func(level slog.Level, what fmt.Stringer, why error) {
		c.device.Logger.Log(context.Background(), level, "puregpu: passing over "+what.String(), "reason", why)
		reasons = append(reasons, what.String()+": "+why.Error())
	}
	for _, candidate := range candidates {
		if candidate.Backend() == CPU {
			if c.requireGPU || c.index > 0 {
				break
			}
			return c.start(candidate, 0, true)
		}
		infos, err := candidate.Devices()
		if err == nil && c.index >= len(infos) {
			err = fmt.Errorf("it has %d devices", len(infos))
		}
		if err != nil {
			passOver(slog.LevelDebug, candidate.Backend(), err)
			continue
		}
		if c.index > 0 {
			infos = infos[c.index : c.index+1]
		}
		for _, info := range infos {
			if info.IsSoftware {
				passOver(slog.LevelInfo, info, errors.New("it is emulated in software"))
			} else if d, err := c.start(candidate, info.Index, true); err != nil {
				passOver(slog.LevelWarn, info, err)
			} else {
				return d, nil
			}
		}
	}
	if c.index > 0 {
		return nil, fmt.Errorf("%w: %w for device %d (%s)", ErrBackendNotAvail, ErrNoBackends, c.index, strings.Join(reasons, "; "))
	}
	return nil, fmt.Errorf("%w (%s)", ErrNoBackends, strings.Join(reasons, "; "))
}

// start opens a device and, unless it is the CPU, makes sure that it computes correctly.
func (c config) start(from driver.Driver, index int, automatic bool) (*device.Device, error) {
	c.device.HostShortcuts = automatic
	d, err := device.Open(from, index, c.device)
	if err == nil && from.Backend() != CPU {
		if err = selfTest(d); err != nil {
			err = errors.Join(err, d.Close())
		}
	}
	if errors.Is(err, ErrBackendNotAvail) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBackendNotAvail, err)
	}
	d.ResetStats()
	d.SetMemoryLimit(c.memoryLimit)
	return d, nil
}
