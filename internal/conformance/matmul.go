package conformance

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
)

func init() {
	vectorOp("matmul", func(c call) (*gpu.Tensor, error) { return c.ops.MatMul(c.in[0], c.in[1]) })
}

// product multiplies arrays of at least two axes, whose batch axes broadcast to batch.
func product(batch []int, a, b array) array {
	m, k, n := a.shape[len(a.shape)-2], a.shape[len(a.shape)-1], b.shape[len(b.shape)-1]
	return build(a.dtype, slices.Concat(batch, []int{m, n}), func(index []int) uint64 {
		inA, inB := slices.Clone(index), slices.Clone(index)
		float, integer := 0.0, int64(0)
		for i := range k {
			if inA[len(index)-1], inB[len(index)-2] = i, i; a.dtype.IsFloat() {
				float += a.float(inA...) * b.float(inB...)
			} else {
				integer += a.int(inA...) * b.int(inB...)
			}
		}
		if a.dtype.IsFloat() {
			return fromFloat(a.dtype, float)
		}
		return a.dtype.EncodeInt64(integer)
	})
}

func (r *rig) checkMatMul(elementType gpu.DType, batch []int, m, k, n int) {
	r.Helper()
	a := r.randomArray(elementType, slices.Concat(batch, []int{m, k})...)
	b := r.randomArray(elementType, slices.Concat(r.broadcastable(batch), []int{k, n})...)
	want := product(batch, a, b)
	dst := r.scatter(r.randomArray(elementType, want.shape...))
	r.ok(r.ops.MatMulInto(dst.Tensor, r.view(a), r.view(b)))
	r.expectInto(fmt.Sprint(a.shape, " × ", b.shape), dst, want, rounding(elementType, float64(k)+4*math.Sqrt(float64(k))))
}

func (suite) MatMulOnRandomViews(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		for _, elementType := range r.types(numberTypes...) {
			r.run(elementType.String(), func(r *rig) {
				r.checkMatMul(elementType, nil, 5, 0, 7)
				for range r.rounds(12) {
					sizes := r.randomShape(3, 200_000)
					r.checkMatMul(elementType, r.randomShape(r.random.IntN(3), 4), sizes[0], sizes[1], sizes[2])
				}
			})
		}
	})
}

func (suite) MatMulOnLargeTiles(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for range r.rounds(3) {
			r.checkMatMul(gpu.Float32, []int{16}, 129, 9, 130)
			r.checkMatMul(gpu.Float16, []int{2}, 137, 41, 131)
		}
	})
}

func (suite) MatMulOfLongIntegerRows(t *testing.T) {
	beyondTheSample(t, func(r *rig) { r.checkMatMul(gpu.Int16, []int{2}, 2, 1<<15+3, 3) })
}

func (suite) MatMulMayOverwriteAFactor(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		a := r.randomArray(gpu.Float32, 70, 70)
		x := r.upload(a)
		r.ok(r.ops.MatMulInto(x, x, x))
		r.expect("x = x·x", x, product(nil, a, a), rounding(gpu.Float32, 100))
	})
}
