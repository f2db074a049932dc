// A host model of the part of metal_stdlib that the project uses. It follows the
// executor's prelude, inside a namespace whose names hide CUDA's.

struct Params {
  void* slots[31];
  unsigned entry, width;
};

static thread_local unsigned simdWidth;

inline unsigned flatIndex() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned;
using ulong = unsigned long;
#ifdef __aarch64__
using half = __fp16;
#else
using half = _Float16;
#endif

template <class T>
struct alignas(2 * sizeof(T)) Vector2 {
  T x, y;
  Vector2() = default;
  Vector2(T x, T y) : x(x), y(y) {}
};
template <class T>
struct alignas(4 * sizeof(T)) Vector4 {
  T x, y, z, w;
  Vector4() = default;
  Vector4(T x, T y, T z, T w) : x(x), y(y), z(z), w(w) {}
};
using uint2 = Vector2<uint>;
using uint4 = Vector4<uint>;
using float4 = Vector4<float>;
struct alignas(16) uint3 {
  uint x, y, z;
};

namespace metal {

// Position is the value of an attribute, which a kernel takes as a scalar or as a vector.
struct Position {
  uint x, y, z;
  operator uint() const { return x; }
  operator uint3() const { return {x, y, z}; }
};
inline Position thread_position_in_threadgroup() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
inline Position threadgroup_position_in_grid() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
inline Position threads_per_grid() { return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z}; }
inline Position thread_position_in_grid() {
  return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z * blockDim.z + threadIdx.z};
}
inline uint thread_index_in_simdgroup() { return flatIndex() % simdWidth; }
inline uint simdgroup_index_in_threadgroup() { return flatIndex() / simdWidth; }
inline uint threads_per_simdgroup() { return simdWidth; }

template <class To, class From>
To as_type(From from) {
  return standin::bit_cast<To>(from);
}

inline float fabs(float x) { return __builtin_fabsf(x); }
inline float floor(float x) { return __builtin_floorf(x); }
inline float ceil(float x) { return __builtin_ceilf(x); }
inline float trunc(float x) { return __builtin_truncf(x); }
inline float rint(float x) { return __builtin_rintf(x); }
inline float fma(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
inline bool isnan(float x) { return x != x; }
namespace precise {
inline float sqrt(float x) { return __builtin_sqrtf(x); }
inline float exp2(float x) { return __builtin_exp2f(x); }
inline float log2(float x) { return __builtin_log2f(x); }
}  // namespace precise

inline uint clz(uint x) { return x == 0 ? 32 : __builtin_clz(x); }
inline uint ctz(uint x) { return x == 0 ? 32 : __builtin_ctz(x); }
inline uint popcount(uint x) { return __builtin_popcount(x); }
inline uint reverse_bits(uint x) { return __brev(x); }
inline uint rotate(uint x, uint count) { return x << (count & 31) | x >> (-count & 31); }
inline uint mulhi(uint x, uint y) { return ulong(x) * y >> 32; }

enum class mem_flags { mem_none, mem_device, mem_threadgroup };
inline mem_flags operator|(mem_flags a, mem_flags b) { return mem_flags(int(a) | int(b)); }
inline void threadgroup_barrier(mem_flags) { __syncthreads(); }

inline uint simd_shuffle(uint value, ushort lane) {
  if (lane >= simdWidth) standin::fail(standin::kIllegalInstruction, "a shuffle from a lane that does not exist");
  if (simdWidth <= 32) return __shfl_sync(~0u, value, lane, simdWidth);
  // A translated kernel's shuffles are reached by the whole group.
  static thread_local uint sent[1024];
  __syncthreads();
  sent[flatIndex()] = value;
  __syncthreads();
  return sent[flatIndex() - thread_index_in_simdgroup() + lane];
}

struct simdgroup_float8x8 {
  float pair[2];
  float* thread_elements() { return pair; }
};

struct MatrixProduct {
  simdgroup_float8x8 a, b, sum;
  // Each four lanes hold 2×4 elements. These tiles fill the top half by columns, then the bottom half.
  static int row(int lane) { return lane / 16 * 4 + lane / 4 % 2 * 2 + lane / 2 % 2; }
  static int column(int lane) { return lane / 8 % 2 * 4 + lane % 2 * 2; }
  static void resolve(MatrixProduct* const* lanes) {
    float a[8][8], b[8][8];
    for (int i = 0; i < 64; i++) {
      const int lane = i / 2;
      if (lanes[lane] == nullptr) standin::fail(standin::kIllegalInstruction, "a matrix product without a whole SIMD-group");
      a[row(lane)][column(lane) + i % 2] = lanes[lane]->a.pair[i % 2];
      b[row(lane)][column(lane) + i % 2] = lanes[lane]->b.pair[i % 2];
    }
    for (int i = 0; i < 64; i++) {
      const int lane = i / 2;
      for (int k = 0; k < 8; k++) lanes[lane]->sum.pair[i % 2] += a[row(lane)][k] * b[k][column(lane) + i % 2];
    }
  }
};

inline void simdgroup_multiply_accumulate(simdgroup_float8x8& d, simdgroup_float8x8 a, simdgroup_float8x8 b, simdgroup_float8x8 c) {
  if (simdWidth != 32) standin::fail(standin::kIllegalInstruction, "a matrix product on a GPU that is not Apple's");
  MatrixProduct mine = {a, b, c};
  standin::warp_collective(~0u, mine);
  d = mine.sum;
}

// Only one thread of a device runs at a time, so an atomic is a plain update.
template <class T>
struct atomic {
  T value;
};
using atomic_uint = atomic<uint>;
using atomic_int = atomic<int>;
enum memory_order { memory_order_relaxed };

#define METAL_ATOMIC(name, updated)                                    \
  template <class T>                                                   \
  T atomic_##name##_explicit(atomic<T>* word, T value, memory_order) { \
    const T old = word->value;                                         \
    word->value = updated;                                             \
    return old;                                                        \
  }
METAL_ATOMIC(fetch_add, old + value)
METAL_ATOMIC(fetch_min, value < old ? value : old)
METAL_ATOMIC(fetch_max, value > old ? value : old)
METAL_ATOMIC(fetch_and, (old & value))
METAL_ATOMIC(fetch_or, old | value)
METAL_ATOMIC(fetch_xor, old ^ value)
METAL_ATOMIC(exchange, value)
#undef METAL_ATOMIC

inline uint atomic_load_explicit(atomic_uint* word, memory_order) { return word->value; }

// Every other call fails for no reason, as a weak one may.
inline bool atomic_compare_exchange_weak_explicit(atomic_uint* word, uint* expected, uint value, memory_order, memory_order) {
  static thread_local uint calls;
  const bool swaps = ++calls % 2 == 0 && word->value == *expected;
  *expected = word->value;
  if (swaps) word->value = value;
  return swaps;
}

}  // namespace metal

#define kernel
#define vertex
#define device
#define thread
#define threadgroup
#define constant const
#define double Metal_has_no_double
// Inlining everything would only slow the host's compiler down.
#define always_inline unused
