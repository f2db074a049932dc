package conv

import "github.com/puregpu/puregpu/kernels/simt"

// The kernels here are written in CUDA C. A grid is the tiles along X and the batch
// along Z. Taps start with the channels, which are dense in x, in aligned chunks.
// Each row of the weight is aligned and dense, and so is each part of it. Places
// fit in 32 bits, and counts and the positions in one group of x are below TensorCoreLimit.
const (
	// Chunk is the channels that are copied together.
	Chunk = 8
	// TensorCoreColumns is the width of a tile.
	TensorCoreColumns = 128
	// TensorCoreLimit leaves room for a tile's overhang below 2³¹.
	TensorCoreLimit = 1<<31 - 1<<10
)

// TensorCoreSmallFloat16 convolves float16 in tiles of 64 rows.
//
//simt:cuda source=tensorcore.cu group=128 resident=3 arch=80 shared=73728 writes=dst define=ELEMENT=Float16 define=THREADS=128 define=TILE_ROWS=64 define=TILE_COLUMNS=128
type TensorCoreSmallFloat16 func(t *simt.Thread, dst, x, weight, bias []byte, plan Plan)

// TensorCoreSmallBFloat16 convolves bfloat16 in tiles of 64 rows.
//
//simt:cuda source=tensorcore.cu group=128 resident=3 arch=80 shared=73728 writes=dst define=ELEMENT=BFloat16 define=THREADS=128 define=TILE_ROWS=64 define=TILE_COLUMNS=128
type TensorCoreSmallBFloat16 func(t *simt.Thread, dst, x, weight, bias []byte, plan Plan)

// TensorCoreLargeFloat16 convolves float16 in tiles of 128 rows.
//
//simt:cuda source=tensorcore.cu group=128 resident=2 arch=80 shared=98304 writes=dst define=ELEMENT=Float16 define=THREADS=128 define=TILE_ROWS=128 define=TILE_COLUMNS=128
type TensorCoreLargeFloat16 func(t *simt.Thread, dst, x, weight, bias []byte, plan Plan)

// TensorCoreLargeBFloat16 convolves bfloat16 in tiles of 128 rows.
//
//simt:cuda source=tensorcore.cu group=128 resident=2 arch=80 shared=98304 writes=dst define=ELEMENT=BFloat16 define=THREADS=128 define=TILE_ROWS=128 define=TILE_COLUMNS=128
type TensorCoreLargeBFloat16 func(t *simt.Thread, dst, x, weight, bias []byte, plan Plan)
