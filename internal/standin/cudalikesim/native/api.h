// The part of CUDA's binary interface that the stand-ins speak, so that they
// build without the vendors' headers. HIP has the same numbers.
#pragma once

#include <cstdint>

// NAMED picks the symbol of a function that both vendors have.
#ifdef SIM_HIP
#define NAMED(cuda, hip) hip
constexpr bool kIsHIP = true;
#else
#define NAMED(cuda, hip) cuda
constexpr bool kIsHIP = false;
#endif

namespace sim {

using Handle = uintptr_t;
using Address = uintptr_t;

#define SIM_RESULTS(X)                                                       \
  X(SUCCESS, 0, "no error")                                                      \
  X(ERROR_INVALID_VALUE, 1, "an argument is not valid")                          \
  X(ERROR_OUT_OF_MEMORY, 2, "no memory is left")                                 \
  X(ERROR_NOT_INITIALIZED, 3, "cuInit has not succeeded")                        \
  X(ERROR_DEINITIALIZED, 4, "the driver has shut down")                          \
  X(ERROR_NO_DEVICE, 100, "there is no device")                                  \
  X(ERROR_INVALID_DEVICE, 101, "there is no such device")                        \
  X(ERROR_INVALID_CONTEXT, 201, "the thread has no valid context")               \
  X(ERROR_INVALID_PTX, 218, "the PTX did not compile")                           \
  X(ERROR_UNSUPPORTED_PTX_VERSION, 222, "the PTX is newer than the driver")      \
  X(ERROR_INVALID_HANDLE, 400, "a handle is not valid")                          \
  X(ERROR_NOT_FOUND, 500, "there is no such symbol")                             \
  X(ERROR_NOT_READY, 600, "the work has not finished")                           \
  X(ERROR_ILLEGAL_ADDRESS, 700, "a kernel used an illegal address")              \
  X(ERROR_LAUNCH_OUT_OF_RESOURCES, 701, "the launch does not fit the kernel")    \
  X(ERROR_LAUNCH_TIMEOUT, 702, "a kernel did not finish")                        \
  X(ERROR_CONTEXT_IS_DESTROYED, 709, "the context has been released")            \
  X(ERROR_ILLEGAL_INSTRUCTION, 715, "a kernel ran an illegal instruction")       \
  X(ERROR_MISALIGNED_ADDRESS, 716, "a kernel used a misaligned address")         \
  X(ERROR_LAUNCH_FAILED, 719, "a kernel failed")                                 \
  X(ERROR_NOT_SUPPORTED, 801, "the stand-in does not model this")                \
  X(ERROR_UNKNOWN, 999, "the cause is unknown")

enum Result : int {
#define X(name, code, description) name = code,
  SIM_RESULTS(X)
#undef X
};

constexpr unsigned kStreamNonBlocking = 1;
constexpr Handle kLegacyStream = 1;
constexpr unsigned kEventBlockingSync = 1, kEventDisableTiming = 2;

constexpr unsigned kMaxThreads = 1024, kMaxGroupDepth = 64;
constexpr unsigned kMaxGridX = 0x7fffffff, kMaxGridYZ = 65535;
constexpr size_t kDefaultSharedLimit = 48 << 10;
constexpr size_t kAllocationAlignment = 256;

}  // namespace sim
