package vulkan

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// kernel is a compute pipeline.
type kernel struct {
	device       *device
	pipeline     handle
	name         string
	writes       []bool
	groupThreads int
	foreign      *layout // nil for a translated kernel
}

func (d *device) Load(p *driver.Program) (driver.Kernel, error) {
	a := d.adapter
	unsupported := func(need string) error {
		return errs.Unsupported("%s needs %s, which %s lacks", p.Name, need, a.info.Name)
	}
	if need := a.unmetNeed(p); need != "" {
		return nil, unsupported(need)
	}
	code, err := codeOf(p)
	if err != nil {
		return nil, err
	}
	module, err := parseModule(code)
	if err != nil {
		return nil, fmt.Errorf("%w: the SPIR-V of %s %w", driver.ErrKernelFailed, p.Name, err)
	}
	// Drivers trust a module, and may crash on one that asks for too much.
	for _, capability := range module.capabilities {
		if need := a.unmetCapability(capability); need != "" {
			return nil, unsupported(need)
		}
	}
	k := &kernel{device: d, name: p.Name, writes: slices.Clone(p.Writes), groupThreads: groupThreads(p)}
	if p.Foreign == nil {
		err = k.createTranslated(p, module)
	} else {
		err = k.createForeign(p, module)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("loading %s: %w", p.Name, classify(err, driver.ErrKernelFailed)), k.Close())
	}
	d.pipelines.saveSoon()
	return k, nil
}

func (k *kernel) createTranslated(p *driver.Program, m *module) (err error) {
	d, a, stage := k.device, k.device.adapter, computeStage("main")
	hasMatrices := slices.Contains(m.capabilities, spvCapabilityCooperativeMatrixKHR)
	if hasMatrices {
		if !a.info.Capabilities.MatrixUnits {
			return errs.Unsupported("%s has no float16 matrices with sides of 8 or 16", a.info.Name)
		}
		stage.pSpecializationInfo = a.matrices.specialization()
	}
	if p.Needs.Subgroups || hasMatrices {
		a.pinSubgroups(&stage, p)
	}
	k.pipeline, err = d.createPipeline(m.withModes(floatModes(&a.floatControls)), stage, &d.translated)
	return err
}

func codeOf(p *driver.Program) ([]byte, error) {
	if p.Foreign == nil {
		return p.Build(driver.SPIRV)
	} else if p.Foreign.Format != driver.SPIRV {
		return nil, errs.Unsupported("Vulkan does not load %s", p.Foreign.Format)
	}
	return p.Foreign.Code, nil
}

func (k *kernel) Close() error {
	k.device.destroy(k.device.vk.DestroyPipeline, k.pipeline)
	if k.foreign != nil {
		k.foreign.destroy(k.device)
	}
	return nil
}

func groupThreads(p *driver.Program) int { return p.GroupSize[0] * p.GroupSize[1] * p.GroupSize[2] }

// unmetNeed names something that p declares and the device lacks, or returns "".
func (a *adapter) unmetNeed(p *driver.Program) string {
	limits, has := &a.properties.limits, &a.info.Capabilities
	groupFits := groupThreads(p) <= int(limits.maxComputeWorkGroupInvocations)
	for axis, size := range p.GroupSize {
		groupFits = groupFits && size <= int(limits.maxComputeWorkGroupSize[axis])
	}
	switch {
	case p.Needs.ComputeCapability > 0:
		return "CUDA"
	case p.Needs.Float64 && !has.Float64:
		return "float64"
	case p.Needs.Subgroups && !has.Subgroups:
		return "subgroup shuffles"
	case !groupFits:
		return fmt.Sprintf("groups of %v threads", p.GroupSize)
	case p.SharedMemory > has.MaxSharedMemory:
		return fmt.Sprintf("%d bytes of shared memory", p.SharedMemory)
	case uniformSize(len(p.Writes)+1, p.ArgsSize)+watchSize > maxSlotSize:
		return fmt.Sprintf("room for %d buffers and %d bytes of arguments", len(p.Writes), p.ArgsSize)
	}
	return ""
}

