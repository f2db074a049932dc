package conformance

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
	"github.com/puregpu/puregpu/gpu/tensor"
)

type elementCall = func(s *gpu.Session, x *gpu.Tensor) (*gpu.Tensor, error)

func ofTensorOps(method func(gpu.TensorOps, *gpu.Tensor) (*gpu.Tensor, error)) elementCall {
	return func(s *gpu.Session, x *gpu.Tensor) (*gpu.Tensor, error) { return method(s.Tensor(), x) }
}

func ofMLOps(method func(ml.Ops, *gpu.Tensor) (*gpu.Tensor, error)) elementCall {
	return func(s *gpu.Session, x *gpu.Tensor) (*gpu.Tensor, error) { return method(s.ML(), x) }
}

func elementTruth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func elementGELU(x float64) float64 { return x * (math.Erfc(-x/math.Sqrt2) / 2) }

func elementSoftplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

var elementFunctions = []struct {
	name  string
	eager elementCall
	lazy  func(tensor.Expr) tensor.Expr
	want  func(x float64) float64
}{
	{"neg", ofTensorOps(gpu.TensorOps.Neg), tensor.Expr.Neg, func(x float64) float64 { return -x }},
	{"abs", ofTensorOps(gpu.TensorOps.Abs), tensor.Expr.Abs, math.Abs},
	{"sign", ofTensorOps(gpu.TensorOps.Sign), tensor.Expr.Sign, func(x float64) float64 { return elementTruth(x > 0) - elementTruth(x < 0) }},
	{"square", ofTensorOps(gpu.TensorOps.Square), tensor.Expr.Square, func(x float64) float64 { return x * x }},
	{"recip", ofTensorOps(gpu.TensorOps.Recip), tensor.Expr.Recip, func(x float64) float64 { return 1 / x }},
	{"sqrt", ofTensorOps(gpu.TensorOps.Sqrt), tensor.Expr.Sqrt, math.Sqrt},
	{"rsqrt", ofTensorOps(gpu.TensorOps.Rsqrt), tensor.Expr.Rsqrt, func(x float64) float64 { return 1 / math.Sqrt(x) }},
	{"floor", ofTensorOps(gpu.TensorOps.Floor), tensor.Expr.Floor, math.Floor},
	{"ceil", ofTensorOps(gpu.TensorOps.Ceil), tensor.Expr.Ceil, math.Ceil},
	{"round", ofTensorOps(gpu.TensorOps.Round), tensor.Expr.Round, math.RoundToEven},
	{"trunc", ofTensorOps(gpu.TensorOps.Trunc), tensor.Expr.Trunc, math.Trunc},
	{"exp", ofTensorOps(gpu.TensorOps.Exp), tensor.Expr.Exp, math.Exp},
	{"exp2", ofTensorOps(gpu.TensorOps.Exp2), tensor.Expr.Exp2, math.Exp2},
	{"exp10", ofTensorOps(gpu.TensorOps.Exp10), tensor.Expr.Exp10, func(x float64) float64 { return math.Pow(10, x) }},
	{"expm1", ofTensorOps(gpu.TensorOps.Expm1), tensor.Expr.Expm1, math.Expm1},
	{"log", ofTensorOps(gpu.TensorOps.Log), tensor.Expr.Log, math.Log},
	{"log2", ofTensorOps(gpu.TensorOps.Log2), tensor.Expr.Log2, func(x float64) float64 { return math.Log(x) * math.Log2E }},
	{"log10", ofTensorOps(gpu.TensorOps.Log10), tensor.Expr.Log10, math.Log10},
	{"log1p", ofTensorOps(gpu.TensorOps.Log1p), tensor.Expr.Log1p, math.Log1p},
	{"sin", ofTensorOps(gpu.TensorOps.Sin), tensor.Expr.Sin, math.Sin},
	{"cos", ofTensorOps(gpu.TensorOps.Cos), tensor.Expr.Cos, math.Cos},
	{"tan", ofTensorOps(gpu.TensorOps.Tan), tensor.Expr.Tan, math.Tan},
	{"asin", ofTensorOps(gpu.TensorOps.Asin), tensor.Expr.Asin, math.Asin},
	{"acos", ofTensorOps(gpu.TensorOps.Acos), tensor.Expr.Acos, math.Acos},
	{"atan", ofTensorOps(gpu.TensorOps.Atan), tensor.Expr.Atan, math.Atan},
	{"sinh", ofTensorOps(gpu.TensorOps.Sinh), tensor.Expr.Sinh, math.Sinh},
	{"cosh", ofTensorOps(gpu.TensorOps.Cosh), tensor.Expr.Cosh, math.Cosh},
	{"tanh", ofTensorOps(gpu.TensorOps.Tanh), tensor.Expr.Tanh, math.Tanh},
	{"asinh", ofTensorOps(gpu.TensorOps.Asinh), tensor.Expr.Asinh, math.Asinh},
	{"acosh", ofTensorOps(gpu.TensorOps.Acosh), tensor.Expr.Acosh, math.Acosh},
	{"atanh", ofTensorOps(gpu.TensorOps.Atanh), tensor.Expr.Atanh, math.Atanh},
	{"erf", ofTensorOps(gpu.TensorOps.Erf), tensor.Expr.Erf, math.Erf},
	{"isnan", ofTensorOps(gpu.TensorOps.IsNaN), tensor.Expr.IsNaN, func(x float64) float64 { return elementTruth(math.IsNaN(x)) }},
	{"isinf", ofTensorOps(gpu.TensorOps.IsInf), tensor.Expr.IsInf, func(x float64) float64 { return elementTruth(math.IsInf(x, 0)) }},
	{"isfinite", ofTensorOps(gpu.TensorOps.IsFinite), tensor.Expr.IsFinite, func(x float64) float64 { return elementTruth(math.Abs(x) < math.Inf(1)) }},
	{"logical_not", ofTensorOps(gpu.TensorOps.LogicalNot), tensor.Expr.LogicalNot, func(x float64) float64 { return elementTruth(x == 0) }},
	{"relu", ofMLOps(ml.Ops.ReLU), tensor.Expr.ReLU, func(x float64) float64 { return max(x, 0) }},
	{"gelu", ofMLOps(ml.Ops.GELU), tensor.Expr.GELU, elementGELU},
	{"gelu_tanh", ofMLOps(ml.Ops.GELUTanh), tensor.Expr.GELUTanh, func(x float64) float64 { return x / (1 + math.Exp(-math.Sqrt(8/math.Pi)*(x+0.044715*x*x*x))) }},
	{"silu", ofMLOps(ml.Ops.SiLU), tensor.Expr.SiLU, func(x float64) float64 { return x / (1 + math.Exp(-x)) }},
	{"sigmoid", ofMLOps(ml.Ops.Sigmoid), tensor.Expr.Sigmoid, func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }},
	{"selu", ofMLOps(ml.Ops.SELU), tensor.Expr.SELU, func(x float64) float64 {
		return 1.0507009873554805 * (max(x, 0) + 1.6732632423543772*math.Expm1(min(x, 0)))
	}},
	{"softplus", ofMLOps(ml.Ops.Softplus), tensor.Expr.Softplus, elementSoftplus},
	{"softsign", ofMLOps(ml.Ops.Softsign), tensor.Expr.Softsign, func(x float64) float64 { return x / (1 + math.Abs(x)) }},
	{"mish", ofMLOps(ml.Ops.Mish), tensor.Expr.Mish, func(x float64) float64 { return x * math.Tanh(elementSoftplus(x)) }},
	{"hardsigmoid", ofMLOps(ml.Ops.HardSigmoid), tensor.Expr.HardSigmoid, func(x float64) float64 { return min(max(x+3, 0), 6) / 6 }},
	{"hardsilu", ofMLOps(ml.Ops.HardSiLU), tensor.Expr.HardSiLU, func(x float64) float64 { return x * (min(max(x+3, 0), 6) / 6) }},
}

