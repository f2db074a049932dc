package conformance

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
)

func init() {
	norm := func(c call) ml.NormOptions {
		return ml.NormOptions{Weight: c.optional(1), Bias: c.optional(2), Epsilon: attr[float64](c, "eps")}
	}
	vectorOp("softmax", func(c call) (*gpu.Tensor, error) { return c.s.ML().Softmax(c.in[0], attr[int](c, "axis")) })
	vectorOp("log_softmax", func(c call) (*gpu.Tensor, error) { return c.s.ML().LogSoftmax(c.in[0], attr[int](c, "axis")) })
	vectorOp("layer_norm", func(c call) (*gpu.Tensor, error) { return c.s.ML().LayerNorm(c.in[0], norm(c)) })
	vectorOp("rms_norm", func(c call) (*gpu.Tensor, error) { return c.s.ML().RMSNorm(c.in[0], norm(c)) })
	vectorOp("batch_norm", func(c call) (*gpu.Tensor, error) { return c.s.ML().BatchNorm(c.in[0], c.in[3], c.in[4], norm(c)) })
	vectorOp("cumsum", func(c call) (*gpu.Tensor, error) { return c.ops.CumSum(c.in[0], attr[int](c, "axis")) })
	for name, run := range map[string]func(gpu.TensorOps, *gpu.Tensor, ...int) (*gpu.Tensor, error){
		"logsumexp": gpu.TensorOps.LogSumExp, "norm": gpu.TensorOps.Norm, "prod": gpu.TensorOps.Prod,
		"all": gpu.TensorOps.All, "any": gpu.TensorOps.Any,
	} {
		vectorOp(name, func(c call) (*gpu.Tensor, error) { return run(c.ops, c.in[0], attr[[]int](c, "axes")...) })
	}
}

// alongLines returns the array of type t whose lines along an axis are what change makes of a's.
func (a array) alongLines(t gpu.DType, axis int, change func(line []uint64) []uint64) array {
	rest, lines := a.grouped([]int{axis})
	moved := array{dtype: t}
	for _, line := range lines {
		moved.bits = append(moved.bits, change(slices.Clone(line))...)
	}
	moved.shape = append(rest, len(moved.bits)/len(lines))
	order := make([]int, len(rest))
	for i := range order {
		order[i] = i
	}
	return moved.transposed(slices.Insert(order, axis, len(rest)))
}

// alongFloats is alongLines for a computation in float64.
func (a array) alongFloats(axis int, change func(line []float64) []float64) array {
	return a.alongLines(a.dtype, axis, func(line []uint64) []uint64 {
		values := make([]float64, len(line))
		for i, bits := range line {
			values[i] = toFloat(a.dtype, bits)
		}
		for i, x := range change(values) {
			line[i] = fromFloat(a.dtype, x)
		}
		return line
	})
}

func mapped(values []float64, f func(i int, x float64) float64) []float64 {
	results := make([]float64, len(values))
	for i, x := range values {
		results[i] = f(i, x)
	}
	return results
}

func logSumExp(values []float64) float64 {
	top := slices.Max(values)
	if math.IsInf(top, 0) {
		return top
	}
	return top + math.Log(sumOf(mapped(values, func(_ int, x float64) float64 { return math.Exp(x - top) })))
}

func euclidean(values []float64) float64 {
	return math.Sqrt(sumOf(mapped(values, func(_ int, x float64) float64 { return x * x })))
}

// lineShapes has long lines, which a team streams or cuts into parts, and random shapes.
func (r *rig) lineShapes(rounds int) [][]int {
	shapes := [][]int{{2, 4096}, {3, 9001}, {1100, 300}}
	for range r.rounds(rounds) {
		shapes = append(shapes, r.randomShape(1+r.random.IntN(4), 6000))
	}
	return shapes
}

// longestOrAny returns the longest axis of a large shape, and any of a small one.
func (r *rig) longestOrAny(shape []int) int {
	if count(shape) > 6000 {
		return slices.Index(shape, slices.Max(shape))
	}
	return r.random.IntN(len(shape))
}

func (suite) SoftmaxOnRandomViews(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(floatTypes...) {
			for _, shape := range r.lineShapes(12) {
				a, axis := r.randomArray(elementType, shape...), r.longestOrAny(shape)
				logs := func(line []float64) []float64 {
					total := logSumExp(line)
					return mapped(line, func(_ int, x float64) float64 { return x - total })
				}
				what, within := fmt.Sprint(shape, " along ", axis), rounding(elementType, 0)
				within.relative += rounding(gpu.Float64, 0).relative*16 + min(within.relative*4, 0x1p-19)
				r.expect("Softmax "+what, r.must(r.s.ML().Softmax(r.view(a), axis)), a.alongFloats(axis, func(line []float64) []float64 {
					return mapped(logs(line), func(_ int, x float64) float64 { return math.Exp(x) })
				}), within)
				r.expect("LogSoftmax "+what, r.must(r.s.ML().LogSoftmax(r.view(a), axis)), a.alongFloats(axis, logs), rounding(elementType, 4))
			}
		}
	})
}

