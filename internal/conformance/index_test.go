package conformance

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
)

type scatterFunc func(o gpu.TensorOps, t *gpu.Tensor, axis int, indices, values *gpu.Tensor) (*gpu.Tensor, error)

func init() {
	axis := func(c call) int { return attr[int](c, "axis") }
	vectorOp("concat", func(c call) (*gpu.Tensor, error) { return c.ops.Concat(axis(c), c.in...) })
	tensorOps["split"] = func(c call) ([]*gpu.Tensor, error) { return c.ops.Split(c.in[0], axis(c), attr[[]int](c, "sizes")...) }
	vectorOp("pad", func(c call) (*gpu.Tensor, error) {
		return c.ops.Pad(c.in[0], attr[[]int](c, "before"), attr[[]int](c, "after"), attr[float64](c, "value"))
	})
	vectorOp("index_select", func(c call) (*gpu.Tensor, error) { return c.ops.IndexSelect(c.in[0], axis(c), c.in[1]) })
	vectorOp("gather", func(c call) (*gpu.Tensor, error) { return c.ops.Gather(c.in[0], axis(c), c.in[1]) })
	vectorOp("onehot", func(c call) (*gpu.Tensor, error) { return c.ops.OneHot(c.in[0], attr[int](c, "classes")) })
	for name, run := range map[string]scatterFunc{
		"index_put": gpu.TensorOps.IndexPut, "scatter": gpu.TensorOps.Scatter, "scatter_add": gpu.TensorOps.ScatterAdd,
		"scatter_max": gpu.TensorOps.ScatterMax, "scatter_min": gpu.TensorOps.ScatterMin,
	} {
		vectorOp(name, func(c call) (*gpu.Tensor, error) { return run(c.ops, c.in[0], axis(c), c.in[1], c.in[2]) })
	}
}

func (r *rig) randomIndices(limit int, shape ...int) array {
	indexType := []gpu.DType{gpu.Int64, gpu.Int32, gpu.Uint16}[r.random.IntN(3)]
	return buildInts(indexType, shape, func([]int) int64 { return r.random.Int64N(int64(limit)) })
}

// elementIndices returns indices for Gather and the scatters.
func (r *rig) elementIndices(shape []int, axis int) array {
	smaller := slices.Clone(shape)
	for i, dim := range shape {
		smaller[i] = dim - r.random.IntN(dim)/4
	}
	smaller[axis] = 1 + r.random.IntN(2*shape[axis])
	return r.randomIndices(shape[axis], smaller...)
}

func replaced(index []int, axis int, value int64) []int {
	return slices.Replace(slices.Clone(index), axis, axis+1, int(value))
}

func (a array) flatIndex(index []int) (flat int) {
	for axis, dim := range a.shape {
		flat = flat*dim + index[axis]
	}
	return flat
}

func TestGathersOnRandomViews(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		for _, elementType := range r.types(gpu.Float32, gpu.Uint8, gpu.Float16, gpu.Int64) {
			for range r.rounds(16) {
				shape := r.randomShape(1+r.random.IntN(5), 2000)
				a, axis := r.randomArray(elementType, shape...), r.random.IntN(len(shape))
				indices := r.elementIndices(shape, axis)
				want := build(elementType, indices.shape, func(i []int) uint64 { return a.at(replaced(i, axis, indices.int(i...))...) })
				r.expect(fmt.Sprint("Gather ", shape, axis), r.must(r.ops.Gather(r.view(a), axis, r.view(indices))), want, exact)

				rank := r.random.IntN(4)
				indices = r.randomIndices(shape[axis], r.randomShape(rank, 20)...)
				want = build(elementType, slices.Concat(shape[:axis], indices.shape, shape[axis+1:]), func(i []int) uint64 {
					return a.at(slices.Concat(i[:axis], []int{int(indices.int(i[axis : axis+rank]...))}, i[axis+rank:])...)
				})
				r.expect(fmt.Sprint("IndexSelect ", shape, axis), r.must(r.ops.IndexSelect(r.view(a), axis, r.view(indices))), want, exact)
			}
		}
	})
}

// scattered folds the values into a in order, by op, or with none lets the last win.
func scattered(a array, axis int, indices, values array, op *reduction) array {
	groups := make([][]uint64, len(a.bits))
	build(gpu.Bool, indices.shape, func(i []int) uint64 {
		flat := a.flatIndex(replaced(i, axis, indices.int(i...)))
		groups[flat] = append(groups[flat], values.at(i...))
		return 0
	})
	return build(a.dtype, a.shape, func(i []int) uint64 {
		group := append([]uint64{a.at(i...)}, groups[a.flatIndex(i)]...)
		if op == nil {
			return group[len(group)-1]
		}
		return op.reference(array{a.dtype, []int{len(group)}, group}, []int{0}).bits[0]
	})
}

func (r *rig) checkScatter(elementType gpu.DType, run scatterFunc, op *reduction) {
	r.Helper()
	shape := r.randomShape(1+r.random.IntN(4), 1500)
	a, axis := r.randomArray(elementType, shape...), r.random.IntN(len(shape))
	indices := r.elementIndices(shape, axis)
	values := r.randomArray(elementType, r.broadcastable(indices.shape)...)
	got := r.must(run(r.ops, r.view(a), axis, r.view(indices), r.view(values)))
	r.expect(fmt.Sprint("a scatter into ", shape, axis), got, scattered(a, axis, indices, values, op), rounding(elementType, 16))
}

func TestCombiningScattersOnRandomViews(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(gpu.Float32, gpu.Float16, gpu.Float64, gpu.Int8, gpu.Int32, gpu.Uint64) {
			for range r.rounds(4) {
				r.checkScatter(elementType, gpu.TensorOps.ScatterAdd, &reductions[0])
				r.checkScatter(elementType, gpu.TensorOps.ScatterMax, &reductions[2])
				r.checkScatter(elementType, gpu.TensorOps.ScatterMin, &reductions[3])
			}
		}
	})
}

