package host

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// floatBinary is exact after rounding: float64 has over twice the digits of every narrower type.
func floatBinary(op arith.Binary, x, y float64) float64 {
	return [...]float64{x + y, x - y, x * y, x / y, max(x, y), min(x, y)}[op]
}

func referenceBinary(op arith.Binary, t dtype.Type, a, b uint64) uint64 {
	if t.IsFloat() {
		return fromFloat(t, floatBinary(op, toFloat(t, a), toFloat(t, b)))
	}
	x, y := new(big.Int).SetUint64(a), new(big.Int).SetUint64(b)
	if t.IsSigned() {
		x.SetInt64(t.DecodeInt64(a))
		y.SetInt64(t.DecodeInt64(b))
	}
	switch {
	case op == arith.Add:
		x.Add(x, y)
	case op == arith.Sub:
		x.Sub(x, y)
	case op == arith.Mul:
		x.Mul(x, y)
	case op == arith.Div && y.Sign() != 0:
		x.Quo(x, y)
	case op == arith.Div, op == arith.Maximum && y.Cmp(x) > 0, op == arith.Minimum && y.Cmp(x) < 0:
		x = y
	}
	return t.EncodeInt64(int64(x.And(x, new(big.Int).SetUint64(math.MaxUint64)).Uint64()))
}

func checkBinary(t *testing.T, op arith.Binary, dst, a, b *View) {
	t.Helper()
	want := a.bits()
	for i, y := range b.bits() {
		want[i] = referenceBinary(op, dst.Type, want[i], y)
	}
	Binary(op, dst, a, b)
	checkExact(t, dst, want, fmt.Sprintf("op %d of %s and %s", op, a.describe(), b.describe()))
}

func TestBinaryRandomLayouts(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		for round := range rounds(1000) {
			shape, typ := randomShape(random, pick(random, 100, 1000, 10000)), pick(random, floatHeavyTypes...)
			if round%100 == 0 {
				shape = pick(random, []int{2*grainElements + 5}, []int{300, 301}, []int{30000, 3})
			}
			dst := randomView(random, typ, shape, false)
			a := pick(random, dst, randomView(random, typ, shape, true), randomView(random, typ, shape, true))
			b := pick(random, dst, randomView(random, typ, shape, true), randomView(random, typ, shape, true))
			checkBinary(t, arith.Binary(random.IntN(6)), dst, a.setEach(awkward(random, typ)), b.setEach(awkward(random, typ)))
		}
	})
}

func TestBinaryBeyondTheCache(t *testing.T) {
	const rows, cols = uncachedBytes/4/1031 + 1, 1031
	a, row := denseView(dtype.Float32, rows, cols), denseView(dtype.Float32, rows, cols)
	row.Strides[0] = 0
	for i := range rows * cols {
		elements[float32](a.Data)[i], elements[float32](row.Data)[i] = float32(i), float32(2*i)
	}
	eachSet(t, func(t *testing.T, _ *rand.Rand) {
		dst := denseView(dtype.Float32, rows, cols)
		Binary(arith.Sub, dst, a, row)
		for i, got := range elements[float32](dst.Data) {
			if want := float32(i - 2*(i%cols)); got != want {
				t.Fatalf("element %d is %g, want %g", i, got, want)
			}
		}
	})
}

func TestSmallBinaryDoesNotAllocate(t *testing.T) {
	dst, a, row := denseView(dtype.Float32, 8, 128), denseView(dtype.Float32, 8, 128), denseView(dtype.Float32, 8, 128)
	row.Strides[0] = 0
	if n := testing.AllocsPerRun(100, func() {
		dst, a, row := *dst, *a, *row // views on the stack must stay there
		Binary(arith.Add, &dst, &a, &a)
		Binary(arith.Add, &dst, &a, &row)
		Copy(&dst, &row)
	}); n != 0 {
		t.Errorf("%v allocations, want none", n)
	}
}
