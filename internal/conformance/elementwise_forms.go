package conformance

import (
	"fmt"
	"maps"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
	"github.com/puregpu/puregpu/gpu/tensor"
)

func (suite) ScalarForms(t *testing.T) {
	type ops = gpu.TensorOps
	forms := map[string]func(ops, *gpu.Tensor, tensor.Scalar) (*gpu.Tensor, error){
		"add": ops.AddScalar, "sub": ops.SubScalar, "mul": ops.MulScalar, "div": ops.DivScalar, "pow": ops.PowScalar, "rem": ops.RemScalar,
		"maximum": ops.MaximumScalar, "minimum": ops.MinimumScalar, "eq": ops.EqualScalar, "ne": ops.NotEqualScalar,
		"lt": ops.LessScalar, "le": ops.LessEqualScalar, "gt": ops.GreaterScalar, "ge": ops.GreaterEqualScalar,
	}
	beyondTheSample(t, func(r *rig) {
		a := r.elementSample(gpu.Float32, 3, 50)
		x, three := r.view(a), r.must(r.ops.Full(gpu.Float32, 3))
		for name, form := range forms {
			want, err := tensorOps[name](call{rig: r, in: []*gpu.Tensor{x, three}})
			r.ok(err)
			r.expect(name, r.must(form(r.ops, x, 3)), r.download(want[0]), exact)
		}
		of := func(f func(float64) float64) array {
			return buildFloats(a.dtype, a.shape, func(i []int) float64 { return f(a.float(i...)) })
		}
		r.expect("clamp", r.must(r.ops.Clamp(x, -0.5, three)), of(func(x float64) float64 { return min(max(x, -0.5), 3) }), exact)
		r.expect("no bounds", r.must(r.ops.Clamp(x, nil, nil)), a, exact)
		r.expect("1 - x", r.must(r.ops.Eval(tensor.Lazy(x).SubFrom(1))), of(func(x float64) float64 { return 1 - x }), exact)
		r.ok(r.ops.ClampInto(x, x, nil, 1))
		r.ok(r.ops.MulScalarInto(x, x, 0.5))
		r.ok(r.s.ML().ActivateInto(x, x, ml.ReLU))
		r.expect("in place", x, of(func(x float64) float64 { return max(min(x, 1)/2, 0) }), exact)

		// 2**20 is infinite in float16, and 0.1 is another number there.
		small := r.must(r.ops.Full(gpu.Float16, 0x1p-10))
		r.expect("a wide scalar", r.must(r.ops.MulScalar(small, 1<<20)), array{gpu.Float16, nil, []uint64{fromFloat(gpu.Float16, 1024)}}, exact)
		r.expect("a compared scalar", r.must(r.ops.EqualScalar(r.must(r.ops.Full(gpu.Float16, 0.1)), 0.1)), array{gpu.Bool, nil, []uint64{1}}, exact)
	})
}

func (suite) EagerFormsMatchTheirExpressions(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		shape, ops := []int{5, 19}, r.ops
		x, y, mask := r.view(r.elementSample(gpu.Float32, shape...)), r.view(r.randomArray(gpu.Float32, 19)), r.view(r.randomArray(gpu.Bool, 5, 1))
		into := func(write func(dst *gpu.Tensor) error) *gpu.Tensor {
			dst := r.view(r.randomArray(gpu.Float32, shape...))
			r.ok(write(dst))
			return dst
		}
		e := tensor.Lazy(x)
		pairs := map[tensor.Expr]*gpu.Tensor{
			tensor.Where(mask, x, y): r.must(ops.Where(mask, x, y)),
			tensor.Where(mask, y, x): into(func(dst *gpu.Tensor) error { return ops.WhereInto(dst, mask, y, x) }),
			e.Maximum(y):             into(func(dst *gpu.Tensor) error { return ops.MaximumInto(dst, x, y) }),
			e.Minimum(y):             into(func(dst *gpu.Tensor) error { return ops.MinimumInto(dst, x, y) }),
			e.Add(2):                 into(func(dst *gpu.Tensor) error { return ops.AddScalarInto(dst, x, 2) }),
			e.Exp():                  into(func(dst *gpu.Tensor) error { return ops.ExpInto(dst, x) }),
			e.Log():                  into(func(dst *gpu.Tensor) error { return ops.LogInto(dst, x) }),
			e.Sqrt():                 into(func(dst *gpu.Tensor) error { return ops.SqrtInto(dst, x) }),
			e.Tanh():                 into(func(dst *gpu.Tensor) error { return ops.TanhInto(dst, x) }),
			e.DivFrom(1):             r.must(ops.Recip(x)),
			e.SiLU():                 r.must(r.s.ML().Activate(x, ml.SiLU)),
			tensor.Where(e.Greater(0), x, e.Mul(0.25)):             r.must(r.s.ML().LeakyReLU(x, 0.25)),
			tensor.Where(e.Greater(0), x, e.Expm1().Mul(3)):        r.must(r.s.ML().ELU(x, 3)),
			tensor.Where(e.Greater(0), x, e.Div(4).Expm1().Mul(4)): r.must(r.s.ML().CELU(x, 4)),
			e.LeakyReLU(0.25).ELU(3).CELU(4):                       r.must(r.s.ML().CELU(r.must(r.s.ML().ELU(r.must(r.s.ML().LeakyReLU(x, 0.25)), 3)), 4)),
		}
		if r.full() {
			a, b := r.view(r.randomArray(gpu.Int8, shape...)), r.view(r.randomArray(gpu.Int8, 19))
			n := tensor.Lazy(a)
			maps.Copy(pairs, map[tensor.Expr]*gpu.Tensor{
				n.BitwiseAnd(b): r.must(ops.BitwiseAnd(a, b)), n.BitwiseOr(b): r.must(ops.BitwiseOr(a, b)),
				n.BitwiseXor(b): r.must(ops.BitwiseXor(a, b)), n.BitwiseNot(): r.must(ops.BitwiseNot(a)),
				n.ShiftLeft(b): r.must(ops.ShiftLeft(a, b)), n.ShiftRight(b): r.must(ops.ShiftRight(a, b)),
				n.Mul(4): r.must(ops.ShiftLeftScalar(a, 2)), n.ShiftRight(2): r.must(ops.ShiftRightScalar(a, 2)),
			})
		}
		for e, got := range pairs {
			r.expect("an eager form", got, r.download(r.must(ops.Eval(e))), exact)
		}
	})
}

