// A host model of CUDA C. It includes no system header, as kernels include none,
// and leaves __CUDA_ARCH__ undefined. Beyond CUDA's own names it offers:
//
//   standin::dynamic_shared<T>()   in place of an extern __shared__ array
//   standin::warp_collective       to model an instruction such as mma or ldmatrix
//   standin::thread_storage<T>()   for hidden state, such as the queue of cp.async
//   standin::lane(), standin::fail
#pragma once

#include "abi.h"

#define __host__
#define __device__
#define __global__
#define __constant__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __align__(n) __attribute__((aligned(n)))
// An OS thread runs one group at a time, and the executor poisons the block between groups.
#define __shared__ thread_local

#define threadIdx (standin::self->index)
#define blockIdx (standin::self->group)
#define blockDim (standin::self->groupSize)
#define gridDim (standin::self->groups)

using size_t = standin::Size;
using dim3 = standin::Dim3;
constexpr int warpSize = standin::kWarpSize;

extern "C" void* memcpy(void*, const void*, size_t) noexcept;
extern "C" void* memset(void*, int, size_t) noexcept;

namespace standin {

static thread_local const Thread* self;

inline int lane() { return self->lane; }

// Ends the launch, and with it the context.
[[noreturn]] inline void fail(Fault fault, const char* reason) {
  self->fail(fault, reason);
  __builtin_unreachable();
}

// Returns the group's dynamic shared memory, which is aligned to 128 bytes.
template <class T>
T* dynamic_shared() {
  return static_cast<T*>(self->dynamicShared);
}

// Returns the thread's own T, which starts as zero bytes.
template <class T>
T& thread_storage() {
  static_assert(alignof(T) <= 16);
  static char key;
  return *static_cast<T*>(self->storage(&key, sizeof(T)));
}

// Waits for the living lanes in mask, and then calls Operands::resolve once for
// them all. It is given an array of pointers, null for an absent lane, reads
// the inputs there and leaves each lane's results beside them.
template <class Operands>
void warp_collective(Lanes mask, Operands& mine) {
  self->collective(mask, &mine, [](void* const* lanes) { Operands::resolve(reinterpret_cast<Operands* const*>(lanes)); });
}

template <class To, class From>
To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

}  // namespace standin

inline void __syncthreads() { standin::self->barrier(); }
inline void __threadfence() {}
inline void __threadfence_block() {}
[[noreturn]] inline void __trap() { standin::fail(standin::kTrap, "a trap"); }

template <class T>
T __ldg(const T* address) {
  return *address;
}

#define STANDIN_VECTORS(name, T)                                       \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                 \
  struct __align__(16) name##4 { T x, y, z, w; };                      \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }           \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
STANDIN_VECTORS(int, int)
STANDIN_VECTORS(uint, unsigned)
STANDIN_VECTORS(float, float)
STANDIN_VECTORS(double, double)
STANDIN_VECTORS(longlong, long long)
STANDIN_VECTORS(ulonglong, unsigned long long)
#undef STANDIN_VECTORS

// Only one thread of a device runs at a time, so an atomic is a plain update.
#define STANDIN_ATOMIC(name, T, updated) \
  inline T name(T* address, T value) {   \
    const T old = *address;              \
    *address = updated;                  \
    return old;                          \
  }
#define STANDIN_INTEGER_ATOMICS(T)                                      \
  STANDIN_ATOMIC(atomicAdd, T, 0ull + old + value)                      \
  STANDIN_ATOMIC(atomicMin, T, value < old ? value : old)               \
  STANDIN_ATOMIC(atomicMax, T, value > old ? value : old)               \
  STANDIN_ATOMIC(atomicAnd, T, (old & value))                           \
  STANDIN_ATOMIC(atomicOr, T, old | value)                              \
  STANDIN_ATOMIC(atomicXor, T, old ^ value)                             \
  STANDIN_ATOMIC(atomicExch, T, value)                                  \
  inline T atomicCAS(T* address, T expected, T value) {                 \
    return *address == expected ? atomicExch(address, value) : *address; \
  }
STANDIN_INTEGER_ATOMICS(int)
STANDIN_INTEGER_ATOMICS(unsigned)
STANDIN_INTEGER_ATOMICS(unsigned long long)
STANDIN_ATOMIC(atomicSub, int, 0ull + old - value)
STANDIN_ATOMIC(atomicSub, unsigned, old - value)
STANDIN_ATOMIC(atomicAdd, float, old + value)
STANDIN_ATOMIC(atomicAdd, double, old + value)
STANDIN_ATOMIC(atomicExch, float, value)
#undef STANDIN_INTEGER_ATOMICS
#undef STANDIN_ATOMIC

#include "prelude_math.h"
#include "prelude_warp.h"
