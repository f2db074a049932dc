package simd

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/kernels/simt"
)

func combine[T float](op arith.Binary, a, b T) T {
	x, y := float64(a), float64(b)
	return T([...]float64{x + y, x - y, x * y, x / y, max(x, y), min(x, y)}[op])
}

func TestBinary(t *testing.T) { eachFloat(t, testBinary, testBinary) }

func testBinary[T float](t *testing.T, ops *Ops[T]) {
	random := newRandom()
	for op := arith.Add; op <= arith.Minimum; op++ {
		for n := range 70 {
			for form := range 10 {
				dst, got := guarded(random, n, awkward[T])
				a, _ := guarded(random, []int{n, 1, n, 1, n}[form/2], awkward[T])
				b, _ := guarded(random, []int{n, n, 1, 1, n}[form/2], awkward[T])
				if form/2 == 4 {
					a = dst
				}
				values, want := expectation(dst, got)
				for i := range values {
					values[i] = combine(op, a[i%len(a)], b[i%len(b)])
				}
				ops.Binary(op, dst, a, b, form%2 == 1)
				checkSame(t, got, want, "op", op, "length", n, "form", form)
			}
		}
	}
}

func TestFold(t *testing.T) { eachFloat(t, testFold, testFold) }

func testFold[T float](t *testing.T, ops *Ops[T]) {
	random, negativeZero := newRandom(), math.Copysign(0, -1)
	check := func(op arith.Binary, src []T) {
		want := src[0]
		for _, x := range src[1:] {
			want = combine(op, want, x)
		}
		if got := ops.Fold(op, src); !same(got, want) {
			t.Fatalf("op %d of %v is %v, want %v", op, src, got, want)
		}
	}
	for _, op := range []arith.Binary{arith.Add, arith.Maximum, arith.Minimum} {
		for n := 1; n <= 18*ops.Lanes(); n++ {
			src, _ := guarded(random, n, smallInteger[T])
			check(op, src)
		}
		long, _ := guarded(random, (9*foldRun+3)*ops.Lanes()+1, smallInteger[T])
		check(op, long)
		// One odd value must decide the result from every position.
		for _, pair := range [][2]float64{{1, math.NaN()}, {-3, 5}, {5, -3}, {1, math.Inf(-1)}, {negativeZero, 0}, {0, negativeZero}} {
			src, _ := guarded(random, 10*ops.Lanes()+3, func(*rand.Rand) T { return T(pair[0]) })
			for i := range src {
				src[i] = T(pair[1])
				check(op, src)
				src[i] = T(pair[0])
			}
		}
	}
}

func (f *Narrow) encode(x float32) uint16 {
	if f.isBFloat16 {
		return uint16(simt.ToBFloat16(x))
	}
	return uint16(simt.ToFloat16(x))
}

func TestNarrowOnEveryValueAndTie(t *testing.T) {
	eachNarrow(t, func(t *testing.T, f *Narrow) {
		every, wide := make([]uint16, 1<<16), make([]float32, 1<<16)
		for i := range every {
			every[i] = uint16(i)
		}
		f.Widen(wide, every)
		inputs := []float32{65520, math.Float32frombits(0x7f7f8000), math.Float32frombits(0x7f800001), math.Float32frombits(0xffffffff)}
		for bits, x := range wide {
			if want := f.decode(uint16(bits)); !same(x, want) {
				t.Fatalf("%#x widens to %g, want %g", bits, x, want)
			}
			tie := math.Float32bits(float32((float64(x) + float64(f.decode(uint16(bits+1)))) / 2))
			inputs = append(inputs, x, math.Float32frombits(tie-1), math.Float32frombits(tie), math.Float32frombits(tie+1))
		}
		rounded := make([]uint16, len(inputs))
		f.Round(rounded, inputs)
		for i, x := range inputs {
			if want := f.encode(x); !same(f.decode(rounded[i]), f.decode(want)) {
				t.Fatalf("%g rounds to %#x, want %#x", x, rounded[i], want)
			}
		}
	})
}

func TestNarrowAtEveryLength(t *testing.T) {
	eachNarrow(t, func(t *testing.T, f *Narrow) {
		random := newRandom()
		for n := range 90 {
			src, _ := guarded(random, n, smallInteger[float32])
			narrow, gotNarrow := guarded(random, n, smallInteger[uint16])
			wide, gotWide := guarded(random, n, smallInteger[float32])
			narrowValues, wantNarrow := expectation(narrow, gotNarrow)
			wideValues, wantWide := expectation(wide, gotWide)
			for i, x := range src {
				narrowValues[i], wideValues[i] = f.encode(x), x
			}
			f.Round(narrow, src)
			checkSame(t, gotNarrow, wantNarrow, "Round", n)
			f.Widen(wide, narrow)
			checkSame(t, gotWide, wantWide, "Widen", n)
		}
	})
}
