package vulkan

import "unsafe"

// layout is a kernel's interface: one set of buffers of one kind, and push constants.
type layout struct {
	set, pipeline  handle
	descriptorType uint32
}

func (l *layout) create(d *device, descriptorType uint32, buffers int, pushBytes uint32) (err error) {
	l.descriptorType = descriptorType
	bindings := make([]vkDescriptorSetLayoutBinding, buffers)
	for i := range bindings {
		bindings[i] = vkDescriptorSetLayoutBinding{
			binding: uint32(i), descriptorType: descriptorType, descriptorCount: 1, stageFlags: vkShaderStageComputeBit,
		}
	}
	set := vkDescriptorSetLayoutCreateInfo{
		header:       header{sType: vkStructureTypeDescriptorSetLayoutCreateInfo},
		bindingCount: uint32(buffers),
		pBindings:    unsafe.SliceData(bindings),
	}
	if l.set, err = d.create("vkCreateDescriptorSetLayout", d.vk.CreateDescriptorSetLayout, &set.header); err != nil {
		return err
	}
	pipeline := vkPipelineLayoutCreateInfo{
		header:                 header{sType: vkStructureTypePipelineLayoutCreateInfo},
		setLayoutCount:         1,
		pSetLayouts:            &l.set,
		pushConstantRangeCount: min(pushBytes, 1),
		pPushConstantRanges:    &vkPushConstantRange{stageFlags: vkShaderStageComputeBit, size: pushBytes},
	}
	l.pipeline, err = d.create("vkCreatePipelineLayout", d.vk.CreatePipelineLayout, &pipeline.header)
	return err
}

func (l *layout) destroy(d *device) {
	d.destroy(d.vk.DestroyPipelineLayout, l.pipeline)
	d.destroy(d.vk.DestroyDescriptorSetLayout, l.set)
}

func (d *device) newDescriptorPool(descriptorType, sets, buffersInSet uint32) (handle, error) {
	pool := vkDescriptorPoolCreateInfo{
		header:        header{sType: vkStructureTypeDescriptorPoolCreateInfo},
		maxSets:       sets,
		poolSizeCount: 1,
		pPoolSizes:    &vkDescriptorPoolSize{descriptorType: descriptorType, descriptorCount: sets * buffersInSet},
	}
	return d.create("vkCreateDescriptorPool", d.vk.CreateDescriptorPool, &pool.header)
}

// newSet returns a descriptor set that binds the regions in order. It lasts until its pool is reset.
func (l *layout) newSet(d *device, pool handle, regions []region) (set handle, err error) {
	info := vkDescriptorSetAllocateInfo{
		header:             header{sType: vkStructureTypeDescriptorSetAllocateInfo},
		descriptorPool:     pool,
		descriptorSetCount: 1,
		pSetLayouts:        &l.set,
	}
	result := d.vk.AllocateDescriptorSets.Call(d.handle, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&set)))
	if err := checkAllocation("vkAllocateDescriptorSets", result); err != nil {
		return 0, err
	}
	writes := make([]vkWriteDescriptorSet, len(regions))
	for i, r := range regions {
		writes[i] = vkWriteDescriptorSet{
			header: header{sType: vkStructureTypeWriteDescriptorSet},
			dstSet: set, dstBinding: uint32(i), descriptorCount: 1, descriptorType: l.descriptorType,
			pBufferInfo: &vkDescriptorBufferInfo{buffer: r.block.buffer, offset: uint64(r.offset), size: uint64(r.size)},
		}
	}
	if len(writes) > 0 {
		d.vk.UpdateDescriptorSets.Call(d.handle, uintptr(len(writes)), uintptr(unsafe.Pointer(&writes[0])), 0, 0)
	}
	return set, nil
}
