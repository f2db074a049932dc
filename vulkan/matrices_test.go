package vulkan

import "testing"

func TestChoiceOfMatrices(t *testing.T) {
	const half, single = vkComponentTypeFloat16KHR, vkComponentTypeFloat32KHR
	offer := func(m, n, k, sums uint32) vkCooperativeMatrixPropertiesKHR {
		return vkCooperativeMatrixPropertiesKHR{
			rows: m, columns: n, depth: k, aType: half, bType: half, cType: sums, resultType: sums, scope: vkScopeSubgroupKHR,
		}
	}
	type offers = []vkCooperativeMatrixPropertiesKHR
	square, ofWorkgroup := offers{offer(16, 16, 16, single)}, offer(16, 16, 16, single)
	ofWorkgroup.scope--
	for name, c := range map[string]struct {
		offered offers
		change  func(a *adapter)
		want    matrixShape
	}{
		"the largest":        {offered: offers{offer(16, 8, 8, single), square[0], offer(16, 8, 16, single)}, want: matrixShape{16, 16, 16, 32}},
		"float32 sums":       {offered: offers{offer(16, 16, 16, half), offer(8, 16, 16, single)}, want: matrixShape{8, 16, 16, 32}},
		"other sides":        {offered: offers{offer(64, 64, 16, single), offer(4, 8, 8, single)}},
		"another scope":      {offered: offers{ofWorkgroup}},
		"no float16":         {offered: square, change: func(a *adapter) { a.features.v12.shaderFloat16 = 0 }},
		"partial subgroups":  {offered: square, change: func(a *adapter) { a.features.subgroups.computeFullSubgroups = 0 }},
		"an uncertain width": {offered: square, change: func(a *adapter) { a.subgroupSizes.minSubgroupSize = 8 }},
		"too wide":           {offered: square, change: func(a *adapter) { a.properties11.subgroupSize = 128 }},
		"a width on request": {offered: square, want: matrixShape{16, 16, 16, 32}, change: func(a *adapter) {
			a.subgroupSizes.minSubgroupSize, a.subgroupSizes.requiredSubgroupSizeStages = 8, vkShaderStageComputeBit
		}},
	} {
		var a adapter
		a.features.v12.shaderFloat16, a.features.subgroups.computeFullSubgroups, a.features.subgroups.subgroupSizeControl = 1, 1, 1
		a.properties11.subgroupSize, a.subgroupSizes.minSubgroupSize, a.subgroupSizes.maxSubgroupSize = 32, 32, 32
		if c.change != nil {
			c.change(&a)
		}
		if got := a.chooseMatrices(c.offered); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
