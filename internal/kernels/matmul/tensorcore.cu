// The product of matrices of 16-bit floats on tensor cores.
#include "../tile/pipeline.cuh"
#include "tile.cuh"

template <bool aAlongInner, bool bAlongInner>
INLINE void multiply(Sums& sums, const Plan& plan, const Tile& tile, const char* srcA, const char* srcB) {
  Factor<true, aAlongInner> a(srcA, plan.A, tile.origin[1], tile.row);
  Factor<false, bAlongInner> b(srcB, plan.B, tile.origin[2], tile.column);
  multiplyFactors(sums, a, b, int(tile.depth));
}

KERNEL {
  const Plan& plan = args.plan;
  const Tile tile = findTile(args);
  Sums sums = {};
  if (plan.A.InnerStride == 1) {
    if (plan.B.InnerStride == 1) multiply<true, true>(sums, plan, tile, a, b);
    else multiply<true, false>(sums, plan, tile, a, b);
  } else {
    if (plan.B.InnerStride == 1) multiply<false, true>(sums, plan, tile, a, b);
    else multiply<false, false>(sums, plan, tile, a, b);
  }
  shareSums(sums);
  storeSums<TILE_ROWS>(plan, tile, 0, dst, bias, residual);
}
