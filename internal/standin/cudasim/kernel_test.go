package cudasim_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/cuda"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
)

const poisonWord = cudasim.Poison * 0x01010101

var oneGroup = [3]int{1, 1, 1}

func wantWords(t *testing.T, got []uint32, want func(i int) uint32) {
	t.Helper()
	for i, word := range got {
		if word != want(i) {
			t.Fatalf("word %d is %#x, want %#x", i, word, want(i))
		}
	}
}

func TestEveryThreadRunsOnce(t *testing.T) {
	p := kernel([3]int{5, 3, 4}, "", `
  unsigned group = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  unsigned i = ((group * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + t;
  out[i] += i + 1;`)
	got, err := run(t, cudasim.New(t), p, [3]int{2, 3, 4}, 60*24, 0)
	check(t, err)
	wantWords(t, got, func(i int) uint32 { return uint32(i + 1) })
}

func TestEntriesWithFewAndManyBuffers(t *testing.T) {
	for _, count := range []int{0, 9} {
		r := newRig(cudasim.New(t), 0)
		launch := &driver.Launch{Groups: oneGroup, Args: make([]byte, driver.MaxArgsSize)}
		launch.Args[driver.MaxArgsSize-1] = 7
		params, body := "", "if (args.bytes[2047] != 7) __trap();"
		for i := range count {
			launch.Buffers = append(launch.Buffers, r.part(i, 1))
			params += fmt.Sprintf("char* b%d, ", i)
			body += fmt.Sprintf("*b%d = %d;", i, i+1)
		}
		p := cudasim.WithSource(driver.Program{GroupSize: oneGroup, Writes: make([]bool, count), ArgsSize: driver.MaxArgsSize},
			`struct __align__(8) Args { char bytes[2048]; };
extern "C" __global__ void puregpu_kernel(`+params+"const __grid_constant__ Args args) {"+body+"}")
		check(t, errors.Join(r.stream.Launch(must(r.device.Load(p)), launch), r.stream.Download(r.host, 0, r.all), r.sync()))
		for i, got := range r.host.Bytes()[:count] {
			if int(got) != i+1 {
				t.Errorf("buffer %d of %d holds %d", i, count, got)
			}
		}
	}
}

const sharedDeclarations = `
__shared__ __align__(16) unsigned tile[100];
template <int n> __device__ __forceinline__ unsigned* scratch() { __shared__ unsigned s[n]; return s; }
__constant__ unsigned table[2] = {7, 9};`

func TestSharedMemory(t *testing.T) {
	p := kernel([3]int{100, 1, 1}, sharedDeclarations, `
  unsigned* s = choice % 3 == 0 ? tile : choice % 3 == 1 ? scratch<100>() : standin::dynamic_shared<unsigned>();
  out += blockIdx.x * 100;
  if (choice >= 3) { out[t] = s[t]; s[t] = 0; return; }
  s[t] = t + table[1];
  if (t >= 90) return;
#pragma unroll
  for (int round = 0; round < 3; round++) {
    __syncthreads();
    unsigned mirrored = s[89 - t];
    __syncthreads();
    s[t] = mirrored;
  }
  out[t] = s[t];`)
	p.DynamicSharedMemory = 400
	sim := cudasim.New(t)
	for choice, kind := range []string{"file scope", "function scope", "dynamic"} {
		t.Run(kind, func(t *testing.T) {
			got, err := run(t, sim, p, [3]int{3, 1, 1}, 300, byte(choice))
			check(t, err)
			wantWords(t, got, func(i int) uint32 {
				if i%100 >= 90 {
					return 0
				}
				return uint32(89 - i%100 + 9)
			})
			fresh, err := run(t, sim, p, [3]int{3, 1, 1}, 300, byte(choice+3))
			check(t, err)
			wantWords(t, fresh, func(int) uint32 { return poisonWord })
		})
	}
}

func TestMissingBarrierShows(t *testing.T) {
	p := kernel([3]int{64, 1, 1}, "", `
  __shared__ unsigned value;
  if (t == (choice ? 63 : 0)) value = 1;
  atomicMax(out, value);`)
	for choice := range byte(2) {
		got, err := run(t, cudasim.New(t), p, [3]int{2, 1, 1}, 1, choice)
		check(t, err)
		wantWords(t, got, func(int) uint32 { return poisonWord })
	}
}

