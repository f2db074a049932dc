// What a stand-in driver, the executor and a compiled kernel know of each other.
#pragma once

#define STANDIN_EXPORT extern "C" __attribute__((visibility("default")))

namespace standin {

using Size = decltype(sizeof 0);

// A warp has kWarpSize lanes unless its Kernel says otherwise.
constexpr int kWarpSize = 32, kMaxWarpSize = 64;

using Lanes = unsigned long long;

// Fresh memory is filled with this byte, which makes a NaN of every float type.
constexpr int kPoison = 0xff;

// The values are CUDA's error codes.
enum Fault {
  kNoFault = 0,
  kIllegalAddress = 700,
  kDeadlock = 702,  // A display watchdog would report the hang as a timeout.
  kIllegalInstruction = 715,
  kMisalignedAddress = 716,
  kTrap = 719,
};

struct Dim3 {
  unsigned x, y, z;
};

// Resolve carries out a warp-wide instruction. It is given the operands of
// kMaxWarpSize lanes, and null for a lane that takes no part.
using Resolve = void (*)(void* const* lanes);

// Thread is the running thread's view of the executor.
struct Thread {
  Dim3 index, group, groupSize, groups;
  int lane;
  void* dynamicShared;
  void (*barrier)();
  void (*collective)(Lanes mask, void* operands, Resolve resolve);
  void* (*storage)(const void* key, Size size);
  void (*fail)(Fault fault, const char* reason);
};

struct Param {
  Size offset, size;
  bool isPointer;
};

// Kernel is CUDA C that was compiled for the host.
struct Kernel {
  Size paramsSize;
  // Shared memory is the library's thread-local block, which holds the pointer
  // that attach sets and nothing else.
  void (*attach)(const Thread* thread);
  void (*run)(const void* params);
  int warpSize = kWarpSize;
  Size paramCount = 0;
  const Param* params = nullptr;
};

struct Launch {
  const Kernel* kernel;
  Dim3 groups, groupSize;
  Size dynamicSharedSize;
  const void* params;
};

struct Outcome {
  Fault fault;
  char reason[256];
};

// Execute runs a launch on the calling thread, which must not be one of Go's.
using Execute = void (*)(const Launch* launch, Outcome* outcome);

}  // namespace standin
