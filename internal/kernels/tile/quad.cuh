// How the sums of a tile that is TILE_COLUMNS wide reach memory, four at a time.
#include "../cuda/narrow.cuh"

INLINE int clamp(i64 n, int limit) { return int(max(min(n, i64(limit)), 0ll)); }

struct Float32 {
  static constexpr u32 type = kFloat32;
};

template <class Element>
INLINE f32 loadElement(const char* src, i64 position) {
  if constexpr (Element::type == kFloat32) return reinterpret_cast<const f32*>(src)[position];
  else return Element::widen(reinterpret_cast<const u16*>(src)[position]);
}

struct Quad {
  f32 e[4];
};

template <class Element>
INLINE Quad loadQuad(const char* src, i64 position, i64 stride, int count) {
  Quad quad;
#pragma unroll
  for (int i = 0; i < 4; i++) quad.e[i] = i < count ? loadElement<Element>(src, position + i * stride) : 0;
  return quad;
}

template <class Element>
INLINE void storeQuad(char* dst, i64 position, i64 stride, int count, const Quad& q) {
  const bool wide = count == 4 && stride == 1 && (position & 3) == 0;
  if (wide) {
    if constexpr (Element::type == kFloat32) *reinterpret_cast<float4*>(dst + position * 4) = make_float4(q.e[0], q.e[1], q.e[2], q.e[3]);
    else *reinterpret_cast<uint2*>(dst + position * 2) = make_uint2(Element::roundPair(q.e[0], q.e[1]), Element::roundPair(q.e[2], q.e[3]));
    return;
  }
#pragma unroll
  for (int i = 0; i < 4; i++) {
    if (i >= count) break;
    if constexpr (Element::type == kFloat32) reinterpret_cast<f32*>(dst)[position + i * stride] = q.e[i];
    else reinterpret_cast<u16*>(dst)[position + i * stride] = Element::round(q.e[i]);
  }
}

// Sums leave through shared memory, in rows of this many bytes, so that stores are
// coalesced and the epilogue is a short loop. The padding spreads rows over the banks.
constexpr u32 kSumsPitch = (TILE_COLUMNS + 8) * 4;
