package attention

import "github.com/puregpu/puregpu/kernels/simt"

// The kernels here are written in CUDA C, each for one type and one size of both keys
// and values. The grid lies along X, with a group for each block of each head's queries,
// and band is how many heads to work on together. The scale is positive, the plan has
// one part, a mask's rows are dense, and the queries and keys are fewer than FlashLimit, as are the groups.
const (
	// FlashQueries is the queries in a block.
	FlashQueries = 128
	// FlashAlignment is the multiple of elements at which each dense row of Dst, Q, K and V starts.
	FlashAlignment = 8
	// FlashLimit lets the kernels count in 32 bits.
	FlashLimit = 1 << 30
)

// Flash64Float16 serves float16 heads of size 64.
//
//simt:cuda source=flash.cu group=128 resident=2 arch=80 shared=32768 writes=dst define=ELEMENT=Float16 define=SIZE=64
type Flash64Float16 func(t *simt.Thread, dst, q, k, v, mask, lengths []byte, plan Plan, scale float32, band uint32)

// Flash64BFloat16 serves bfloat16 heads of size 64.
//
//simt:cuda source=flash.cu group=128 resident=2 arch=80 shared=32768 writes=dst define=ELEMENT=BFloat16 define=SIZE=64
type Flash64BFloat16 func(t *simt.Thread, dst, q, k, v, mask, lengths []byte, plan Plan, scale float32, band uint32)

// Flash128Float16 serves float16 heads of size 128.
//
//simt:cuda source=flash.cu group=128 resident=2 arch=80 shared=65536 writes=dst define=ELEMENT=Float16 define=SIZE=128
type Flash128Float16 func(t *simt.Thread, dst, q, k, v, mask, lengths []byte, plan Plan, scale float32, band uint32)

// Flash128BFloat16 serves bfloat16 heads of size 128.
//
//simt:cuda source=flash.cu group=128 resident=2 arch=80 shared=65536 writes=dst define=ELEMENT=BFloat16 define=SIZE=128
type Flash128BFloat16 func(t *simt.Thread, dst, q, k, v, mask, lengths []byte, plan Plan, scale float32, band uint32)
