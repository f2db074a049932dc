package conformance

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
	"github.com/puregpu/puregpu/gpu/tensor"
)

func init() {
	vectorOp("gemm", func(c call) (*gpu.Tensor, error) {
		options := tensor.GEMMOptions{TransposeA: attr[bool](c, "trans_a"), TransposeB: attr[bool](c, "trans_b")}
		return c.ops.GEMM(attr[float64](c, "alpha"), c.in[0], c.in[1], attr[float64](c, "beta"), c.optional(2), options)
	})
}

var linearActivations = []func(x float64) float64{
	ml.NoActivation: func(x float64) float64 { return x },
	ml.ReLU:         func(x float64) float64 { return max(x, 0) },
	ml.GELU:         func(x float64) float64 { return x * math.Erfc(-x/math.Sqrt2) / 2 },
	ml.GELUTanh:     func(x float64) float64 { return x * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x))) / 2 },
	ml.SiLU:         func(x float64) float64 { return x / (1 + math.Exp(-x)) },
	ml.Tanh:         math.Tanh,
	ml.Sigmoid:      func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
}

// linearCase is a layer on the host. An addend with no type is absent.
type linearCase struct {
	x, weight, bias, residual array
	activation                ml.Activation
}

// randomLinear scales the weight so that sums are of the order of 1, where activations bend.
func (r *rig) randomLinear(t gpu.DType, leading []int, in, out int) linearCase {
	c := linearCase{x: r.randomArray(t, slices.Concat(leading, []int{in})...), activation: ml.Activation(r.random.IntN(len(linearActivations)))}
	c.weight = buildFloats(t, []int{out, in}, func([]int) float64 { return r.random.NormFloat64() / math.Sqrt(float64(in)) })
	if r.random.IntN(3) > 0 {
		c.bias = r.randomArray(t, out)
	}
	if r.random.IntN(3) > 0 {
		c.residual = r.randomArray(t, slices.Concat(leading, []int{out})...)
	}
	return c
}

func linearFloats(a array) []float64 {
	values := make([]float64, len(a.bits))
	for i, bits := range a.bits {
		values[i] = toFloat(a.dtype, bits)
	}
	return values
}

func (c *linearCase) want() array {
	x, weight, out, in := linearFloats(c.x), linearFloats(c.weight), c.weight.shape[0], c.weight.shape[1]
	flat := -1
	return buildFloats(c.x.dtype, slices.Concat(c.x.shape[:len(c.x.shape)-1], []int{out}), func(index []int) (sum float64) {
		flat++
		for k := range in {
			sum += x[flat/out*in+k] * weight[flat%out*in+k]
		}
		if c.bias.dtype != 0 {
			sum += c.bias.float(index...)
		}
		if sum = linearActivations[c.activation](sum); c.residual.dtype != 0 {
			sum += c.residual.float(index...)
		}
		return sum
	})
}

// verify runs a layer into a guarded view, which is half of the time also the residual.
func (c *linearCase) verify(r *rig, run func(dst *gpu.Tensor, options ml.LinearOptions) error) {
	r.Helper()
	want, options := c.want(), ml.LinearOptions{Activation: c.activation}
	if c.bias.dtype != 0 {
		options.Bias = r.view(c.bias)
	}
	dst := r.scatter(r.randomArray(want.dtype, want.shape...))
	if c.residual.dtype != 0 {
		residual := r.scatter(c.residual)
		if options.Residual = residual.Tensor; r.random.IntN(2) == 0 {
			dst = residual
		}
	}
	r.ok(run(dst.Tensor, options))
	what := fmt.Sprint(c.x.shape, " by ", c.weight.shape, " with activation ", c.activation)
	r.expectInto(what, dst, want, rounding(want.dtype, 4+math.Sqrt(float64(c.weight.shape[1]))))
}

func (r *rig) checkLinear(c linearCase, place func(array) *gpu.Tensor) {
	r.Helper()
	c.verify(r, func(dst *gpu.Tensor, options ml.LinearOptions) error {
		return r.s.ML().LinearInto(dst, place(c.x), place(c.weight), options)
	})
}

