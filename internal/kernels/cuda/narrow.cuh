// The 16-bit floats. A pair is two in one word, the first in the low half.
#include "group.cuh"

// The values of dtype.Type.
enum : u32 { kFloat16 = 12, kBFloat16 = 13, kFloat32 = 14 };

struct Float16 {
  static constexpr u32 type = kFloat16;

  static INLINE f32 widen(u16 bits) {
#ifdef __CUDA_ARCH__
    f32 x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
#else
    const u32 sign = u32(bits & 0x8000) << 16, magnitude = u32(bits & 0x7fff) << 13;
    if (magnitude >= 0x7c00 << 13) return __uint_as_float(sign | 0x7f800000 | magnitude);
    return __uint_as_float(sign | magnitude) * 0x1p112f;
#endif
  }

  static INLINE u16 round(f32 x) {
#ifdef __CUDA_ARCH__
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
#else
    if (x != x) return 0x7fff;
    const u32 sign = __float_as_uint(x) >> 16 & 0x8000, magnitude = __float_as_uint(fabsf(x));
    if (fabsf(x) < 0x1p-14f) return sign | u32(rintf(fabsf(x) * 0x1p24f));
    return sign | min((magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13, 0x7c00u);
#endif
  }

  static INLINE u32 roundPair(f32 first, f32 second) { return round(first) | u32(round(second)) << 16; }
};

struct BFloat16 {
  static constexpr u32 type = kBFloat16;

  static INLINE f32 widen(u16 bits) { return __uint_as_float(u32(bits) << 16); }

  static INLINE u16 round(f32 x) {
    const u32 bits = __float_as_uint(x);
    return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }

  static INLINE u32 roundPair(f32 first, f32 second) {
#if __CUDA_ARCH__ >= 800
    u32 pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
    return pair;
#else
    return round(first) | u32(round(second)) << 16;
#endif
  }
};
