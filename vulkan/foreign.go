package vulkan

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

func (k *kernel) createForeign(p *driver.Program, m *module) (err error) {
	d := k.device
	pushLimit := d.adapter.properties.limits.maxPushConstantsSize
	if p.ArgsSize > int(pushLimit) || len(p.Writes) > driver.MaxBuffers {
		return errs.Unsupported("the device takes %d buffers and %d bytes of push constants", driver.MaxBuffers, pushLimit)
	}
	if mismatch := m.reflect().mismatch(p); mismatch != "" {
		return errs.BadArgument("the SPIR-V %s", mismatch)
	}
	k.foreign = new(layout)
	if err := k.foreign.create(d, vkDescriptorTypeStorageBuffer, len(p.Writes), pushLimit); err != nil {
		return err
	}
	stage := computeStage(p.Foreign.Entry)
	if p.Needs.Subgroups {
		d.adapter.pinSubgroups(&stage, p)
	}
	k.pipeline, err = d.createPipeline(m.words, stage, k.foreign)
	return err
}

// bindForeign records a foreign kernel's buffers and push constants.
func (b *batch) bindForeign(to *layout, l *driver.Launch) (err error) {
	d, limits := b.device, &b.device.adapter.properties.limits
	regions := make([]region, len(l.Buffers))
	for i, r := range l.Buffers {
		if r.Size == 0 || r.Size > int(limits.maxStorageBufferRange) || uint64(r.Offset)%limits.minStorageBufferOffsetAlignment != 0 {
			return errs.BadArgument("buffer %d has %d bytes at offset %d, and the device binds 1 to %d at a multiple of %d", i, r.Size, r.Offset, limits.maxStorageBufferRange, limits.minStorageBufferOffsetAlignment)
		}
		regions[i] = locate(r.Memory, r.Offset, r.Size)
	}
	if b.foreignSets == 0 {
		if b.foreignSets, err = d.newDescriptorPool(vkDescriptorTypeStorageBuffer, scratchSize/allocationAlignment, driver.MaxBuffers); err != nil {
			return err
		}
	}
	set, err := to.newSet(d, b.foreignSets, regions)
	if err != nil {
		return err
	}
	b.scratchUsed += allocationAlignment // so that the batch is full before its pool is
	d.vk.CmdBindDescriptorSets.Call(b.commands, vkPipelineBindPointCompute, to.pipeline, 0, 1, uintptr(unsafe.Pointer(&set)), 0, 0)
	if len(l.Args) > 0 {
		d.vk.CmdPushConstants.Call(b.commands, to.pipeline, vkShaderStageComputeBit, 0, uintptr(len(l.Args)), uintptr(unsafe.Pointer(&l.Args[0])))
	}
	return nil
}

// signature is what a module asks of its launches.
type signature struct {
	entry     string
	isCompute bool
	groupSize [3]int // zero if constants give it
	resources []resource
	// lastPushed is the offset of the last push constant, or -1.
	lastPushed int
}

type resource struct {
	set, binding uint32
	isStorage    bool
}

// reflect reads a module whose framing is known to be sound.
func (m *module) reflect() *signature {
	s := &signature{lastPushed: -1}
	type decoration struct{ target, kind uint32 }
	decorations, lastOffsets, pointees := map[decoration][]uint32{}, map[uint32]int{}, map[uint32]uint32{}
	for rest := m.words[moduleHeaderWords:]; len(rest) > 0; rest = rest[rest[0]>>16:] {
		switch opcode, o := rest[0]&0xffff, rest[1:rest[0]>>16]; {
		case opcode == spvOpEntryPoint && len(o) > 2:
			name, _ := binary.Append(nil, binary.LittleEndian, o[2:])
			s.entry, s.isCompute = goString(name), o[0] == spvExecutionModelGLCompute
		case opcode == spvOpExecutionMode && len(o) == 5 && o[1] == spvExecutionModeLocalSize:
			s.groupSize = [3]int{int(o[2]), int(o[3]), int(o[4])}
		case opcode == spvOpDecorate && len(o) > 1:
			decorations[decoration{o[0], o[1]}] = o[2:]
		case opcode == spvOpMemberDecorate && len(o) == 4 && o[2] == spvDecorationOffset:
			lastOffsets[o[0]] = max(lastOffsets[o[0]], int(o[3]))
		case opcode == spvOpTypePointer && len(o) == 3:
			pointees[o[0]] = o[2]
		case opcode == spvOpVariable && len(o) > 2:
			block, class := pointees[o[0]], o[2]
			set, binding := decorations[decoration{o[1], spvDecorationDescriptorSet}], decorations[decoration{o[1], spvDecorationBinding}]
			if class == spvStorageClassPushConstant {
				s.lastPushed = lastOffsets[block]
			} else if len(set) > 0 && len(binding) > 0 {
				_, isOldStorage := decorations[decoration{block, spvDecorationBufferBlock}]
				s.resources = append(s.resources, resource{set[0], binding[0], class == spvStorageClassStorageBuffer || isOldStorage})
			}
		}
	}
	return s
}

// mismatch says how p differs, or returns "". A driver may crash on what it finds.
func (s *signature) mismatch(p *driver.Program) string {
	switch {
	case s.entry != p.Foreign.Entry || !s.isCompute:
		return fmt.Sprintf("has no compute shader %q; its entry point is %q", p.Foreign.Entry, s.entry)
	case s.groupSize != [3]int{} && s.groupSize != p.GroupSize:
		return fmt.Sprintf("has groups of %v threads, not %v", s.groupSize, p.GroupSize)
	case s.lastPushed >= p.ArgsSize:
		return fmt.Sprintf("has a push constant at offset %d, past the %d bytes of values", s.lastPushed, p.ArgsSize)
	}
	for _, r := range s.resources {
		if r.set != 0 || int(r.binding) >= len(p.Writes) || !r.isStorage {
			return fmt.Sprintf("uses set %d, binding %d, which is not one of the %d storage buffers", r.set, r.binding, len(p.Writes))
		}
	}
	return ""
}
