package conformance

import (
	"fmt"
	"math"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
)

type poolFunc func(ml.Ops, *gpu.Tensor, []int, ml.PoolOptions) (*gpu.Tensor, error)

func init() {
	for name, pool := range map[string]poolFunc{"max_pool": ml.Ops.MaxPool, "avg_pool": ml.Ops.AvgPool} {
		vectorOp(name, func(c call) (*gpu.Tensor, error) {
			options := ml.PoolOptions{Stride: attr[[]int](c, "stride"), Padding: attr[[]int](c, "padding")}
			return pool(c.s.ML(), c.in[0], attr[[]int](c, "kernel"), options)
		})
	}
}

// checkPools checks every pooling that the type has.
func (r *rig) checkPools(t gpu.DType, batch, channels int, w windowCase) {
	r.Helper()
	x, shape := r.randomArray(t, append([]int{batch, channels}, w.sizes...)...), append([]int{batch, channels}, w.stops()...)
	if t.IsFloat() && len(x.bits) > 0 {
		x.bits[r.random.IntN(len(x.bits))] = fromFloat(t, math.NaN())
	}
	windows, stops, elements, taps := make([][]uint64, count(shape)), count(w.stops()), count(w.sizes), float64(count(w.kernel))
	w.each(func(stop, _, element int) {
		for plane := range batch * channels {
			windows[plane*stops+stop] = append(windows[plane*stops+stop], x.bits[plane*elements+element])
		}
	})
	options := ml.PoolOptions{Stride: w.stride, Padding: w.padding, Dilation: w.dilation}
	check := func(name string, pool poolFunc, within tolerance, fold func(window []uint64) uint64) {
		r.Helper()
		want := array{t, shape, nil}
		for _, window := range windows {
			want.bits = append(want.bits, fold(window))
		}
		r.expect(fmt.Sprintf("%s %+v", name, w), r.must(pool(r.s.ML(), r.view(x), w.kernel, options)), want, within)
	}
	check("MaxPool", ml.Ops.MaxPool, exact, func(window []uint64) uint64 { return windowExtreme(t, window, 1) })
	check("MinPool", ml.Ops.MinPool, exact, func(window []uint64) uint64 { return windowExtreme(t, window, -1) })
	check("SumPool", ml.Ops.SumPool, rounding(t, 2*taps), func(window []uint64) uint64 { return windowSum(t, window, 1) })
	if t.IsFloat() {
		check("AvgPool", ml.Ops.AvgPool, rounding(t, 2), func(window []uint64) uint64 { return windowSum(t, window, taps) })
		options.ExcludePadding = true
		check("AvgPool without padding", ml.Ops.AvgPool, rounding(t, 2), func(window []uint64) uint64 { return windowSum(t, window, float64(len(window))) })
	}
}

// windowExtreme returns the maximum for a sign of 1, and the minimum for -1.
func windowExtreme(t gpu.DType, window []uint64, sign int) uint64 {
	best := fromFloat(t, math.Inf(-sign))
	for _, bits := range window {
		x := toFloat(t, bits)
		beats := math.IsNaN(x) || float64(sign)*x > float64(sign)*toFloat(t, best)
		switch {
		case t == gpu.Uint64:
			beats = bits > best == (sign > 0)
		case t.IsInteger():
			beats = t.DecodeInt64(bits) > t.DecodeInt64(best) == (sign > 0)
		}
		if beats {
			best = bits
		}
	}
	return best
}

func windowSum(t gpu.DType, window []uint64, divisor float64) uint64 {
	float, integer := 0.0, uint64(0)
	for _, bits := range window {
		float, integer = float+toFloat(t, bits), integer+bits
	}
	if t.IsFloat() {
		return fromFloat(t, float/divisor)
	}
	return t.EncodeInt64(int64(integer))
}

func (suite) PoolsOnRandomViews(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(numberTypes...) {
			r.run(elementType.String(), func(r *rig) {
				for range r.rounds(12) {
					r.checkPools(elementType, 1+r.random.IntN(3), 1+r.random.IntN(9), r.randomWindow(300, 0.5))
				}
				r.checkPools(elementType, 0, 2, evenWindow(2, 2, 0, 4))
				r.checkPools(elementType, 2, 3, evenWindow(17, 3, 0, 20, 24)) // as a reduction
				r.checkPools(elementType, 2, 2, evenWindow(25, 9, 2, 23, 31)) // several runs of taps
				// One window holds padding alone.
				r.checkPools(elementType, 1, 2, windowCase{[]int{2}, []int{2}, []int{1}, []int{1}, []int{3}})
			})
		}
	})
}

func (suite) PoolsStepByTheirKernelAndSkipFarPadding(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		line := func(n int, element func(i float64) float64) array {
			return buildFloats(gpu.Float32, []int{1, 1, n}, func(index []int) float64 { return element(float64(index[2])) })
		}
		ramp := func(n int) *gpu.Tensor { return r.upload(line(n, func(i float64) float64 { return i })) }
		got := r.must(r.s.ML().MaxPool(ramp(30002), []int{3}, ml.PoolOptions{}))
		r.expect("the last of each three", got, line(10000, func(i float64) float64 { return 3*i + 2 }), exact)
		got = r.must(r.s.ML().SumPool(ramp(5), []int{1<<41 + 1}, ml.PoolOptions{Stride: []int{1}, Padding: []int{1 << 40}}))
		r.expect("a window that always holds everything", got, line(5, func(float64) float64 { return 10 }), exact)
	})
}

func (suite) PoolsRefuseBadArguments(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		zeros := func(shape ...int) *gpu.Tensor { return r.must(r.ops.Zeros(gpu.Float32, shape...)) }
		x, two := zeros(1, 2, 4, 4), []int{2}
		for _, c := range []struct {
			x       *gpu.Tensor
			kernel  []int
			options ml.PoolOptions
			want    error
		}{
			{nil, two, ml.PoolOptions{}, gpu.ErrInvalidArgument},
			{zeros(4, 4), two, ml.PoolOptions{}, gpu.ErrInvalidShape},
			{zeros(1, 1, 0), two, ml.PoolOptions{Padding: []int{1}}, gpu.ErrInvalidShape},
			{x, nil, ml.PoolOptions{}, gpu.ErrInvalidArgument},
			{x, []int{2, 2, 2}, ml.PoolOptions{}, gpu.ErrInvalidArgument},
			{x, []int{5}, ml.PoolOptions{}, gpu.ErrInvalidShape},
			{x, []int{math.MaxInt}, ml.PoolOptions{}, gpu.ErrInvalidArgument},
			{x, []int{1 << 41}, ml.PoolOptions{Padding: []int{1 << 40}}, gpu.ErrInvalidShape},
			{x, two, ml.PoolOptions{Stride: []int{0}}, gpu.ErrInvalidArgument},
			{x, two, ml.PoolOptions{Padding: two}, gpu.ErrInvalidArgument},
		} {
			r.fails(errOf(r.s.ML().MaxPool(c.x, c.kernel, c.options)), "MaxPool", c.want)
		}
		r.fails(errOf(r.s.ML().AvgPool(r.must(r.ops.Zeros(gpu.Int32, 1, 1, 4)), two, ml.PoolOptions{})), "AvgPool", gpu.ErrInvalidArgument, "int32")
	})
}
