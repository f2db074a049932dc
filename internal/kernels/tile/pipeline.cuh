// The product of 16-bit floats on tensor cores. Asynchronous copies keep several
// rounds of both factors on their way to shared memory, and each warp reads the
// next fragments while it multiplies the present ones.
// A kernel defines THREADS, TILE_ROWS, TILE_COLUMNS and the type ELEMENT of its factors.
#include "../cuda/async.cuh"
#include "../cuda/mma.cuh"
#include "quad.cuh"

constexpr int kDepth = 64;  // of one round
constexpr int kWarpsAcross = THREADS / 64, kWarpRows = TILE_ROWS / 2, kWarpColumns = TILE_COLUMNS / kWarpsAcross;

// A staged factor is lines of 64 elements along its dense dimension: one for each
// outer index, or else one for each inner index of each panel of 64 outer ones.
constexpr u32 kLineBytes = 128, kRoundBytes = (TILE_ROWS + TILE_COLUMNS) * kLineBytes;
constexpr int kStages = SHARED_BYTES / kRoundBytes;

// Returns where a 16-byte chunk lies. Any eight lines hold that chunk in different banks.
INLINE u32 swizzled(u32 line, u32 chunk) { return line * kLineBytes + (chunk ^ line % 8) * 16; }

INLINE u32 warpRow() { return threadIdx.x / 32 / kWarpsAcross * kWarpRows; }
INLINE u32 warpColumn() { return threadIdx.x / 32 % kWarpsAcross * kWarpColumns; }

// A factor's lines in shared memory, and the warp's fragments of them.
template <bool isLeft, bool alongInner>
struct Staged {
  static constexpr int size = isLeft ? TILE_ROWS : TILE_COLUMNS, warpSize = isLeft ? kWarpRows : kWarpColumns;
  static constexpr int linesAtOnce = THREADS / 8;
  static constexpr u32 base = isLeft ? 0 : TILE_ROWS * kLineBytes;

  u32 to, from;
  u32 fragments[2][warpSize / 16][4];

  INLINE Staged() {
    const u32 line = threadIdx.x / 8, chunk = threadIdx.x % 8, lane = threadIdx.x % 32, warpOuter = isLeft ? warpRow() : warpColumn();
    to = base + swizzled(line, chunk);
    // The four matrices of a load come in the order that multiplyAdd takes them.
    const u32 outer = warpOuter + (isLeft ? lane / 8 % 2 : lane / 16) * 8, inner = (isLeft ? lane / 16 : lane / 8 % 2) * 8;
    from = base + (alongInner ? swizzled(outer + lane % 8, inner / 8) : swizzled(outer / 64 * 64 + inner + lane % 8, outer % 64 / 8));
  }

  // Loads the fragments for 16 of a round's inner indices.
  INLINE void loadStep(u32 stage, int step) {
#pragma unroll
    for (int block = 0; block < warpSize / 16; block++) {
      const int along = alongInner ? step : block, down = alongInner ? block : step;
      loadMatrices<!alongInner>(fragments[step % 2][block], stage + (from ^ along * 32) + down * 16 * kLineBytes);
    }
  }
};

// A factor that is a matrix in memory.
template <bool isLeft, bool alongInner>
struct Factor : Staged<isLeft, alongInner> {
  using Lines = Staged<isLeft, alongInner>;
  using Lines::linesAtOnce;
  using Lines::size;
  using Lines::to;

  const u16 *storage, *next;
  i64 stride;  // between lines
  int outerCount;

  template <class Operand>
  INLINE Factor(const char* src, const Operand& o, i64 origin, i64 firstOuter) {
    const u32 line = threadIdx.x / 8, chunk = threadIdx.x % 8;
    storage = reinterpret_cast<const u16*>(src);
    stride = alongInner ? o.OuterStride : o.InnerStride;
    next = storage + origin + firstOuter * o.OuterStride + line * stride + chunk * 8;
    outerCount = clamp(o.Outer - firstOuter, size);
  }

  INLINE void copyRound(u32 stage, int depthLeft) {
    const auto source = [&](int line) { return alongInner ? next + line * stride : next + line % 64 * stride + line / 64 * 64; };
    if (outerCount == size && depthLeft >= kDepth) {
#pragma unroll
      for (int line = 0; line < size; line += linesAtOnce) copyAsync(stage + to + line * kLineBytes, source(line));
    } else if (depthLeft > 0) {
      const int lines = (alongInner ? outerCount : depthLeft) - int(threadIdx.x / 8);
      const int elements = (alongInner ? depthLeft : outerCount) - int(threadIdx.x % 8 * 8);
#pragma unroll
      for (int line = 0; line < size; line += linesAtOnce) {
        const int count = (alongInner ? line : line % 64) < lines ? min(max(elements - (alongInner ? 0 : line / 64 * 64), 0), 8) : 0;
        copyAsync(stage + to + line * kLineBytes, count > 0 ? source(line) : storage, 2 * count);
      }
    }
    next += alongInner ? kDepth : kDepth * stride;
  }
};

using Sums = f32[kWarpRows / 16][kWarpColumns / 8][4];

// Adds the product of two staged factors, each of which has a method copyRound.
template <class Left, class Right>
INLINE void multiplyFactors(Sums& sums, Left& a, Right& b, int depth) {
  const auto copyRound = [&](u32 stage, int depthLeft) {
    a.copyRound(stage, depthLeft), b.copyRound(stage, depthLeft);
    commitCopies();
  };
#pragma unroll 1
  for (int i = 0; i < kStages - 1; i++) copyRound(i * kRoundBytes, depth - i * kDepth);
  waitForCopies<kStages - 2>();
  __syncthreads();

  u32 reading = 0, spare = (kStages - 1) * kRoundBytes;
  a.loadStep(reading, 0), b.loadStep(reading, 0);
#pragma unroll 1
  for (int left = depth; left > 0; left -= kDepth) {
#pragma unroll
    for (int step = 0; step < 4; step++) {
      if (step == 3) {
        // Past this barrier the next round has arrived, and no warp reads the present one again.
        waitForCopies<kStages - 2>();
        __syncthreads();
        spare = reading;
        reading = reading == (kStages - 1) * kRoundBytes ? 0 : reading + kRoundBytes;
      }
      a.loadStep(reading, (step + 1) % 4), b.loadStep(reading, (step + 1) % 4);
#pragma unroll
      for (int i = 0; i < kWarpRows / 16; i++) {
#pragma unroll
        for (int j = 0; j < kWarpColumns / 8; j++) {
          const u32* halves = &b.fragments[step % 2][j / 2][j % 2 * 2];
          multiplyAdd<ELEMENT>(sums[i][j], a.fragments[step % 2][i], halves[0], halves[1]);
        }
      }
      if (step == 0) copyRound(spare, left - (kStages - 1) * kDepth);
    }
  }
}

// Lays the group's sums out in shared memory, in rows of kSumsPitch.
INLINE void shareSums(const Sums& sums) {
  __syncthreads();
  const u32 lane = threadIdx.x % 32, corner = (warpRow() + lane / 4) * kSumsPitch + (warpColumn() + lane % 4 * 2) * 4;
#pragma unroll
  for (int i = 0; i < kWarpRows / 8; i++) {
#pragma unroll
    for (int j = 0; j < kWarpColumns / 8; j++) {
      const f32* pair = &sums[i / 2][j][i % 2 * 2];
      sharedAt<float2>(corner + i * 8 * kSumsPitch + j * 8 * 4) = make_float2(pair[0], pair[1]);
    }
  }
  __syncthreads();
}