var elementPairings = []struct {
	name  string
	eager func(o gpu.TensorOps, a, b *gpu.Tensor) (*gpu.Tensor, error)
	lazy  func(tensor.Expr, tensor.Operand) tensor.Expr
	want  func(x, y float64) float64
}{
	{"pow", gpu.TensorOps.Pow, tensor.Expr.Pow, math.Pow},
	{"rem", gpu.TensorOps.Rem, tensor.Expr.Rem, math.Mod},
	{"maximum", gpu.TensorOps.Maximum, tensor.Expr.Maximum, func(x, y float64) float64 { return max(x, y) }},
	{"minimum", gpu.TensorOps.Minimum, tensor.Expr.Minimum, func(x, y float64) float64 { return min(x, y) }},
	{"eq", gpu.TensorOps.Equal, tensor.Expr.Equal, func(x, y float64) float64 { return elementTruth(x == y) }},
	{"ne", gpu.TensorOps.NotEqual, tensor.Expr.NotEqual, func(x, y float64) float64 { return elementTruth(x != y) }},
	{"lt", gpu.TensorOps.Less, tensor.Expr.Less, func(x, y float64) float64 { return elementTruth(x < y) }},
	{"le", gpu.TensorOps.LessEqual, tensor.Expr.LessEqual, func(x, y float64) float64 { return elementTruth(x <= y) }},
	{"gt", gpu.TensorOps.Greater, tensor.Expr.Greater, func(x, y float64) float64 { return elementTruth(x > y) }},
	{"ge", gpu.TensorOps.GreaterEqual, tensor.Expr.GreaterEqual, func(x, y float64) float64 { return elementTruth(x >= y) }},
	{"logical_and", gpu.TensorOps.LogicalAnd, tensor.Expr.LogicalAnd, func(x, y float64) float64 { return elementTruth(x != 0 && y != 0) }},
	{"logical_or", gpu.TensorOps.LogicalOr, tensor.Expr.LogicalOr, func(x, y float64) float64 { return elementTruth(x != 0 || y != 0) }},
	{"logical_xor", gpu.TensorOps.LogicalXor, tensor.Expr.LogicalXor, func(x, y float64) float64 { return elementTruth((x != 0) != (y != 0)) }},
}