func (suite) NormsOnRandomViews(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(floatTypes...) {
			for round, shape := range r.lineShapes(12) {
				last := len(shape) - 1
				a, weight, bias := r.randomArray(elementType, shape...), r.randomArray(elementType, shape[last]), r.randomArray(elementType, shape[last])
				options, run := ml.NormOptions{Weight: r.view(weight), Bias: r.view(bias), Epsilon: 0.25}, r.s.ML().LayerNorm
				if round%2 == 1 {
					run = r.s.ML().RMSNorm
				}
				if round%3 == 2 {
					options.Weight, weight = nil, buildFloats(elementType, nil, func([]int) float64 { return 1 })
				}
				want := a.alongFloats(last, func(line []float64) []float64 {
					mean := sumOf(line) / float64(len(line)) * float64(1-round%2)
					line = mapped(line, func(_ int, x float64) float64 { return x - mean })
					deviation := math.Sqrt(math.Pow(euclidean(line), 2)/float64(len(line)) + options.Epsilon)
					return mapped(line, func(i int, x float64) float64 { return x/deviation*weight.float(i) + bias.float(i) })
				})
				r.expect(fmt.Sprint("norm ", round, shape), r.must(run(r.view(a), options)), want, rounding(elementType, 8))
			}
		}
	})
}

func (suite) SummariesOnRandomViews(t *testing.T) {
	summaries := []reduction{{"logsumexp", gpu.TensorOps.LogSumExp, logSumExp, nil}, {"norm", gpu.TensorOps.Norm, euclidean, nil}}
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(floatTypes...) {
			for round, shape := range append(r.lineShapes(12), []int{2, 70_001}, []int{1 << 16}) {
				op, a := summaries[round%2], r.randomArray(elementType, shape...)
				axes := slices.Compact([]int{r.longestOrAny(shape), r.longestOrAny(shape)})
				want := op.reference(a, axes)
				r.expect(fmt.Sprint(op.name, shape, axes), r.must(op.run(r.ops, r.view(a), axes...)), want, rounding(elementType, 2))
			}
		}
	})
}

func floats(values ...float64) array {
	return buildFloats(gpu.Float32, []int{len(values)}, func(i []int) float64 { return values[i[0]] })
}

func (suite) RowsOfExtremeValues(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		inf, nan, near := math.Inf(1), math.NaN(), rounding(gpu.Float32, 0)
		r.expect("masked", r.must(r.s.ML().Softmax(r.upload(floats(1000, -inf, 1000)), 0)), floats(0.5, 0, 0.5), near)
		for _, spoiled := range []array{floats(1, nan, 2), floats(-inf, -inf, -inf), floats(1, inf, 2)} {
			r.expect("undefined", r.must(r.s.ML().Softmax(r.upload(spoiled), 0)), floats(nan, nan, nan), exact)
		}
		for _, c := range [][3]float64{{-inf, -inf, -inf}, {1, inf, inf}, {1, nan, nan}, {1e30, 1e30, 1e30}} {
			r.expect("LogSumExp", r.must(r.ops.LogSumExp(r.upload(floats(c[0], c[1])))), constant(c[2]), near)
		}
		for _, c := range [][3]float64{{3e37, -4e37, 5e37}, {3e-33, 4e-33, 5e-33}, {0, 0, 0}, {1, -inf, inf}, {1, nan, nan}} {
			r.expect("Norm", r.must(r.ops.Norm(r.upload(floats(c[0], c[1])))), constant(c[2]), near)
		}
		empty := r.upload(constant(0, 2, 0))
		r.expect("LogSumExp of nothing", r.must(r.ops.LogSumExp(empty, 1)), floats(-inf, -inf), exact)
		r.expect("Prod of nothing", r.must(r.ops.Prod(empty, 1)), floats(1, 1), exact)
		r.expect("All of nothing", r.must(r.ops.All(empty)), array{gpu.Bool, nil, []uint64{1}}, exact)
		r.expect("Any of floats", r.must(r.ops.Any(r.upload(floats(0, 0.25)))), array{gpu.Bool, nil, []uint64{1}}, exact)
		r.expect("Softmax of nothing", r.must(r.s.ML().Softmax(empty, 1)), constant(0, 2, 0), exact)
		r.expect("a large mean", r.must(r.s.ML().LayerNorm(r.upload(floats(1e6-1, 1e6+1)), ml.NormOptions{Epsilon: 1e-30})), floats(-1, 1), near)
	})
}

