// The convolution of 16-bit floats on tensor cores, as a product whose right factor
// is gathered on its way to shared memory. A thread copies the same chunk of 8
// channels for several columns, so it finds one tap each round.
#include "../tile/pipeline.cuh"

using Plan = decltype(Args::plan);

// Is strided.Walk's Locate for one operand, an index below 2³¹ and at most four axes.
// Absent axes have strides of 0, so it needs no branch.
template <class Position, class Walk>
INLINE Position positionOf(const Walk& walk, int operand, u32 index) {
  Position at = Position(walk.Origin[operand]);
#pragma unroll
  for (int axis = 0; axis < 4; axis++) {
    const auto& size = walk.axes[axis].size;
    const u32 quotient = (u32(u64(index) * size.multiplier >> 32) + index) >> size.shift;
    at += (index - quotient * u32(size.Value)) * Position(walk.axes[axis].strides[operand]);
    index = quotient;
  }
  return at;
}

enum { kInDst, kInX, kInPlaces };

struct Unfolded : Staged<false, true> {
  const Plan& plan;
  const u16* x;
  u32 tap, positions[size / linesAtOnce], places[size / linesAtOnce];

  INLINE Unfolded(const Plan& plan, const u16* x, u32 firstColumn, u32 firstTap) : plan(plan), x(x), tap(firstTap + threadIdx.x % 8 * 8) {
#pragma unroll
    for (int i = 0; i < size / linesAtOnce; i++) {
      // Columns past the edge repeat the last, and are never stored.
      const u32 column = min(firstColumn + threadIdx.x / 8 + i * linesAtOnce, u32(plan.Columns.Count - 1));
      positions[i] = positionOf<u32>(plan.Columns, kInX, column);
      places[i] = positionOf<u32>(plan.Columns, kInPlaces, column);
    }
  }

  INLINE void copyRound(u32 stage, int depthLeft) {
    if (depthLeft <= 0) return;
    const u32 position = positionOf<u32>(plan.Taps, kInX, tap), place = positionOf<u32>(plan.Taps, kInPlaces, tap);
    const u32 sizes = u32(plan.Operands.Bounds.Sizes), origin = u32(plan.Operands.Bounds.Origin);
    const bool isTap = int(threadIdx.x % 8 * 8) < depthLeft;
#pragma unroll
    for (int i = 0; i < size / linesAtOnce; i++) {
      const u32 at = places[i] + place;
      const bool inside = isTap && (at & ~(at - sizes) & origin) == origin;
      copyAsync(stage + to + i * linesAtOnce * kLineBytes, x + (inside ? positions[i] + position : 0), inside ? 16 : 0);
    }
    tap += kDepth;
  }
};

INLINE void store(const Plan& plan, char* dst, i64 position, i64 stride, int count, const Quad& quad) {
  if (plan.Operands.Dst.Type == kFloat32) storeQuad<Float32>(dst, position, stride, count, quad);
  else storeQuad<ELEMENT>(dst, position, stride, count, quad);
}

// For channels first: a thread takes a quad of columns down the rows.
INLINE void storeAlongColumns(const Plan& plan, char* dst, i64 origin, int rows, u32 firstColumn) {
  constexpr int across = TILE_COLUMNS / 4;
  const u32 along = threadIdx.x % across * 4;
  const int count = clamp(plan.Columns.Count - firstColumn - along, 4);
  i64 at[4];
#pragma unroll
  for (int i = 0; i < 4; i++) at[i] = origin + positionOf<i64>(plan.Columns, kInDst, firstColumn + along + i);
  const bool adjacent = at[1] == at[0] + 1 && at[2] == at[0] + 2 && at[3] == at[0] + 3;
#pragma unroll 2
  for (int row = threadIdx.x / across; row < rows; row += THREADS / across) {
    const float4 sums = sharedAt<float4>(row * kSumsPitch + along * 4);
    const Quad quad = {{sums.x, sums.y, sums.z, sums.w}};
    if (adjacent) {
      store(plan, dst, at[0] + row * plan.Rows.Dst, 1, count, quad);
      continue;
    }
#pragma unroll
    for (int i = 0; i < 4; i++) store(plan, dst, at[i] + row * plan.Rows.Dst, 1, i < count, Quad{{quad.e[i]}});
  }
}

// For channels last: four threads take 16 rows of a column, which fill a sector of memory.
INLINE void storeAlongRows(const Plan& plan, char* dst, i64 origin, int rows, u32 firstColumn) {
  const int columns = clamp(plan.Columns.Count - firstColumn, TILE_COLUMNS);
#pragma unroll 1
  for (int column = threadIdx.x / 4; column < columns; column += THREADS / 4) {
    const i64 at = origin + positionOf<i64>(plan.Columns, kInDst, firstColumn + column);
#pragma unroll 2
    for (int row = threadIdx.x % 4 * 4; row < rows; row += 16) {
      Quad quad;
#pragma unroll
      for (int i = 0; i < 4; i++) quad.e[i] = sharedAt<f32>((row + i) * kSumsPitch + column * 4);
      store(plan, dst, at + row, 1, min(rows - row, 4), quad);
    }
  }
}

KERNEL {
  const Plan& plan = args.plan;
  const uint4 group = groupIndex(args);
  // Groups that run together share their columns, which are then in the second-level cache.
  const u32 down = (u32(plan.Rows.Count) + TILE_ROWS - 1) / TILE_ROWS, row = group.x % down * TILE_ROWS, column = group.x / down * TILE_COLUMNS;
  i64 origin[4];
  const u32 firstTap = locate(plan.Batch, group.z, origin) * u32(plan.PartDepth);
  const int rows = clamp(plan.Rows.Count - row, TILE_ROWS);

  Sums sums;
#pragma unroll
  for (int i = 0; i < kWarpRows / 8; i++) {
    const int mine = warpRow() + i * 8 + threadIdx.x % 32 / 4;
    const bool biased = plan.Operands.HasBias && firstTap == 0 && mine < rows;
    const f32 start = biased ? loadElement<ELEMENT>(bias, origin[3] + (row + mine) * plan.Rows.Bias) : 0;
#pragma unroll
    for (int j = 0; j < kWarpColumns / 8; j++) sums[i / 2][j][i % 2 * 2] = sums[i / 2][j][i % 2 * 2 + 1] = start;
  }

  const struct { i64 Outer, OuterStride, InnerStride; } matrix = {plan.Rows.Count, plan.Rows.Weight, 1};
  Factor<true, true> weights(weight, matrix, origin[2] + plan.Taps.Origin[0] + firstTap, row);
  Unfolded unfolded(plan, reinterpret_cast<const u16*>(x) + origin[1], column, firstTap);
  multiplyFactors(sums, weights, unfolded, clamp(plan.Taps.Count - firstTap, int(plan.PartDepth)));

  shareSums(sums);
  if (plan.Rows.Dst == 1) storeAlongRows(plan, dst, origin[0] + row, rows, column);
  else storeAlongColumns(plan, dst, origin[0] + row * plan.Rows.Dst, rows, column);
}
