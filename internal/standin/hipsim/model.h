// Turns the host model of CUDA C into one of HIP, with waves of STANDIN_WARP_SIZE.

#undef __grid_constant__
#define warpSize STANDIN_WARP_SIZE

// These have masks of 32 lanes, and HIP 5 lacks them.
#define __shfl_xor_sync unknown_to_hip
#define __shfl_up_sync unknown_to_hip
#define __shfl_down_sync unknown_to_hip
#define __ballot_sync unknown_to_hip

template <class T>
auto __shfl(T value, int source, int width = warpSize) {
  return standin::shuffle(~0ull, +value, standin::segmentStart(width) + (source & (width - 1)));
}

template <class T>
auto __shfl_xor(T value, int laneMask, int width = warpSize) {
  const int source = standin::lane() ^ laneMask;
  return standin::shuffle(~0ull, +value, source < standin::segmentStart(width) + width ? source : standin::lane());
}

#if !__has_builtin(__builtin_addc)
inline unsigned __builtin_addc(unsigned x, unsigned y, unsigned carry, unsigned* carryOut) {
  const unsigned long long sum = 0ull + x + y + carry;
  *carryOut = sum >> 32;
  return sum;
}

inline unsigned __builtin_subc(unsigned x, unsigned y, unsigned borrow, unsigned* borrowOut) {
  const unsigned long long difference = 0ull + x - y - borrow;
  *borrowOut = difference >> 63;
  return difference;
}
#endif
