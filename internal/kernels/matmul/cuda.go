package matmul

import "github.com/puregpu/puregpu/kernels/simt"

// The kernels here are written in CUDA C. A grid is the tiles along X and the batch
// along Z. Each factor has a stride of 1 along one dimension, and a part of the
// inner dimension is shorter than 2³¹.

// RegistersFloat32 multiplies float32 matrices in tiles of 128×128.
//
//simt:cuda source=registers.cu group=128 resident=2 arch=70 shared=34816 writes=dst
type RegistersFloat32 func(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan)

// TensorCoreAlignment is the multiple of elements at which each dense line of a
// factor starts, for the kernels that use tensor cores.
const TensorCoreAlignment = 8

// TensorCoreSmallFloat16 multiplies float16 matrices in tiles of 64×64.
//
//simt:cuda source=tensorcore.cu group=128 resident=3 arch=80 shared=65536 writes=dst define=ELEMENT=Float16 define=THREADS=128 define=TILE_ROWS=64 define=TILE_COLUMNS=64
type TensorCoreSmallFloat16 func(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan)

// TensorCoreSmallBFloat16 multiplies bfloat16 matrices in tiles of 64×64.
//
//simt:cuda source=tensorcore.cu group=128 resident=3 arch=80 shared=65536 writes=dst define=ELEMENT=BFloat16 define=THREADS=128 define=TILE_ROWS=64 define=TILE_COLUMNS=64
type TensorCoreSmallBFloat16 func(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan)

// TensorCoreLargeFloat16 multiplies float16 matrices in tiles of 128×128.
//
//simt:cuda source=tensorcore.cu group=128 resident=2 arch=80 shared=98304 writes=dst define=ELEMENT=Float16 define=THREADS=128 define=TILE_ROWS=128 define=TILE_COLUMNS=128
type TensorCoreLargeFloat16 func(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan)

// TensorCoreLargeBFloat16 multiplies bfloat16 matrices in tiles of 128×128.
//
//simt:cuda source=tensorcore.cu group=128 resident=2 arch=80 shared=98304 writes=dst define=ELEMENT=BFloat16 define=THREADS=128 define=TILE_ROWS=128 define=TILE_COLUMNS=128
type TensorCoreLargeBFloat16 func(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan)

// TensorCoreWideFloat16 multiplies float16 matrices in tiles of 128×256.
//
//simt:cuda source=tensorcore.cu group=256 resident=1 arch=80 shared=147456 writes=dst define=ELEMENT=Float16 define=THREADS=256 define=TILE_ROWS=128 define=TILE_COLUMNS=256
type TensorCoreWideFloat16 func(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan)

// TensorCoreWideBFloat16 multiplies bfloat16 matrices in tiles of 128×256.
//
//simt:cuda source=tensorcore.cu group=256 resident=1 arch=80 shared=147456 writes=dst define=ELEMENT=BFloat16 define=THREADS=256 define=TILE_ROWS=128 define=TILE_COLUMNS=256
type TensorCoreWideBFloat16 func(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan)
