// Start-up, devices and their primary contexts.
#pragma once

#include "module.h"

namespace sim {

struct ResultText {
  const char *name, *description;
};

inline ResultText textOf(int result) {
  switch (result) {
#define X(name, code, description) \
  case code: return {"CUDA_" #name, description};
    SIM_RESULTS(X)
#undef X
  }
  return {};
}

STANDIN_EXPORT Result cuGetErrorName(int result, const char** name) {
  return (*name = textOf(result).name) != nullptr ? SUCCESS : ERROR_INVALID_VALUE;
}

STANDIN_EXPORT Result cuGetErrorString(int result, const char** description) {
  return (*description = textOf(result).description) != nullptr ? SUCCESS : ERROR_INVALID_VALUE;
}

STANDIN_EXPORT Result cuDriverGetVersion(int* version) {
  ENTER(kNothing);
  *version = state.config.driverVersion;
  return SUCCESS;
}

STANDIN_EXPORT Result cuDeviceGetAttribute(int* value, int attribute, int device) {
  enum {
    kThreads = 1, kGridX = 5, kGridY = 6, kGridZ = 7, kShared = 8, kWarp = 10, kMultiprocessors = 16,
    kIntegrated = 18, kMajor = 75, kMinor = 76, kSharedOptIn = 97,
  };
  ENTER(kInit);
  if (!call.device(device)) return call.result;
  switch (attribute) {
    case kThreads: *value = kMaxThreads; break;
    case kGridX: *value = kMaxGridX; break;
    case kGridY: case kGridZ: *value = kMaxGridYZ; break;
    case kShared: *value = kDefaultSharedLimit; break;
    case kWarp: *value = standin::kWarpSize; break;
    case kMultiprocessors: *value = 4; break;
    case kIntegrated: *value = state.config.integrated; break;
    case kMajor: *value = state.config.computeCapability / 10; break;
    case kMinor: *value = state.config.computeCapability % 10; break;
    case kSharedOptIn: *value = sharedLimit(); break;
    default: return call.violate(ERROR_NOT_SUPPORTED, "attribute %d is not modelled", attribute);
  }
  return SUCCESS;
}

STANDIN_EXPORT Result cuDevicePrimaryCtxRetain(Context** handle, int device) {
  ENTER(kInit);
  Context* context = call.device(device);
  if (call.failed()) return call.result;
  if (context->fault != SUCCESS) return context->fault;
  context->references++;
  *handle = context;
  return SUCCESS;
}

// Frees everything in a context that runs no work, and returns how many objects there were.
inline int destroyObjects(const Context* context) {
  const auto owned = [context](const Object& object) { return object.context == context; };
  const auto retired = [&](const Allocation& allocation) {
    if (owned(allocation)) retire(allocation);
    return owned(allocation);
  };
  return eraseIf(state.allocations, retired) + eraseIf(state.events, owned) + eraseIf(state.graphs, owned) +
         eraseIf(state.modules, owned) +
         eraseIf(state.streams, [&](const std::shared_ptr<Stream>& stream) { return owned(*stream); });
}

STANDIN_EXPORT Result cuDevicePrimaryCtxRelease_v2(int device) {
  ENTER(kInit);
  Context* context = call.device(device);
  if (call.failed()) return call.result;
  if (context->references == 1) drain(call, context);
  if (context->references == 0) return call.violate(ERROR_INVALID_CONTEXT, "the context is not retained");
  if (--context->references > 0) return SUCCESS;
  // After a fault every release is refused, so what remains then is no leak.
  if (const int leaked = destroyObjects(context); leaked > 0 && context->fault == SUCCESS) {
    call.violate(SUCCESS, "%d objects were never released", leaked);
  }
  return SUCCESS;
}

STANDIN_EXPORT Result cuCtxPushCurrent_v2(Context* context) {
  ENTER(kInit);
  const auto matches = [context](const Context& known) { return &known == context; };
  if (std::none_of(state.contexts.begin(), state.contexts.end(), matches)) {
    return call.violate(ERROR_INVALID_CONTEXT, "%p is not a context", static_cast<void*>(context));
  }
  contextStack.push_back(context);
  return SUCCESS;
}

STANDIN_EXPORT Result cuCtxPopCurrent_v2(Context** context) {
  ENTER(kInit);
  if (contextStack.empty()) return call.violate(ERROR_INVALID_CONTEXT, "no context is current on this thread");
  if (context != nullptr) *context = contextStack.back();
  contextStack.pop_back();
  return SUCCESS;
}

STANDIN_EXPORT Result cuCtxGetCurrent(Context** context) {
  ENTER(kInit);
  *context = contextStack.empty() ? nullptr : contextStack.back();
  return SUCCESS;
}

STANDIN_EXPORT Result cuStreamGetCtx(Handle handle, Context** context) {
  ENTER(kContext);
  const auto found = state.streams.find(handle);
  if (handle > kLegacyStream && found == state.streams.end()) {
    return call.violate(ERROR_INVALID_HANDLE, "%#zx is not a live stream", handle);
  }
  *context = handle > kLegacyStream ? found->second->context : call.context;
  return SUCCESS;
}

}  // namespace sim
