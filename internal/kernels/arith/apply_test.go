package arith_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/arith"
)

// expect compares as text, which tells the zeros apart and no NaN from another.
func expect[V arith.Value](t *testing.T, op arith.Binary, x, y, want V) {
	t.Helper()
	got, quad := arith.Apply(op, x, y), arith.ApplyQuad(op, [4]V{x, x, x, x}, [4]V{y, y, y, y})
	if fmt.Sprint(got, quad) != fmt.Sprint(want, [4]V{want, want, want, want}) {
		t.Errorf("operation %d on the %T %v and %v gives %v and %v, want %v", op, x, x, y, got, quad, want)
	}
}

func TestApply(t *testing.T) {
	expect[int64](t, arith.Add, math.MaxInt64, 1, math.MinInt64)
	expect[uint64](t, arith.Sub, 1, 2, math.MaxUint64)
	expect[int64](t, arith.Mul, 1<<62+3, -4, -12)
	expect[int64](t, arith.Div, -7, 2, -3)
	expect[int64](t, arith.Div, math.MinInt64, -1, math.MinInt64)
	expect[int64](t, arith.Div, 7, 0, 0)
	expect[uint64](t, arith.Div, 7, 0, 0)
	expect[uint64](t, arith.Maximum, 1<<63, 1, 1<<63)
	expect[int64](t, arith.Minimum, -1, 1, -1)
	expect(t, arith.Div, -1, 0, math.Inf(-1))
	expect(t, arith.Div, 0, 0, float32(math.NaN()))
	for _, op := range []arith.Binary{arith.Maximum, arith.Minimum} {
		expect(t, op, math.NaN(), 1, math.NaN())
		expect(t, op, 1, math.NaN(), math.NaN())
	}
}

func expectIdentities[V arith.Value](t *testing.T, extremes ...V) {
	t.Helper()
	for _, r := range []arith.Reduction{arith.Sum, arith.Mean, arith.Max, arith.Min} {
		for _, x := range extremes {
			expect(t, r.Combiner(), arith.Identity[V](r), x, x)
		}
	}
}

func TestIdentityChangesNoValue(t *testing.T) {
	expectIdentities[int64](t, math.MinInt64, 0, math.MaxInt64)
	expectIdentities[uint64](t, 0, math.MaxUint64)
	expectIdentities(t, float32(math.Inf(-1)), 1.5, float32(math.Inf(1)))
	expectIdentities(t, math.Inf(-1), 1.5, math.Inf(1))
}
