package host

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// sumRoundings is far below the length of the sums tested, so only a blocked sum passes.
const sumRoundings = 8

func checkReduce(t *testing.T, random *rand.Rand, op arith.Reduction, src *View, axes layout.AxisSet) {
	t.Helper()
	kept, reduced := src.Split(axes)
	dst := randomView(random, src.Type, kept.Shape(), false)
	Reduce(op, dst, src, axes)

	combine := [...]arith.Binary{arith.Add, arith.Add, arith.Maximum, arith.Minimum}[op]
	rounded := src.Type.IsFloat() && combine == arith.Add
	exact, sums := make([]uint64, kept.Count()), make([]exactSum, kept.Count())
	for i := range exact {
		group := View{Data: src.Data, Type: src.Type, Layout: reduced}
		group.Offset = kept.Position(i)
		for j, bits := range group.bits() {
			switch {
			case rounded:
				sums[i].addProduct(toFloat(src.Type, bits), 1)
			case j == 0:
				exact[i] = bits
			default:
				exact[i] = referenceBinary(combine, src.Type, exact[i], bits)
			}
		}
		if n := float64(reduced.Count()); op == arith.Mean {
			sums[i] = exactSum{sums[i].high / n, sums[i].low / n, sums[i].magnitude / n}
		}
	}
	if what := fmt.Sprintf("op %d over axes %b of %s", op, axes, src.describe()); rounded {
		checkSums(t, dst, sums, sumRoundings, what)
	} else {
		checkExact(t, dst, exact, what)
	}
}

func TestReduceRandomLayouts(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		for range rounds(1000) {
			op, typ := arith.Reduction(random.IntN(4)), pick(random, floatHeavyTypes...)
			if op == arith.Mean {
				typ = pick(random, floatTypes...)
			} else if op != arith.Sum && random.IntN(10) == 0 {
				typ = dtype.Bool
			}
			src := randomView(random, typ, randomShape(random, pick(random, 100, 2000, 30000)), op >= arith.Max || !typ.IsFloat())
			src.setEach(ordinary(random, typ))
			if op >= arith.Max {
				storeBits(src.Data, typ.Size(), src.Position(random.IntN(src.Count())), fromFloat(typ, pick(random, math.NaN(), math.Inf(1), -7)))
			}
			checkReduce(t, random, op, src, layout.AxisSet(random.IntN(1<<src.Rank)))
		}
	})
}

func TestReduceOnAnyNumberOfCores(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		for _, shape := range [][]int{{70, 4100}, {100003, 3}, {3, 270001}} {
			src := denseView(dtype.Float32, shape...).setEach(ordinary(random, dtype.Float32))
			for axes := layout.AxisSet(1); axes < 4; axes++ {
				checkReduce(t, random, arith.Sum, src, axes)
				kept, _ := src.Split(axes)
				one, many := denseView(src.Type, kept.Shape()...), denseView(src.Type, kept.Shape()...)
				withCores(1, func() { Reduce(arith.Sum, one, src, axes) })
				withCores(5, func() { Reduce(arith.Sum, many, src, axes) })
				if !bytes.Equal(one.Data, many.Data) {
					t.Errorf("the sum over axes %b of %v depends on the cores", axes, shape)
				}
			}
		}
	})
}

func TestLongSumsKeepTheirAccuracy(t *testing.T) {
	const n = 33_000_000 // a running float32 total of ones stops at 2²⁴
	eachSet(t, func(t *testing.T, _ *rand.Rand) {
		for _, value := range []float64{1, float64(float32(0.1))} {
			src := denseView(dtype.Float32, 1, 5000).setEach(func() uint64 { return fromFloat(dtype.Float32, value) })
			src.Dims[0], src.Strides[0] = n/5000, 0
			dst := denseView(dtype.Float32)
			Reduce(arith.Sum, dst, src, 3)
			if got, want := dst.floats()[0], n*value; math.Abs(got-want) > 1e-5*want || value == 1 && got != want {
				t.Errorf("the sum is %g, want %g", got, want)
			}
		}
	})
}

func TestReduceOfNothingAndOfNegativeZeros(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, typ := range floatTypes {
		zeros := denseView(typ, 2, 40).setEach(func() uint64 { return fromFloat(typ, math.Copysign(0, -1)) })
		for _, c := range []struct {
			op   arith.Reduction
			src  *View
			want float64
		}{
			{arith.Sum, denseView(typ, 2, 0), 0},
			{arith.Mean, denseView(typ, 2, 0), math.NaN()},
			{arith.Sum, zeros, 0},
			{arith.Max, zeros, math.Copysign(0, -1)},
		} {
			dst, want := randomView(random, typ, []int{2}, false), fromFloat(typ, c.want)
			Reduce(c.op, dst, c.src, 2)
			checkExact(t, dst, []uint64{want, want}, fmt.Sprintf("op %d of %s", c.op, c.src.describe()))
		}
	}
}
