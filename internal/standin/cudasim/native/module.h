// Loading kernels.
#pragma once

#include "launch.h"
#include "ptx.h"

namespace sim {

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

inline auto& kernelsByPTX = *new std::map<std::string, const standin::Kernel*, std::less<>>;

// The host build for an image whose text is not known beforehand.
inline Module& expected = *new Module{};

// Machine code runs only on the architecture that the ELF header's flags name.
inline PTXHeader readCubin(const char* image, Module& module) {
  constexpr int kFlagsOffset = 48;
  module.entry = expected.entry;
  module.paramsSize = module.kernel != nullptr ? module.kernel->paramsSize : 0;
  return {newestPTX(), static_cast<unsigned char>(image[kFlagsOffset]), true};
}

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
  const auto registered = kernelsByPTX.find(ptx);
  module.kernel = registered != kernelsByPTX.end() ? registered->second : expected.kernel;
  const PTXHeader header = strncmp(ptx, "\177ELF", 4) == 0 ? readCubin(ptx, module) : readPTX(ptx, module);
  if (const char* error = compileError(header, module)) {
    if (log != nullptr) snprintf(log, logSize, "stand-in: %s\n", error);
    return header.version > newestPTX() ? ERROR_UNSUPPORTED_PTX_VERSION : ERROR_INVALID_PTX;
  }
  module.maxDynamicShared = kDefaultSharedLimit - module.staticShared;
  state.modules[*handle = state.newHandle()] = std::move(module);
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

STANDIN_EXPORT Result cuFuncGetParamInfo(Handle function, size_t index, size_t* offset, size_t* size) {
  ENTER(kContext);
  const Module* module = call.find(state.modules, function - kFunctionOffset, "function");
  if (call.failed()) return call.result;
  if (index >= module->kernel->paramCount) return ERROR_INVALID_VALUE;
  *offset = module->kernel->params[index].offset;
  *size = module->kernel->params[index].size;
  return SUCCESS;
}

}  // namespace sim
