// Makes the CUDA C that the translator prints mean the same as HIP. The driver
// defines SUBGROUP_SIZE as the device's wave size.
#define PUREGPU_HIP

#undef __grid_constant__
#define __grid_constant__

// HIP's second argument counts waves on a SIMD unit, where CUDA's counts groups.
#undef __launch_bounds__
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))

// Every lane takes part in a shuffle, and CUDA's mask has too few bits for a wave.
#define __shfl_sync(mask, value, lane) __shfl(value, lane, SUBGROUP_SIZE)

// This form shares its partial products with the low half.
#define __umul64hi(x, y) ((unsigned long long)((unsigned __int128)(x) * (y) >> 64))

// Only simt.FastExp2 and FastLog2 call these, and need no care for subnormal numbers.
#if __has_builtin(__builtin_amdgcn_exp2f) && __has_builtin(__builtin_amdgcn_logf)
#define exp2f __builtin_amdgcn_exp2f
#define log2f __builtin_amdgcn_logf
#endif

namespace amd {

static __device__ __forceinline__ unsigned short toFloat16(float x) {
#ifdef __AMDGCN__
  asm("" : "+v"(x));  // Keeps the rounding that made x from merging with this one.
#endif
  return x == x ? __builtin_bit_cast(unsigned short, (_Float16)x) : 0x7fff;  // the NaN of Go and CUDA
}

static __device__ __forceinline__ float fromFloat16(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }

// A Result holds the words as f0.e, and the carry as f1.

template <class Result, int n>
static __device__ __forceinline__ Result addChain(const unsigned (&x)[n], const unsigned (&y)[n]) {
  Result r = {};
#pragma unroll
  for (int i = 0; i < n; i++) r.f0.e[i] = __builtin_addc(x[i], y[i], r.f1, &r.f1);
  return r;
}

template <class Result, int n>
static __device__ __forceinline__ Result subChain(const unsigned (&x)[n], const unsigned (&y)[n]) {
  Result r = {};
#pragma unroll
  for (int i = 0; i < n; i++) r.f0.e[i] = __builtin_subc(x[i], y[i], r.f1, &r.f1);
  return r;
}

template <class Result, int n>
static __device__ __forceinline__ Result mulAddChain(const unsigned (&sum)[n], const unsigned (&x)[n], unsigned y) {
  unsigned products[n];
#pragma unroll
  for (int i = 0; i < n; i += 2) {
    const unsigned long long product = (unsigned long long)x[i] * y;
    products[i] = product;
    products[i + 1] = product >> 32;
  }
  return addChain<Result>(sum, products);
}

}  // namespace amd
