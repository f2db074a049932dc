package vulkan

import (
	"slices"
	"unsafe"
)

// matrixShape is the specialisation constants of a translated kernel that multiplies
// float16 matrices into float32 sums. It is zero where the device cannot run one.
type matrixShape struct{ rows, columns, depth, subgroupWidth uint32 }

// offeredMatrices lists the products that the device has. One that cannot list them has none.
func (a *adapter) offeredMatrices() []vkCooperativeMatrixPropertiesKHR {
	if a.features.matrices.cooperativeMatrix == 0 || a.instance.listMatrices == 0 {
		return nil
	}
	offered, err := enumerate("listing matrices", func(count *uint32, items *vkCooperativeMatrixPropertiesKHR) uintptr {
		if items != nil {
			for i := range unsafe.Slice(items, *count) {
				unsafe.Slice(items, *count)[i].sType = vkStructureTypeCooperativeMatrixPropertiesKHR
			}
		}
		return a.instance.listMatrices.Call(a.handle, uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)))
	})
	if err != nil {
		return nil
	}
	return offered
}

// chooseMatrices takes the largest product whose sides are 8 or 16. A kernel lays
// its subgroups out ahead of time, so they must be full and of a known width.
func (a *adapter) chooseMatrices(offered []vkCooperativeMatrixPropertiesKHR) (best matrixShape) {
	width, sizes := a.properties11.subgroupSize, &a.subgroupSizes
	fixedWidth := sizes.minSubgroupSize == sizes.maxSubgroupSize || a.canRequireWidth()
	if a.features.v12.shaderFloat16 == 0 || a.features.subgroups.computeFullSubgroups == 0 || !fixedWidth || width < 8 || width > 64 {
		return best
	}
	for _, m := range offered {
		types := [...]uint32{m.aType, m.bType, m.cType, m.resultType}
		fits := !slices.ContainsFunc([]uint32{m.rows, m.columns, m.depth}, func(side uint32) bool { return side != 8 && side != 16 })
		if fits && m.scope == vkScopeSubgroupKHR && m.saturatingAccumulation == 0 &&
			types == [...]uint32{vkComponentTypeFloat16KHR, vkComponentTypeFloat16KHR, vkComponentTypeFloat32KHR, vkComponentTypeFloat32KHR} &&
			m.rows*m.columns*m.depth > best.rows*best.columns*best.depth {
			best = matrixShape{m.rows, m.columns, m.depth, width}
		}
	}
	return best
}

func (s matrixShape) specialization() *vkSpecializationInfo {
	var entries [4]vkSpecializationMapEntry
	for i := range uint32(len(entries)) {
		entries[i] = vkSpecializationMapEntry{constantID: i, offset: 4 * i, size: 4}
	}
	return &vkSpecializationInfo{mapEntryCount: uint32(len(entries)), pMapEntries: &entries[0], dataSize: unsafe.Sizeof(s), pData: &s.rows}
}
