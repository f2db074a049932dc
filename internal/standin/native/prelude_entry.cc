// Wraps one kernel as a library for the executor.

#include "prelude.h"

#include "kernel.cu"

#ifndef STANDIN_WARP_SIZE
#define STANDIN_WARP_SIZE standin::kWarpSize
#endif

namespace standin {
namespace {

// Returns where parameter i starts, or for i past the last, where they end.
template <class... Params>
constexpr Size paramOffset(Size i) {
  constexpr Size sizes[] = {sizeof(Params)..., 0}, alignments[] = {alignof(Params)..., 1};
  Size offset = 0;
  for (Size j = 0; j < i; j++) offset = (offset + sizes[j] + alignments[j + 1] - 1) / alignments[j + 1] * alignments[j + 1];
  return offset;
}

template <Size... i>
struct Indices {};

template <class T>
constexpr bool isPointer = false;
template <class T>
constexpr bool isPointer<T*> = true;

template <class, class... Params>
struct Signature;
template <Size... i, class... Params>
struct Signature<Indices<i...>, Params...> {
  static constexpr Param params[] = {{paramOffset<Params...>(i), sizeof(Params), isPointer<Params>}..., {}};
};

template <class... Params, Size... i>
constexpr Kernel describe(void (*)(Params...), Indices<i...>) {
  return {
      paramOffset<Params...>(sizeof...(Params)),
      [](const Thread* thread) { self = thread; },
      [](const void* params) {
        constexpr Size offsets[] = {paramOffset<Params...>(i)..., 0};
        puregpu_kernel(*reinterpret_cast<const Params*>(static_cast<const char*>(params) + offsets[i])...);
      },
      STANDIN_WARP_SIZE,
      sizeof...(Params),
      Signature<Indices<i...>, Params...>::params,
  };
}

template <class... Params>
constexpr Kernel describe(void (*entry)(Params...)) {
  return describe(entry, Indices<__integer_pack(sizeof...(Params))...>{});
}

}  // namespace

// The start of what GCC passes to a sanitizer's handler.
struct SourceLocation {
  const char* file;
  unsigned line;
};

extern "C" int snprintf(char*, Size, const char*, ...) noexcept;

[[noreturn]] static void failAt(Fault fault, const char* what, const void* data) {
  const SourceLocation& where = *static_cast<const SourceLocation*>(data);
  char reason[128];
  snprintf(reason, sizeof reason, "%s at %s:%u", what, where.file, where.line);
  fail(fault, reason);
}

STANDIN_EXPORT const Kernel* standin_kernel() {
  static constexpr Kernel kernel = describe(puregpu_kernel);
  return &kernel;
}

}  // namespace standin

extern "C" void __ubsan_handle_type_mismatch_v1_abort(void* data, void*) {
  standin::failAt(standin::kMisalignedAddress, "a misaligned access", data);
}

extern "C" void __ubsan_handle_out_of_bounds_abort(void* data, void*) {
  standin::failAt(standin::kIllegalAddress, "an array index out of range", data);
}
