package conformance

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
)

func (suite) SequencesAndViewsAsText(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		o := r.ops
		six := r.must(o.Reshape(r.must(o.Arange(gpu.Int16, 0, 6, 1)), 1, 2, 3))
		for want, x := range map[string]*gpu.Tensor{
			" [0.5 0.75 1]":               r.must(o.Arange(gpu.Float32, 0.5, 1.1, 0.25)),
			" [5 2 -1]":                   r.must(o.Arange(gpu.Int8, 5, -4, -3)),
			" []":                         r.must(o.Arange(gpu.Int64, 5, 1, 1)),
			" [0 1 2 ... 997 998 999]":    r.must(o.Arange(gpu.Uint32, 0, 1000, 1)),
			" true":                       r.must(o.Ones(gpu.Bool)),
			"\n[[1 0 0]\n [0 1 0]]":       r.must(o.Eye(gpu.Float16, 2, 3)),
			"\n[[2 1 0]\n [5 4 3]]":       r.must(o.Flip(r.must(o.Squeeze(six)), -1)),
			"\n[[[0 1 2]]\n\n [[3 4 5]]]": r.must(o.Unsqueeze(r.must(o.Squeeze(six, 0)), -2)),
			"\n[[7 7]\n [7 7]\n [7 7]]":   r.must(o.BroadcastTo(r.upload(floats(7)), 3, 2)),
		} {
			if got := x.String(); got != x.Describe()+want {
				r.Errorf("got %q, want it to end in %q", got, want)
			}
		}
		if r.ok(six.Close()); !strings.Contains(six.String(), "closed") {
			r.Errorf("a closed tensor reads %q", six)
		}
		r.fails(errOf(o.Arange(gpu.Int32, 0, 5, 0)), "Arange", gpu.ErrInvalidArgument, "0")
		r.fails(errOf(o.Arange(gpu.Float32, 0, math.NaN(), 1)), "Arange", gpu.ErrInvalidArgument, "NaN")
		r.fails(errOf(o.Arange(gpu.Int8, 0, 200, 1)), "Arange", gpu.ErrInvalidArgument, "199")
		r.fails(errOf(o.Arange(gpu.Int64, math.MinInt, math.MaxInt, 1)), "Arange", gpu.ErrInvalidShape)
		r.fails(errOf(o.Uniform(gpu.Int32, 1, 5)), "Uniform", gpu.ErrInvalidArgument, "int32")
		r.fails(errOf(o.Eye(gpu.Float32, -1, 2)), "Eye", gpu.ErrInvalidShape, "-1")
	})
}

func (a array) floats() []float64 {
	values := make([]float64, len(a.bits))
	for i, bits := range a.bits {
		values[i] = toFloat(a.dtype, bits)
	}
	return values
}

func (suite) RandomNumbersAgreeWithTheCPU(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		const n = 40_001
		cpu, err := gpu.NewSession(gpu.WithBackend(gpu.CPU))
		r.ok(err)
		defer func() { r.ok(cpu.Close()) }()
		for _, elementType := range r.types(floatTypes...) {
			for _, c := range []struct {
				draw           func(o gpu.TensorOps, t gpu.DType, seed uint64, shape ...int) (*gpu.Tensor, error)
				mean, variance float64
				within         tolerance
			}{{gpu.TensorOps.Uniform, 0.5, 1.0 / 12, exact}, {gpu.TensorOps.Normal, 0, 1, rounding(elementType, 8)}} {
				onCPU := r.must(c.draw(cpu.Tensor(), elementType, 7, n))
				got := r.download(r.must(c.draw(r.ops, elementType, 7, n)))
				r.compare("against the CPU", got, r.download(r.must(r.ops.Move(onCPU))), c.within)
				r.ok(onCPU.Close())

				values := got.floats()
				mean := sumOf(values) / n
				variance := math.Pow(euclidean(values), 2)/n - mean*mean
				if math.Abs(mean-c.mean) > 4*math.Sqrt(c.variance/n)+0x1p-9 || math.Abs(variance/c.variance-1) > 0.03 {
					r.Errorf("%s has the mean %v and the variance %v", elementType, mean, variance)
				}
				if c.mean > 0 && (slices.Min(values) < 0 || slices.Max(values) >= 1) {
					r.Errorf("uniform %s leaves [0, 1)", elementType)
				}
				if slices.Equal(got.bits, r.download(r.must(c.draw(r.ops, elementType, 7+1<<32, n))).bits) {
					r.Error("two seeds give the same numbers")
				}
			}
		}
	})
}

func (suite) Dropout(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, elementType := range r.types(gpu.Float32, gpu.BFloat16) {
			a := r.randomArray(elementType, 50, 41)
			draws := r.download(r.must(r.ops.Uniform(gpu.Float32, 3, a.shape...)))
			for _, p := range []float64{0, 0.25, 1} {
				want := buildFloats(elementType, a.shape, func(i []int) float64 {
					if draws.float(i...) < p {
						return 0
					}
					return a.float(i...) / (1 - p)
				})
				r.expect("Dropout", r.must(r.s.ML().Dropout(r.view(a), p, 3)), want, rounding(elementType, 0))
			}
			r.fails(errOf(r.s.ML().Dropout(r.upload(a), 1.5, 3)), "Dropout", gpu.ErrInvalidArgument, "1.5")
		}
	})
}

func (suite) SamplingFollowsTheProbabilities(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		const draws = 6000
		logits := floats(math.Log(0.1), math.Log(0.4), math.Inf(-1), math.Log(0.2), math.Log(0.3))
		rows := r.must(r.ops.BroadcastTo(r.upload(logits), draws, 5))
		for _, c := range []struct {
			options ml.SampleOptions
			weights []float64
		}{
			{ml.SampleOptions{}, []float64{1, 4, 0, 2, 3}},
			{ml.SampleOptions{Temperature: 0.5}, []float64{1, 16, 0, 4, 9}},
			{ml.SampleOptions{TopK: 1}, []float64{0, 1, 0, 0, 0}},
			{ml.SampleOptions{TopK: 99, TopP: 0.75}, []float64{0, 4, 0, 2, 3}},
			{ml.SampleOptions{TopK: 3, TopP: 0.75}, []float64{0, 4, 0, 0, 3}},
		} {
			counts := make([]float64, 5)
			for _, index := range r.download(r.must(r.s.ML().Sample(rows, c.options))).bits {
				counts[index]++
			}
			for i, weight := range c.weights {
				if want := draws * weight / sumOf(c.weights); math.Abs(counts[i]-want) > 4*math.Sqrt(want) {
					r.Errorf("%+v gave the counts %v", c.options, counts)
				}
			}
		}
		at := func(step int) []uint64 {
			return r.download(r.must(r.s.ML().Sample(rows, ml.SampleOptions{Step: r.must(gpu.FromSlice(r.s, []int{step}))}))).bits
		}
		if first := at(1); !slices.Equal(first, at(1)) || slices.Equal(first, at(2)) {
			r.Error("the step does not select the draw")
		}
		r.must(r.s.ML().Sample(r.upload(floats(1, math.NaN())), ml.SampleOptions{}))
		if err := r.s.Sync(); err == nil || !strings.Contains(err.Error(), "NaN") {
			r.Errorf("logits with a NaN gave the error %v", err)
		}
		r.fails(errOf(r.s.ML().Sample(rows, ml.SampleOptions{TopP: 2})), "Sample", gpu.ErrInvalidArgument, "2")
		r.fails(errOf(r.s.ML().Sample(nil, ml.SampleOptions{})), "Sample", gpu.ErrInvalidArgument, "nil")
	})
}
