// Loading and launching kernels.
#pragma once

#include "ptx.h"

namespace cudasim {

// Returns the most shared memory that a group may opt in to.
inline size_t sharedLimit() {
  switch (state.config.computeCapability) {
    case 70: case 72: return 96 << 10;
    case 75: return 64 << 10;
    case 80: case 87: return 163 << 10;
    case 90: case 100: return 227 << 10;
  }
  return state.config.computeCapability < 70 ? kDefaultSharedLimit : 99 << 10;
}

// PTX 8.n came with CUDA 12.n, and 7.n with 11.n.
inline int newestPTX() { return (state.config.driverVersion / 1000 - 4) * 10 + state.config.driverVersion % 1000 / 10; }

// Says why the module does not load, or returns null.
inline const char* compileError(const PTXHeader& header, const Module& module) {
  const int capability = state.config.computeCapability;
  if (header.version == 0 || header.target == 0) return "the PTX lacks .version or .target";
  if (header.version > newestPTX()) return "the .version is newer than the driver";
  if (header.target > capability || (header.targetIsExact && header.target != capability)) {
    return "the .target does not run on this device";
  }
  if (module.staticShared > kDefaultSharedLimit) return "the entry declares more than 48 KB of shared memory";
  if (module.kernel == nullptr) return "no host build is registered for this PTX";
  if (module.kernel->paramsSize != module.paramsSize) return "the PTX and the CUDA C differ in their parameters";
  return nullptr;
}

STANDIN_EXPORT Result cuModuleLoadDataEx(Handle* handle, const char* ptx, unsigned count, const int* options,
                                         uintptr_t* values) {
  enum { kErrorLog = 5, kErrorLogSize = 6 };
  ENTER(kContext);
  char* log = nullptr;
  unsigned logSize = 0;
  for (unsigned i = 0; i < count; i++) {
    if (options[i] == kErrorLog) {
      log = bytesAt(values[i]);
    } else if (options[i] == kErrorLogSize) {
      logSize = values[i];
    } else {
      return call.violate(ERROR_NOT_SUPPORTED, "option %d is not modelled", options[i]);
    }
  }
  Module module;
  module.context = call.context;
  const auto registered = state.kernelsByPTX.find(ptx);
  module.kernel = registered != state.kernelsByPTX.end() ? registered->second : nullptr;
  const PTXHeader header = readPTX(ptx, module);
  if (const char* error = compileError(header, module)) {
    if (log != nullptr) snprintf(log, logSize, "stand-in: %s\n", error);
    return header.version > newestPTX() ? ERROR_UNSUPPORTED_PTX_VERSION : ERROR_INVALID_PTX;
  }
  module.maxDynamicShared = kDefaultSharedLimit - module.staticShared;
  state.modules[*handle = state.newHandle()] = std::move(module);
  return SUCCESS;
}

STANDIN_EXPORT Result cuModuleUnload(Handle handle) {
  ENTER(kContext);
  if (const Module* module = call.find(state.modules, handle, "module")) {
    requireUnused(call, *module, "module");
    state.modules.erase(handle);
  }
  return call.result;
}

// A module has one function, whose handle lies just past its own.
constexpr Handle kFunctionOffset = 8;

STANDIN_EXPORT Result cuModuleGetFunction(Handle* function, Handle handle, const char* name) {
  ENTER(kContext);
  const Module* module = call.find(state.modules, handle, "module");
  if (call.failed()) return call.result;
  if (module->entry != name) return ERROR_NOT_FOUND;
  *function = handle + kFunctionOffset;
  return SUCCESS;
}

STANDIN_EXPORT Result cuFuncSetAttribute(Handle function, int attribute, int value) {
  enum { kMaxDynamicShared = 8 };
  ENTER(kContext);
  Module* module = call.find(state.modules, function - kFunctionOffset, "function");
  if (attribute != kMaxDynamicShared) call.violate(ERROR_NOT_SUPPORTED, "attribute %d is not modelled", attribute);
  if (call.failed()) return call.result;
  if (value < 0 || module->staticShared + value > sharedLimit()) {
    return call.violate(ERROR_INVALID_VALUE, "%d dynamic and %zu static bytes of shared memory do not fit", value,
                        module->staticShared);
  }
  module->maxDynamicShared = value;
  return SUCCESS;
}

inline void checkShape(Call& call, const Module& module, const standin::Launch& launch) {
  const standin::Dim3 grid = launch.groups, group = launch.groupSize;
  const double threads = double(group.x) * group.y * group.z;
  if (grid.x == 0 || grid.y == 0 || grid.z == 0 || grid.x > kMaxGridX || grid.y > kMaxGridYZ || grid.z > kMaxGridYZ) {
    call.violate(ERROR_INVALID_VALUE, "the grid (%u,%u,%u) is out of range", grid.x, grid.y, grid.z);
  } else if (threads == 0 || threads > std::min<size_t>(module.maxThreads, kMaxThreads) || group.z > kMaxGroupDepth) {
    call.violate(ERROR_INVALID_VALUE, "the group (%u,%u,%u) is out of range for a kernel of at most %zu threads", group.x,
                 group.y, group.z, module.maxThreads);
  } else if (launch.dynamicSharedSize > module.maxDynamicShared) {
    call.violate(ERROR_INVALID_VALUE, "%zu bytes of dynamic shared memory exceed the function's %zu",
                 launch.dynamicSharedSize, module.maxDynamicShared);
  }
}

// Copies the parameters, since the caller may reuse its buffer at once.
inline std::vector<char> readParams(Call& call, const Module& module, const uintptr_t* extra) {
  enum { kEnd = 0, kBuffer = 1, kBufferSize = 2 };
  const char* buffer = nullptr;
  size_t size = 0;
  for (; extra != nullptr && extra[0] != kEnd && !call.failed(); extra += 2) {
    if (extra[0] == kBuffer) {
      buffer = bytesAt(extra[1]);
    } else if (extra[0] == kBufferSize) {
      size = *reinterpret_cast<const size_t*>(extra[1]);
    } else {
      call.violate(ERROR_INVALID_VALUE, "unknown option %#zx", extra[0]);
    }
  }
  if (buffer == nullptr) size = 0;
  if (size != module.paramsSize) {
    call.violate(ERROR_LAUNCH_OUT_OF_RESOURCES, "%zu bytes of parameters for an entry that takes %zu", size,
                 module.paramsSize);
  }
  return call.failed() ? std::vector<char>() : std::vector<char>(buffer, buffer + size);
}

STANDIN_EXPORT Result cuLaunchKernel(Handle function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned groupX,
                                     unsigned groupY, unsigned groupZ, unsigned dynamicShared, Handle streamHandle,
                                     void** paramPointers, const uintptr_t* extra) {
  ENTER(kContext);
  Module* module = call.find(state.modules, function - kFunctionOffset, "function");
  const auto stream = call.stream(streamHandle);
  if (paramPointers != nullptr) call.violate(ERROR_NOT_SUPPORTED, "only parameters in one buffer are modelled");
  if (call.failed()) return call.result;
  standin::Launch launch = {module->kernel, {gridX, gridY, gridZ}, {groupX, groupY, groupZ}, dynamicShared, nullptr};
  checkShape(call, *module, launch);
  std::vector<char> params = readParams(call, *module, extra);
  if (call.failed()) return call.result;

  // What is wrong from here on, CUDA finds only when the kernel runs.
  standin::Outcome doomed = {standin::Fault(countCall("kernel")), ""};
  Operation operation;
  operation.uses = {module};
  std::vector<const Allocation*> buffers;
  for (const size_t offset : module->addressOffsets) {
    Address address;
    memcpy(&address, &params[offset], sizeof address);
    if (Allocation* buffer = allocationAt(address, 1); buffer != nullptr && buffer->context == call.context) {
      operation.uses.push_back(buffer);
      buffers.push_back(buffer);
    } else if (address != 0) {
      doomed.fault = standin::kIllegalAddress;
      snprintf(doomed.reason, sizeof doomed.reason, "the buffer at %#zx is not live memory of this context", address);
    }
  }
  operation.run = [launch, doomed, params = std::move(params), buffers = std::move(buffers)]() mutable {
    if (doomed.fault != standin::kNoFault) return doomed;
    standin::Outcome outcome;
    launch.params = params.data();
    state.config.execute(&launch, &outcome);
    for (const Allocation* buffer : buffers) {
      if (outcome.fault != standin::kNoFault || gapsIntact(*buffer)) continue;
      outcome.fault = standin::kIllegalAddress;
      snprintf(outcome.reason, sizeof outcome.reason, "a write out of bounds beside an allocation of %zu bytes",
               buffer->size);
    }
    return outcome;
  };
  return enqueue(stream, std::move(operation));
}

}  // namespace cudasim
