// Attention on tensor cores, for 16-bit floats. A group serves a block of queries,
// 32 in each warp, whose scores become weights without leaving the registers. A
// round's values arrive while its scores are computed, and the next keys while its
// values are summed.
#include "../cuda/async.cuh"
#include "../cuda/mma.cuh"

using Plan = decltype(Args::plan);

constexpr int kThreads = 128, kQueries = 128, kKeys = 64;
constexpr int kLaneRows = 4;  // a lane has a share of every eighth query of its warp
constexpr u32 kRowBytes = 2 * SIZE, kRowChunks = SIZE / 8;
constexpr u32 kStagedKeys = kQueries * kRowBytes, kStagedValues = kStagedKeys + kKeys * kRowBytes;
constexpr u32 kBool = 1, kUint8 = 6;  // values of dtype.Type, in which the signed integers lie between these
constexpr u32 kAllLanes = ~0u;
constexpr f32 kLog2E = 1.44269504f;
static_assert(kStagedValues + kKeys * kRowBytes == SHARED_BYTES, "the staged rows must fill shared memory");

INLINE f32 masked() { return __uint_as_float(0xff800000); }

INLINE f32 fastExp2(f32 x) {
#ifdef __CUDA_ARCH__
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return exp2f(x);
#endif
}

// Returns where a 16-byte chunk lies. Any eight rows hold that chunk in different banks.
INLINE u32 swizzled(u32 row, u32 chunk) { return row * kRowBytes + (chunk ^ row % 8) * 16; }

// Moves a swizzled position in the first 16 columns by multiples of 16 rows and columns.
INLINE u32 moved(u32 position, int down, int across) { return (position ^ across % 4 * 32) + across / 4 * 128 + down * 16 * kRowBytes; }

template <class Operand>
INLINE i64 startOf(const Operand& o, u32 sequence, u32 head) {
  return o.Origin + sequence * o.BatchStride + head * o.HeadStride;
}

// Starts to copy some rows, with zeros in place of those past count, which is positive.
template <int rows>
INLINE void stage(u32 to, const u16* from, i64 stride, int count) {
  constexpr int atOnce = kThreads / kRowChunks;
  const int row = threadIdx.x / kRowChunks, chunk = threadIdx.x % kRowChunks;
  const u16* mine = from + row * stride + chunk * 8;
  to += swizzled(row, chunk);
  if (count >= rows) {
#pragma unroll
    for (int i = 0; i < rows; i += atOnce, mine += atOnce * stride) copyAsync(to + i * kRowBytes, mine);
  } else {
#pragma unroll 1
    for (int i = 0; i < rows; i += atOnce, mine += atOnce * stride) copyAsync(to + i * kRowBytes, row + i < count ? mine : from, row + i < count ? 16 : 0);
  }
  commitCopies();
}

INLINE void waitForStage() {
  waitForCopies<0>();
  __syncthreads();
}

// The fragments of a warp's 32 rows of a product.
template <int columns>
struct Fragments {
  f32 e[2][columns / 8][4];

  // Returns one of the lane's elements: two of every eight columns, in one of its rows.
  INLINE f32& at(int row, int i) { return e[row / 2][i / 2][row % 2 * 2 + i % 2]; }
};

using Scores = Fragments<kKeys>;
using Sums = Fragments<SIZE>;

INLINE int firstLaneRow() { return threadIdx.x / 32 * 32 + threadIdx.x % 32 / 4; }
INLINE int laneColumn(int i) { return i / 2 * 8 + threadIdx.x % 4 * 2 + i % 2; }

INLINE void multiplyKeys(Scores& scores) {
  const u32 lane = threadIdx.x % 32;
  const u32 queries = swizzled(threadIdx.x / 32 * 32 + lane % 16, lane / 16), keys = swizzled(lane / 16 * 8 + lane % 8, lane / 8 % 2);
#pragma unroll
  for (int step = 0; step < SIZE / 16; step++) {
    u32 a[2][4], b[4];
    loadMatrices<false>(a[0], moved(queries, 0, step)), loadMatrices<false>(a[1], moved(queries, 1, step));
#pragma unroll
    for (int j = 0; j < kKeys / 16; j++) {
      loadMatrices<false>(b, kStagedKeys + moved(keys, j, step));
#pragma unroll
      for (int i = 0; i < 4; i++) multiplyAdd<ELEMENT>(scores.e[i / 2][2 * j + i % 2], a[i / 2], b[i % 2 * 2], b[i % 2 * 2 + 1]);
    }
  }
}

// Two neighbouring fragments of a product have the layout of one of a left factor.
INLINE void addValues(Sums& sums, const Scores& weights) {
  const u32 lane = threadIdx.x % 32, values = swizzled(lane % 16, lane / 16);
#pragma unroll
  for (int step = 0; step < kKeys / 16; step++) {
    u32 a[2][4], b[4];
#pragma unroll
    for (int i = 0; i < 8; i++) {
      const f32* pair = &weights.e[i / 4][2 * step + i / 2 % 2][i % 2 * 2];
      a[i / 4][i % 4] = ELEMENT::roundPair(pair[0], pair[1]);
    }
#pragma unroll
    for (int j = 0; j < SIZE / 16; j++) {
      loadMatrices<true>(b, kStagedValues + moved(values, step, j));
#pragma unroll
      for (int i = 0; i < 4; i++) multiplyAdd<ELEMENT>(sums.e[i / 2][2 * j + i % 2], a[i / 2], b[i % 2 * 2], b[i % 2 * 2 + 1]);
    }
  }
}

