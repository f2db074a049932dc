// Package sample is the source of version1.pgpu. That file is never built again:
// it stands for the plugins that users already have.
package sample

import "github.com/puregpu/puregpu/kernels/simt"

// Line has padding between its fields.
type Line struct {
	Slope  int8
	Offset int64
}

// Mirror sets dst to a line through src, with each group's elements reversed, and adds src to total.
//
//simt:kernel group=64
func Mirror(t *simt.Thread, dst []int64, line Line, src, total []int32) {
	if len(dst) != len(src) {
		panic("the lengths differ")
	}
	i := t.GroupY()*t.GroupsX()*64 + t.GlobalX()
	tile := simt.Shared[[64]int32](t)
	tile[t.LocalX()] = src[i]
	t.Barrier()
	dst[i] = int64(line.Slope)*int64(tile[63-t.LocalX()]) + line.Offset
	if sum := simt.SubgroupSum(t, src[i]); t.Lane() == 0 {
		simt.AtomicAdd(&total[0], sum)
	}
}

// Count adds 1 to the word at index, rounds times or for ever if that is negative.
//
//simt:kernel group=1
func Count(t *simt.Thread, words []uint32, index, rounds int) {
	for ; rounds != 0; rounds-- {
		simt.AtomicAdd(&words[index], 1)
	}
}
