package conformance

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/tensor"
)

func init() {
	both := func(values, indices *gpu.Tensor, err error) ([]*gpu.Tensor, error) {
		return []*gpu.Tensor{values, indices}, err
	}
	tensorOps["sort"] = func(c call) ([]*gpu.Tensor, error) {
		return both(c.ops.Sort(c.in[0], attr[int](c, "axis"), tensor.SortOptions{Descending: attr[bool](c, "descending")}))
	}
	tensorOps["topk"] = func(c call) ([]*gpu.Tensor, error) {
		return both(c.ops.TopK(c.in[0], attr[int](c, "k"), attr[int](c, "axis"), tensor.TopKOptions{}))
	}
	vectorOp("argmax", func(c call) (*gpu.Tensor, error) { return c.ops.ArgMax(c.in[0], attr[int](c, "axis")) })
	vectorOp("argmin", func(c call) (*gpu.Tensor, error) { return c.ops.ArgMin(c.in[0], attr[int](c, "axis")) })
	vectorOp("nonzero", func(c call) (*gpu.Tensor, error) { return c.ops.NonZero(c.in[0]) })
	vectorOp("unique", func(c call) (*gpu.Tensor, error) { return c.ops.Unique(c.in[0]) })
}

// compareElements puts a NaN above every number.
func compareElements(t gpu.DType, x, y uint64) int {
	switch {
	case t.IsFloat():
		return cmp.Compare(-toFloat(t, y), -toFloat(t, x))
	case t.IsSigned():
		return cmp.Compare(t.DecodeInt64(x), t.DecodeInt64(y))
	}
	return cmp.Compare(x, y)
}

// stableOrder returns the indices that sort a line; direction is 1 or -1.
func stableOrder(t gpu.DType, line []uint64, direction int) []uint64 {
	indices := make([]uint64, len(line))
	for i := range indices {
		indices[i] = uint64(i)
	}
	slices.SortStableFunc(indices, func(i, j uint64) int { return direction * compareElements(t, line[i], line[j]) })
	return indices
}

// withTies has few distinct values, the awkward floats among them.
func (r *rig) withTies(t gpu.DType, shape ...int) array {
	pool := r.randomArray(t, 40).bits
	for _, x := range []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN()} {
		pool = append(pool, fromFloat(t, x))
	}
	return build(t, shape, func([]int) uint64 { return pool[r.random.IntN(len(pool))] })
}

var orderedTypes = []gpu.DType{gpu.Float32, gpu.BFloat16, gpu.Float64, gpu.Int8, gpu.Int64, gpu.Uint64, gpu.Bool}

func (suite) SortAndTopKAtAnyLength(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(orderedTypes...) {
			shapes := [][]int{{2, 9001}, {2048}, {3, 1025}}
			for range r.rounds(8) {
				shapes = append(shapes, r.randomShape(1+r.random.IntN(4), 4000))
			}
			for round, shape := range shapes {
				a, axis, direction := r.withTies(elementType, shape...), r.longestOrAny(shape), 1-round%2*2
				check := func(k int, values, indices *gpu.Tensor, err error) {
					r.ok(err)
					what := fmt.Sprint("the first ", k, " of ", shape, " along ", axis)
					r.expect(what, indices, a.alongLines(gpu.Int64, axis, func(line []uint64) []uint64 {
						return stableOrder(elementType, line, direction)[:k]
					}), exact)
					r.expect(what, values, a.alongLines(elementType, axis, func(line []uint64) []uint64 {
						slices.SortStableFunc(line, func(x, y uint64) int { return direction * compareElements(elementType, x, y) })
						return line[:k]
					}), exact)
				}
				values, indices, err := r.ops.Sort(r.view(a), axis, tensor.SortOptions{Descending: direction < 0})
				check(shape[axis], values, indices, err)
				k := 1 + r.random.IntN(shape[axis])>>r.random.IntN(8)
				values, indices, err = r.ops.TopK(r.view(a), k, axis, tensor.TopKOptions{Smallest: direction > 0})
				check(k, values, indices, err)
			}
		}
	})
}

func (suite) ArgMaxTakesTheFirst(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(orderedTypes...) {
			for round, shape := range append(r.lineShapes(8), []int{70_000}) {
				a, direction, run := r.randomArray(elementType, shape...), 1, r.ops.ArgMin
				if round%3 == 0 {
					a = r.withTies(elementType, shape...)
				}
				if round%2 == 0 {
					direction, run = -1, r.ops.ArgMax
				}
				axes := slices.Compact(slices.Sorted(slices.Values([]int{r.longestOrAny(shape), r.longestOrAny(shape)})))
				rest, lines := a.grouped(axes)
				want := array{dtype: gpu.Int64, shape: rest}
				for _, line := range lines {
					best := slices.IndexFunc(line, func(bits uint64) bool { return math.IsNaN(toFloat(elementType, bits)) })
					if best < 0 {
						extreme := slices.MinFunc(line, func(x, y uint64) int { return direction * compareElements(elementType, x, y) })
						best = slices.Index(line, extreme)
					}
					want.bits = append(want.bits, uint64(best))
				}
				r.expect(fmt.Sprint(shape, axes, direction), r.must(run(r.view(a), axes...)), want, exact)
			}
		}
	})
}

func (suite) NonZeroAndUnique(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(gpu.Float32, gpu.Int16, gpu.Bool) {
			for _, shape := range [][]int{{}, {0, 3}, {1}, {7, 1, 500}, {2, 3, 4, 5}} {
				a := r.withTies(elementType, shape...)
				coordinates := array{gpu.Int64, []int{0, len(shape)}, nil}
				build(gpu.Bool, shape, func(index []int) uint64 {
					if a.float(index...) != 0 {
						coordinates.shape[0]++
						for _, i := range index {
							coordinates.bits = append(coordinates.bits, uint64(i))
						}
					}
					return 0
				})
				r.expect("NonZero", r.must(r.ops.NonZero(r.view(a))), coordinates, exact)

				distinct := slices.SortedStableFunc(slices.Values(a.bits), func(x, y uint64) int { return compareElements(elementType, x, y) })
				distinct = slices.CompactFunc(distinct, func(x, y uint64) bool { return toFloat(elementType, x) == toFloat(elementType, y) })
				r.expect("Unique", r.must(r.ops.Unique(r.view(a))), array{elementType, []int{len(distinct)}, distinct}, exact)
			}
		}
		x := r.upload(constant(1, 2, 3))
		_, _, err := r.ops.TopK(x, 4, 1, tensor.TopKOptions{})
		r.fails(err, "TopK", gpu.ErrInvalidShape, "4", "[2 3]")
		r.fails(errOf(r.ops.ArgMax(r.upload(constant(1, 0)))), "ArgMax", gpu.ErrInvalidShape, "[0]")
		_, err = r.s.RecordGraph(func(s *gpu.Session) error { return errOf(s.Tensor().NonZero(x)) })
		r.fails(err, "NonZero", gpu.ErrNotSupported, "graph")
	})
}
