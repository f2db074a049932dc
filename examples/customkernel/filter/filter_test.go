package filter

import (
	"slices"
	"testing"

	"github.com/puregpu/puregpu/kernels/simt"
)

// A kernel is a Go function, so its test needs no device and no build.
func TestConvolveMovesAnImage(t *testing.T) {
	src, dst := []uint32{1, 2, 3, 4, 5, 6}, make([]uint32, 6)
	var fromTheRight Weights
	fromTheRight[Radius][Radius+1] = 1

	grid := simt.Grid{Groups: [3]int{1, 1}, GroupSize: [3]int{Tile, Tile}}
	err := grid.Run(func(thread *simt.Thread) { Convolve(thread, dst, src, Size{3, 2}, fromTheRight, 1) })
	if want := []uint32{2, 3, 3, 5, 6, 6}; err != nil || !slices.Equal(dst, want) {
		t.Errorf("got %v, %v; want %v", dst, err, want)
	}
}
