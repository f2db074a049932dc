package device

import (
	"fmt"
	"runtime"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// Kernel is a program that each device loads on first use, and keeps until it closes. Generated
// launchers declare one each; a function keeps the linker free to drop those not called.
type Kernel struct {
	Describe func() *driver.Program
}

type loadedKernel struct {
	program *driver.Program
	kernel  driver.Kernel // nil while it loads

	// A Function's kernel has a block, which queued work and graphs hold as they do memory.
	block     *block
	forgotten runtime.Cleanup
}

// kernelMemory lets a driver's kernel be freed as a block is, after its last use.
type kernelMemory struct{ kernel driver.Kernel }

func (m kernelMemory) Free() error { return m.kernel.Close() }

// load returns k as loaded on d, for as long as its owner is reachable, if it has
// one. The lock is held, and concurrent first uses share one load.
func (d *Device) load(k *Kernel, owner *Function) (*loadedKernel, error) {
	if k == nil || k.Describe == nil {
		return nil, errs.BadArgument("the kernel is nil")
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
	if owner != nil {
		loaded.block = &block{memory: kernelMemory{kernel}, kind: kernelBlock, size: 1, refs: 1}
		d.pool.all[loaded.block] = struct{}{}
		loaded.forgotten = runtime.AddCleanup(owner, d.unload, k)
	}
	return loaded, d.usable()
}

func (d *Device) unload(k *Kernel) {
	d.mu.Lock()
	defer d.unlock()
	if loaded := d.kernels[k]; loaded != nil {
		delete(d.kernels, k)
		d.dropBlock(loaded.block)
	}
}

// release is for a device that closes, whose pool frees the blocks.
func (k *loadedKernel) release() error {
	if k.block != nil {
		k.forgotten.Stop() // or the function would keep the device from the collector
		return nil
	}
	return k.kernel.Close()
}

// Supports reports whether the device has all that a kernel needs.
func (d *Device) Supports(k *Kernel) bool {
	return k != nil && k.Describe != nil && d.orClosed().supports(k.Describe()) == nil
}

func (d *Device) supports(p *driver.Program) error {
	if p == nil {
		return errs.BadArgument("the kernel has no program")
	}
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
	return errs.Unsupported("%s needs %s, which %s lacks", p.Name, lacking, d.info.Name)
}