// The running softmax of a lane's rows. A score times `factor` is a binary exponent.
// With `folded`, shifts are kept as exponents too, which saves a step for each
// score, but would overflow under a mask of the least finite float.
template <bool folded>
struct Softmax {
  f32 factor;
  f32 shift[kLaneRows] = {masked(), masked(), masked(), masked()};
  f32 weight[kLaneRows] = {};  // of the lane's own columns

  INLINE f32 exponent(f32 difference) const { return folded ? difference : difference * factor; }

  // A shift may lag a little behind the greatest score, so that most rounds leave the sums alone.
  INLINE void raise(Scores& scores, Sums& sums) {
    constexpr f32 allowedLag = 6;
    f32 greatest[kLaneRows];
    bool lags = false;
#pragma unroll
    for (int row = 0; row < kLaneRows; row++) {
      f32 x = scores.at(row, 0);
#pragma unroll
      for (int i = 1; i < kKeys / 4; i++) x = fmaxf(x, scores.at(row, i));
      greatest[row] = folded ? x * factor : x;
      lags |= exponent(greatest[row] - shift[row]) > allowedLag;
    }
    if (!__any_sync(kAllLanes, lags)) return;
#pragma unroll
    for (int row = 0; row < kLaneRows; row++) {
      f32 x = fmaxf(greatest[row], shift[row]);
      x = fmaxf(x, __shfl_xor_sync(kAllLanes, x, 1));
      x = fmaxf(x, __shfl_xor_sync(kAllLanes, x, 2));
      const f32 decay = x == masked() ? 0 : fastExp2(exponent(shift[row] - x));
      shift[row] = x;
      weight[row] *= decay;
#pragma unroll
      for (int i = 0; i < SIZE / 4; i++) sums.at(row, i) *= decay;
    }
  }

  INLINE void weigh(Scores& scores) {
#pragma unroll
    for (int row = 0; row < kLaneRows; row++) {
      const f32 from = shift[row] == masked() ? 0 : shift[row];
#pragma unroll
      for (int i = 0; i < kKeys / 4; i++) {
        f32& x = scores.at(row, i);
        x = fastExp2(folded ? fmaf(x, factor, -from) : (x - from) * factor);
        weight[row] += x;
      }
    }
  }

  INLINE void normalise(Sums& sums) const {
#pragma unroll
    for (int row = 0; row < kLaneRows; row++) {
      f32 total = weight[row] + __shfl_xor_sync(kAllLanes, weight[row], 1);
      total += __shfl_xor_sync(kAllLanes, total, 2);
      const f32 reciprocal = 1 / total;
#pragma unroll
      for (int i = 0; i < SIZE / 4; i++) sums.at(row, i) = total == 0 ? 0 : sums.at(row, i) * reciprocal;
    }
  }
};

// The work of a group.
struct Block {
  u32 sequence, head, keyHead;
  int top, queries, counted;
  int keys;      // that its last query sees
  int diagonal;  // its query r sees no key from diagonal+r on
};

// Returns -1 for a length out of range, which another kernel reports.
INLINE int countedKeys(const Plan& plan, const char* lengths, u32 sequence) {
  if (plan.Lengths.Format.Type == 0) return int(plan.Keys);
  const u32 size = plan.Lengths.Format.size;
  const u8* bytes = reinterpret_cast<const u8*>(lengths) + startOf(plan.Lengths, sequence, 0) * size;
  u64 length = 0;
#pragma unroll 1
  for (u32 i = 0; i < size; i++) length |= u64(bytes[i]) << 8 * i;
  const bool negative = plan.Lengths.Format.Type < kUint8 && bytes[size - 1] >= 128;
  return negative || length > u64(plan.Keys) ? -1 : int(length);
}

// Groups go through a band of heads, whose keys and values fit in the second-level
// cache, before the next. Within it the late queries, which see the most keys, start first.
INLINE Block findBlock(const Args& args, const char* lengths) {
  const Plan& plan = args.plan;
  const u32 group = groupIndex(args).x, blocks = u32(plan.Queries + kQueries - 1) / kQueries;
  const u32 first = group / blocks / args.band * args.band, width = min(args.totalGroups[0] / blocks - first, args.band);
  const u32 within = group - first * blocks, index = first + within % width;
  Block b;
  b.sequence = index / u32(plan.Heads.Value), b.head = index % u32(plan.Heads.Value), b.keyHead = b.head / u32(plan.HeadsPerKeyHead.Value);
  b.top = (blocks - 1 - within / width) * kQueries, b.queries = min(int(plan.Queries) - b.top, kQueries);
  const int counted = b.counted = countedKeys(plan, lengths, b.sequence);
  b.diagonal = plan.Causal ? counted - (int(plan.Queries) - 1 - b.top) : counted;
  b.keys = min(b.diagonal + b.queries - 1, counted);
  return b;
}