func (suite) ProductsOfIntegersWrap(t *testing.T) {
	product := reduction{"prod", gpu.TensorOps.Prod, nil, func(x, y int64, _ bool) int64 { return x * y }}
	beyondTheSample(t, func(r *rig) {
		for _, shape := range r.lineShapes(10) {
			odd := buildInts(gpu.Int32, shape, func([]int) int64 { return r.random.Int64() | 1 })
			r.checkReduction(product, odd, r.view(odd), []int{r.longestOrAny(shape)})
		}
	})
}

func (suite) CumSumOnRandomViews(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(gpu.Float32, gpu.BFloat16, gpu.Float64, gpu.Int8, gpu.Uint64) {
			for _, shape := range append(r.lineShapes(10), []int{600, 1025}) {
				a, axis := r.randomArray(elementType, shape...), r.longestOrAny(shape)
				if shape[0] == 600 {
					axis = 0 // many long lines, with gaps
				}
				want := a.alongLines(elementType, axis, func(line []uint64) []uint64 {
					float, integer := 0.0, int64(0)
					for i, bits := range line {
						float, integer = float+toFloat(elementType, bits), integer+elementType.DecodeInt64(bits)
						if line[i] = elementType.EncodeInt64(integer); elementType.IsFloat() {
							line[i] = fromFloat(elementType, float)
						}
					}
					return line
				})
				within := rounding(elementType, float64(shape[axis]))
				r.expect(fmt.Sprint("CumSum ", shape, axis), r.must(r.ops.CumSum(r.view(a), axis)), want, within)
			}
		}
	})
}

func (suite) RotaryOnRandomViews(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(floatTypes...) {
			for round, size := range []int{2, 6, 64, 300, 10} {
				a := r.randomArray(elementType, 2, 3, 5, size+round%2*3)
				options := ml.RotaryOptions{Size: size, Interleaved: round >= 3, Offset: round, Base: 500}
				positions := buildInts(gpu.Int32, []int{5}, func(i []int) int64 { return int64(i[0]) })
				if round%2 == 0 {
					positions = buildInts(gpu.Int32, []int{2, 1, 5}, func([]int) int64 { return r.random.Int64N(1 << 20) })
					options.Positions = r.view(positions)
				}
				want := buildFloats(elementType, a.shape, func(i []int) float64 {
					pair, second, distance := i[3]%(size/2), i[3]/(size/2), size/2
					if options.Interleaved {
						pair, second, distance = i[3]/2, i[3]%2, 1
					}
					if i[3] >= size {
						return a.float(i...)
					}
					sin, cos := math.Sincos(float64(positions.int(i[:3]...)+int64(round)) * math.Pow(500, -2*float64(pair)/float64(size)))
					sign := 2*second - 1
					return a.float(i...)*cos + float64(sign)*sin*a.float(i[0], i[1], i[2], i[3]-sign*distance)
				})
				within := rounding(elementType, 8)
				within.absolute += 1e-9 // the reference's own angle is rounded at a position of a million
				r.expect(fmt.Sprint("Rotary ", size), r.must(r.s.ML().Rotary(r.view(a), options)), want, within)
			}
		}
	})
}

func (suite) BadRowArguments(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		x, three, o := r.upload(constant(1, 2, 4)), r.upload(constant(1, 3)), r.s.ML()
		ints := r.upload(r.randomArray(gpu.Int32, 4))
		r.fails(errOf(o.Softmax(x, 2)), "Softmax", gpu.ErrInvalidShape, "axis 2", "[2 4]")
		r.fails(errOf(o.Softmax(ints, 0)), "Softmax", gpu.ErrInvalidArgument, "int32")
		r.fails(errOf(o.LayerNorm(x, ml.NormOptions{Bias: three})), "LayerNorm", gpu.ErrInvalidShape, "[3]", "[2 4]")
		r.fails(errOf(o.RMSNorm(x, ml.NormOptions{Weight: ints})), "RMSNorm", gpu.ErrInvalidArgument, "int32")
		r.fails(errOf(o.RMSNorm(x, ml.NormOptions{Epsilon: -1})), "RMSNorm", gpu.ErrInvalidArgument, "-1")
		r.fails(errOf(o.BatchNorm(x, nil, nil, ml.NormOptions{})), "BatchNorm", gpu.ErrInvalidArgument, "nil")
		r.fails(errOf(o.BatchNorm(three, three, three, ml.NormOptions{})), "BatchNorm", gpu.ErrInvalidShape, "[3]")
		r.fails(errOf(o.Rotary(three, ml.RotaryOptions{})), "Rotary", gpu.ErrInvalidShape, "even")
		r.fails(errOf(o.Rotary(x, ml.RotaryOptions{Positions: ints})), "Rotary", gpu.ErrInvalidShape, "[4]")
		r.fails(errOf(o.Rotary(x, ml.RotaryOptions{Frequencies: []float64{1}})), "Rotary", gpu.ErrInvalidArgument)
		r.fails(errOf(r.ops.CumSum(nil, 0)), "CumSum", gpu.ErrInvalidArgument, "nil")
	})
}