func (suite) PReLU(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, shapes := range [][2][]int{{{2, 5, 3, 7}, {5}}, {{4, 9}, {9}}, {{2, 5, 3}, {1}}, {{6}, {}}, {{}, {1}}, {{2, 0, 3}, {0}}} {
			a, slopes := r.randomArray(gpu.Float32, shapes[0]...), r.randomArray(gpu.Float32, shapes[1]...)
			r.expect(fmt.Sprint(shapes), r.must(r.s.ML().PReLU(r.view(a), r.view(slopes))), buildFloats(a.dtype, a.shape, func(i []int) float64 {
				channel := 0
				if len(slopes.bits) > 1 {
					channel = i[1]
				}
				return max(a.float(i...), 0) + slopes.float(channel)*min(a.float(i...), 0)
			}), exact)
		}
	})
}

func (suite) ElementwiseRefusesBadArguments(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		x, other, n := r.must(r.ops.Ones(gpu.Float32, 2, 3)), r.must(r.ops.Ones(gpu.Float32, 2)), r.must(r.ops.Zeros(gpu.Int8, 3))
		mask, closed := r.must(r.ops.Zeros(gpu.Bool, 3)), r.must(r.ops.Zeros(gpu.Float32, 3))
		r.ok(closed.Close())
		deep := tensor.Lazy(x)
		for range 100_001 {
			deep = deep.Neg()
		}
		before := r.s.Stats().Launches
		for detail, e := range map[string]tensor.Expr{
			"empty": {}, "float32 and int8": tensor.Lazy(x).Add(n), "not int8": tensor.Lazy(n).Exp(), "not float32": tensor.Lazy(x).ShiftLeft(1),
			"not bool": tensor.Lazy(mask).Add(mask), "cannot hold 300": tensor.Lazy(n).Add(300), "cannot hold 0.5": tensor.Lazy(n).Less(0.5),
			"not string": tensor.Lazy(x).Mul("2"), "nil": tensor.Lazy(x).Mul(nil), "condition": tensor.Where(x, x, 0), "scalars": tensor.Where(mask, 1, 0),
			"": tensor.Lazy(nil).Abs(), "nests": deep,
		} {
			r.fails(errOf(r.ops.Eval(e)), "Eval", gpu.ErrInvalidArgument, detail)
		}
		r.fails(errOf(r.ops.Less(x, other)), "Less", gpu.ErrInvalidShape, "[2 3]", "[2]")
		r.fails(errOf(r.ops.Eval(tensor.Lazy(x).Exp().Add(closed))), "Eval", gpu.ErrSessionClosed, "closed")
		r.fails(errOf(r.ops.Pow(x, nil)), "Pow", gpu.ErrInvalidArgument)
		r.fails(r.ops.ExpInto(other, x), "ExpInto", gpu.ErrInvalidShape, "[2 3]")
		r.fails(r.ops.EvalInto(x, tensor.Lazy(x).IsNaN()), "EvalInto", gpu.ErrInvalidArgument, "bool")
		r.fails(r.ops.WhereInto(nil, mask, x, x), "WhereInto", gpu.ErrInvalidArgument)
		r.fails(errOf(r.s.ML().PReLU(x, other)), "PReLU", gpu.ErrInvalidShape, "[2]", "[2 3]")
		r.fails(errOf(r.s.ML().CELU(x, 0)), "CELU", gpu.ErrInvalidArgument)
		r.fails(errOf(r.s.ML().Activate(x, 99)), "Activate", gpu.ErrInvalidArgument, "99")
		if after := r.s.Stats().Launches; after != before {
			r.Errorf("the refused calls made %d launches", after-before)
		}
	})
}
