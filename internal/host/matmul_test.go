package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/puregpu/puregpu/kernels/dtype"
)

func mustMatMul(t testing.TB, dst, a, b *View) {
	if err := MatMul(t.Context(), dst, a, b); err != nil {
		t.Fatal(err)
	}
}

func checkMatMul(t *testing.T, dst, a, b *View) {
	t.Helper()
	mustMatMul(t, dst, a, b)
	m, n, k := dst.Dims[dst.Rank-2], dst.Dims[dst.Rank-1], a.Dims[a.Rank-1]
	what := fmt.Sprintf("%s times %s", a.describe(), b.describe())
	starts := func(i int) (row, col int) { return i / n * k, (i/n/m*n + i%n) * k }
	if !dst.Type.IsFloat() {
		want, rows, cols := make([]uint64, dst.Count()), a.bits(), transposed(b).bits()
		for i := range want {
			row, col := starts(i)
			for p := range k {
				want[i] += rows[row+p] * cols[col+p]
			}
			want[i] = dst.Type.EncodeInt64(int64(want[i]))
		}
		checkExact(t, dst, want, what)
		return
	}
	want, rows, cols := make([]exactSum, dst.Count()), a.floats(), transposed(b).floats()
	for i := range want {
		row, col := starts(i)
		for p := range k {
			want[i].addProduct(rows[row+p], cols[col+p])
		}
	}
	// The worst case for any order of summation is k roundings; long sums must do far better.
	checkSums(t, dst, want, float64(min(k, 256)), what)
}

func TestMatMulRandomLayouts(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		for range rounds(1200) {
			batch := pick(random, nil, nil, nil, []int{1}, []int{3}, []int{2, 3}, []int{2, 1, 1, 2, 1, 2})
			var sizes [3]int
			budget := pick(random, 200, 20000, 400000) >> len(batch)
			for _, i := range random.Perm(3) {
				sizes[i] = nearEdge(random, min(max(budget, 1), 9000))
				budget /= sizes[i]
			}
			m, n, k, typ := sizes[0], sizes[1], sizes[2]*min(random.IntN(50), 1), pick(random, floatHeavyTypes...)
			view := func(rows, cols int, mayRepeat bool) *View {
				return randomView(random, typ, slices.Concat(batch, []int{rows, cols}), mayRepeat)
			}
			checkMatMul(t, view(m, n, false), view(m, k, true).setEach(ordinary(random, typ)), view(k, n, true).setEach(ordinary(random, typ)))
		}
	})
}

// TestMatMulOnAnyNumberOfCores has a shape for each way of cutting up the work.
func TestMatMulOnAnyNumberOfCores(t *testing.T) {
	shapes := []struct{ batch, m, n, k int }{
		{1, 131, 275, 70}, {1, maxBlockRows + 7, 17, slabDepth + 9}, {2, 13, 18, 5000}, {1, 1, 1, 270000},
		{1, 1, 4200, 130}, {1, 3, 70, 4000}, {1, 2100, 2, 130}, {700, 5, 8, 7}, {2000, 3, 3, 3},
	}
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		for _, s := range shapes {
			for _, typ := range []dtype.Type{dtype.Float32, pick(random, dtype.Float16, dtype.BFloat16, dtype.Float64, dtype.Int8)} {
				a := denseView(typ, s.batch, s.m, s.k).setEach(ordinary(random, typ))
				b := denseView(typ, s.batch, s.k, s.n).setEach(ordinary(random, typ))
				if typ != dtype.Float32 {
					b = transposed(denseView(typ, s.batch, s.n, s.k).setEach(ordinary(random, typ)))
				}
				one, many := denseView(typ, s.batch, s.m, s.n), denseView(typ, s.batch, s.m, s.n)
				withCores(1, func() { mustMatMul(t, one, a, b) })
				withCores(7, func() { mustMatMul(t, many, a, b) })
				if !bytes.Equal(one.Data, many.Data) {
					t.Errorf("%s product %+v depends on the cores", typ, s)
				}
				checkMatMul(t, one, a, b)
			}
		}
	})
}

func TestMatMulSharesOneRightOperand(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		for _, m := range []int{1, 7} {
			a := denseView(dtype.Float32, 2, 5, m, 33).setEach(ordinary(random, dtype.Float32))
			b := denseView(dtype.Float32, 2, 5, 33, 20).setEach(ordinary(random, dtype.Float32))
			b.Strides[1] = 0
			checkMatMul(t, denseView(dtype.Float32, 2, 5, m, 20), a, b)
		}
	})
}

// Equal terms all round the same way, which is the worst case for a running total.
func TestMatMulSumsLongRunsInBlocks(t *testing.T) {
	const k = 30000
	tenth := func() uint64 { return fromFloat(dtype.Float32, 0.1) }
	eachSet(t, func(t *testing.T, _ *rand.Rand) {
		for _, m := range []int{1, 2, 5} {
			a := denseView(dtype.Float32, m, k).setEach(tenth)
			for _, b := range []*View{denseView(dtype.Float32, k, 9), transposed(denseView(dtype.Float32, 9, k))} {
				checkMatMul(t, denseView(dtype.Float32, m, 9), a, b.setEach(tenth))
			}
		}
	})
}

func TestMatMulKeepsInfinityAndNaNInTheirPlace(t *testing.T) {
	one := func() uint64 { return fromFloat(dtype.Float32, 1) }
	eachSet(t, func(t *testing.T, _ *rand.Rand) {
		for _, m := range []int{2, 13} {
			const n, k = 70, 300
			dst, a, b := denseView(dtype.Float32, m, n), denseView(dtype.Float32, m, k).setEach(one), denseView(dtype.Float32, k, n).setEach(one)
			elements[float32](a.Data)[0], elements[float32](b.Data)[n-1] = 0, float32(math.Inf(1))
			mustMatMul(t, dst, a, b)
			want := make([]uint64, m*n)
			for i := range want {
				first := float64(elements[float32](a.Data)[i/n*k]) * float64(elements[float32](b.Data)[i%n])
				want[i] = fromFloat(dtype.Float32, first+k-1)
			}
			checkExact(t, dst, want, "a product with one infinity")
		}
	})
}

func TestMatMulStopsWhenItsContextEnds(t *testing.T) {
	// Repeating one element gives a product that would run for hours, in no memory.
	a, dst := denseView(dtype.Float32, 1, 1), denseView(dtype.Float32, 512, 512)
	a.Dims[0], a.Dims[1], a.Strides = 512, 1<<34, [8]int{}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if err := MatMul(ctx, dst, a, transposed(a)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
}
