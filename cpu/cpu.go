// Package cpu is the backend that computes on the host's processor, with all of
// its cores. It works on every platform and needs no library.
//
// The environment variable PUREGPU_CPU_ISA caps the instruction set; see
// [simd.Selected].
package cpu

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/simd"
)

// Driver offers one device: the processor.
type Driver struct{}

// New returns the driver.
func New() *Driver { return &Driver{} }

// Backend returns driver.CPU.
func (*Driver) Backend() driver.Backend { return driver.CPU }

// Requirements is empty.
func (*Driver) Requirements() driver.Requirements { return driver.Requirements{} }

// Devices describes the processor.
func (*Driver) Devices() ([]driver.Info, error) { return []driver.Info{describe()}, nil }

// Open opens the processor, whose index is 0.
func (*Driver) Open(index int) (driver.Device, error) {
	if index != 0 {
		return nil, fmt.Errorf("%w: there is no cpu device %d, only 0", driver.ErrBackendNotAvail, index)
	}
	if _, err := simd.Selected(); err != nil {
		return nil, fmt.Errorf("%w: %w", driver.ErrBackendNotAvail, err)
	}
	d := &device{info: describe(), budget: processBudget()}
	d.lifetime, d.end = context.WithCancelCause(context.Background())
	return d, nil
}

var processor = sync.OnceValues(func() (name, vendor string) {
	name, vendor = identify()
	return cmp.Or(name, runtime.GOARCH+" processor"), cmp.Or(vendor, "unknown")
})

func describe() driver.Info {
	name, vendor := processor()
	set, _ := simd.Selected() // Open reports a bad setting
	total := processBudget().total
	return driver.Info{
		Backend:          driver.CPU,
		Name:             name,
		Vendor:           vendor,
		DriverVersion:    runtime.Version(),
		IsUnifiedMemory:  true,
		TotalMemory:      total,
		MaxWorkgroupSize: 1024,
		SIMDWidth:        set.Float32.Lanes(),
		ComputeUnits:     parallel.Workers(),
		Capabilities: driver.Capabilities{
			Float64:         true,
			Subgroups:       true,
			RawAddresses:    true,
			InstructionSet:  set.Name,
			MaxBufferSize:   total,
			MaxSharedMemory: 1 << 20,
			MaxGroups:       [3]int{1<<31 - 1, 1<<16 - 1, 1<<16 - 1},
		},
	}
}

type device struct {
	info   driver.Info
	budget *budget
	// lifetime ends with Interrupt.
	lifetime context.Context
	end      context.CancelCauseFunc
}

func (d *device) Info() driver.Info { return d.info }

func (d *device) MemoryInfo() (free, total uint64, err error) {
	free = d.budget.total - d.budget.used.Load()
	if _, available := systemMemory(); available != unknown {
		free = min(free, available)
	}
	return free, d.budget.total, nil
}

func (d *device) Alloc(size int) (driver.Memory, error) { return d.AllocHost(size) }

func (d *device) AllocHost(size int) (driver.HostMemory, error) { return d.budget.allocate(size) }

func (*device) NewStream() (driver.Stream, error) { return &stream{}, nil }

func (*device) NewEvent(timed bool) (driver.Event, error) { return &event{timed: timed}, nil }

func (d *device) Load(p *driver.Program) (driver.Kernel, error) {
	if p.Sandbox != nil {
		opened, err := p.Sandbox(d.AllocHost)
		if err != nil {
			return nil, err
		}
		return sandboxed{opened, d.lifetime}, nil
	}
	if p.Host == nil {
		return nil, errs.Unsupported("%s is not written in Go, so the CPU cannot run it", p.Name)
	}
	return kernel{p}, nil
}

func (d *device) Interrupt() { d.end(driver.ErrSessionClosed) }

func (*device) Close() error { return nil }

// vendorIn finds a processor's maker in its name or its vendor string.
func vendorIn(text string) string {
	for _, vendor := range []string{"Intel", "AMD", "Apple", "Qualcomm", "Ampere", "NVIDIA", "Hygon", "Centaur", "Arm"} {
		if strings.Contains(strings.ToLower(text), strings.ToLower(vendor)) {
			return vendor
		}
	}
	return ""
}
