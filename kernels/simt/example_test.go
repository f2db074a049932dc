package simt_test

import (
	"fmt"

	"github.com/puregpu/puregpu/kernels/simt"
)

// A kernel runs as Go, with no device and no build. This one reverses each group's values through shared memory.
func Example() {
	values := []int32{1, 2, 3, 4, 5, 6, 7, 8}
	grid := simt.Grid{Groups: [3]int{2}, GroupSize: [3]int{4}}
	err := grid.Run(func(t *simt.Thread) {
		tile := simt.Shared[[4]int32](t)
		tile[t.LocalX()] = values[t.GlobalX()]
		t.Barrier()
		values[t.GlobalX()] = tile[3-t.LocalX()]
	})
	fmt.Println(values, err)
	// Output: [4 3 2 1 8 7 6 5] <nil>
}
