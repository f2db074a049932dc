// A stand-in for HIP's runtime. This file holds what differs from CUDA's driver.

#define SIM_HIP

#include "control.h"
#include "hiprtc.h"

namespace sim {

constexpr size_t kSharedLimit = 64 << 10;
constexpr Result kNoBinaryForGPU = Result(209);

inline const char* target() { return state.config.waveSize == 64 ? "gfx90a:sramecc+:xnack-" : "gfx1100"; }

STANDIN_EXPORT const char* hipGetErrorName(int result) {
  switch (result) {
    case ERROR_INVALID_VALUE: return "hipErrorInvalidValue";
    case ERROR_OUT_OF_MEMORY: return "hipErrorOutOfMemory";
    case ERROR_NO_DEVICE: return "hipErrorNoDevice";
    case kNoBinaryForGPU: return "hipErrorNoBinaryForGpu";
    case ERROR_ILLEGAL_ADDRESS: return "hipErrorIllegalAddress";
  }
  return "hipErrorUnknown";
}

STANDIN_EXPORT const char* hipGetErrorString(int) { return "from the stand-in"; }

STANDIN_EXPORT Result hipGetLastError() { return std::exchange(lastError, SUCCESS); }

STANDIN_EXPORT Result hipRuntimeGetVersion(int* version) {
  ENTER(kInit);
  *version = state.config.driverVersion;
  return SUCCESS;
}

STANDIN_EXPORT Result hipGetDevice(int* device) {
  ENTER(kInit);
  *device = currentDevice;
  return SUCCESS;
}

STANDIN_EXPORT Result hipSetDevice(int device) {
  ENTER(kInit);
  if (call.device(device)) currentDevice = device;
  return call.result;
}

STANDIN_EXPORT Result hipDeviceGetAttribute(int* value, int attribute, int device) {
  enum { kIntegrated = 16, kGridX = 29, kGridY = 30, kGridZ = 31, kThreads = 56, kUnits = 63, kShared = 74, kWave = 87 };
  ENTER(kInit);
  if (!call.device(device)) return call.result;
  switch (attribute) {
    case kIntegrated: *value = state.config.integrated; break;
    case kGridX: *value = kMaxGridX; break;
    case kGridY: case kGridZ: *value = kMaxGridYZ; break;
    case kThreads: *value = kMaxThreads; break;
    case kUnits: *value = 4; break;
    case kShared: *value = kSharedLimit; break;
    case kWave: *value = state.config.waveSize; break;
    default: return call.violate(ERROR_NOT_SUPPORTED, "attribute %d is not modelled", attribute);
  }
  return SUCCESS;
}

inline Result fillProperties(Call& call, char* properties, int device, size_t size, size_t targetOffset) {
  if (!call.device(device)) return call.result;
  memset(properties, standin::kPoison, size);
  strcpy(properties + targetOffset, target());
  return SUCCESS;
}

STANDIN_EXPORT Result hipGetDeviceProperties(char* properties, int device) {
  ENTER(kInit);
  return fillProperties(call, properties, device, 792, 396);
}

STANDIN_EXPORT Result hipGetDevicePropertiesR0600(char* properties, int device) {
  ENTER(kInit);
  if (state.config.driverVersion < 60000000) return call.violate(ERROR_NOT_SUPPORTED, "HIP 5 has no such function");
  return fillProperties(call, properties, device, 1472, 1160);
}

STANDIN_EXPORT Result hipMemGetAddressRange(Address* start, size_t* size, Address address) {
  ENTER(kContext);
  const Allocation* allocation = allocationAt(address);
  if (allocation == nullptr) return ERROR_NOT_FOUND;
  *start = allocation->address;
  *size = allocation->size;
  return SUCCESS;
}

STANDIN_EXPORT int hipGetStreamDeviceId(Handle handle) {
  Call call(__func__, kContext);
  if (call.failed()) return -1;
  if (handle <= kLegacyStream) return currentDevice;
  const auto found = state.streams.find(handle);
  return found != state.streams.end() ? found->second->context->ordinal : -1;
}

// Image follows the ELF header of a stand-in's code object, in place of machine code.
struct Image {
  char magic[8];
  const standin::Kernel* kernel;
  uint64_t maxThreads;
  char target[64], entry[128];
};

STANDIN_EXPORT Result hipModuleLoadData(Handle* handle, const char* code) {
  constexpr size_t kELFHeaderSize = 64;
  ENTER(kContext);
  if (memcmp(code, "\177ELF", 4) != 0) return call.violate(ERROR_INVALID_VALUE, "this is no code object");
  Image image;
  memcpy(&image, code + kELFHeaderSize, sizeof image);
  if (memcmp(image.magic, "standin", sizeof image.magic) != 0 || strcmp(image.target, target()) != 0) return kNoBinaryForGPU;
  state.modules[*handle = state.newHandle()] = {{call.context}, image.kernel, image.entry,     image.kernel->paramsSize,
                                                0,              kSharedLimit, image.maxThreads};
  return SUCCESS;
}

}  // namespace sim
