package conformance

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/tensor"
)

type arithmetic struct {
	name    string
	fresh   func(o gpu.TensorOps, a, b *gpu.Tensor) (*gpu.Tensor, error)
	into    func(o gpu.TensorOps, dst, a, b *gpu.Tensor) error
	float   func(x, y float64) float64
	integer func(x, y int64, unsigned bool) int64
}

var arithmetics = []arithmetic{
	{"add", gpu.TensorOps.Add, gpu.TensorOps.AddInto, func(x, y float64) float64 { return x + y }, func(x, y int64, _ bool) int64 { return x + y }},
	{"sub", gpu.TensorOps.Sub, gpu.TensorOps.SubInto, func(x, y float64) float64 { return x - y }, func(x, y int64, _ bool) int64 { return x - y }},
	{"mul", gpu.TensorOps.Mul, gpu.TensorOps.MulInto, func(x, y float64) float64 { return x * y }, func(x, y int64, _ bool) int64 { return x * y }},
	{"div", gpu.TensorOps.Div, gpu.TensorOps.DivInto, func(x, y float64) float64 { return x / y }, func(x, y int64, unsigned bool) int64 {
		switch {
		case y == 0:
			return 0
		case unsigned:
			return int64(uint64(x) / uint64(y))
		}
		return x / y
	}},
}

func init() {
	for _, op := range arithmetics {
		vectorOp(op.name, func(c call) (*gpu.Tensor, error) { return op.fresh(c.ops, c.in[0], c.in[1]) })
	}
}

func (op arithmetic) reference(shape []int, a, b array) array {
	if a.dtype.IsFloat() {
		return buildFloats(a.dtype, shape, func(i []int) float64 { return op.float(a.float(i...), b.float(i...)) })
	}
	return buildInts(a.dtype, shape, func(i []int) int64 { return op.integer(a.int(i...), b.int(i...), !a.dtype.IsSigned()) })
}

// broadcastable returns a shape that broadcasts to the given one.
func (r *rig) broadcastable(shape []int) []int {
	if r.random.IntN(2) == 0 {
		return shape
	}
	smaller := slices.Clone(shape[r.random.IntN(len(shape)+1):])
	for axis := range smaller {
		if r.random.IntN(3) == 0 {
			smaller[axis] = 1
		}
	}
	return smaller
}

func (suite) ArithmeticOnRandomViews(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		for _, elementType := range r.types(numberTypes...) {
			r.run(elementType.String(), func(r *rig) {
				for round := range r.rounds(40) {
					op, shape := arithmetics[round%len(arithmetics)], r.randomShape(r.random.IntN(9), 5000)
					a, b := r.randomArray(elementType, shape...), r.randomArray(elementType, r.broadcastable(shape)...)
					if r.random.IntN(2) == 0 {
						a, b = b, a
					}
					what, want := fmt.Sprint(op.name, a.shape, b.shape), op.reference(shape, a, b)
					r.expect(what, r.must(op.fresh(r.ops, r.view(a), r.view(b))), want, rounding(elementType, 0))
					dst := r.scatter(r.randomArray(elementType, shape...))
					r.ok(op.into(r.ops, dst.Tensor, r.view(a), r.view(b)))
					r.expectInto(what, dst, want, rounding(elementType, 0))
				}
			})
		}
	})
}

func (suite) ArithmeticMayOverwriteItsInputs(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		const n = 70
		a := r.randomArray(gpu.Float32, n, n)
		x := r.upload(a)
		r.ok(r.ops.AddInto(x, x, r.must(r.ops.Transpose(x))))
		symmetric := buildFloats(gpu.Float32, a.shape, func(i []int) float64 { return a.float(i...) + a.float(i[1], i[0]) })
		r.expect("x += xᵀ", x, symmetric, exact)

		r.ok(r.ops.SubInto(x, x, r.must(r.ops.Slice(x, 0, 0, 1, 1))))
		r.expect("x -= x[0]", x, buildFloats(gpu.Float32, a.shape, func(i []int) float64 {
			return symmetric.float(i...) - symmetric.float(0, i[1])
		}), exact)

		y := r.upload(a)
		r.ok(r.ops.CopyInto(y, r.must(r.ops.Slice(y, 1, tensor.End, -tensor.End, -1))))
		r.expect("y = y[:, ::-1]", y, build(gpu.Float32, a.shape, func(i []int) uint64 { return a.at(i[0], n-1-i[1]) }), exact)
	})
}

func (suite) ArithmeticOnSpecialFloats(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		special := []float64{0, math.Copysign(0, -1), 1, -2, math.Inf(1), math.Inf(-1), math.NaN()}
		for _, elementType := range r.types(floatTypes...) {
			column := buildFloats(elementType, []int{len(special), 1}, func(i []int) float64 { return special[i[0]] })
			row := array{elementType, []int{len(special)}, column.bits}
			for _, op := range arithmetics {
				want := op.reference([]int{len(special), len(special)}, column, row)
				r.expect(op.name, r.must(op.fresh(r.ops, r.upload(column), r.upload(row))), want, exact)
			}
		}
	})
}
