package vulkan

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/ints"
)

// A batch's scratch memory starts with a word of zeros. Each launch then takes
// a slot: its uniform block and, on a software device, its loop watch.
const (
	zerosSize = 4
	// maxSlotSize is also the descriptor's range, which must fit at every offset used.
	maxSlotSize = 4 << 10
	scratchSize = 64 << 10

	addressSize = 8
	watchSize   = 16
)

// batch is a command buffer with the memory for its kernels' arguments. It is
// recorded, submitted, and reused once the device has run it.
type batch struct {
	device                *device
	commandPool, commands handle
	descriptorPool, set   handle
	foreignSets           handle // a descriptor pool, made for the first foreign kernel
	scratch               hostMemory

	hazards     hazardTracker
	pipeline    handle // the one that is bound
	scratchUsed int
	count, work int  // commands, and a rough measure of their cost
	hostReads   bool // whether the host will read something that it writes

	watches []loopWatch
	verdict *verdict // where the watches report; nil if there are none
	value   uint64   // of the queue's timeline, once submitted

	// Room for the arguments of commands.
	caller
	beginInfo     vkCommandBufferBeginInfo
	memoryBarrier vkMemoryBarrier
	copyRegion    vkBufferCopy
	slotOffset    uint32
}

// loopWatch is the place in scratch where a kernel says that a loop was cut short.
type loopWatch struct {
	offset int
	kernel string
}

func newBatch(d *device) (*batch, error) {
	scratch, err := d.argumentsPool.alloc(scratchSize)
	if err != nil {
		return nil, err
	}
	b := &batch{
		device:  d,
		scratch: hostMemory{scratch},
		beginInfo: vkCommandBufferBeginInfo{
			header: header{sType: vkStructureTypeCommandBufferBeginInfo},
			flags:  vkCommandBufferUsageOneTimeSubmitBit,
		},
		memoryBarrier: vkMemoryBarrier{header: header{sType: vkStructureTypeMemoryBarrier}, srcAccessMask: deviceWrites},
	}
	clear(b.scratch.Bytes()[:zerosSize])
	if err = b.createCommands(); err == nil {
		err = b.createDescriptor()
	}
	if err != nil {
		b.destroy()
		return nil, err
	}
	return b, nil
}

func (b *batch) createCommands() (err error) {
	d := b.device
	pool := vkCommandPoolCreateInfo{
		header:           header{sType: vkStructureTypeCommandPoolCreateInfo},
		flags:            vkCommandPoolCreateTransientBit,
		queueFamilyIndex: d.adapter.familyIndex,
	}
	if b.commandPool, err = d.create("vkCreateCommandPool", d.vk.CreateCommandPool, &pool.header); err != nil {
		return err
	}
	info := vkCommandBufferAllocateInfo{
		header:             header{sType: vkStructureTypeCommandBufferAllocateInfo},
		commandPool:        b.commandPool,
		commandBufferCount: 1,
	}
	return checkAllocation("vkAllocateCommandBuffers",
		d.vk.AllocateCommandBuffers.Call(d.handle, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&b.commands))))
}

// createDescriptor writes the only descriptor of translated kernels. A launch just binds it at an offset.
func (b *batch) createDescriptor() (err error) {
	d := b.device
	if b.descriptorPool, err = d.newDescriptorPool(vkDescriptorTypeUniformBufferDynamic, 1, 1); err != nil {
		return err
	}
	b.set, err = d.translated.newSet(d, b.descriptorPool, []region{locate(b.scratch.memory, 0, maxSlotSize)})
	return err
}

func (b *batch) destroy() {
	d := b.device
	d.destroy(d.vk.DestroyCommandPool, b.commandPool)
	d.destroy(d.vk.DestroyDescriptorPool, b.descriptorPool)
	d.destroy(d.vk.DestroyDescriptorPool, b.foreignSets)
	d.argumentsPool.free(b.scratch.memory)
}

const (
	deviceStages = vkPipelineStageComputeShaderBit | vkPipelineStageTransferBit
	deviceWrites = vkAccessShaderWriteBit | vkAccessTransferWriteBit
	deviceAccess = vkAccessShaderReadBit | vkAccessTransferReadBit | deviceWrites
)

// begin starts recording. Its barrier orders the batch after everything that is
// submitted to the queue before it, by this stream or another.
func (b *batch) begin() error {
	d := b.device
	if err := checkAllocation("vkResetCommandPool", b.call(d.vk.ResetCommandPool, d.handle, b.commandPool, 0)); err != nil {
		return err
	}
	result := b.call(d.vk.BeginCommandBuffer, b.commands, uintptr(unsafe.Pointer(&b.beginInfo)))
	if err := checkAllocation("vkBeginCommandBuffer", result); err != nil {
		return err
	}
	if b.foreignSets != 0 {
		b.call(d.vk.ResetDescriptorPool, d.handle, b.foreignSets, 0)
	}
	b.hazards.reset()
	b.pipeline, b.scratchUsed, b.count, b.work, b.hostReads = 0, zerosSize, 0, 0, false
	b.watches, b.verdict = b.watches[:0], nil
	b.barrier(deviceStages, deviceAccess)
	return nil
}

