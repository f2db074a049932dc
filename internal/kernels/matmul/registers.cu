// The float32 product. Four warps compute a 128×128 tile, and each thread 16×8 of
// it, which takes six 16-byte reads of shared memory for every 128 multiply-adds.
#define THREADS 128
#define TILE_ROWS 128
#define TILE_COLUMNS 128
#define ELEMENT Float32
#include "tile.cuh"

constexpr int kDepth = 8;  // of one round
// A staged factor has a line for each inner index. The padding puts lines that are four apart in other banks.
constexpr u32 kLineBytes = (128 + 4) * 4, kFactorBytes = kDepth * kLineBytes, kRoundBytes = 2 * kFactorBytes;
static_assert(2 * kRoundBytes <= SHARED_BYTES);

// Feed moves a thread's two quads of a factor to shared memory each round. They
// run along whichever dimension is dense.
struct Feed {
  const f32* next;
  i64 apart, advance;  // between the two quads, and between rounds
  u32 to;
  int outerLeft, inner;
  bool alongInner, whole;
  float4 quads[2];

  template <class Operand>
  INLINE Feed(const char* src, const Operand& o, i64 origin, i64 firstOuter, u32 base) {
    alongInner = o.InnerStride == 1;
    const int outer = alongInner ? threadIdx.x / 2 : threadIdx.x % 32 * 4;
    inner = alongInner ? threadIdx.x % 2 * 4 : threadIdx.x / 32;
    next = reinterpret_cast<const f32*>(src) + origin + (firstOuter + outer) * o.OuterStride + inner * o.InnerStride;
    apart = alongInner ? 64 * o.OuterStride : 4 * o.InnerStride;
    advance = kDepth * o.InnerStride;
    to = base + inner * kLineBytes + outer * 4;
    outerLeft = clamp(o.Outer - firstOuter, 128) - outer;
    whole = o.Outer - firstOuter >= 128 && ((origin | (alongInner ? o.OuterStride : o.InnerStride)) & 3) == 0;
  }

  INLINE void fetch(int depth) {
    if (whole && depth == kDepth) {
      quads[0] = __ldg(reinterpret_cast<const float4*>(next));
      quads[1] = __ldg(reinterpret_cast<const float4*>(next + apart));
    } else {
#pragma unroll
      for (int i = 0; i < 2; i++) {
        const int count = alongInner ? (64 * i < outerLeft ? depth - inner : 0) : (inner + 4 * i < depth ? outerLeft : 0);
        const auto element = [&](int j) { return j < count ? __ldg(next + i * apart + j) : 0.0f; };
        quads[i] = make_float4(element(0), element(1), element(2), element(3));
      }
    }
    next += advance;
  }

  INLINE void stage(u32 round) const {
#pragma unroll
    for (int i = 0; i < 2; i++) {
      if (alongInner) {
        const u32 top = round + to + i * 64 * 4;
        sharedAt<f32>(top) = quads[i].x;
        sharedAt<f32>(top + kLineBytes) = quads[i].y;
        sharedAt<f32>(top + 2 * kLineBytes) = quads[i].z;
        sharedAt<f32>(top + 3 * kLineBytes) = quads[i].w;
      } else {
        sharedAt<float4>(round + to + i * 4 * kLineBytes) = quads[i];
      }
    }
  }
};

template <int quads>
INLINE void readLine(f32 (&values)[4 * quads], u32 offset) {
#pragma unroll
  for (int i = 0; i < quads; i++) {
    const float4 quad = sharedAt<float4>(offset + i * (64 / quads) * 4);
    values[4 * i] = quad.x, values[4 * i + 1] = quad.y, values[4 * i + 2] = quad.z, values[4 * i + 3] = quad.w;
  }
}

KERNEL {
  const Plan& plan = args.plan;
  const Tile tile = findTile(args);
  Feed feedA(a, plan.A, tile.origin[1], tile.row, 0), feedB(b, plan.B, tile.origin[2], tile.column, kFactorBytes);
  // Lanes go in a zigzag, so that neighbours read the same quad and a read takes half the cycles.
  const u32 warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const u32 row = (lane / 16 * 2 + lane % 2) * 4, column = warp % 2 * 64 + lane / 2 % 8 * 4;
  const u32 fromA = (warp / 2 * 64 + row) * 4, fromB = kFactorBytes + column * 4;

  f32 sums[16][8] = {}, rows[2][16], columns[2][8];
  u32 round = 0;
  feedA.fetch(clamp(tile.depth, kDepth)), feedB.fetch(clamp(tile.depth, kDepth));
  feedA.stage(round), feedB.stage(round);
  __syncthreads();
  readLine<4>(rows[0], fromA), readLine<2>(columns[0], fromB);
#pragma unroll 1
  for (int left = int(tile.depth); left > 0; left -= kDepth) {
    const int nextDepth = min(left - kDepth, kDepth);
    feedA.fetch(nextDepth), feedB.fetch(nextDepth);
#pragma unroll
    for (int k = 0; k < kDepth; k++) {
      if (k == kDepth - 1) {
        round ^= kRoundBytes;
        feedA.stage(round), feedB.stage(round);
        __syncthreads();
      }
      const u32 line = round + (k + 1) % kDepth * kLineBytes;
      readLine<4>(rows[(k + 1) % 2], line + fromA), readLine<2>(columns[(k + 1) % 2], line + fromB);
#pragma unroll
      for (int i = 0; i < 16; i++) {
#pragma unroll
        for (int step = 0; step < 8; step++) {
          const int j = i % 2 ? 7 - step : step;  // each turn keeps an operand in the reuse cache
          sums[i][j] += rows[k % 2][i] * columns[k % 2][j];
        }
      }
    }
  }

#pragma unroll 1
  for (int half = 0; half < 2; half++) {
    __syncthreads();
    if (warp / 2 == half) {
#pragma unroll
      for (int i = 0; i < 16; i++) {
#pragma unroll
        for (int j = 0; j < 8; j += 4) {
          const f32* quad = &sums[i][j];
          sharedAt<float4>((row + i / 4 * 16 + i % 4) * kSumsPitch + (column + j * 8) * 4) = make_float4(quad[0], quad[1], quad[2], quad[3]);
        }
      }
    }
    __syncthreads();
    storeSums<64>(plan, tile, half * 64, dst, bias, residual);
  }
}
