package conformance

import (
	"fmt"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/tensor"
)

// fusionValue is an expression, and the value that it has at each index of the whole shape.
type fusionValue struct {
	expr tensor.Expr
	want array
}

// fusionGraph grows random expressions that share their parts. Their operations
// are exact, or round once in the type that the reference rounds to.
type fusionGraph struct {
	*rig
	shape            []int
	computed         gpu.DType
	numbers, choices []fusionValue
}

func (g *fusionGraph) leaf(t, computed gpu.DType, shape []int) fusionValue {
	a := g.randomArray(t, shape...)
	want := build(computed, g.shape, func(i []int) uint64 { return a.at(i...) })
	if t != computed {
		want = buildFloats(computed, g.shape, func(i []int) float64 { return a.float(i...) })
	}
	return fusionValue{tensor.Lazy(g.view(a)), want}
}

// recent favours the latest values, so that expressions grow deep.
func (g *fusionGraph) recent(values []fusionValue) fusionValue {
	return values[len(values)-1-g.random.IntN(1+g.random.IntN(len(values)))]
}

func (g *fusionGraph) grow() {
	a, b, c, d := g.recent(g.numbers), g.recent(g.numbers), g.recent(g.choices), g.recent(g.choices)
	var operand tensor.Operand = b.expr
	if g.random.IntN(4) == 0 {
		operand, b.want = 3, buildFloats(g.computed, nil, func([]int) float64 { return 3 })
	}
	choice := func(e tensor.Expr, holds func(i []int) bool) {
		g.choices = append(g.choices, fusionValue{e, buildFloats(gpu.Bool, g.shape, func(i []int) float64 { return elementTruth(holds(i)) })})
	}
	choose := func(x, y array) array {
		return build(g.computed, g.shape, func(i []int) uint64 { return [2]uint64{y.at(i...), x.at(i...)}[c.want.at(i...)] })
	}
	subtract, multiply := arithmetics[1], arithmetics[2]
	switch g.random.IntN(8) {
	case 0, 1:
		g.numbers = append(g.numbers, fusionValue{a.expr.Sub(operand), subtract.reference(g.shape, a.want, b.want)})
	case 2:
		g.numbers = append(g.numbers, fusionValue{a.expr.SubFrom(operand), subtract.reference(g.shape, b.want, a.want)})
	case 3:
		g.numbers = append(g.numbers, fusionValue{a.expr.Mul(operand), multiply.reference(g.shape, a.want, b.want)})
	case 4:
		g.numbers = append(g.numbers, fusionValue{tensor.Where(c.expr, a.expr, operand), choose(a.want, b.want)})
	case 5:
		g.numbers = append(g.numbers, fusionValue{tensor.Where(c.expr, operand, a.expr), choose(b.want, a.want)})
	case 6:
		choice(a.expr.Less(operand), func(i []int) bool { return a.want.float(i...) < b.want.float(i...) })
	default:
		choice(c.expr.LogicalXor(d.expr).BitwiseNot(), func(i []int) bool { return c.want.at(i...) == d.want.at(i...) })
	}
}

func (suite) RandomExpressions(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(gpu.Float32, gpu.BFloat16, gpu.Float64, gpu.Int8, gpu.Uint16, gpu.Int32) {
			for round := range r.rounds(24) {
				g := fusionGraph{rig: r, shape: r.randomShape(r.random.IntN(6), []int{300, 300, 300, 9000}[round%4]), computed: elementType}
				if elementType == gpu.BFloat16 {
					g.computed = gpu.Float32
				}
				whole := g.leaf(elementType, g.computed, g.shape)
				g.numbers, g.choices = []fusionValue{whole}, []fusionValue{g.leaf(gpu.Bool, gpu.Bool, r.broadcastable(g.shape))}
				for range r.random.IntN(6) {
					g.numbers = append(g.numbers, g.leaf(elementType, g.computed, r.broadcastable(g.shape)))
				}
				if n := g.leaf(gpu.Int16, gpu.Int16, g.shape); r.full() { // a condition from another type
					g.choices = append(g.choices, fusionValue{n.expr.Greater(0), buildFloats(gpu.Bool, g.shape, func(i []int) float64 {
						return elementTruth(n.want.int(i...) > 0)
					})})
				}
				for range r.random.IntN(60) {
					g.grow()
				}
				last := g.numbers[len(g.numbers)-1]
				e, want := last.expr.Sub(whole.expr), arithmetics[1].reference(g.shape, last.want, whole.want)
				want = buildFloats(elementType, g.shape, func(i []int) float64 { return want.float(i...) })
				what, dst := fmt.Sprint(elementType, " round ", round), r.scatter(r.randomArray(elementType, g.shape...))
				r.ok(r.ops.EvalInto(dst.Tensor, e))
				r.expectInto(what, dst, want, tolerance{0, 0x1p-120})
			}
		}
	})
}

func (suite) FusionTakesOnePass(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		shape := []int{67, 1028}
		a, b, c := r.randomArray(gpu.Float32, shape...), r.randomArray(gpu.Float32, shape...), r.randomArray(gpu.Float32, shape[1])
		e := tensor.Lazy(r.upload(a)).Mul(r.upload(b)).Add(r.upload(c)).GELU()
		before := r.s.Stats().Launches
		got := r.must(r.ops.Eval(e))
		if launches := r.s.Stats().Launches - before; launches > 1 {
			r.Errorf("it took %d launches", launches)
		}
		r.expect("gelu(x*y+g)", got, buildFloats(gpu.Float32, shape, func(i []int) float64 {
			return elementGELU(a.float(i...)*b.float(i...) + c.float(i...))
		}), rounding(gpu.Float32, 2))
	})
}

func (suite) ExpressionsAtTheirLimits(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		a := r.randomArray(gpu.Float32, 9, 9)
		x := r.upload(a)
		doubling := tensor.Lazy(x) // as a tree it has 2**200 leaves
		for range 200 {
			doubling = doubling.Add(doubling).Mul(0.5)
		}
		r.expect("a shared expression", r.must(r.ops.Eval(doubling)), a, exact)
		r.expect("a scalar condition", r.must(r.ops.Eval(tensor.Where(false, 1, x))), a, exact)

		empty := r.must(r.ops.Zeros(gpu.Float32, 0, 1, 1))
		if got := r.must(r.ops.Eval(doubling.Add(empty))).Shape(); !slices.Equal(got, []int{0, 9, 9}) {
			r.Errorf("an empty result has shape %v", got)
		}

		r.ok(r.ops.EvalInto(x, doubling.Sub(r.must(r.ops.Transpose(x))).Maximum(x)))
		r.expect("x = max(x - xᵀ, x)", x, buildFloats(a.dtype, a.shape, func(i []int) float64 {
			return max(a.float(i...)-a.float(i[1], i[0]), a.float(i...))
		}), exact)
	})
}
