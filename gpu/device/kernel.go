package device

import (
	"fmt"

	"github.com/puregpu/puregpu/driver"
)

// Kernel is a program that each device loads on first use. Generated launchers
// declare one each; a function keeps the linker free to drop those not called.
type Kernel struct {
	Describe func() *driver.Program
}

type loadedKernel struct {
	program *driver.Program
	kernel  driver.Kernel // nil while it loads
}

// load returns k as loaded on d. The lock is held, and concurrent first uses share one load.
func (d *Device) load(k *Kernel) (*loadedKernel, error) {
	if k == nil || k.Describe == nil {
		return nil, invalid("the kernel is nil")
	}
	for loaded := d.kernels[k]; loaded != nil; loaded = d.kernels[k] {
		if loaded.kernel != nil {
			return loaded, d.usable()
		}
		d.changed.Wait()
	}
	loaded := &loadedKernel{program: k.Describe()}
	if err := d.supports(loaded.program); err != nil {
		return nil, err
	}
	d.kernels[k] = loaded
	var kernel driver.Kernel
	err := d.unlocked(func() (err error) {
		kernel, err = d.driver.Load(loaded.program)
		return err
	})
	if err != nil {
		delete(d.kernels, k)
		return nil, err
	}
	loaded.kernel = kernel
	d.stats.KernelsLoaded++
	return loaded, d.usable()
}

// Supports reports whether the device has all that a kernel needs.
func (d *Device) Supports(k *Kernel) bool { return d.supports(k.Describe()) == nil }

func (d *Device) supports(p *driver.Program) error {
	var lacking string
	has := d.info.Capabilities
	threads, shared := p.GroupSize[0]*p.GroupSize[1]*p.GroupSize[2], p.SharedMemory+p.DynamicSharedMemory
	switch {
	case p.Sandbox != nil && p.Bundle == "" && d.info.Backend != driver.CPU:
		lacking = "the sandbox of an untrusted plugin"
	case p.Needs.Float64 && !has.Float64:
		lacking = "float64"
	case p.Needs.Subgroups && !has.Subgroups:
		lacking = "subgroup shuffles"
	case p.Needs.ComputeCapability > has.ComputeCapability:
		lacking = fmt.Sprintf("CUDA compute capability %d.%d", p.Needs.ComputeCapability/10, p.Needs.ComputeCapability%10)
	case threads > d.info.MaxWorkgroupSize:
		lacking = fmt.Sprintf("groups of %d threads", threads)
	case shared > has.MaxSharedMemory:
		lacking = fmt.Sprintf("%d bytes of shared memory", shared)
	default:
		return nil
	}
	return fmt.Errorf("%w: %s needs %s, which %s lacks", driver.ErrNotSupported, p.Name, lacking, d.info.Name)
}