// unmetCapability names the feature behind a SPIR-V capability if the device lacks it, or returns "".
func (a *adapter) unmetCapability(capability uint32) string {
	core, v11, v12 := &a.features.core.features, &a.features.v11, &a.features.v12
	subgroups := a.hasSubgroupOperations
	need := map[uint32]struct {
		name string
		met  bool
	}{
		spvCapabilityFloat16:                            {"shaderFloat16", v12.shaderFloat16 != 0},
		spvCapabilityFloat64:                            {"float64", core.shaderFloat64 != 0},
		spvCapabilityInt8:                               {"shaderInt8", v12.shaderInt8 != 0},
		spvCapabilityInt16:                              {"shaderInt16", core.shaderInt16 != 0},
		spvCapabilityInt64Atomics:                       {"64-bit atomics", v12.shaderBufferInt64Atomics != 0},
		spvCapabilityUniformAndStorageBuffer8BitAccess:  {"8-bit uniforms", v12.uniformAndStorageBuffer8BitAccess != 0},
		spvCapabilityUniformAndStorageBuffer16BitAccess: {"16-bit uniforms", v11.uniformAndStorageBuffer16BitAccess != 0},
		spvCapabilityVulkanMemoryModel:                  {"vulkanMemoryModel", v12.vulkanMemoryModel != 0},
		spvCapabilityCooperativeMatrixKHR:               {"cooperative matrices", a.features.matrices.cooperativeMatrix != 0},
		spvCapabilityGroupNonUniformVote:                {"subgroup votes", subgroups(vkSubgroupFeatureVoteBit)},
		spvCapabilityGroupNonUniformArithmetic:          {"subgroup arithmetic", subgroups(vkSubgroupFeatureArithmeticBit)},
		spvCapabilityGroupNonUniformBallot:              {"subgroup ballots", subgroups(vkSubgroupFeatureBallotBit)},
		spvCapabilityGroupNonUniformShuffle:             {"subgroup shuffles", subgroups(vkSubgroupFeatureShuffleBit)},
		spvCapabilityGroupNonUniformShuffleRelative:     {"relative shuffles", subgroups(vkSubgroupFeatureShuffleRelativeBit)},
	}[capability]
	if need.met {
		return ""
	}
	return need.name
}

func computeStage(entry string) vkPipelineShaderStageCreateInfo {
	return vkPipelineShaderStageCreateInfo{
		header: header{sType: vkStructureTypePipelineShaderStageCreateInfo},
		stage:  vkShaderStageComputeBit,
		pName:  cString(entry),
	}
}

func (d *device) createPipeline(code []uint32, stage vkPipelineShaderStageCreateInfo, l *layout) (handle, error) {
	source := vkShaderModuleCreateInfo{
		header:   header{sType: vkStructureTypeShaderModuleCreateInfo},
		codeSize: uintptr(4 * len(code)),
		pCode:    &code[0],
	}
	var module, pipeline handle
	result := d.vk.CreateShaderModule.Call(d.handle, uintptr(unsafe.Pointer(&source)), 0, uintptr(unsafe.Pointer(&module)))
	if err := check("vkCreateShaderModule", result); err != nil {
		return 0, err
	}
	defer d.destroy(d.vk.DestroyShaderModule, module)

	stage.module = module
	info := vkComputePipelineCreateInfo{header: header{sType: vkStructureTypeComputePipelineCreateInfo}, stage: stage, layout: l.pipeline}
	result = d.vk.CreateComputePipelines.Call(d.handle, d.pipelines.handle,
		1, uintptr(unsafe.Pointer(&info)), 0, uintptr(unsafe.Pointer(&pipeline)))
	return pipeline, check("vkCreateComputePipelines", result)
}

// pinSubgroups asks for full subgroups of the width in Info, as far as the device
// and the group's shape allow. Intel's drivers otherwise run fewer threads in a
// subgroup than they tell the kernel.
func (a *adapter) pinSubgroups(stage *vkPipelineShaderStageCreateInfo, p *driver.Program) {
	width, sizes := a.properties11.subgroupSize, &a.subgroupSizes
	if a.features.subgroups.computeFullSubgroups != 0 && p.GroupSize[0]%int(width) == 0 {
		stage.flags = vkPipelineShaderStageCreateRequireFullSubgroupsBit
	}
	if a.canRequireWidth() && groupThreads(p) <= int(width)*int(sizes.maxComputeWorkgroupSubgroups) {
		required := &vkPipelineShaderStageRequiredSubgroupSizeCreateInfo{requiredSubgroupSize: width}
		stage.extend(&required.header, vkStructureTypePipelineShaderStageRequiredSubgroupSizeCreateInfo)
	}
}

func (a *adapter) canRequireWidth() bool {
	width, sizes := a.properties11.subgroupSize, &a.subgroupSizes
	return a.features.subgroups.subgroupSizeControl != 0 && sizes.requiredSubgroupSizeStages&vkShaderStageComputeBit != 0 &&
		sizes.minSubgroupSize <= width && width <= sizes.maxSubgroupSize
}
