// The functions of a loaded module, and their launches.
#pragma once

#include "memory.h"

namespace sim {

STANDIN_EXPORT Result NAMED(cuModuleUnload, hipModuleUnload)(Handle handle) {
  ENTER(kContext);
  if (const Module* module = call.find(state.modules, handle, "module")) {
    requireUnused(call, *module, "module");
    state.modules.erase(handle);
  }
  return call.result;
}

// A module has one function, whose handle lies just past its own.
constexpr Handle kFunctionOffset = 8;

STANDIN_EXPORT Result NAMED(cuModuleGetFunction, hipModuleGetFunction)(Handle* function, Handle handle, const char* name) {
  ENTER(kContext);
  const Module* module = call.find(state.modules, handle, "module");
  if (call.failed()) return call.result;
  if (module->entry != name) return ERROR_NOT_FOUND;
  *function = handle + kFunctionOffset;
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
  } else if (kIsHIP && std::max({1.0 * grid.x * group.x, 1.0 * grid.y * group.y, 1.0 * grid.z * group.z}) > UINT32_MAX) {
    call.violate(ERROR_INVALID_VALUE, "an axis has 2**32 threads or more");
  } else if (launch.dynamicSharedSize > module.maxDynamicShared) {
    call.violate(ERROR_INVALID_VALUE, "%zu bytes of dynamic shared memory exceed the function's %zu",
                 launch.dynamicSharedSize, module.maxDynamicShared);
  }
}

// Copies the parameters, since the caller may reuse its buffer at once.
inline std::vector<char> readParams(Call& call, const Module& module, const uintptr_t* extra) {
  enum { kEnd = kIsHIP ? 3 : 0, kBuffer = 1, kBufferSize = 2 };
  if (kIsHIP && extra != nullptr && (extra[0] != kBuffer || extra[2] != kBufferSize || extra[4] != kEnd)) {
    call.violate(ERROR_INVALID_VALUE, "the options must be the buffer, its size and the end, in that order");
  }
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

STANDIN_EXPORT Result NAMED(cuLaunchKernel, hipModuleLaunchKernel)(
    Handle function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned groupX, unsigned groupY, unsigned groupZ,
    unsigned dynamicShared, Handle streamHandle, void** paramPointers, const uintptr_t* extra) {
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
  for (size_t i = 0; i < module->kernel->paramCount; i++) {
    if (!module->kernel->params[i].isPointer) continue;
    Address address;
    memcpy(&address, &params[module->kernel->params[i].offset], sizeof address);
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

}  // namespace sim
