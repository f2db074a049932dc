// Package refused has two kernels that cannot be translated.
package refused

import "github.com/puregpu/puregpu/kernels/simt"

//simt:kernel
func Grows(_ *simt.Thread, x []int32) {
	x = append(x, 1)
	x[0] = 1
}

//simt:kernel
func Diverges(t *simt.Thread) {
	if t.LocalX() == 0 {
		t.Barrier()
	}
}