func init() {
	for _, f := range elementFunctions {
		vectorOp(f.name, func(c call) (*gpu.Tensor, error) { return f.eager(c.s, c.in[0]) })
	}
	for _, f := range elementPairings {
		vectorOp(f.name, func(c call) (*gpu.Tensor, error) { return f.eager(c.ops, c.in[0], c.in[1]) })
	}
	for name, method := range map[string]func(ml.Ops, *gpu.Tensor, float64) (*gpu.Tensor, error){
		"leaky_relu": ml.Ops.LeakyReLU, "elu": ml.Ops.ELU, "celu": ml.Ops.CELU,
	} {
		vectorOp(name, func(c call) (*gpu.Tensor, error) { return method(c.s.ML(), c.in[0], attr[float64](c, "alpha")) })
	}
	vectorOp("where", func(c call) (*gpu.Tensor, error) { return c.ops.Where(c.in[0], c.in[1], c.in[2]) })
}

func elementResultType(name string, t gpu.DType) gpu.DType {
	if len(name) == 2 || strings.HasPrefix(name, "is") || strings.HasPrefix(name, "logical") {
		return gpu.Bool
	}
	return t
}

var elementSpecials = []float64{
	0, math.Copysign(0, -1), 1, -1, 2, -2, 0.5, -2.5, 3, -7, 1e-9, -1e-20, 11, -80, 88, 100, 1025, -3e4, 1e10, -3e38,
	math.Inf(1), math.Inf(-1), math.NaN(),
}

// elementSample starts with the special values, and goes on with random ones.
func (r *rig) elementSample(t gpu.DType, shape ...int) array {
	specials := elementSpecials
	return buildFloats(t, shape, func([]int) (x float64) {
		if len(specials) == 0 {
			return r.random.NormFloat64() * float64(1+2*r.random.IntN(2))
		}
		x, specials = specials[0], specials[1:]
		return x
	})
}

// elementTolerance allows a few units in the last place, and the loss of subnormal results.
func elementTolerance(name string, t gpu.DType) tolerance {
	within := rounding(t, 0x1p-98)
	switch {
	case strings.HasPrefix(name, "gelu"): // the tail magnifies the rounding of its exponent
		within.absolute += rounding(t, 0x1p-4).absolute
	case t == gpu.Float64 && slices.Contains([]string{"asin", "acos", "sin", "cos", "tan", "exp10", "pow"}, name):
		within.relative *= 64 // package math's own error
	}
	return within
}

func (suite) FunctionsOfFloats(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(floatTypes...) {
			for _, f := range elementFunctions {
				a := r.elementSample(elementType, append(r.randomShape(r.random.IntN(4), 70), 29+r.random.IntN(8))...)
				want := buildFloats(elementResultType(f.name, elementType), a.shape, func(i []int) float64 { return f.want(a.float(i...)) })
				within := elementTolerance(f.name, elementType)
				r.expect(f.name, r.must(f.eager(r.s, r.view(a))), want, within)
				dst := r.scatter(r.randomArray(want.dtype, a.shape...))
				r.ok(r.ops.EvalInto(dst.Tensor, f.lazy(tensor.Lazy(r.view(a)))))
				r.expectInto(f.name, dst, want, within)
			}
		}
	})
}

