// Bit operations, conversions and the math library. The host's functions round
// at least as well as a GPU's, so results may differ from it in the last places.
#pragma once

inline unsigned __float_as_uint(float x) { return standin::bit_cast<unsigned>(x); }
inline int __float_as_int(float x) { return standin::bit_cast<int>(x); }
inline float __uint_as_float(unsigned x) { return standin::bit_cast<float>(x); }
inline float __int_as_float(int x) { return standin::bit_cast<float>(x); }
inline long long __double_as_longlong(double x) { return standin::bit_cast<long long>(x); }
inline double __longlong_as_double(long long x) { return standin::bit_cast<double>(x); }

inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }

inline unsigned __brev(unsigned x) {
  x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
  x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
  x = (x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu);
  return __builtin_bswap32(x);
}
inline unsigned long long __brevll(unsigned long long x) { return (0ull + __brev(x)) << 32 | __brev(x >> 32); }

inline unsigned __umulhi(unsigned a, unsigned b) { return (0ull + a) * b >> 32; }
inline int __mulhi(int a, int b) { return (0ll + a) * b >> 32; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned __int128>(a) * b >> 64;
}
inline long long __mul64hi(long long a, long long b) { return static_cast<__int128>(a) * b >> 64; }

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return ((0ull + high) << 32 | low) << (shift & 31) >> 32;
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return ((0ull + high) << 32 | low) >> (shift & 31);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const unsigned long long bytes = (0ull + high) << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; i++) result |= unsigned(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}

#define STANDIN_UNARY(name)                 \
  extern "C" float name##f(float) noexcept; \
  extern "C" double name(double) noexcept;  \
  inline float name(float x) { return name##f(x); }
#define STANDIN_BINARY(name)                       \
  extern "C" float name##f(float, float) noexcept; \
  extern "C" double name(double, double) noexcept; \
  inline float name(float x, float y) { return name##f(x, y); }
STANDIN_UNARY(fabs) STANDIN_UNARY(floor) STANDIN_UNARY(ceil) STANDIN_UNARY(trunc)
STANDIN_UNARY(rint) STANDIN_UNARY(nearbyint) STANDIN_UNARY(round) STANDIN_UNARY(sqrt) STANDIN_UNARY(cbrt)
STANDIN_UNARY(exp) STANDIN_UNARY(exp2) STANDIN_UNARY(exp10) STANDIN_UNARY(expm1)
STANDIN_UNARY(log) STANDIN_UNARY(log2) STANDIN_UNARY(log10) STANDIN_UNARY(log1p)
STANDIN_UNARY(sin) STANDIN_UNARY(cos) STANDIN_UNARY(tan) STANDIN_UNARY(asin) STANDIN_UNARY(acos) STANDIN_UNARY(atan)
STANDIN_UNARY(sinh) STANDIN_UNARY(cosh) STANDIN_UNARY(tanh) STANDIN_UNARY(asinh) STANDIN_UNARY(acosh) STANDIN_UNARY(atanh)
STANDIN_UNARY(erf) STANDIN_UNARY(erfc) STANDIN_UNARY(lgamma) STANDIN_UNARY(tgamma)
STANDIN_BINARY(fmin) STANDIN_BINARY(fmax) STANDIN_BINARY(copysign) STANDIN_BINARY(fmod) STANDIN_BINARY(remainder)
STANDIN_BINARY(pow) STANDIN_BINARY(atan2) STANDIN_BINARY(hypot) STANDIN_BINARY(nextafter)
#undef STANDIN_UNARY
#undef STANDIN_BINARY

extern "C" float fmaf(float, float, float) noexcept;
extern "C" double fma(double, double, double) noexcept;
extern "C" float ldexpf(float, int) noexcept;
extern "C" double ldexp(double, int) noexcept;
inline float fma(float a, float b, float c) { return fmaf(a, b, c); }
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float rsqrtf(float x) { return float(rsqrt(x)); }
inline float __expf(float x) { return expf(x); }
inline float __logf(float x) { return logf(x); }
inline float __log2f(float x) { return log2f(x); }
inline float __fdividef(float a, float b) { return a / b; }

// The volatile result keeps the host from fusing what CUDA promises not to.
#define STANDIN_FLOAT_OPERATIONS(T, letter)                                  \
  inline T __##letter##add_rn(T a, T b) { volatile T r = a + b; return r; } \
  inline T __##letter##sub_rn(T a, T b) { volatile T r = a - b; return r; } \
  inline T __##letter##mul_rn(T a, T b) { volatile T r = a * b; return r; } \
  inline T __##letter##div_rn(T a, T b) { return a / b; }                   \
  inline T __##letter##sqrt_rn(T x) { return sqrt(x); }                     \
  inline T __##letter##rcp_rn(T x) { return 1 / x; }                        \
  inline T min(T a, T b) { return fmin(a, b); }                             \
  inline T max(T a, T b) { return fmax(a, b); }                             \
  inline T abs(T x) { return fabs(x); }                                     \
  inline bool isnan(T x) { return __builtin_isnan(x); }                     \
  inline bool isinf(T x) { return __builtin_isinf(x); }                     \
  inline bool isfinite(T x) { return __builtin_isfinite(x); }               \
  inline bool signbit(T x) { return __builtin_signbit(x); }
STANDIN_FLOAT_OPERATIONS(float, f)
STANDIN_FLOAT_OPERATIONS(double, d)
#undef STANDIN_FLOAT_OPERATIONS
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline double __fma_rn(double a, double b, double c) { return fma(a, b, c); }

#define STANDIN_INTEGER_OPERATIONS(T)                                            \
  inline T min(T a, T b) { return b < a ? b : a; }                               \
  inline T max(T a, T b) { return b > a ? b : a; }                               \
  inline unsigned T min(unsigned T a, unsigned T b) { return b < a ? b : a; }    \
  inline unsigned T max(unsigned T a, unsigned T b) { return b > a ? b : a; }    \
  inline T abs(T x) { return x < 0 ? static_cast<T>(0ull - x) : x; }
STANDIN_INTEGER_OPERATIONS(int)
STANDIN_INTEGER_OPERATIONS(long)
STANDIN_INTEGER_OPERATIONS(long long)
#undef STANDIN_INTEGER_OPERATIONS
