// Shuffles and votes.
#pragma once

namespace standin {

struct WarpSync {
  static void resolve(WarpSync* const*) {}
};

struct Ballot {
  bool vote;
  unsigned votes;
  static void resolve(Ballot* const* lanes) {
    unsigned votes = 0;
    for (int i = 0; i < kWarpSize; i++) votes |= unsigned(lanes[i] != nullptr && lanes[i]->vote) << i;
    for (int i = 0; i < kWarpSize; i++) {
      if (lanes[i] != nullptr) lanes[i]->votes = votes;
    }
  }
};

// The hardware moves bits, so lanes that shuffle different types of one size still meet.
template <Size size>
struct Shuffle {
  char sent[size], received[size];
  int source;
  static void resolve(Shuffle* const* lanes) {
    for (int i = 0; i < kMaxWarpSize; i++) {
      if (lanes[i] == nullptr) continue;
      if (const Shuffle* source = lanes[lanes[i]->source]) {
        __builtin_memcpy(lanes[i]->received, source->sent, size);
      } else {
        __builtin_memset(lanes[i]->received, kPoison, size);
      }
    }
  }
};

template <class T>
T shuffle(Lanes mask, T value, int source) {
  Shuffle<sizeof(T)> mine;
  __builtin_memcpy(mine.sent, &value, sizeof value);
  mine.source = source;
  warp_collective(mask, mine);
  __builtin_memcpy(&value, mine.received, sizeof value);
  return value;
}

// A width below 32 splits the warp into segments.
inline int segmentStart(int width) { return lane() & -width; }

}  // namespace standin

inline void __syncwarp(unsigned mask = ~0u) {
  standin::WarpSync mine;
  standin::warp_collective(mask, mine);
}

inline unsigned __ballot_sync(unsigned mask, int predicate) {
  standin::Ballot mine = {predicate != 0, 0};
  standin::warp_collective(mask, mine);
  return mine.votes;
}

inline int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
inline int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }

// The unary plus promotes narrow integers, as CUDA's overloads do.
template <class T>
auto __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  return standin::shuffle(mask, +value, standin::segmentStart(width) + (source & (width - 1)));
}

template <class T>
auto __shfl_xor_sync(unsigned mask, T value, int laneMask, int width = warpSize) {
  const int source = standin::lane() ^ (laneMask & 31);
  return standin::shuffle(mask, +value, source < standin::segmentStart(width) + width ? source : standin::lane());
}

template <class T>
auto __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  const int source = standin::lane() + int(delta & 31);
  return standin::shuffle(mask, +value, source < standin::segmentStart(width) + width ? source : standin::lane());
}

template <class T>
auto __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  const int source = standin::lane() - int(delta & 31);
  return standin::shuffle(mask, +value, source >= standin::segmentStart(width) ? source : standin::lane());
}
