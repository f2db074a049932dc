// Package edges has the tests of a thread's place that the WebAssembly build settles for whole groups.
package edges

import "github.com/puregpu/puregpu/kernels/simt"

// Edges mixes the outcome of each into out.
//
//simt:kernel group=8x2
func Edges(t *simt.Thread, out []int64, src []int32, limit, moved int) {
	i := t.GlobalX()
	if i >= len(src) || i+1 > limit {
		return
	}
	n := int64(src[max(i-3, 0)]) + 3*int64(src[min(i+2, len(src)-1)])
	if i <= 9 {
		n ^= 1 << 40
	}
	if moved -= 5 * t.LocalY(); i < moved {
		n ^= 1 << 41
	}
	if i+(1<<63-30) > 0 {
		n ^= 1 << 42
	}
	if i < limit-4*t.LocalY() {
		n ^= 1 << 43
	}
	out[2*i+t.LocalY()] = n
}
