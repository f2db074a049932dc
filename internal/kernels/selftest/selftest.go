// Package selftest holds the kernel that a device must run correctly before a session uses it.
package selftest

import "github.com/puregpu/puregpu/kernels/simt"

// GroupSize is the threads in a group.
const GroupSize = 64

type exchange [GroupSize]uint32

// Mix exercises narrow and 64-bit integers, floats, shared memory, a barrier and
// an atomic. Every step is exact, so a device must match Go bit for bit.
//
//simt:kernel group=64
func Mix(t *simt.Thread, out []uint64, total []uint32, in []byte, seed uint64) {
	i := t.GlobalX()
	shared := simt.Shared[exchange](t)
	shared[t.LocalX()] = uint32(float32(in[i])*0.5+float32(i)) ^ uint32(int8(in[i])>>2)
	t.Barrier()
	neighbour := shared[GroupSize-1-t.LocalX()]
	out[i] = (seed+uint64(neighbour))*0x9e3779b97f4a7c15>>(i&31) + seed/uint64(i+1)
	simt.AtomicAdd(&total[0], neighbour)
}
