// Tensor-core products, from compute capability 8.0. All 32 lanes of a warp make each call.
//
// Fragments are made of 8×8 matrices of 16-bit floats, one in each register. Lane l
// holds the pair in row l/4 at columns 2*(l%4) and the next.
//
//   loadMatrices<transposed>(m, offset)
//     loads four. Lane l names the 16 bytes of dynamic shared memory that hold row
//     l%8 of matrix l/8, or its column if transposed.
//   multiplyAdd<Float16 or BFloat16>(c, a, b0, b1)
//     adds a (16×16) times b (16×8) to c (16×8). a holds the upper left, lower left,
//     upper right and lower right quarters. b0 and b1 are the upper and lower halves
//     of b, each transposed. c holds the lane's pair in the upper half, then in the lower.
#include "narrow.cuh"

#ifdef __CUDA_ARCH__

template <bool transposed>
INLINE void loadMatrices(u32 (&m)[4], u32 offset) {
#define LDMATRIX(suffix)                                                                  \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" suffix ".shared.b16 {%0,%1,%2,%3}, [%4];" \
               : "=r"(m[0]), "=r"(m[1]), "=r"(m[2]), "=r"(m[3])                           \
               : "r"(sharedAddress(offset))                                               \
               : "memory")
  if constexpr (transposed) LDMATRIX(".trans");
  else LDMATRIX("");
#undef LDMATRIX
}

template <class Narrow>
INLINE void multiplyAdd(f32 (&c)[4], const u32 (&a)[4], u32 b0, u32 b1) {
#define MMA(type)                                                                                                          \
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
               : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])                                                            \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))
  if constexpr (Narrow::type == kBFloat16) MMA("bf16");
  else MMA("f16");
#undef MMA
}

#else

template <bool transposed>
struct MatrixLoad {
  const u16* row;
  u32* m;

  static void resolve(MatrixLoad* const* lanes) {
    for (int lane = 0; lane < 32; lane++) {
      if (lanes[lane] == nullptr) standin::fail(standin::kIllegalInstruction, "ldmatrix in part of a warp");
    }
    for (int lane = 0; lane < 32; lane++) {
      for (int matrix = 0; matrix < 4; matrix++) {
        const auto element = [&](int row, int column) -> u32 {
          return transposed ? lanes[8 * matrix + column]->row[row] : lanes[8 * matrix + row]->row[column];
        };
        lanes[lane]->m[matrix] = element(lane / 4, lane % 4 * 2) | element(lane / 4, lane % 4 * 2 + 1) << 16;
      }
    }
  }
};

template <bool transposed>
__noinline__ void loadMatrices(u32 (&m)[4], u32 offset) {
  MatrixLoad<transposed> mine = {reinterpret_cast<const u16*>(&sharedAt<uint4>(offset)), m};
  standin::warp_collective(~0u, mine);
}

// The indices follow the PTX ISA's tables of fragments for mma.m16n8k16.
template <class Narrow>
struct MatrixProduct {
  f32* c;
  const u32* a;
  u32 b[2];

  static void resolve(MatrixProduct* const* lanes) {
    f32 a[16][16], b[16][8];
    for (int lane = 0; lane < 32; lane++) {
      if (lanes[lane] == nullptr) standin::fail(standin::kIllegalInstruction, "mma in part of a warp");
      const int group = lane >> 2, pair = lane % 4 * 2;
      const auto element = [](const u32* words, int i) { return Narrow::widen(words[i / 2] >> i % 2 * 16); };
      for (int i = 0; i < 8; i++) a[group + (i & 2) * 4][pair + (i & 1) + (i & 4) * 2] = element(lanes[lane]->a, i);
      for (int i = 0; i < 4; i++) b[pair + (i & 1) + (i & 2) * 4][group] = element(lanes[lane]->b, i);
    }
    for (int lane = 0; lane < 32; lane++) {
      for (int i = 0; i < 4; i++) {
        const int row = (lane >> 2) + (i & 2) * 4, column = lane % 4 * 2 + (i & 1);
        f64 sum = lanes[lane]->c[i];
        for (int k = 0; k < 16; k++) sum += f64(a[row][k]) * b[k][column];
        lanes[lane]->c[i] = f32(sum);
      }
    }
  }
};

template <class Narrow>
__noinline__ void multiplyAdd(f32 (&c)[4], const u32 (&a)[4], u32 b0, u32 b1) {
  MatrixProduct<Narrow> mine = {c, a, {b0, b1}};
  standin::warp_collective(~0u, mine);
}

#endif
