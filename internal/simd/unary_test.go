package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/arith"
)

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// logarithm is math.Log, whose assembly mistakes subnormal numbers.
func logarithm(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
}

var unaryReferences = map[arith.Unary]func(float64) float64{
	arith.Exp: math.Exp, arith.Tanh: math.Tanh, arith.Sigmoid: logistic, arith.Abs: math.Abs, arith.Sqrt: math.Sqrt,
	arith.SiLU:     func(x float64) float64 { return x * logistic(x) },
	arith.GELU:     func(x float64) float64 { return x * (math.Erfc(-x/math.Sqrt2) / 2) },
	arith.GELUTanh: func(x float64) float64 { return x * logistic(math.Sqrt(8/math.Pi)*(x+0.044715*x*x*x)) },
	arith.Log:      logarithm,
	arith.ReLU:     func(x float64) float64 { return max(x, 0) },
	arith.Neg:      func(x float64) float64 { return -x },
	arith.Square:   func(x float64) float64 { return x * x },
	arith.Recip:    func(x float64) float64 { return 1 / x },
	arith.Rsqrt:    func(x float64) float64 { return 1 / math.Sqrt(x) },
}

func wideRanging[T float](random *rand.Rand) T {
	return awkward[T](random) * []T{1, 1, 3, 40, 1e-3}[random.IntN(5)]
}

// near allows some units in the last place of want, and tiny besides.
func near[T float](got T, want, units, tiny float64) bool {
	unit := 0x1p-52
	if sizeOf[T]() == 4 {
		unit = 0x1p-23
	}
	return same(got, T(want)) || !math.IsInf(want, 0) && math.Abs(float64(got)-want) <= units*unit*math.Abs(want)+tiny
}

func TestUnary(t *testing.T) { eachFloat(t, testUnary[float32], testUnary[float64]) }

func testUnary[T float](t *testing.T, o *Ops[T]) {
	random := newRandom()
	for op, reference := range unaryReferences {
		for n := range 120 {
			src, _ := guarded(random, n, wideRanging[T])
			dst, buffer := guarded(random, n, smallInteger[T])
			want, wantBuffer := expectation(dst, buffer)
			Unary(o, op, dst, src)
			for i, x := range src {
				units, tiny := 3.0, 0x1p-149
				switch op {
				case arith.GELU, arith.GELUTanh: // the tail magnifies the rounding of its exponent
					units, tiny = 5+2*min(float64(x*x), 2000), 0x1p-119
				case arith.Sigmoid, arith.SiLU:
					tiny = 0x1p-119
				}
				if exact := reference(float64(x)); !near(dst[i], exact, units, tiny) {
					t.Fatalf("operation %d of %v is %v, want %v", op, x, dst[i], exact)
				}
				want[i] = x
				Unary(o, op, want[i:i+1], want[i:i+1])
			}
			checkSame(t, buffer, wantBuffer, "alone and in place", op, n)
		}
	}
}

var rowLengths = []int{0, 1, 3, 4, 7, 8, 15, 16, 17, 47, 48, 49, 64, 127, 129, 1000, 4096, 4097, 20001}

func normal[T float](random *rand.Rand) T { return T(random.NormFloat64()) }

func TestExpSum(t *testing.T) { eachFloat(t, testExpSum[float32], testExpSum[float64]) }

func testExpSum[T float](t *testing.T, o *Ops[T]) {
	random := newRandom()
	for _, n := range rowLengths {
		src, _ := guarded(random, n, normal[T])
		if n > 1 {
			src[random.IntN(n)] = T(math.Inf(-1))
		}
		dst, buffer := guarded(random, n, smallInteger[T])
		want, wantBuffer := expectation(dst, buffer)
		got, sum := ExpSum(o, dst, src, 2.5), 0.0
		for i, x := range src {
			exact := math.Exp(float64(x - 2.5))
			if sum += exact; !near(dst[i], exact, 2, 0) {
				t.Fatalf("e**(%v - 2.5) is %v, want %v", x, dst[i], exact)
			}
		}
		if !near(got, sum, 4+math.Sqrt(float64(n)), 0) {
			t.Errorf("the sum of %d is %v, want %v", n, got, sum)
		}
		copy(want, dst)
		checkSame(t, buffer, wantBuffer, n)
	}
}

func TestNormalize(t *testing.T) { eachFloat(t, testNormalize[float32], testNormalize[float64]) }

func testNormalize[T float](t *testing.T, o *Ops[T]) {
	random := newRandom()
	for _, n := range rowLengths {
		for variant := range 4 {
			values, buffer := guarded(random, n, smallInteger[T])
			want, wantBuffer := expectation(values, buffer)
			var gain, bias []T
			if variant&1 != 0 {
				gain, _ = guarded(random, n, smallInteger[T])
			}
			if variant&2 != 0 {
				bias, _ = guarded(random, n, smallInteger[T])
			}
			var distance T
			for i, x := range values {
				distance += (x - 3) * (x - 3)
				if want[i] = (x - 3) * 0.5; gain != nil {
					want[i] *= gain[i]
				}
				if bias != nil {
					want[i] += bias[i]
				}
			}
			if got := SquaredDistance(o, values, 3); got != distance {
				t.Errorf("the squared distance of %d is %v, want %v", n, got, distance)
			}
			room := make([]T, n+lineBytes)
			for offset := range lineBytes/sizeOf[T]() + 1 { // one of which is aligned
				Normalize(o, room[offset:][:n], values, 3, 0.5, gain, bias, Streaming[T]{Upcoming: &room[len(room)-1], BypassCache: true})
				checkSame(t, room[offset:][:n], want, n, variant, offset)
				if room[offset+n] != 0 {
					t.Fatalf("%d values at offset %d were overrun", n, offset)
				}
				clear(room)
			}
			Normalize(o, values, values, 3, 0.5, gain, bias, Streaming[T]{})
			checkSame(t, buffer, wantBuffer, n, variant)
		}
	}
}

func BenchmarkUnary(b *testing.B) {
	src, _ := guarded(newRandom(), 4096, normal[float32])
	dst, o := slices.Clone(src), &Supported()[0].Float32
	for name, op := range map[string]arith.Unary{"Exp": arith.Exp, "GELU": arith.GELU, "SiLU": arith.SiLU, "Log": arith.Log} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(8 * len(src)))
			for b.Loop() {
				Unary(o, op, dst, src)
			}
		})
	}
}
