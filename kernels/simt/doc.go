// Package simt is what kernel code may call: thread indices, barriers, shared
// memory, subgroups, atomics, wide loads, narrow floats and carry chains. Every
// function here also works as plain Go, so that a kernel is tested and debugged
// with [Grid.Run] and the usual tools.
//
// A kernel is a function whose first parameter is a [*Thread]. Its slices are
// device buffers, and its other parameters are passed by value:
//
//	//simt:kernel group=256
//	func Scale(t *simt.Thread, x []float32, factor float32) {
//		if i := t.GlobalX(); i < len(x) {
//			x[i] *= factor
//		}
//	}
//
// The comment //simt:unroll on the line before a loop asks for it to be
// unrolled, and //simt:noinline on a function for it to stay a call.
// docs/kernels.md is the language reference.
package simt
