package plugin

import (
	"archive/zip"
	"cmp"
	"strings"
	"time"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/sandbox"
)

// Options is gpu.PluginOptions.
type Options struct {
	Untrusted   bool
	AllowGPU    bool
	MemoryLimit int
	TimeLimit   time.Duration
}

const (
	untrustedMemory = 1 << 30
	untrustedTime   = 10 * time.Second
)

// Function returns the kernel, ready to launch on any device.
func (k *Kernel) Function(options Options) (*device.Function, error) {
	if options.MemoryLimit < 0 || options.TimeLimit < 0 {
		return nil, errs.BadArgument("a plugin's limits cannot be negative")
	}
	if options.Untrusted {
		options.MemoryLimit, options.TimeLimit = cmp.Or(options.MemoryLimit, untrustedMemory), cmp.Or(options.TimeLimit, untrustedTime)
	}
	var p driver.Program
	var bundle strings.Builder
	archive := zip.NewWriter(&bundle)
	for _, build := range k.Builds {
		if build.Format == WebAssembly {
			p.Sandbox = sandbox.Module{
				Name: k.Name, Code: build.Code, Stack: build.Stack, Writes: k.writes(), Untrusted: options.Untrusted,
				MemoryLimit: min(cmp.Or(options.MemoryLimit, sandbox.MaxMemory), sandbox.MaxMemory), TimeLimit: options.TimeLimit,
			}.Open
		} else if err := store(archive, build); err != nil {
			return nil, errs.BadArgument("the build %.64q of %s: %w", build.Format, k.Name, err)
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	if !options.Untrusted || options.AllowGPU {
		p.Bundle = bundle.String()
	} else if p.Sandbox == nil {
		p.Sandbox = func(func(int) (driver.HostMemory, error)) (driver.SandboxedKernel, error) {
			return nil, errs.Unsupported("%s has no WebAssembly build", k.Name)
		}
	}
	return k.function(p)
}

func store(archive *zip.Writer, build Build) error {
	file, err := archive.CreateHeader(&zip.FileHeader{Name: string(build.Format), Method: zip.Store})
	if err == nil {
		_, err = file.Write(build.Code)
	}
	return err
}

// function gives p the kernel's signature.
func (k *Kernel) function(p driver.Program) (*device.Function, error) {
	p.Name, p.GroupSize, p.Faults = k.Name, k.GroupSize, k.Faults
	p.SharedMemory, p.DynamicSharedMemory = k.SharedMemory, k.DynamicSharedMemory
	p.Needs = driver.Needs{Float64: k.NeedsFloat64, Subgroups: k.NeedsSubgroups, ComputeCapability: k.ComputeCapability}
	params := make([]device.Param, len(k.Params))
	for i, param := range k.Params {
		params[i] = device.Param(param)
	}
	return device.NewFunction(p, params)
}

// writes has an entry for each buffer, and a last one for the fault word.
func (k *Kernel) writes() (writes []bool) {
	for _, param := range k.Params {
		if param.IsBuffer {
			writes = append(writes, param.Writes)
		}
	}
	return append(writes, true)
}
