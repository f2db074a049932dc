// Copies of 16 bytes from global to shared memory that bypass registers, from
// compute capability 8.0. Both ends are aligned to 16, and `to` is an offset in
// dynamic shared memory.
//
//   copyAsync(to, from)          starts a copy
//   copyAsync(to, from, bytes)   reads only that many bytes, and zeroes the rest
//   commitCopies()               closes a batch of the thread's copies
//   waitForCopies<n>()           waits until at most the n latest batches are under way
//
// Other threads see a copy after the wait and then a barrier.
#include "group.cuh"

#ifdef __CUDA_ARCH__

INLINE void copyAsync(u32 to, const void* from) {
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(sharedAddress(to)), "l"(from) : "memory");
}

INLINE void copyAsync(u32 to, const void* from, u32 bytes) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(sharedAddress(to)), "l"(from), "r"(bytes) : "memory");
}

INLINE void commitCopies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <int pending>
INLINE void waitForCopies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory");
}

#else

// The model spoils the destination at once and fills it as late as it may, so that
// a missing wait shows, and so does a copy over what another thread still needs.
struct PendingCopies {
  static constexpr u32 capacity = 128;
  struct {
    const void* from;
    u32 to, bytes, batch;
  } ring[capacity];
  u32 started, finished, batches;
};

inline void copyAsync(u32 to, const void* from, u32 bytes = 16) {
  PendingCopies& copies = standin::thread_storage<PendingCopies>();
  if (reinterpret_cast<u64>(from) % 16 != 0) standin::fail(standin::kMisalignedAddress, "cp.async from a misaligned address");
  if (bytes > 16) standin::fail(standin::kIllegalInstruction, "cp.async of more than 16 bytes");
  if (copies.started - copies.finished == copies.capacity) standin::fail(standin::kTrap, "too many copies for the model of cp.async");
  memset(&sharedAt<uint4>(to), 0xff, 16);
  copies.ring[copies.started++ % copies.capacity] = {from, to, bytes, copies.batches};
}

inline void commitCopies() { standin::thread_storage<PendingCopies>().batches++; }

template <int pending>
void waitForCopies() {
  PendingCopies& copies = standin::thread_storage<PendingCopies>();
  for (; copies.finished != copies.started; copies.finished++) {
    const auto& copy = copies.ring[copies.finished % copies.capacity];
    if (copy.batch + pending >= copies.batches) return;
    memcpy(memset(&sharedAt<uint4>(copy.to), 0, 16), copy.from, copy.bytes);
  }
}

#endif
