// What the CUDA variants share: which tile a group computes, and how it leaves.
// A kernel defines THREADS, TILE_ROWS, TILE_COLUMNS and the type ELEMENT of its factors.
#include "../tile/quad.cuh"

using Plan = decltype(Args::plan);

struct Tile {
  i64 origin[4];  // in dst, a, b and the residual
  i64 row, column, depth;
};

// Groups that run together go down a band of tiles before across it, so that they
// find most of both factors in the second-level cache.
INLINE Tile findTile(const Args& args) {
  constexpr u32 bandRows = 8;
  const Plan& plan = args.plan;
  const uint4 group = groupIndex(args);
  const u32 down = (plan.A.Outer + TILE_ROWS - 1) / TILE_ROWS, across = (plan.B.Outer + TILE_COLUMNS - 1) / TILE_COLUMNS;
  const u32 top = group.x / across / bandRows * bandRows, height = min(down - top, bandRows), within = group.x - top * across;
  Tile tile;
  tile.row = i64(top + within % height) * TILE_ROWS;
  tile.column = i64(within / height) * TILE_COLUMNS;
  const u32 part = locate(plan.Batch, group.z, tile.origin);
  tile.depth = plan.PartDepth == 0 ? plan.Inner : min(plan.PartDepth, plan.Inner - part * plan.PartDepth);
  return tile;
}

// The activations among arith.Unary.
enum : u32 { kUnchanged, kReLU, kGELU, kGELUTanh, kSiLU, kTanh, kSigmoid };

__device__ __noinline__ Quad activate(u32 activation, Quad quad) {
#pragma unroll
  for (f32& x : quad.e) {
    if (activation == kReLU) {
      x = x < 0 ? 0 : x;
    } else if (activation == kGELU) {
      x = 0.5f * x * erfcf(-0.70710678f * x);
    } else if (activation == kTanh) {
      x = tanhf(x);
    } else {
      const f32 gate = activation == kGELUTanh ? x * (1.59576912f + 0.0713548163f * x * x) : x;
      x = __fdividef(activation == kSigmoid ? 1 : x, 1 + expf(-gate));
    }
  }
  return quad;
}

// Finishes the tile's rows from firstRow on, whose sums start shared memory.
template <int rows>
INLINE void storeSums(const Plan& plan, const Tile& tile, int firstRow, char* dst, const char* bias, const char* residual) {
  static_assert(rows * kSumsPitch <= SHARED_BYTES);
  constexpr int across = TILE_COLUMNS / 4, step = THREADS / across;
  const auto& result = plan.Result;
  const int down = threadIdx.x / across, along = threadIdx.x % across * 4;
  const i64 row = tile.row + firstRow + down, column = tile.column + along;
  const int count = clamp(plan.B.Outer - column, 4), left = count == 0 ? 0 : clamp(plan.A.Outer - row, rows - down);
  const auto addend = [&](const char* src, const auto& place, i64 origin, int i) {
    const i64 position = origin + (row + i) * place.RowStride + column * place.ColumnStride;
    return loadQuad<ELEMENT>(src, position, place.ColumnStride, i < left ? count : 0);
  };

  // Addends are fetched a row ahead, which hides half of their latency.
  Quad nextBias = {}, nextResidual = {};
  if (result.HasBias) nextBias = addend(bias, result.Bias, result.BiasOrigin, 0);
  if (result.HasResidual) nextResidual = addend(residual, result.Residual, tile.origin[3], 0);
  i64 position = tile.origin[0] + row * result.Dst.RowStride + column * result.Dst.ColumnStride;
#pragma unroll 1
  for (int i = 0; i < left; i += step, position += step * result.Dst.RowStride) {
    const float4 sums = sharedAt<float4>((down + i) * kSumsPitch + along * 4);
    Quad quad = {{sums.x, sums.y, sums.z, sums.w}};
    if (result.HasEpilogue) {
      const Quad biases = nextBias, residuals = nextResidual;
      if (result.HasBias && result.Bias.RowStride != 0) nextBias = addend(bias, result.Bias, result.BiasOrigin, i + step);
      if (result.HasResidual) nextResidual = addend(residual, result.Residual, tile.origin[3], i + step);
#pragma unroll
      for (int j = 0; j < 4; j++) quad.e[j] = result.Alpha * quad.e[j] + result.Beta * biases.e[j];
      if (result.Activation != kUnchanged) quad = activate(result.Activation, quad);
#pragma unroll
      for (int j = 0; j < 4; j++) quad.e[j] += residuals.e[j];
    }
    if (result.Format.Type == kFloat32) storeQuad<Float32>(dst, position, result.Dst.ColumnStride, count, quad);
    else storeQuad<ELEMENT>(dst, position, result.Dst.ColumnStride, count, quad);
  }
}