func TestWarpOperations(t *testing.T) {
	const threads = 72 // The last warp has 8 lanes.
	lanes := func(i int) int { return min(32, threads-i/32*32) }
	ifPresent := func(source int) int {
		if source >= threads {
			return poisonWord
		}
		return source
	}
	cases := []struct {
		expression string
		want       func(i int) int
	}{
		{"__shfl_sync(~0u, t, 3)", func(i int) int { return i&^31 + 3 }},
		{"__shfl_sync(~0u, t, 9, 8)", func(i int) int { return i&^7 + 1 }},
		{"__shfl_xor_sync(~0u, t, 17)", func(i int) int { return ifPresent(i ^ 17) }},
		{"__shfl_xor_sync(~0u, t * 0x100000000ull, 1) >> 32", func(i int) int { return i ^ 1 }},
		{"__shfl_down_sync(~0u, t, 1, 4)", func(i int) int { return min(i+1, i|3) }},
		{"__shfl_up_sync(~0u, t, 1)", func(i int) int { return max(i-1, i&^31) }},
		{"__ballot_sync(~0u, t & 1)", func(i int) int { return 0xaaaaaaaa & (1<<lanes(i) - 1) }},
		{"t & 1 ? __shfl_sync(0xaaaaaaaa, t, 1) : __shfl_sync(0x55555555, t, 2)", func(i int) int { return i&^31 + 2 - i&1 }},
		{"__any_sync(~0u, t == 40) + 2 * __all_sync(~0u, t < 40)", func(i int) int { return []int{2, 1, 0}[i/32] }},
		{"(tile[t] = t, __syncwarp(), tile[t ^ 5])", func(i int) int { return i ^ 5 }},
		{"warpSum(t)", func(i int) int { return (2*(i&^31) + lanes(i) - 1) * lanes(i) / 2 }},
		{"(remember(t), __syncthreads(), remember(5))", func(i int) int { return i + 5 }},
	}
	body := "switch (choice) {\n"
	for i, c := range cases {
		body += fmt.Sprintf("case %d: out[blockIdx.x * %d + t] = %s; break;\n", i, threads, c.expression)
	}
	p := kernel([3]int{threads, 1, 1}, sharedDeclarations+`
struct Sum {
  unsigned value;
  static void resolve(Sum* const* lanes) {
    unsigned total = 0;
    for (int i = 0; i < 32; i++) total += lanes[i] ? lanes[i]->value : 0;
    for (int i = 0; i < 32; i++) if (lanes[i]) lanes[i]->value = total;
  }
};
__device__ __noinline__ unsigned warpSum(unsigned x) { Sum s = {x}; standin::warp_collective(~0u, s); return s.value; }
__device__ unsigned remember(unsigned x) { return standin::thread_storage<unsigned>() += x; }`, body+"}")
	sim := cudasim.New(t)
	for i, c := range cases {
		t.Run(c.expression, func(t *testing.T) {
			got, err := run(t, sim, p, [3]int{2, 1, 1}, 2*threads, byte(i))
			check(t, err)
			wantWords(t, got, func(i int) uint32 { return uint32(c.want(i % threads)) })
		})
	}
}

func TestIntrinsics(t *testing.T) {
	high, _ := bits.Mul64(0xfedcba9876543210, 0x123456789)
	cases := map[string]uint32{
		"__clz(0) + __clz(0x100)":                                32 + 23,
		"__clzll(0) + __clzll(1ll << 40)":                        64 + 23,
		"__popc(0xf0f) + __popcll(~0ull)":                        8 + 64,
		"__brev(0x12345678)":                                     bits.Reverse32(0x12345678),
		"__brevll(0x12345678) >> 32":                             bits.Reverse32(0x12345678),
		"__brevll(0x1234567800000000)":                           bits.Reverse32(0x12345678),
		"__umulhi(0xffffffff, 0xfffffffe)":                       0xfffffffd,
		"__umul64hi(0xfedcba9876543210, 0x123456789)":            uint32(high),
		"__funnelshift_l(0x11223344, 0x55667788, 40)":            0x66778811,
		"__funnelshift_r(0x11223344, 0x55667788, 8)":             0x88112233,
		"__byte_perm(0x33221100, 0x77665544, 0x5072)":            0x55007722,
		"__float_as_uint(fmaf(sqrtf(9), exp2f(2), log2f(8)))":    math.Float32bits(15),
		"__float_as_uint(rsqrtf(4) + expf(0) + logf(1))":         math.Float32bits(1.5),
		"int(floorf(-1.5f) * ceilf(1.5f) * truncf(fabsf(-3.9)))": 1<<32 - 12,
		"rintf(2.5f) + rint(3.5) + __uint_as_float(0x40400000)":  9,
		"__double_as_longlong(sqrt(4.0)) >> 32":                  0x40000000,
		"__longlong_as_double(0x4008000000000000)":               3,
		"alignof(uint2) * 100 + alignof(float4)":                 816,
		"(u = 5, s = atomicAdd(&u, 2), s * 10 + u)":              57,
		"(u = 5, atomicMin(&u, -1), atomicMax(&u, 7), u)":        7,
		"(s = 5, atomicMin(&s, -3), atomicMax(&s, -2), s)":       1<<32 - 2,
		"(u = 12, atomicAnd(&u, 6), atomicOr(&u, 5), u)":         5,
		"(u = 12, atomicXor(&u, 6), atomicExch(&u, 1))":          10,
		"(u = 1, atomicCAS(&u, 2, 3), atomicCAS(&u, 1, u+3), u)": 4,
		"(f = 1.5f, atomicAdd(&f, 2.5f), f)":                     4,
	}
	expressions := slices.Sorted(maps.Keys(cases))
	body := "unsigned u; int s; float f;\n"
	for i, expression := range expressions {
		body += fmt.Sprintf("out[%d] = %s;\n", i, expression)
	}
	got, err := run(t, cudasim.New(t), kernel(oneGroup, "", body), oneGroup, len(cases), 0)
	check(t, err)
	for i, expression := range expressions {
		if got[i] != cases[expression] {
			t.Errorf("%s is %#x, want %#x", expression, got[i], cases[expression])
		}
	}
}

