package webgpu

import (
	"cmp"
	"fmt"
	"regexp"
	"unicode/utf8"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// kernel is a compute pipeline.
type kernel struct {
	device           *device
	pipeline, layout handle
	name             string
	number           uint32 // for the loop watch
	foreign          bool
}

func (d *device) Load(p *driver.Program) (driver.Kernel, error) {
	load := d.loadTranslated
	if p.Foreign != nil {
		load = d.loadForeign
	}
	if need := d.unmetNeed(p); need != "" {
		return nil, errs.Unsupported("%s needs %s, which %s lacks", p.Name, need, d.info.Name)
	}
	k, err := load(p)
	if err != nil {
		return nil, fmt.Errorf("loading %s: %w", p.Name, err)
	}
	k.name, k.number, k.foreign = p.Name, d.lastKernel.Add(1), p.Foreign != nil
	d.kernelNames.Store(k.number, k.name)
	return k, nil
}

func groupThreads(p *driver.Program) int { return p.GroupSize[0] * p.GroupSize[1] * p.GroupSize[2] }

// unmetNeed names something that p declares and the device lacks, or returns "".
func (d *device) unmetNeed(p *driver.Program) string {
	has, buffers := &d.info.Capabilities, int(d.limits.maxStorageBuffersPerShaderStage)
	if d.watch != nil {
		buffers--
	}
	switch {
	case p.Needs.ComputeCapability > 0:
		return "CUDA"
	case p.Needs.Float64 && !has.Float64:
		return "float64"
	case groupThreads(p) > d.info.MaxWorkgroupSize:
		return fmt.Sprintf("groups of %d threads", groupThreads(p))
	case p.SharedMemory > has.MaxSharedMemory:
		return fmt.Sprintf("%d bytes of shared memory", p.SharedMemory)
	case len(p.Writes) > buffers || p.ArgsSize > driver.MaxArgsSize:
		return fmt.Sprintf("room for %d buffers and %d bytes of arguments", len(p.Writes), p.ArgsSize)
	}
	return ""
}

func (d *device) loadTranslated(p *driver.Program) (*kernel, error) {
	body, err := p.Build(driver.WGSL)
	if err != nil {
		return nil, err
	}
	return d.compile(d.assemble(p, string(body)), "main", len(p.Writes), d.watch != nil, driver.ErrKernelFailed)
}

var readOnlyStorage = regexp.MustCompile(`\bvar\s*<\s*storage\s*(,\s*read\s*)?,?\s*>`)

// loadForeign makes every buffer writable, so that one layout fits any kernel, and buffers may share an allocation.
func (d *device) loadForeign(p *driver.Program) (*kernel, error) {
	f, buffers := p.Foreign, 0
	if f.Format != driver.WGSL {
		return nil, errs.Unsupported("WebGPU takes WGSL, and not %s", f.Format)
	}
	for _, param := range f.Params {
		if param.IsBuffer() {
			buffers++
		}
	}
	source := readOnlyStorage.ReplaceAllString(string(f.Code), "var<storage, read_write>")
	return d.compile(source, f.Entry, buffers, false, driver.ErrInvalidArgument)
}

// compile makes a pipeline that binds the buffers, a uniform buffer, and perhaps the loop
// watch. misfit is the kind of error for a valid module that has no such entry point.
func (d *device) compile(source, entry string, buffers int, watched bool, misfit error) (*kernel, error) {
	if !utf8.ValidString(source) || !utf8.ValidString(entry) || source == "" || entry == "" { // the library takes them on trust
		return nil, errs.BadArgument("the source or the entry point's name is empty, or is not UTF-8")
	}
	entries := make([]layoutEntry, buffers+1, buffers+2)
	if watched {
		entries = entries[:buffers+2]
	}
	for i := range entries {
		entries[i] = layoutEntry{binding: uint32(i), visibility: stageCompute, buffer: bufferBindingLayout{kind: bindingStorage}}
	}
	entries[buffers].buffer.kind = bindingUniform

	k, wgpu := &kernel{device: d}, d.wgpu
	var module, layout handle
	err := checked(driver.ErrKernelFailed, func() {
		code := shaderSource{chainedStruct{sType: sTypeWGSL}, viewOf(source)}
		module = wgpu.DeviceCreateShaderModule.Call(d.handle, uintptr(unsafe.Pointer(&shaderModuleDescriptor{nextInChain: &code})))
	})
	if err == nil {
		err = checked(misfit, func() {
			k.layout = wgpu.DeviceCreateBindGroupLayout.Call(d.handle,
				uintptr(unsafe.Pointer(&groupLayoutDescriptor{entryCount: len(entries), entries: &entries[0]})))
			layout = wgpu.DeviceCreatePipelineLayout.Call(d.handle,
				uintptr(unsafe.Pointer(&pipelineLayoutDescriptor{bindGroupLayoutCount: 1, bindGroupLayouts: &k.layout})))
			k.pipeline = wgpu.DeviceCreateComputePipeline.Call(d.handle,
				uintptr(unsafe.Pointer(&pipelineDescriptor{layout: layout, compute: stageDescriptor{module: module, entryPoint: viewOf(entry)}})))
		})
	}
	release(wgpu.PipelineLayoutRelease, layout)
	release(wgpu.ShaderModuleRelease, module)
	if err = cmp.Or(d.usable(), err); err != nil {
		k.release()
		return nil, err
	}
	return k, nil
}

func (k *kernel) release() {
	release(k.device.wgpu.ComputePipelineRelease, k.pipeline)
	release(k.device.wgpu.BindGroupLayoutRelease, k.layout)
}

func (k *kernel) Close() error {
	k.device.kernelNames.Delete(k.number)
	k.release()
	return nil
}
