// Allocation, copies and fills.
//
// An allocation ends as near to an inaccessible guard as its alignment allows.
// The gaps on either side hold a pattern, which is checked after each kernel.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "worker.h"

namespace sim {

constexpr size_t kGuardSize = 1 << 20;
constexpr char kGapPattern = 0x5a;
// Freed memory stays inaccessible for this many more frees, so that a stale address faults.
constexpr size_t kQuarantineLength = 1024;

inline size_t roundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

inline char* bytesAt(Address address) { return reinterpret_cast<char*>(address); }

inline bool gapsIntact(const Allocation& allocation) {
  const auto intact = [](Address from, Address to) {
    return from == to || (*bytesAt(from) == kGapPattern && memcmp(bytesAt(from), bytesAt(from + 1), to - from - 1) == 0);
  };
  return intact(allocation.mapping + kGuardSize, allocation.address) &&
         intact(allocation.address + allocation.size, allocation.mapping + allocation.mappingSize - kGuardSize);
}

inline Result allocate(Call& call, Address* address, size_t size, bool onHost) {
  if (size == 0) return call.violate(ERROR_INVALID_VALUE, "the size is 0");
  if (size > size_t(state.config.memory) - (onHost ? 0 : call.context->memoryInUse)) return ERROR_OUT_OF_MEMORY;
  const size_t usable = roundUp(size, getpagesize()), mappingSize = usable + 2 * kGuardSize;
  void* mapping = mmap(nullptr, mappingSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return ERROR_OUT_OF_MEMORY;
  const Address first = Address(mapping) + kGuardSize;
  if (mprotect(bytesAt(first), usable, PROT_READ | PROT_WRITE) != 0) {
    munmap(mapping, mappingSize);
    return ERROR_OUT_OF_MEMORY;
  }
  *address = first + usable - roundUp(size, kAllocationAlignment);
  memset(bytesAt(first), kGapPattern, *address - first);
  memset(bytesAt(*address), standin::kPoison, size);
  memset(bytesAt(*address + size), kGapPattern, first + usable - *address - size);
  state.allocations[*address] = {{call.context}, onHost, *address, size, Address(mapping), mappingSize};
  if (!onHost) call.context->memoryInUse += size;
  return SUCCESS;
}

inline void trimQuarantine(size_t length) {
  for (; state.quarantine.size() > length; state.quarantine.pop_front()) {
    munmap(bytesAt(state.quarantine.front().mapping), state.quarantine.front().mappingSize);
  }
}

inline void retire(const Allocation& allocation) {
  if (!allocation.onHost) allocation.context->memoryInUse -= allocation.size;
  mmap(bytesAt(allocation.mapping), allocation.mappingSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  state.quarantine.push_back(allocation);
  trimQuarantine(kQuarantineLength);
}

inline Result release(Call& call, Address address, bool onHost) {
  const auto found = state.allocations.find(address);
  if (found == state.allocations.end() || found->second.onHost != onHost || found->second.context != call.context) {
    return call.violate(ERROR_INVALID_VALUE, "%#zx does not start a live allocation of this kind and context", address);
  }
  requireUnused(call, found->second, "memory");
  retire(found->second);
  state.allocations.erase(found);
  return SUCCESS;
}

// Returns the allocation that holds address, or that ends less than slack before it.
inline Allocation* allocationAt(Address address, size_t slack = 0) {
  auto found = state.allocations.upper_bound(address);
  if (found == state.allocations.begin()) return nullptr;
  Allocation& allocation = (--found)->second;
  return address - allocation.address < allocation.size + slack ? &allocation : nullptr;
}

// Checks one side of a copy, and adds its allocation to those that the operation uses.
inline void useRange(Call& call, Operation& operation, Address address, size_t size, bool onHost) {
  Allocation* allocation = allocationAt(address);
  if (allocation == nullptr || allocation->onHost != onHost) {
    call.violate(ERROR_INVALID_VALUE, "%#zx is not in live %s memory", address, onHost ? "pinned" : "device");
  } else if (!onHost && allocation->context != call.context) {
    call.violate(ERROR_INVALID_VALUE, "%#zx belongs to another context", address);
  } else if (size > allocation->address + allocation->size - address) {
    call.violate(ERROR_INVALID_VALUE, "%zu bytes at offset %zu overrun an allocation of %zu", size,
                 address - allocation->address, allocation->size);
  } else {
    operation.uses.push_back(allocation);
  }
}

// Where one side of a copy lies. Pageable memory is the caller's to vouch for.
enum Side { kDevice, kPinned, kPageable };

inline Result copy(Call& call, Address to, Side toSide, Address from, Side fromSide, size_t size, Handle handle) {
  const auto stream = call.stream(handle);
  if (call.failed() || size == 0) return call.result;
  Operation operation;
  if (toSide != kPageable) useRange(call, operation, to, size, toSide == kPinned);
  if (fromSide != kPageable) useRange(call, operation, from, size, fromSide == kPinned);
  if (to < from + size && from < to + size) call.violate(ERROR_INVALID_VALUE, "the ranges overlap");
  if (call.failed()) return call.result;
  // CUDA is done with pageable memory on return: it stages a source, and waits for a destination.
  std::string staged = fromSide == kPageable ? std::string(bytesAt(from), size) : "";
  operation.run = [to, from, size, staged = std::move(staged)] {
    memcpy(bytesAt(to), staged.empty() ? bytesAt(from) : staged.data(), size);
    return standin::Outcome{};
  };
  enqueue(stream, std::move(operation));
  return toSide == kPageable ? waitFor(call, endOf(stream)) : SUCCESS;
}

inline Result fill(Call& call, Address to, unsigned char value, size_t size, Handle handle) {
  const auto stream = call.stream(handle);
  if (call.failed() || size == 0) return call.result;
  Operation operation;
  useRange(call, operation, to, size, false);
  if (call.failed()) return call.result;
  operation.run = [=] {
    memset(bytesAt(to), value, size);
    return standin::Outcome{};
  };
  return enqueue(stream, std::move(operation));
}

STANDIN_EXPORT Result NAMED(cuMemGetInfo_v2, hipMemGetInfo)(size_t* free, size_t* total) {
  ENTER(kContext);
  *total = state.config.memory;
  *free = *total - call.context->memoryInUse;
  return SUCCESS;
}

STANDIN_EXPORT Result NAMED(cuMemAlloc_v2, hipMalloc)(Address* address, size_t size) {
  ENTER(kContext);
  return allocate(call, address, size, false);
}

STANDIN_EXPORT Result NAMED(cuMemFree_v2, hipFree)(Address address) {
  ENTER(kContext);
  return release(call, address, false);
}

STANDIN_EXPORT Result NAMED(cuMemHostAlloc, hipHostMalloc)(Address* address, size_t size, unsigned flags) {
  ENTER(kContext);
  if (flags > 7) return call.violate(ERROR_INVALID_VALUE, "unknown flags %#x", flags);
  return allocate(call, address, size, true);
}

STANDIN_EXPORT Result NAMED(cuMemFreeHost, hipHostFree)(Address address) {
  ENTER(kContext);
  return release(call, address, true);
}

STANDIN_EXPORT Result NAMED(cuPointerGetAttribute, hipPointerGetAttribute)(void* value, int attribute, Address address) {
  enum { kMemoryType = 2, kDevicePointer = 3, kOrdinal = 9, kRangeStart = 11, kRangeSize = 12 };
  ENTER(kContext);
  // Asking about any address is legal, so a refusal here is no violation.
  const Allocation* allocation = allocationAt(address);
  if (allocation == nullptr) return ERROR_INVALID_VALUE;
  const auto answer = [value](auto result) {
    memcpy(value, &result, sizeof result);
    return SUCCESS;
  };
  switch (attribute) {
    case kMemoryType: return answer((allocation->onHost ? 1u : 2u) - (kIsHIP && state.config.driverVersion < 60000000));
    case kDevicePointer:
      return allocation->onHost || allocation->context == call.context ? answer(address) : ERROR_INVALID_VALUE;
    case kOrdinal: return answer(allocation->context->ordinal);
    case kRangeStart: return answer(allocation->address);
    case kRangeSize: return answer(allocation->size);
  }
  return call.violate(ERROR_NOT_SUPPORTED, "attribute %d is not modelled", attribute);
}

// The driver's copies refuse pageable memory, which CUDA would accept and copy synchronously.

STANDIN_EXPORT Result NAMED(cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync)(Address to, Address from, size_t size, Handle stream) {
  ENTER(kContext);
  return copy(call, to, kDevice, from, kPinned, size, stream);
}

STANDIN_EXPORT Result NAMED(cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync)(Address to, Address from, size_t size, Handle stream) {
  ENTER(kContext);
  return copy(call, to, kPinned, from, kDevice, size, stream);
}

STANDIN_EXPORT Result NAMED(cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync)(Address to, Address from, size_t size, Handle stream) {
  ENTER(kContext);
  return copy(call, to, kDevice, from, kDevice, size, stream);
}

STANDIN_EXPORT Result NAMED(cuMemsetD8Async, hipMemsetAsync)(Address to, unsigned char value, size_t size, Handle stream) {
  ENTER(kContext);
  return fill(call, to, value, size, stream);
}

}  // namespace sim
