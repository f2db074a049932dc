// Package mykernels is the tutorial's kernel. Its gen is as the first release wrote it, and
// is never made again: users commit theirs, so it has to keep compiling and running.
package mykernels

import "github.com/puregpu/puregpu/kernels/simt"

// Scale multiplies x by a factor.
//
//simt:kernel group=256
func Scale(t *simt.Thread, x []float32, factor float32) {
	if i := t.GlobalX(); i < len(x) {
		x[i] *= factor
	}
}