func TestKernelFaults(t *testing.T) {
	cases := []struct {
		statement string
		code      int
		violation string
	}{
		{"out[10] = 1", 700, "a write out of bounds beside an allocation of 40 bytes"},
		{"out[-1] = 1", 700, "a write out of bounds"},
		{"out[0] = out[64]", 700, "an access out of bounds"},
		{"out[0] = *(volatile unsigned*)(0ull + t / 64)", 700, "an access out of bounds"},
		{"tile[t + 100] = 1", 700, "an array index out of range at kernel.cu:"},
		{"standin::dynamic_shared<int>()[t] = 1", 700, "an access out of bounds"},
		{"out[0] = recurse(out)", 700, "an access out of bounds"},
		{"*(uint4*)(out + 1) = make_uint4(1, 2, 3, 4)", 716, "a misaligned access at kernel.cu:"},
		{"{ uint2 v = *(uint2*)(out + 1); out[0] = v.x + v.y; }", 716, "misaligned"},
		{"if (t == 5) __syncthreads(); else __syncwarp()", 702, "deadlock"},
		{"__syncwarp(1)", 715, "leaves out its caller"},
		{"__syncthreads(); if (t == 40) __trap(); __syncthreads()", 719, "thread (40,0,0) of group (0,0,0): a trap"},
	}
	body := "switch (choice) {\n"
	for i, c := range cases {
		body += fmt.Sprintf("case %d: %s; break;\n", i, c.statement)
	}
	p := kernel([3]int{64, 1, 1}, sharedDeclarations+`
__device__ __noinline__ unsigned recurse(volatile unsigned* p) { volatile unsigned v[64] = {*p}; return *p ? 0 : recurse(v) + v[1]; }`,
		body+"}")
	for i, c := range cases {
		t.Run(c.statement, func(t *testing.T) {
			sim := cudasim.New(t)
			_, err := run(t, sim, p, oneGroup, 10, byte(i))
			if cause, ok := errors.AsType[*cuda.Error](err); !ok || cause.Code != c.code {
				t.Errorf("got %v, want error %d", err, c.code)
			}
			wantViolation(t, sim, c.violation)
		})
	}
}

func TestGoStillHandlesItsOwnFaults(t *testing.T) {
	_, err := run(t, cudasim.New(t), kernel(oneGroup, "", ""), oneGroup, 1, 0)
	check(t, err)
	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("a nil pointer did not panic")
		}
	}()
	pointers := make([]*int, 1)
	t.Log(*pointers[0])
}

func TestCompileErrorReachesTheCaller(t *testing.T) {
	device := must(cudasim.New(t).Driver().Open(0))
	_, err := device.Load(kernel(oneGroup, "", "undeclaredName();"))
	if !errors.Is(err, driver.ErrKernelFailed) || !strings.Contains(err.Error(), "undeclaredName") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkThreads(b *testing.B) {
	p := kernel([3]int{256, 1, 1}, "", "for (int i = 0; i < choice; i++) __syncthreads(); out[t] += 1;")
	sim := cudasim.New(b)
	for _, barriers := range []byte{0, 8} {
		b.Run(fmt.Sprint(barriers, "barriers"), func(b *testing.B) {
			must(run(b, sim, p, oneGroup, 256, barriers))
			for b.Loop() {
				must(run(b, sim, p, [3]int{1024, 1, 1}, 256, barriers))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*1024*256), "ns/thread")
		})
	}
}