INLINE void hideLaterKeys(Scores& scores, const Block& b, int first) {
  if (first + kKeys <= b.diagonal) return;
#pragma unroll
  for (int row = 0; row < kLaneRows; row++) {
    const int visible = min(b.diagonal + firstLaneRow() + 8 * row, b.keys) - first - laneColumn(0);
#pragma unroll
    for (int i = 0; i < kKeys / 4; i++) {
      if (laneColumn(i) - laneColumn(0) >= visible) scores.at(row, i) = masked();
    }
  }
}

INLINE f32 withMask(f32 score, u8 attends) { return attends ? score : masked(); }
INLINE f32 withMask(f32 score, u16 bias) { return score + ELEMENT::widen(bias); }
INLINE f32 withMask(f32 score, f32 bias) { return score + bias; }

template <class Element>
INLINE void applyMask(Scores& scores, const Args& args, const char* mask, const Block& b, int first) {
  const auto& o = args.plan.Mask;
  const Element* corner = reinterpret_cast<const Element*>(mask) + startOf(o, b.sequence, b.head) + first + laneColumn(0);
  const int count = b.keys - first - laneColumn(0);
#pragma unroll
  for (int row = 0; row < kLaneRows; row++) {
    const Element* line = corner + (b.top + min(firstLaneRow() + 8 * row, b.queries - 1)) * o.RowStride;
#pragma unroll
    for (int i = 0; i < kKeys / 4; i++) {
      const int column = laneColumn(i) - laneColumn(0);
      if (column < count) scores.at(row, i) = withMask(scores.at(row, i) * args.scale, line[column]);
    }
  }
}

template <bool hasMask>
INLINE void attend(Sums& sums, const Args& args, const Block& b, const u16* keys, const u16* values, const char* mask) {
  const Plan& plan = args.plan;
  Softmax<!hasMask> softmax = {hasMask ? kLog2E : kLog2E * args.scale};
#pragma unroll 1
  for (int first = 0; first < b.keys; first += kKeys) {
    waitForStage();
    stage<kKeys>(kStagedValues, values + first * plan.V.RowStride, plan.V.RowStride, b.keys - first);
    Scores scores = {};
    multiplyKeys(scores);
    waitForStage();
    if (const int next = first + kKeys; next < b.keys) stage<kKeys>(kStagedKeys, keys + next * plan.K.RowStride, plan.K.RowStride, b.keys - next);
    if constexpr (hasMask) {
      if (plan.Mask.Format.Type == kBool) applyMask<u8>(scores, args, mask, b, first);
      else if (plan.Mask.Format.Type == kFloat32) applyMask<f32>(scores, args, mask, b, first);
      else applyMask<u16>(scores, args, mask, b, first);
    }
    hideLaterKeys(scores, b, first);
    softmax.raise(scores, sums);
    softmax.weigh(scores);
    addValues(sums, scores);
  }
  softmax.normalise(sums);
}

// The results pass through the place of the warp's own queries, so that they leave in whole rows.
INLINE void storeSums(Sums& sums, u16* dst, i64 stride, int count) {
#pragma unroll
  for (int row = 0; row < kLaneRows; row++) {
#pragma unroll
    for (int i = 0; i < SIZE / 4; i += 2) {
      sharedAt<u32>(swizzled(firstLaneRow() + 8 * row, i / 2) + threadIdx.x % 4 * 4) = ELEMENT::roundPair(sums.at(row, i), sums.at(row, i + 1));
    }
  }
  __syncthreads();
  const u32 chunk = threadIdx.x % kRowChunks;
#pragma unroll 4
  for (int row = threadIdx.x / kRowChunks; row < count; row += kThreads / kRowChunks) {
    *reinterpret_cast<uint4*>(dst + row * stride + chunk * 8) = sharedAt<uint4>(swizzled(row, chunk));
  }
}

KERNEL {
  const Plan& plan = args.plan;
  const Block b = findBlock(args, lengths);
  if (b.counted < 0) return;
  Sums sums = {};
  if (b.keys > 0) {
    const u16* queries = reinterpret_cast<const u16*>(q) + startOf(plan.Q, b.sequence, b.head) + b.top * plan.Q.RowStride;
    const u16* keys = reinterpret_cast<const u16*>(k) + startOf(plan.K, b.sequence, b.keyHead);
    const u16* values = reinterpret_cast<const u16*>(v) + startOf(plan.V, b.sequence, b.keyHead);
    stage<kQueries>(0, queries, plan.Q.RowStride, b.queries);
    stage<kKeys>(kStagedKeys, keys, plan.K.RowStride, b.keys);
    if (plan.Mask.Format.Type == 0) attend<false>(sums, args, b, keys, values, mask);
    else attend<true>(sums, args, b, keys, values, mask);
  }
  storeSums(sums, reinterpret_cast<u16*>(dst) + startOf(plan.Dst, b.sequence, b.head) + b.top * plan.Dst.RowStride, plan.Dst.RowStride, b.queries);
}