func (suite) PairingsOfFloats(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(floatTypes...) {
			a, b := r.elementSample(elementType, 37, 1), r.elementSample(elementType, 41)
			for _, f := range elementPairings {
				want := buildFloats(elementResultType(f.name, elementType), []int{37, 41}, func(i []int) float64 {
					return f.want(a.float(i...), b.float(i...))
				})
				within := elementTolerance(f.name, elementType)
				r.expect(f.name, r.must(f.eager(r.ops, r.view(a), r.view(b))), want, within)
				r.expect(f.name, r.must(r.ops.Eval(f.lazy(tensor.Lazy(r.view(a)), r.view(b)))), want, within)
			}
		}
	})
}

func (suite) ElementwiseOnIntegers(t *testing.T) {
	type integer = *big.Int
	type expr = tensor.Expr
	truth := func(holds bool) integer { return big.NewInt(int64(elementTruth(holds))) }
	count := func(y integer) uint {
		if y.Sign() < 0 {
			return 64
		}
		return uint(min(y.Uint64(), 64))
	}
	unary := func(f func(expr) expr) func(expr, tensor.Operand) expr {
		return func(x expr, y tensor.Operand) expr { return f(x).BitwiseXor(y).BitwiseXor(y) }
	}
	cases := []struct {
		name string
		lazy func(expr, tensor.Operand) expr
		want func(z, x, y integer) integer
	}{
		{"and", expr.BitwiseAnd, integer.And}, {"bit or", expr.BitwiseOr, integer.Or}, {"xor", expr.BitwiseXor, integer.Xor},
		{"not", unary(expr.BitwiseNot), func(z, x, _ integer) integer { return z.Not(x) }},
		{"neg", unary(expr.Neg), func(z, x, _ integer) integer { return z.Neg(x) }},
		{"abs", unary(expr.Abs), func(z, x, _ integer) integer { return z.Abs(x) }},
		{"square", unary(expr.Square), func(z, x, _ integer) integer { return z.Mul(x, x) }},
		{"sign", unary(expr.Sign), func(z, x, _ integer) integer { return z.SetInt64(int64(x.Sign())) }},
		{"relu", unary(expr.ReLU), func(z, x, _ integer) integer { return z.Mul(x, truth(x.Sign() > 0)) }},
		{"left", expr.ShiftLeft, func(z, x, y integer) integer { return z.Lsh(x, count(y)) }},
		{"right", expr.ShiftRight, func(z, x, y integer) integer { return z.Rsh(x, count(y)) }},
		{"lt", expr.Less, func(_, x, y integer) integer { return truth(x.Cmp(y) < 0) }},
		{"ge", expr.GreaterEqual, func(_, x, y integer) integer { return truth(x.Cmp(y) >= 0) }},
		{"rem", expr.Rem, func(z, x, y integer) integer {
			if y.Sign() == 0 {
				return z
			}
			return z.Rem(x, y)
		}},
		{"pow", expr.Pow, func(z, x, y integer) integer {
			if y.Sign() < 0 && x.CmpAbs(big.NewInt(1)) != 0 {
				return z
			}
			return z.Exp(x, new(big.Int).Abs(y), new(big.Int).Lsh(big.NewInt(1), 64))
		}},
	}
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(integerTypes...) {
			a, b, width := r.randomArray(elementType, 19, 1), r.randomArray(elementType, 21), int64(8*elementType.Size())
			for i, edge := range []int64{0, 1, -1, 2, 3, width - 1, width, 1 << (width - 1), 1<<(width-1) - 1} {
				a.bits[i], b.bits[i] = elementType.EncodeInt64(edge), elementType.EncodeInt64(edge)
			}
			exactly := func(n int64) integer {
				if elementType.IsSigned() {
					return big.NewInt(n)
				}
				return new(big.Int).SetUint64(uint64(n))
			}
			for _, c := range cases {
				want := buildInts(elementResultType(c.name, elementType), []int{19, 21}, func(i []int) int64 {
					z := c.want(new(big.Int), exactly(a.int(i...)), exactly(b.int(i...)))
					return int64(z.And(z, new(big.Int).SetUint64(math.MaxUint64)).Uint64())
				})
				r.expect(fmt.Sprint(c.name, " ", elementType), r.must(r.ops.Eval(c.lazy(tensor.Lazy(r.view(a)), r.view(b)))), want, exact)
			}
		}
	})
}