func (b *batch) end() error {
	if b.hostReads {
		b.barrier(vkPipelineStageHostBit, vkAccessHostReadBit)
	}
	return check("vkEndCommandBuffer", b.call(b.device.vk.EndCommandBuffer, b.commands))
}

// barrier makes all earlier work finish, and its writes visible, before the given accesses.
func (b *batch) barrier(stages, accesses uint32) {
	b.memoryBarrier.dstAccessMask = accesses
	b.call(b.device.vk.CmdPipelineBarrier, b.commands, deviceStages, uintptr(stages), 0,
		1, uintptr(unsafe.Pointer(&b.memoryBarrier)), 0, 0, 0, 0)
}

func (b *batch) copy(dst, src region) {
	b.copyRegion = vkBufferCopy{srcOffset: uint64(src.offset), dstOffset: uint64(dst.offset), size: uint64(dst.size)}
	b.call(b.device.vk.CmdCopyBuffer, b.commands, src.block.buffer, dst.block.buffer, 1, uintptr(unsafe.Pointer(&b.copyRegion)))
}

// zero fills the whole words of dst, and copies zeros over the bytes at either end.
func (b *batch) zero(dst region) {
	head := min(-dst.offset&3, dst.size)
	words := (dst.size - head) &^ 3
	tail := dst.size - head - words
	zeros := locate(b.scratch.memory, 0, zerosSize)
	if head > 0 {
		b.copy(region{dst.block, dst.offset, head}, zeros)
	}
	if words > 0 {
		b.call(b.device.vk.CmdFillBuffer, b.commands, dst.block.buffer, uintptr(dst.offset+head), uintptr(words), 0)
	}
	if tail > 0 {
		b.copy(region{dst.block, dst.offset + head + words, tail}, zeros)
	}
}

func (b *batch) hasRoomForLaunch() bool {
	return ints.RoundUp(b.scratchUsed, allocationAlignment)+maxSlotSize <= scratchSize
}

// uniformSize is the size of the block that driver.Program describes.
func uniformSize(buffers, argsSize int) int {
	return ints.RoundUp(addressSize*(1+buffers)+argsSize, 16)
}

func (b *batch) launch(k *kernel, l *driver.Launch) {
	d := b.device
	start := ints.RoundUp(b.scratchUsed, allocationAlignment)
	b.scratchUsed = start + uniformSize(len(l.Buffers), len(l.Args))
	// Scratch may be uncached video memory, so it is written in order and not read.
	slot := b.scratch.Bytes()[start:]
	binary.NativeEndian.PutUint64(slot, b.watch(k))
	for _, r := range l.Buffers {
		slot = slot[addressSize:]
		var address uint64
		if r.Memory != nil {
			address = locate(r.Memory, r.Offset, r.Size).span().start
		}
		binary.NativeEndian.PutUint64(slot, address)
	}
	copy(slot[addressSize:], l.Args)

	b.slotOffset = uint32(start)
	b.call(d.vk.CmdBindDescriptorSets, b.commands, vkPipelineBindPointCompute, d.translated.pipeline, 0,
		1, uintptr(unsafe.Pointer(&b.set)), 1, uintptr(unsafe.Pointer(&b.slotOffset)))
	b.dispatch(k, l.Groups)
}

func (b *batch) dispatch(k *kernel, groups [3]int) {
	vk := &b.device.vk
	if b.pipeline != k.pipeline {
		b.pipeline = k.pipeline
		b.call(vk.CmdBindPipeline, b.commands, vkPipelineBindPointCompute, k.pipeline)
	}
	b.call(vk.CmdDispatch, b.commands, uintptr(groups[0]), uintptr(groups[1]), uintptr(groups[2]))
}

// watch returns the address of a new loop watch, or 0 on hardware, which cuts no loops.
func (b *batch) watch(k *kernel) uint64 {
	if !b.device.adapter.info.IsSoftware {
		return 0
	}
	offset := b.scratchUsed
	b.scratchUsed += watchSize
	words := b.scratch.Bytes()[offset:]
	binary.NativeEndian.PutUint32(words, 0)
	binary.NativeEndian.PutUint32(words[4:], 2)
	b.watches = append(b.watches, loopWatch{offset, k.name})
	b.hostReads = true
	return b.scratch.Address() + uint64(offset)
}

// checkWatches reports the first kernel of a finished batch that had a loop cut short.
func (b *batch) checkWatches() error {
	for _, w := range b.watches {
		if binary.NativeEndian.Uint32(b.scratch.Bytes()[w.offset:]) != 0 {
			return fmt.Errorf("%w: %w: %s ended a long loop of %s early, so the result is wrong; use a GPU or the CPU backend",
				driver.ErrKernelFailed, driver.ErrNotSupported, b.device.adapter.info.Name, w.kernel)
		}
	}
	return nil
}

func (b *batch) timestamp(queryPool handle) {
	vk := &b.device.vk
	b.call(vk.CmdResetQueryPool, b.commands, queryPool, 0, 1)
	b.call(vk.CmdWriteTimestamp, b.commands, vkPipelineStageBottomOfPipeBit, queryPool, 0)
}