// uploadTransposed puts a matrix on the device in column-major order.
func (r *rig) uploadTransposed(a array) *gpu.Tensor {
	stored := build(a.dtype, []int{a.shape[1], a.shape[0]}, func(index []int) uint64 { return a.at(index[1], index[0]) })
	return r.must(r.ops.Transpose(r.upload(stored)))
}

func (suite) LinearOnRandomViews(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(floatTypes...) {
			r.run(elementType.String(), func(r *rig) {
				r.checkLinear(r.randomLinear(elementType, []int{9}, 0, 11), r.view)
				r.checkLinear(r.randomLinear(elementType, []int{0}, 3, 11), r.view)
				// A sample stops here, since each further kernel takes an emulated device a second to compile.
				for round := 0; r.full() && round < 32; round++ {
					sizes := r.randomShape(2, 10_000)
					r.checkLinear(r.randomLinear(elementType, r.randomShape(r.random.IntN(4), 33), sizes[0], sizes[1]), r.view)
				}
			})
		}
	})
}

// Dense operands take the wide loads, and long ones are cut along the inner dimension.
func (suite) LinearOnFewRows(t *testing.T) {
	shapes := [][3]int{{1, 776, 72}, {3, 264, 40}, {7, 64, 523}, {2, 1, 16}, {1, 20_000, 8}, {2, 100_000, 1}}
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(gpu.BFloat16, gpu.Float16, gpu.Float32) {
			for _, shape := range shapes[:r.rounds(len(shapes))] {
				c := r.randomLinear(elementType, shape[:1], shape[1], shape[2])
				r.checkLinear(c, r.upload)
				r.checkLinear(c, r.uploadTransposed)
			}
		}
	})
}

func (suite) LinearOnManyRows(t *testing.T) {
	shapes := [][3]int{{72, 136, 80}, {65, 333, 131}, {17, 1100, 19}, {520, 24, 520}, {515, 9, 1301}}
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(gpu.BFloat16, gpu.Float16, gpu.Float32) {
			for i, shape := range shapes[:r.rounds(len(shapes))] {
				places := []func(array) *gpu.Tensor{r.upload, r.uploadTransposed, r.view}
				r.checkLinear(r.randomLinear(elementType, shape[:1], shape[1], shape[2]), places[(i+int(elementType))%3])
			}
		}
		c := r.randomLinear(gpu.BFloat16, []int{64}, 64, 65)
		for activation := range r.rounds(len(linearActivations)) {
			c.activation = ml.Activation(activation)
			r.checkLinear(c, r.upload)
		}
	})
}

// The first shape needs padded copies, and the second is cut along the inner dimension.
func (suite) LinearReplaysInAGraph(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, shape := range [][3]int{{65, 333, 31}, {17, 1100, 19}}[:r.rounds(2)] {
			c := r.randomLinear(gpu.BFloat16, shape[:1], shape[1], shape[2])
			x, weight := r.upload(r.randomArray(gpu.BFloat16, c.x.shape...)), r.upload(c.weight)
			c.verify(r, func(dst *gpu.Tensor, options ml.LinearOptions) error {
				graph, err := r.s.RecordGraph(func(s *gpu.Session) error { return s.ML().LinearInto(dst, x, weight, options) })
				r.ok(err)
				r.ok(r.s.Write(x.Span(), c.x.bytes()))
				return r.s.Replay(graph)
			})
		}
	})
}

func (suite) LongDotProductsStayAccurate(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		const n = 1 << 20
		x := r.upload(buildFloats(gpu.Float32, []int{n}, func([]int) float64 { return 0.1 }))
		want := buildFloats(gpu.Float32, []int{}, func([]int) float64 { return n * math.Pow(float64(float32(0.1)), 2) })
		r.expect("x·x", r.must(r.ops.MatMul(x, x)), want, tolerance{relative: 1e-5})
	})
}

