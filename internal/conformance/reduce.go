package conformance

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
)

type reduction struct {
	name    string
	run     func(o gpu.TensorOps, t *gpu.Tensor, axes ...int) (*gpu.Tensor, error)
	float   func(values []float64) float64
	integer func(x, y int64, unsigned bool) int64
}

func sumOf(values []float64) (sum float64) {
	if len(values) > 8 {
		return sumOf(values[:len(values)/2]) + sumOf(values[len(values)/2:])
	}
	for _, x := range values {
		sum += x
	}
	return sum
}

func less(x, y int64, unsigned bool) bool {
	return unsigned && uint64(x) < uint64(y) || !unsigned && x < y
}

var reductions = []reduction{
	{"sum", gpu.TensorOps.Sum, sumOf, func(x, y int64, _ bool) int64 { return x + y }},
	{"mean", gpu.TensorOps.Mean, func(v []float64) float64 { return sumOf(v) / float64(len(v)) }, nil},
	{"max", gpu.TensorOps.Max, slices.Max[[]float64], func(x, y int64, unsigned bool) int64 {
		return map[bool]int64{true: y, false: x}[less(x, y, unsigned)]
	}},
	{"min", gpu.TensorOps.Min, slices.Min[[]float64], func(x, y int64, unsigned bool) int64 {
		return map[bool]int64{true: x, false: y}[less(x, y, unsigned)]
	}},
}

func init() {
	for _, op := range reductions {
		vectorOp(op.name, func(c call) (*gpu.Tensor, error) { return op.run(c.ops, c.in[0], attr[[]int](c, "axes")...) })
	}
}

// grouped returns the shape that is left without the axes, and the elements behind each of its results.
func (a array) grouped(axes []int) (shape []int, groups [][]uint64) {
	var order []int
	for axis, dim := range a.shape {
		if !slices.Contains(axes, axis) {
			order, shape = append(order, axis), append(shape, dim)
		}
	}
	bits := a.transposed(append(order, axes...)).bits
	return shape, slices.Collect(slices.Chunk(bits, len(bits)/count(shape)))
}

func (op reduction) reference(a array, axes []int) array {
	shape, groups := a.grouped(axes)
	want := array{dtype: a.dtype, shape: shape}
	for _, group := range groups {
		if a.dtype.IsFloat() {
			values := make([]float64, len(group))
			for i, bits := range group {
				values[i] = toFloat(a.dtype, bits)
			}
			want.bits = append(want.bits, fromFloat(a.dtype, op.float(values)))
			continue
		}
		total := a.dtype.DecodeInt64(group[0])
		for _, bits := range group[1:] {
			total = op.integer(total, a.dtype.DecodeInt64(bits), !a.dtype.IsSigned())
		}
		want.bits = append(want.bits, a.dtype.EncodeInt64(total))
	}
	return want
}

func (r *rig) checkReduction(op reduction, a array, x *gpu.Tensor, axes []int) {
	r.Helper()
	want, within := op.reference(a, axes), exact
	if terms := float64(len(a.bits) / len(want.bits)); op.name == "sum" {
		within = rounding(a.dtype, 4*math.Sqrt(terms))
	} else if op.name == "mean" {
		within = rounding(a.dtype, 4/math.Sqrt(terms))
	}
	got := r.download(r.must(op.run(r.ops, x, axes...)))
	r.compare(fmt.Sprint(op.name, " of ", a.shape, x.Strides(), " over ", axes), got, want, within)
	r.expect(op.name+" again", r.must(op.run(r.ops, x, axes...)), got, exact)
}

func (suite) ReductionsOnRandomViews(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		for _, elementType := range r.types(numberTypes...) {
			r.run(elementType.String(), func(r *rig) {
				for round := range r.rounds(32) {
					op, rank := reductions[round%len(reductions)], 1+r.random.IntN(8)
					if elementType.IsFloat() || op.integer != nil {
						a := r.randomArray(elementType, r.randomShape(rank, 8000)...)
						r.checkReduction(op, a, r.view(a), r.random.Perm(rank)[:1+r.random.IntN(rank)])
					}
				}
			})
		}
	})
}

func (suite) LongReductionsTakeSeveralPasses(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(gpu.Float32, gpu.BFloat16, gpu.Int32) {
			for _, shape := range [][]int{{70_001, 3}, {3, 70_001}, {2100, 130}} {
				a := r.randomArray(elementType, shape...)
				x := r.upload(a)
				for i, axes := range [][]int{{0}, {1}, {0, 1}} {
					r.checkReduction(reductions[0], a, x, axes)
					if op := reductions[1+i]; elementType.IsFloat() || op.integer != nil {
						r.checkReduction(op, a, x, axes)
					}
				}
			}
		}
	})
}

func (suite) ReductionsOfNothingAndOfNaN(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		filled := func(x float64, shape ...int) array {
			return buildFloats(gpu.Float32, shape, func([]int) float64 { return x })
		}
		empty := r.upload(filled(0, 0, 3))
		r.expect("Sum", r.must(r.ops.Sum(empty, 0)), filled(0, 3), exact)
		r.expect("Mean", r.must(r.ops.Mean(empty, 0)), filled(math.NaN(), 3), exact)
		r.expect("Max", r.must(r.ops.Max(empty, 1)), filled(0, 0), exact)
		r.expect("Max of a scalar", r.must(r.ops.Max(r.upload(filled(-3)))), filled(-3), exact)
		r.expect("Max of -Inf", r.must(r.ops.Max(r.upload(filled(math.Inf(-1), 9)))), filled(math.Inf(-1)), exact)
		for _, position := range []int{0, 500, 1026} {
			a := r.randomArray(gpu.Float32, 1027)
			a.bits[position] = fromFloat(gpu.Float32, math.NaN())
			for _, op := range reductions {
				r.expect(op.name, r.must(op.run(r.ops, r.upload(a))), filled(math.NaN()), exact)
			}
		}
	})
}
