package emit

import "github.com/puregpu/puregpu/internal/kernelc/ir"

// A module links no library, so the prelude has the functions that clang calls by itself.
const wasmPrelude = `typedef unsigned char u8;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;
typedef u8 __attribute__((vector_size(16), aligned(1))) Bytes16;
typedef struct { u32 groups[4]; char* buffers[12]; u32 args[]; } Launch;

void* memcpy(void* to, const void* from, unsigned long size) {
	u32 i = 0;
	for (; i + 16 <= size; i += 16) *(Bytes16*)(to + i) = *(Bytes16*)(from + i);
	for (; i < size; i++) *(u8*)(to + i) = *(u8*)(from + i);
	return to;
}

void* memmove(void* to, const void* from, unsigned long size) {
	if (to <= from) return memcpy(to, from, size);
	while (size--) *(u8*)(to + size) = *(u8*)(from + size);
	return to;
}

void* memset(void* to, int value, unsigned long size) {
	u32 i = 0;
	for (; i + 16 <= size; i += 16) *(Bytes16*)(to + i) = (Bytes16){} + (u8)value;
	for (; i < size; i++) *(u8*)(to + i) = value;
	return to;
}

unsigned __int128 __multi3(unsigned __int128 x, unsigned __int128 y) {
	u64 a = x, b = y, low = (a & ~0u) * (b & ~0u);
	u64 middle = (a >> 32) * (b & ~0u) + (low >> 32), other = (a & ~0u) * (b >> 32) + (middle & ~0u);
	u64 high = (a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32) + (u64)(x >> 64) * b + (u64)(y >> 64) * a;
	return (unsigned __int128)high << 64 | a * b;
}
`

var wasmIntrinsics = map[string]string{
	"simt.Abs": "return __builtin_elementwise_abs($0);", "simt.Floor": "return __builtin_elementwise_floor($0);",
	"simt.Ceil": "return __builtin_elementwise_ceil($0);", "simt.Trunc": "return __builtin_elementwise_trunc($0);",
	"simt.RoundToEven": "return __builtin_elementwise_rint($0);", "simt.Sqrt": "return __builtin_elementwise_sqrt($0);",

	"bits.Len32": "return 32 - __builtin_clzg($0, 32);", "bits.Len64": "return 64 - __builtin_clzg($0, 64);",
	"bits.TrailingZeros32": "return __builtin_ctzg($0, 32);", "bits.TrailingZeros64": "return __builtin_ctzg($0, 64);",
	"bits.OnesCount32": "return __builtin_popcountg($0);", "bits.OnesCount64": "return __builtin_popcountg($0);",
	"bits.RotateLeft32": "return __builtin_rotateleft32($0, $1);", "bits.RotateLeft64": "return __builtin_rotateleft64($0, $1);",

	// The Taylor series of the fraction, scaled by the nearest whole power.
	"simt.FastExp2": `f64 x = $0 < -200 ? -200 : $0 > 200 ? 200 : $0, whole = __builtin_rint(x), r = (x - whole) * 0.6931471805599453;
	f64 sum = 1 + r * (1 + r * (1. / 2 + r * (1. / 6 + r * (1. / 24 + r * (1. / 120 + r * (1. / 720 + r * (1. / 5040)))))));
	return sum * __builtin_bit_cast(f64, (u64)((i32)whole + 1023) << 52);`,
	// The exponent, and the series of 2 atanh for a mantissa between the roots of 1/2 and 2.
	"simt.FastLog2": `if (!($0 > 0 && $0 < __builtin_inff())) return $0 == 0 ? -__builtin_inff() : $0 < 0 ? __builtin_nanf("") : $0;
	i64 bits = __builtin_bit_cast(i64, (f64)$0), exponent = (bits - 0x3fe6a09e667f3bcdll) >> 52;
	f64 m = __builtin_bit_cast(f64, bits - exponent * (1ll << 52)), s = (m - 1) / (m + 1), q = s * s;
	return exponent + 2.8853900817779268 * s * (1 + q * (1. / 3 + q * (1. / 5 + q * (1. / 7 + q * (1. / 9)))));`,
}

func (c *wasm) intrinsic(f *ir.Func) (body, guard string) {
	return c.expand(wasmIntrinsics[f.Intrinsic], f), ""
}