func TestTheLastIndexWinsInADeterministicSession(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		if !r.full() {
			r.Skip("a session of its own compiles its kernels again")
		}
		r.s = r.fresh(gpu.Deterministic())
		r.ops = r.s.Tensor()
		for _, elementType := range r.types(gpu.Float32, gpu.Bool, gpu.Float64, gpu.BFloat16) {
			r.checkScatter(elementType, gpu.TensorOps.Scatter, nil)
			r.checkScatter(gpu.Float32, gpu.TensorOps.ScatterAdd, &reductions[0])

			a, rows, values := r.randomArray(elementType, 3, 5, 9), r.randomIndices(5, 2, 6), r.randomArray(elementType, 3, 2, 6, 9)
			each := buildInts(gpu.Int64, []int{3, 12, 9}, func(i []int) int64 { return rows.int(i[1]/6, i[1]%6) })
			dst := r.scatter(a)
			r.ok(r.ops.IndexPutInto(dst.Tensor, 1, r.view(rows), r.view(values)))
			r.expectInto("IndexPutInto", dst, scattered(a, 1, each, array{elementType, each.shape, values.bits}, nil), exact)
		}
	})
}

func TestAnIndexOutOfRangeIsReportedAndSpoilsNothing(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		a := r.randomArray(gpu.Float32, 4, 8)
		x := r.scatter(a)
		for _, bad := range []int{4, -1, 1 << 32, math.MinInt} {
			indices := r.must(gpu.FromSlice(r.s, []int{bad}))
			selected := r.must(r.ops.IndexSelect(x.Tensor, 0, indices))
			derived, innocent := r.must(r.ops.Clone(selected)), r.must(r.ops.Clone(x.Tensor))
			r.expect("a result beside the failure", innocent, a, exact)
			r.fails(r.s.Sync(), "IndexSelect", gpu.ErrKernelFailed, "index out of range")
			r.ok(r.s.Sync())
			r.fails(errOf(gpu.ToSlice[float32](derived)), "IndexSelect", gpu.ErrKernelFailed)

			other := r.onNewStream(r.s)
			r.ok(other.Tensor().IndexPutInto(x.Tensor, 0, indices, r.upload(constant(7))))
			r.ok(r.s.Sync())
			r.fails(other.Sync(), "IndexPutInto", gpu.ErrKernelFailed, "index out of range")
			r.expectInto("the destination", x, a, exact)
		}
	})
}

func TestAGraphReportsAnIndexOutOfRange(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		table, index := r.upload(array{gpu.Float32, []int{3, 1}, floats(5, 6, 7).bits}), r.must(gpu.FromSlice(r.s, []int32{0}))
		var row *gpu.Tensor
		graph, err := r.s.RecordGraph(func(s *gpu.Session) (err error) {
			row, err = s.ML().Embedding(index, table)
			return err
		})
		r.ok(err)
		for _, i := range []int{1, 3, 2} {
			r.ok(r.ops.Fill(index, i))
			if r.ok(r.s.Replay(graph)); i == 3 {
				r.fails(r.s.Sync(), "Embedding", gpu.ErrKernelFailed, "index out of range")
			} else {
				r.expect("the row", row, constant(float64(5+i), 1, 1), exact)
			}
		}
	})
}

func TestBadIndexArguments(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		x, indices, o, shape := r.upload(constant(1, 2, 3)), r.upload(r.randomIndices(2, 3, 3)), r.ops, gpu.ErrInvalidShape
		r.fails(errOf(o.IndexSelect(x, 0, x)), "IndexSelect", gpu.ErrInvalidArgument, "indices", "float32")
		r.fails(errOf(o.Gather(x, 1, indices)), "Gather", shape, "[3 3]", "[2 3]")
		r.fails(errOf(o.Scatter(x, 0, indices, x)), "Scatter", shape, "[2 3]", "[3 3]")
		r.fails(errOf(o.IndexPut(x, 0, indices, nil)), "IndexPut", gpu.ErrInvalidArgument, "nil")
		r.fails(errOf(o.OneHot(indices, -1)), "OneHot", shape, "-1")
		r.fails(errOf(o.Concat(0)), "Concat", gpu.ErrInvalidArgument)
		r.fails(errOf(o.Concat(1, x, r.upload(constant(1, 2)))), "Concat", shape, "[2 3]", "[2]")
		r.fails(errOf(o.Split(x, 1, 4, -1)), "Split", shape, "[4 -1]")
		r.fails(errOf(o.Split(x, 1, math.MaxInt, math.MaxInt, 5)), "Split", shape)
		r.fails(errOf(o.Pad(x, []int{1}, []int{1}, 0)), "Pad", shape, "[2 3]")
		r.fails(errOf(o.Pad(x, []int{math.MaxInt, 0}, []int{math.MaxInt, 0}, 0)), "Pad", shape)
		r.fails(errOf(r.s.ML().Embedding(indices, r.upload(constant(1, 3)))), "Embedding", shape, "[3]")
		r.fails(errOf(o.Squeeze(x, 0)), "Squeeze", shape, "[2 3]")
		r.fails(errOf(o.Unsqueeze(x, 3)), "Unsqueeze", shape, "[2 3]")
		r.fails(errOf(o.BroadcastTo(x, 4, 3)), "BroadcastTo", shape, "[4 3]")
		r.fails(o.Fill(r.must(o.BroadcastTo(x, 2, 2, 3)), 0), "Fill", gpu.ErrInvalidArgument, "broadcast")
	})
}
