package rocm

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/cudalike"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/errs"
)

//go:embed prelude.h
var prelude []byte

// foreignJob leaves the floats to HIP's defaults.
func (t target) foreignJob(source []byte) cudalike.Job {
	options := []string{"--offload-arch=" + t.id, "-O3", "-std=c++17", "-w"}
	if t.waveSize == 64 {
		options = append(options, "-mwavefrontsize64") // RDNA can run either size
	}
	return cudalike.Job{Name: string(driver.HIPSource), Source: source, Options: options, Size: hiprtcGetCodeSize, Fetch: hiprtcGetCode}
}

// translatedJob compiles the translator's CUDA C as HIP. That text says where to
// fuse, keeps subnormal numbers, and reads the same bytes as several types.
func (t target) translatedJob(source []byte) cudalike.Job {
	job := t.foreignJob(slices.Concat(prelude, []byte("#line 1 \"kernel.cu\"\n"), source))
	job.Options = append(job.Options, fmt.Sprintf("-DSUBGROUP_SIZE=%du", t.waveSize),
		"-ffp-contract=off", "-fno-gpu-flush-denormals-to-zero", "-fno-strict-aliasing")
	return job
}

func (d *device) Load(p *driver.Program) (k driver.Kernel, err error) {
	if p.Needs.ComputeCapability > 0 {
		return nil, errs.Unsupported("%s runs on CUDA alone", p.Name)
	}
	if err := d.CheckFits(p); err != nil {
		return nil, err
	}
	err = d.withCode(p, func(code []byte) (err error) {
		k, err = d.loadCode(p, code)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("loading %s: %w", p.Name, err)
	}
	return k, nil
}

// withCode gives load the program's code object.
func (d *device) withCode(p *driver.Program, load func(code []byte) error) error {
	switch {
	case p.Foreign == nil:
		source, err := p.Build(driver.CUDASource)
		if err != nil {
			return err
		}
		return d.hip.compiler.Build(d.target.translatedJob(source), load)
	case p.Foreign.Format == driver.HIPSource:
		return d.hip.compiler.Build(d.target.foreignJob(p.Foreign.Code), load)
	case p.Foreign.Format == driver.HIPCodeObject:
		return load(p.Foreign.Code)
	}
	return errs.Unsupported("ROCm takes HIP source or a code object, not %s", p.Foreign.Format)
}

func (d *device) loadCode(p *driver.Program, code []byte) (driver.Kernel, error) {
	code, err := d.target.unbundle(code)
	if err != nil {
		return nil, err
	}
	facts, err := d.checkCode(p, code)
	if err != nil {
		return nil, err
	}
	code = slices.Clone(code) // aligned, and out of the caller's reach
	var module uintptr
	dl.KeepSignalHandlers(func() {
		err = d.Context.Call(hipModuleLoadData, uintptr(unsafe.Pointer(&module)), uintptr(unsafe.Pointer(&code[0])))
	})
	if err != nil {
		return nil, err
	}
	k, err := d.NewKernel(p, module)
	k.Keep(code) // some releases read the image again after loading it
	if err == nil && p.Foreign != nil {
		err = k.Match(p, facts.signature)
	}
	if err != nil {
		return nil, errors.Join(err, k.Close())
	}
	return k, nil
}

// checkCode refuses a kernel that HIP would launch and the device would then run wrongly.
func (d *device) checkCode(p *driver.Program, code []byte) (*kernelFacts, error) {
	kernels, err := readKernels(code)
	if err != nil {
		return nil, err
	}
	facts, threads := kernels[cudalike.Entry(p)], p.GroupSize[0]*p.GroupSize[1]*p.GroupSize[2]
	switch limit := d.Facts.Capabilities.MaxSharedMemory; {
	case facts == nil && p.Foreign != nil:
		return nil, cudalike.NoEntry(p)
	case facts == nil:
		return nil, fmt.Errorf("%w: the code has no %s", driver.ErrKernelFailed, driver.EntryPoint)
	case p.Needs.Subgroups && p.Foreign == nil && facts.waveSize != d.target.waveSize:
		return nil, fmt.Errorf("%w: hiprtc compiled for waves of %d, and the device has %d", driver.ErrKernelFailed, facts.waveSize, d.target.waveSize)
	case threads > facts.maxThreads:
		return nil, errs.BadArgument("it was compiled for groups of up to %d threads, not %d", facts.maxThreads, threads)
	case facts.sharedBytes+p.DynamicSharedMemory > limit:
		return nil, errs.Unsupported("it needs %d bytes of shared memory, and the limit is %d", facts.sharedBytes+p.DynamicSharedMemory, limit)
	}
	return facts, nil
}
