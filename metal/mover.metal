// Copies or clears bytes at any alignment, which a blit on macOS cannot.
#include <metal_stdlib>
using namespace metal;

struct Move { ulong to, from, size, clears; };

[[max_total_threads_per_threadgroup(256)]]
kernel void puregpu_kernel(device uchar* dst [[buffer(0)]], const device uchar* src [[buffer(1)]], constant Move& move [[buffer(2)]],
		uint3 position [[thread_position_in_grid]], uint3 threads [[threads_per_grid]]) {
	for (ulong i = position.x; i < move.size; i += threads.x) {
		dst[move.to + i] = move.clears != 0 ? uchar(0) : src[move.from + i];
	}
}
