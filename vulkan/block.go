package vulkan

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
)

// block is one of Vulkan's allocations, with a buffer that covers it.
type block struct {
	buffer, memory handle
	address        uint64
	size           int
	bytes          []byte // nil unless mapped

	heap     uint32
	reserved uint64 // bytes taken from the heap, which may be more than size
}

// memoryUsage counts a device's allocations, because going past the size of a
// heap or the number allowed is undefined, and not reliably an error.
type memoryUsage struct {
	mu          sync.Mutex
	allocations uint32
	heaps       [vkMaxMemoryHeaps]uint64
}

func (u *memoryUsage) reserve(a *adapter, heap uint32, size uint64) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if limit := a.properties.limits.maxMemoryAllocationCount; u.allocations >= limit {
		return fmt.Errorf("%w: the device allows only %d allocations", driver.ErrOutOfMemory, limit)
	}
	if total := a.memory.memoryHeaps[heap].size; size > total-u.heaps[heap] {
		return fmt.Errorf("%w: %d of the heap's %d bytes are in use", driver.ErrOutOfMemory, u.heaps[heap], total)
	}
	u.allocations++
	u.heaps[heap] += size
	return nil
}

func (u *memoryUsage) release(heap uint32, size uint64) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.allocations--
	u.heaps[heap] -= size
}

// newBlock allocates from the first of the memory types that has room.
func (d *device) newBlock(size int, types []uint32, mapped bool) (*block, error) {
	info := vkBufferCreateInfo{
		header: header{sType: vkStructureTypeBufferCreateInfo},
		size:   uint64(size),
		usage: vkBufferUsageTransferSrcBit | vkBufferUsageTransferDstBit | vkBufferUsageUniformBufferBit |
			vkBufferUsageStorageBufferBit | vkBufferUsageShaderDeviceAddressBit,
	}
	buffer, err := d.create("vkCreateBuffer", d.vk.CreateBuffer, &info.header)
	if err != nil {
		return nil, err
	}
	b := &block{buffer: buffer, size: size}
	if err = d.allocateFor(b, types); err == nil {
		err = checkAllocation("vkBindBufferMemory", d.vk.BindBufferMemory.Call(d.handle, buffer, b.memory, 0))
	}
	if err == nil && mapped {
		err = d.mapBlock(b)
	}
	if err != nil {
		d.freeBlock(b)
		return nil, err
	}
	query := vkBufferDeviceAddressInfo{header: header{sType: vkStructureTypeBufferDeviceAddressInfo}, buffer: buffer}
	b.address = uint64(d.vk.GetBufferDeviceAddress.Call(d.handle, uintptr(unsafe.Pointer(&query))))
	return b, nil
}

func (d *device) allocateFor(b *block, types []uint32) error {
	var needs vkMemoryRequirements
	d.vk.GetBufferMemoryRequirements.Call(d.handle, b.buffer, uintptr(unsafe.Pointer(&needs)))
	info := vkMemoryAllocateInfo{header: header{sType: vkStructureTypeMemoryAllocateInfo}, allocationSize: needs.size}
	flags := vkMemoryAllocateFlagsInfo{flags: vkMemoryAllocateDeviceAddressBit}
	info.extend(&flags.header, vkStructureTypeMemoryAllocateFlagsInfo)

	err := fmt.Errorf("%w: no memory type of the device can hold a buffer", driver.ErrOutOfMemory)
	for _, index := range types {
		if needs.memoryTypeBits&(1<<index) == 0 {
			continue
		}
		heap := d.adapter.memory.memoryTypes[index].heapIndex
		if err = d.usage.reserve(d.adapter, heap, needs.size); err != nil {
			continue
		}
		info.memoryTypeIndex = index
		if b.memory, err = d.create("vkAllocateMemory", d.vk.AllocateMemory, &info.header); err == nil {
			b.heap, b.reserved = heap, needs.size
			return nil
		}
		d.usage.release(heap, needs.size)
		if !errors.Is(err, driver.ErrOutOfMemory) {
			break
		}
	}
	return err
}

func (d *device) mapBlock(b *block) error {
	var start uintptr
	result := d.vk.MapMemory.Call(d.handle, b.memory, 0, uintptr(b.size), 0, uintptr(unsafe.Pointer(&start)))
	if err := checkAllocation("vkMapMemory", result); err != nil {
		return err
	}
	b.bytes = unsafe.Slice((*byte)(dl.Pointer(start)), b.size)
	return nil
}

func (d *device) freeBlock(b *block) {
	d.destroy(d.vk.DestroyBuffer, b.buffer)
	if b.memory != 0 {
		d.destroy(d.vk.FreeMemory, b.memory)
		d.usage.release(b.heap, b.reserved)
	}
}

// MemoryInfo counts other processes' memory only if the driver reports a budget.
func (d *device) MemoryInfo() (free, total uint64, err error) {
	a := d.adapter
	var budget vkPhysicalDeviceMemoryBudgetPropertiesEXT
	current := vkPhysicalDeviceMemoryProperties2{header: header{sType: vkStructureTypePhysicalDeviceMemoryProperties2}}
	hasBudget := a.extensions[vkEXTMemoryBudgetExtensionName]
	if hasBudget {
		current.extend(&budget.header, vkStructureTypePhysicalDeviceMemoryBudgetPropertiesEXT)
	}
	a.instance.vk.GetPhysicalDeviceMemoryProperties2.Call(a.handle, uintptr(unsafe.Pointer(&current)))

	d.usage.mu.Lock()
	defer d.usage.mu.Unlock()
	for _, heap := range a.deviceHeaps() {
		left := a.memory.memoryHeaps[heap].size - d.usage.heaps[heap]
		if hasBudget {
			allowed := min(budget.heapBudget[heap], current.memoryProperties.memoryHeaps[heap].size)
			left = min(left, allowed-min(budget.heapUsage[heap], allowed))
		}
		free += left
	}
	return free, a.info.TotalMemory, nil
}
