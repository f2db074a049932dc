package conformance

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/tensor"
	"github.com/puregpu/puregpu/kernels/dtype"
)

func init() {
	vectorOp("cast", func(c call) (*gpu.Tensor, error) { return c.ops.Cast(c.in[0], c.parseType(attr[string](c, "to"))) })
	vectorOp("transpose", func(c call) (*gpu.Tensor, error) { return c.ops.Transpose(c.in[0], attr[[]int](c, "axes")...) })
	vectorOp("reshape", func(c call) (*gpu.Tensor, error) { return c.ops.Reshape(c.in[0], attr[[]int](c, "shape")...) })
	vectorOp("slice", func(c call) (*gpu.Tensor, error) {
		return c.ops.Slice(c.in[0], attr[int](c, "axis"), attr[int](c, "start"), attr[int](c, "end"), attr[int](c, "step"))
	})
}

func (suite) CastBetweenAllTypes(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		edges := []float64{0.5, -0.5, 1.5, 127.9, -129, 255.5, 448, 465, 65519, 65520, 0x1p31, -0x1p31, 0x1p32, 0x1p63, -0x1p63,
			0x1p64, 1 + 0x1p-11 + 0x1p-30, 0x1p-24, 1e-5, math.Inf(1), math.Inf(-1), math.NaN()}
		for _, from := range r.types(allTypes...) {
			src := r.randomArray(from, 5, 23)
			for i, x := range edges {
				src.bits[i] = fromFloat(from, x)
			}
			for _, to := range allTypes {
				if to == gpu.Float64 && !r.s.Device().Capabilities.Float64 {
					continue
				}
				want := build(to, src.shape, func(i []int) uint64 { return dtype.Convert(to, from, src.at(i...)) })
				dst := r.scatter(r.randomArray(to, src.shape...))
				r.ok(r.ops.CastInto(dst.Tensor, r.view(src)))
				r.expectInto(fmt.Sprint("cast from ", from), dst, want, exact)
			}
		}
	})
}

func (suite) CopyBetweenRandomViews(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		for _, elementType := range r.types(gpu.Float32, gpu.Uint8, gpu.BFloat16, gpu.Int64) {
			shapes := [][]int{{64, 64}, {65, 127}, {3, 16, 130}, {129, 2, 17}}
			for range r.rounds(24) {
				shapes = append(shapes, r.randomShape(r.random.IntN(9), 20_000))
			}
			for _, shape := range shapes {
				a, order := r.randomArray(elementType, shape...), r.random.Perm(len(shape))
				dst := r.scatter(r.randomArray(elementType, shape...))
				r.ok(r.ops.CopyInto(dst.Tensor, r.view(a)))
				r.expectInto("CopyInto", dst, a, exact)
				if len(shape) > 0 {
					packed := r.must(r.ops.Contiguous(r.must(r.ops.Transpose(r.upload(a), order...))))
					r.expect(fmt.Sprint("transpose ", order), packed, a.transposed(order), exact)
				}
			}
		}
	})
}

func (a array) transposed(order []int) array {
	shape, from := make([]int, len(order)), make([]int, len(order))
	for i, axis := range order {
		shape[i] = a.shape[axis]
	}
	return build(a.dtype, shape, func(index []int) uint64 {
		for i, axis := range order {
			from[axis] = index[i]
		}
		return a.at(from...)
	})
}

func (suite) ReshapeOfRandomViews(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		shapes := [][]int{{24}, {2, 12}, {6, 4}, {2, 3, 4}, {4, 1, 3, 2}, {1, 24, 1}, {2, 2, 3, 2}}
		for range r.rounds(80) {
			a := r.randomArray(gpu.Int32, shapes[r.random.IntN(len(shapes))]...)
			target := shapes[r.random.IntN(len(shapes))]
			open := slices.Clone(target)
			open[r.random.IntN(len(open))] = -1
			r.expect("Reshape", r.must(r.ops.Reshape(r.view(a), open...)), array{a.dtype, target, a.bits}, exact)
		}
	})
}

func (suite) SliceFollowsPython(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		x := r.must(gpu.FromSlice(r.s, []int{0, 1, 2, 3, 4, 5}))
		for _, c := range []struct {
			start, end, step int
			want             []int
		}{
			{1, 4, 1, []int{1, 2, 3}}, {-2, tensor.End, 1, []int{4, 5}}, {-99, 99, 4, []int{0, 4}}, {4, 2, 1, nil},
			{tensor.End, -tensor.End, -1, []int{5, 4, 3, 2, 1, 0}}, {4, 0, -2, []int{4, 2}}, {0, 3, -1, nil},
			{math.MinInt, math.MaxInt, math.MaxInt, []int{0}}, {-1, math.MinInt, math.MinInt, []int{5}},
		} {
			got, err := gpu.ToSlice[int](r.must(r.ops.Slice(x, 0, c.start, c.end, c.step)))
			if r.ok(err); !slices.Equal(got, c.want) {
				r.Errorf("[%d:%d:%d] is %v, want %v", c.start, c.end, c.step, got, c.want)
			}
		}
	})
}

func (suite) ViewsShareAndOutliveTheirBase(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		base := r.must(r.ops.Zeros(gpu.Int16, 2, 3))
		flat, column := r.must(r.ops.Reshape(base, 6)), r.must(r.ops.Slice(base, 1, 1, 2, 1))
		r.ok(base.Close())
		r.ok(r.ops.Fill(column, -7))
		got, err := gpu.ToSlice[int16](flat)
		if r.ok(err); !slices.Equal(got, []int16{0, -7, 0, 0, -7, 0}) {
			r.Errorf("got %v", got)
		}
	})
}

func (suite) Creation(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		for _, elementType := range r.types(allTypes...) {
			for _, shape := range [][]int{{}, {0}, {3, 0, 2}, {1027}} {
				filled := func(x float64) array { return buildFloats(elementType, shape, func([]int) float64 { return x }) }
				ones := r.must(r.ops.Ones(elementType, shape...))
				r.expect("Ones", ones, filled(1), exact)
				r.ok(ones.Close()) // so that Zeros reuses dirty memory
				r.expect("Zeros", r.must(r.ops.Zeros(elementType, shape...)), filled(0), exact)
			}
		}
		largest := r.must(r.ops.Full(gpu.Uint64, uint64(math.MaxUint64), 2))
		r.expect("Full", largest, array{gpu.Uint64, []int{2}, []uint64{math.MaxUint64, math.MaxUint64}}, exact)
	})
}