func (suite) GEMMScalesAndUpdatesInPlace(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(floatTypes...) {
			for _, m := range []int{2, 70}[:r.rounds(2)] {
				a, b, c := r.randomArray(elementType, 60, m), r.randomArray(elementType, 67, 60), r.randomArray(elementType, m, 67)
				want := func(beta float64) array {
					return buildFloats(elementType, c.shape, func(at []int) (sum float64) {
						for k := range 60 {
							sum += a.float(k, at[0]) * b.float(at[1], k)
						}
						return 0.1*sum + beta*c.float(at...)
					})
				}
				both, dst := tensor.GEMMOptions{TransposeA: true, TransposeB: true}, r.scatter(c)
				r.ok(r.ops.GEMMInto(dst.Tensor, 0.1, r.view(a), r.view(b), -0.3, dst.Tensor, both))
				r.expectInto("c = 0.1·a·b - 0.3·c", dst, want(-0.3), rounding(elementType, 10))
				nan := r.upload(buildFloats(elementType, nil, func([]int) float64 { return math.NaN() }))
				r.expect("a beta of 0", r.must(r.ops.GEMM(0.1, r.view(a), r.view(b), 0, nan, both)), want(0), rounding(elementType, 10))
			}
		}
	})
}

func (suite) LinearAndGEMMRefuseBadInput(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		floats := func(shape ...int) *gpu.Tensor { return r.upload(r.randomArray(gpu.Float32, shape...)) }
		x, weight, whole := floats(2, 3), floats(4, 3), r.upload(r.randomArray(gpu.Int32, 3, 3))
		layers, none := r.s.ML(), ml.LinearOptions{}
		r.fails(errOf(layers.Linear(nil, weight, none)), "Linear", gpu.ErrInvalidArgument)
		r.fails(errOf(layers.Linear(whole, whole, none)), "Linear", gpu.ErrInvalidArgument, "int32")
		r.fails(errOf(layers.Linear(x, floats(3, 4), none)), "Linear", gpu.ErrInvalidShape, "[2 3]", "[3 4]")
		r.fails(errOf(layers.Linear(floats(), weight, none)), "Linear", gpu.ErrInvalidShape, "[4 3]")
		r.fails(errOf(layers.Linear(x, weight, ml.LinearOptions{Bias: floats(3)})), "Linear", gpu.ErrInvalidShape, "[3]")
		r.fails(errOf(layers.Linear(x, weight, ml.LinearOptions{Bias: whole})), "Linear", gpu.ErrInvalidArgument, "int32")
		r.fails(errOf(layers.Linear(x, weight, ml.LinearOptions{Residual: x})), "Linear", gpu.ErrInvalidShape, "[2 4]")
		r.fails(errOf(layers.Linear(x, weight, ml.LinearOptions{Activation: 99})), "Linear", gpu.ErrInvalidArgument, "99")
		r.fails(layers.LinearInto(x, x, weight, none), "LinearInto", gpu.ErrInvalidShape, "[2 4]")

		transposed := tensor.GEMMOptions{TransposeB: true}
		r.fails(errOf(r.ops.GEMM(1, x, weight, 0, nil, tensor.GEMMOptions{})), "GEMM", gpu.ErrInvalidShape, "[2 3]", "[4 3]")
		r.fails(errOf(r.ops.GEMM(1, x, floats(3), 0, nil, transposed)), "GEMM", gpu.ErrInvalidShape, "[3]")
		r.fails(errOf(r.ops.GEMM(1, x, weight, 1, nil, transposed)), "GEMM", gpu.ErrInvalidArgument)
		r.fails(errOf(r.ops.GEMM(1, x, weight, 1, x, transposed)), "GEMM", gpu.ErrInvalidShape, "[2 4]")
		r.fails(r.ops.GEMMInto(nil, 1, x, weight, 0, nil, transposed), "GEMMInto", gpu.ErrInvalidArgument)
	})
}
