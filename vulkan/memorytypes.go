package vulkan

import (
	"cmp"
	"slices"
)

// memoryTypes lists, for each use, the indices of the memory types to try in turn.
type memoryTypes struct {
	device    []uint32 // what kernels compute in
	host      []uint32 // what the host reads and writes
	arguments []uint32 // what the host writes once and kernels read
}

func chooseMemoryTypes(memory *vkPhysicalDeviceMemoryProperties, unified bool) memoryTypes {
	const (
		local    = vkMemoryPropertyDeviceLocalBit
		visible  = vkMemoryPropertyHostVisibleBit
		cached   = vkMemoryPropertyHostCachedBit
		mappable = visible | vkMemoryPropertyHostCoherentBit
	)
	heapSize := func(index uint32) uint64 { return memory.memoryHeaps[memory.memoryTypes[index].heapIndex].size }
	// ranked orders the types that have the required flags: first by the preferred
	// flag, then by lacking the avoided one, and then by the size of their heap.
	ranked := func(required, preferred, avoided uint32) []uint32 {
		var indices []uint32
		for i, t := range memory.memoryTypes[:memory.memoryTypeCount] {
			// Other flags mark memory that is protected, for images only, or uncached for debugging.
			if t.propertyFlags&required == required && t.propertyFlags&^(local|mappable|cached) == 0 {
				indices = append(indices, uint32(i))
			}
		}
		slices.SortStableFunc(indices, func(a, b uint32) int {
			flagsA, flagsB := memory.memoryTypes[a].propertyFlags, memory.memoryTypes[b].propertyFlags
			return cmp.Or(
				cmp.Compare(flagsB&preferred, flagsA&preferred),
				cmp.Compare(flagsA&avoided, flagsB&avoided),
				cmp.Compare(heapSize(b), heapSize(a)))
		})
		return indices
	}

	types := memoryTypes{host: ranked(mappable, cached, local), arguments: ranked(mappable, local, cached)}
	if unified {
		// The local heap may be a small share of the same RAM, so the others serve as well.
		types.device = ranked(0, local, visible)
	} else if candidates := ranked(local, 0, visible); len(candidates) > 0 {
		// Only video memory proper: not the host's, nor the small window that the host can map.
		heap := memory.memoryTypes[candidates[0]].heapIndex
		types.device = slices.DeleteFunc(candidates, func(i uint32) bool { return memory.memoryTypes[i].heapIndex != heap })
	}
	return types
}

// deviceHeaps returns the heaps that Alloc draws on.
func (a *adapter) deviceHeaps() []uint32 {
	var heaps []uint32
	for _, index := range a.memoryTypes.device {
		if heap := a.memory.memoryTypes[index].heapIndex; !slices.Contains(heaps, heap) {
			heaps = append(heaps, heap)
		}
	}
	return heaps
}
