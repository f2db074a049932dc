// Start-up, and the calls about a whole device.
#pragma once

#include "worker.h"

namespace sim {

STANDIN_EXPORT Result NAMED(cuInit, hipInit)(unsigned flags) {
  ENTER(kNothing);
  if (flags != 0) return call.violate(ERROR_INVALID_VALUE, "the flags must be 0");
  state.initialized = true;
  return SUCCESS;
}

STANDIN_EXPORT Result NAMED(cuDeviceGetCount, hipGetDeviceCount)(int* count) {
  ENTER(kInit);
  *count = state.config.devices;
  return SUCCESS;
}

STANDIN_EXPORT Result NAMED(cuDeviceGet, hipDeviceGet)(int* device, int ordinal) {
  ENTER(kInit);
  if (call.device(ordinal)) *device = ordinal;
  return call.result;
}

STANDIN_EXPORT Result NAMED(cuDeviceGetName, hipDeviceGetName)(char* name, int size, int device) {
  ENTER(kInit);
  if (call.device(device)) snprintf(name, size, "%s stand-in, not a GPU", kIsHIP ? "HIP" : "CUDA");
  return call.result;
}

STANDIN_EXPORT Result NAMED(cuDeviceTotalMem_v2, hipDeviceTotalMem)(size_t* size, int device) {
  ENTER(kInit);
  if (call.device(device)) *size = state.config.memory;
  return call.result;
}

STANDIN_EXPORT Result NAMED(cuCtxSynchronize, hipDeviceSynchronize)() {
  ENTER(kContext);
  return drain(call, call.context);
}

}  // namespace sim
