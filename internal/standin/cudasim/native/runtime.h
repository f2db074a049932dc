// A stand-in for libcudart, over the same objects. It works in the thread's
// current context, and unlike NVIDIA's never picks one by itself.
#pragma once

#include "device.h"
#include "stream.h"

namespace sim {

inline thread_local Result lastRuntimeError = SUCCESS;

template <class Body>
Result runtimeCall(const char* function, Needs needs, Body body) {
  Call call(function, needs);
  const Result result = call.failed() ? call.result : body(call);
  if (result != SUCCESS) lastRuntimeError = result;
  return result;
}

STANDIN_EXPORT Result cudaGetLastError() {
  const Result last = lastRuntimeError;
  lastRuntimeError = SUCCESS;
  return last;
}

STANDIN_EXPORT const char* cudaGetErrorName(int result) { return textOf(result).name; }

STANDIN_EXPORT const char* cudaGetErrorString(int result) { return textOf(result).description; }

STANDIN_EXPORT Result cudaRuntimeGetVersion(int* version) {
  return runtimeCall(__func__, kNothing, [&](Call&) {
    *version = state.config.driverVersion;
    return SUCCESS;
  });
}

STANDIN_EXPORT Result cudaGetDeviceCount(int* count) {
  return runtimeCall(__func__, kNothing, [&](Call&) {
    *count = state.config.devices;
    return SUCCESS;
  });
}

STANDIN_EXPORT Result cudaMalloc(Address* address, size_t size) {
  *address = 0;
  return runtimeCall(__func__, kContext,
                     [&](Call& call) { return size == 0 ? SUCCESS : allocate(call, address, size, false); });
}

STANDIN_EXPORT Result cudaFree(Address address) {
  return runtimeCall(__func__, kContext, [&](Call& call) { return address == 0 ? SUCCESS : release(call, address, false); });
}

STANDIN_EXPORT Result cudaMemcpyAsync(Address to, Address from, size_t size, int direction, Handle stream) {
  enum { kHostToDevice = 1, kDeviceToHost = 2, kDeviceToDevice = 3 };
  return runtimeCall(__func__, kContext, [&](Call& call) {
    const auto hostSide = [](Address address) { return allocationAt(address) != nullptr ? kPinned : kPageable; };
    switch (direction) {
      case kHostToDevice: return copy(call, to, kDevice, from, hostSide(from), size, stream);
      case kDeviceToHost: return copy(call, to, hostSide(to), from, kDevice, size, stream);
      case kDeviceToDevice: return copy(call, to, kDevice, from, kDevice, size, stream);
    }
    return call.violate(ERROR_NOT_SUPPORTED, "direction %d is not modelled", direction);
  });
}

STANDIN_EXPORT Result cudaMemsetAsync(Address to, int value, size_t size, Handle stream) {
  return runtimeCall(__func__, kContext, [&](Call& call) { return fill(call, to, value, size, stream); });
}

STANDIN_EXPORT Result cudaStreamCreateWithFlags(Handle* stream, unsigned flags) {
  return runtimeCall(__func__, kContext, [&](Call& call) { return createStream(call, stream, flags); });
}

STANDIN_EXPORT Result cudaStreamDestroy(Handle stream) {
  return runtimeCall(__func__, kContext, [&](Call& call) { return destroyStream(call, stream); });
}

STANDIN_EXPORT Result cudaStreamSynchronize(Handle handle) {
  return runtimeCall(__func__, kContext, [&](Call& call) {
    const auto stream = call.stream(handle);
    return call.failed() ? call.result : waitFor(call, endOf(stream));
  });
}

}  // namespace sim
