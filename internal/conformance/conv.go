package conformance

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
)

func init() {
	options := func(c call) ml.ConvOptions {
		return ml.ConvOptions{
			Bias: c.optional(2), Stride: attr[[]int](c, "stride"), Padding: attr[[]int](c, "padding"),
			Dilation: attr[[]int](c, "dilation"), Groups: attr[int](c, "groups"),
		}
	}
	vectorOp("conv", func(c call) (*gpu.Tensor, error) { return c.s.ML().Conv(c.in[0], c.in[1], options(c)) })
	vectorOp("conv_transpose", func(c call) (*gpu.Tensor, error) { return c.s.ML().ConvTranspose(c.in[0], c.in[1], options(c)) })
	vectorOp("conv_grad_weight", func(c call) (*gpu.Tensor, error) {
		return c.s.ML().ConvGradWeight(c.in[0], c.in[1], attr[[]int](c, "kernel"), options(c))
	})
}

// windowCase is a window that slides over spatial axes of the given sizes.
type windowCase struct{ sizes, kernel, stride, padding, dilation []int }

// evenWindow has the same kernel, stride and padding along every axis.
func evenWindow(kernel, stride, padding int, sizes ...int) windowCase {
	each := func(value int) []int { return slices.Repeat([]int{value}, len(sizes)) }
	return windowCase{sizes, each(kernel), each(stride), each(padding), each(1)}
}

// randomWindow has padding of up to the given share of its span.
func (r *rig) randomWindow(limit int, paddingShare float64) (w windowCase) {
	for _, size := range r.randomShape(1+r.random.IntN(3), limit) {
		kernel, dilation := 1+r.random.IntN(4), max(r.random.IntN(4), 1)
		span := (kernel-1)*dilation + 1
		padding := r.random.IntN(1 + int(paddingShare*float64(span)))
		w.sizes, w.kernel, w.dilation = append(w.sizes, max(size, span-2*padding)), append(w.kernel, kernel), append(w.dilation, dilation)
		w.stride, w.padding = append(w.stride, max(r.random.IntN(5), 1)), append(w.padding, padding)
	}
	return w
}

// room returns how far the window can move along an axis.
func (w windowCase) room(axis int) int {
	return w.sizes[axis] + 2*w.padding[axis] - (w.kernel[axis]-1)*w.dilation[axis] - 1
}

func (w windowCase) stops() (stops []int) {
	for axis, stride := range w.stride {
		stops = append(stops, w.room(axis)/stride+1)
	}
	return stops
}

// each visits the flat indices of every stop and tap that meet at an element.
func (w windowCase) each(visit func(stop, tap, element int)) {
	stops := w.stops()
	var descend func(axis, stop, tap, element int)
	descend = func(axis, stop, tap, element int) {
		if axis == len(stops) {
			visit(stop, tap, element)
			return
		}
		for i := range stops[axis] {
			for k := range w.kernel[axis] {
				if at := i*w.stride[axis] + k*w.dilation[axis] - w.padding[axis]; at >= 0 && at < w.sizes[axis] {
					descend(axis+1, stop*stops[axis]+i, tap*w.kernel[axis]+k, element*w.sizes[axis]+at)
				}
			}
		}
	}
	descend(0, 0, 0, 0)
}

// convCase counts its channels for one group.
type convCase struct {
	batch, groups, in, out int
	windowCase
}

// convSums is the terms of a convolution that fall on each element of a tensor.
type convSums struct {
	array
	values, sums, squares []float64
}

func (r *rig) newConvSums(t gpu.DType, first, second int, rest []int) *convSums {
	s := &convSums{array: r.randomArray(t, append([]int{first, second}, rest...)...)}
	for _, bits := range s.bits {
		s.values = append(s.values, toFloat(t, bits))
	}
	s.sums, s.squares = make([]float64, len(s.bits)), make([]float64, len(s.bits))
	return s
}

func (s *convSums) add(i int, term float64) {
	s.sums[i] += term
	s.squares[i] += term * term
}

// want adds any bias along the channels. Rounding errors scale with the partial
// sums, a random walk, and grow with the root of the number of terms.
func (s *convSums) want(bias array, terms int) (array, tolerance) {
	flat, walk := -1, 0.0
	want := buildFloats(s.dtype, s.shape, func(index []int) float64 {
		flat++
		if walk = max(walk, math.Sqrt(s.squares[flat])); bias.bits == nil {
			return s.sums[flat]
		}
		return s.sums[flat] + bias.float(index[1])
	})
	return want, rounding(s.dtype, (1+walk)*(1+math.Sqrt(float64(terms))/2))
}

// checkConv checks all three convolutions, which sum the same products in three ways.
func (r *rig) checkConv(t gpu.DType, c convCase) {
	r.Helper()
	x, y := r.newConvSums(t, c.batch, c.groups*c.in, c.sizes), r.newConvSums(t, c.batch, c.groups*c.out, c.stops())
	w := r.newConvSums(t, c.groups*c.out, c.in, c.kernel)
	elements, stops, taps := count(c.sizes), count(c.stops()), count(c.kernel)
	c.each(func(stop, tap, element int) {
		for row := range c.batch * c.groups * c.out {
			for channel := range c.in {
				inX, inW, inY := (row/c.out*c.in+channel)*elements+element, (row%(c.groups*c.out)*c.in+channel)*taps+tap, row*stops+stop
				y.add(inY, x.values[inX]*w.values[inW])
				x.add(inX, y.values[inY]*w.values[inW])
				w.add(inW, x.values[inX]*y.values[inY])
			}
		}
	})

	ops, options := r.s.ML(), ml.ConvOptions{Stride: c.stride, Padding: c.padding, Dilation: c.dilation, Groups: c.groups}
	maybeBias := func(channels int) (bias array) {
		if options.Bias = nil; r.random.IntN(3) > 0 {
			bias = r.randomArray(t, channels)
			options.Bias = r.view(bias)
		}
		return bias
	}
	want, within := y.want(maybeBias(c.groups*c.out), c.in*taps)
	dst := r.scatter(y.array)
	r.ok(ops.ConvInto(dst.Tensor, r.view(x.array), r.view(w.array), options))
	r.expectInto(fmt.Sprintf("Conv %+v", c), dst, want, within)

	want, within = w.want(array{}, c.batch*stops)
	r.expect(fmt.Sprintf("ConvGradWeight %+v", c), r.must(ops.ConvGradWeight(r.view(x.array), r.view(y.array), c.kernel, options)), want, within)

	for axis, stride := range c.stride {
		options.OutputPadding = append(options.OutputPadding, c.room(axis)%stride)
	}
	want, within = x.want(maybeBias(c.groups*c.in), c.out*taps)
	r.expect(fmt.Sprintf("ConvTranspose %+v", c), r.must(ops.ConvTranspose(r.view(y.array), r.view(w.array), options)), want, within)
}

func (r *rig) randomConv() convCase {
	c := convCase{batch: 1 + r.random.IntN(3), groups: max(r.random.IntN(4), 1), windowCase: r.randomWindow(130, 1.2)}
	channels := r.randomShape(2, min(max(400_000/(c.batch*c.groups*count(c.sizes)*count(c.kernel)), 1), 600))
	c.in, c.out = channels[0], channels[1]
	return c
}

func (suite) ConvolutionsOnRandomViews(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		rounds := 100
		if r.emulated() {
			rounds = 16
		}
		for _, elementType := range r.types(floatTypes...) {
			r.run(elementType.String(), func(r *rig) {
				for range r.rounds(rounds) {
					r.checkConv(elementType, r.randomConv())
				}
			})
		}
	})
}

func (suite) ConvolutionsOfEachKind(t *testing.T) {
	cases := map[string]convCase{
		"depthwise":           {2, 19, 1, 1, evenWindow(3, 1, 1, 9, 37)},
		"long depthwise sums": {3, 2, 1, 2, evenWindow(3, 1, 1, 3000)},
		"long sums":           {2, 1, 2, 5, evenWindow(2, 1, 1, 45, 50)},
		"many channels":       {1, 1, 270, 7, evenWindow(3, 2, 1, 4, 5)},
		"many rows":           {1, 2, 3, 260, evenWindow(2, 1, 0, 6, 5)},
		"pointwise":           {3, 1, 20, 24, evenWindow(1, 1, 0, 5, 7)},
		"strided pointwise":   {2, 1, 9, 6, evenWindow(1, 2, 0, 11)},
		"patches":             {2, 1, 3, 9, evenWindow(4, 4, 0, 8, 13)},
		"no batch":            {0, 1, 2, 3, evenWindow(3, 1, 1, 5)},
		"no input channels":   {2, 2, 0, 3, evenWindow(3, 2, 1, 5, 4)},
	}
	beyondTheSample(t, func(r *rig) {
		for name, c := range cases {
			r.run(name, func(r *rig) {
				for _, elementType := range r.types(gpu.Float32, gpu.BFloat16, gpu.Float64) {
					r.checkConv(elementType, c)
				}
			})
		}
	})
}

// The groups give even a large GPU a tile for each of its units.
func (suite) ConvOnLargeTiles(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		if !r.full() {
			r.Skip("only in the full tier")
		}
		launches := r.convKernels(func() { r.checkConv(gpu.Float32, convCase{1, 36, 3, 130, evenWindow(3, 1, 1, 131)}) })
		if r.s.Backend() != gpu.CPU && !slices.Contains(launches, "ConvInto LargeFloat32") {
			r.Errorf("launched %q", launches)
		}
	})
}

func (suite) ConvMayOverwriteItsInputAndReplays(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		line := func(values ...float64) array {
			return buildFloats(gpu.Float32, []int{1, 1, len(values)}, func(index []int) float64 { return values[index[2]] })
		}
		x, weight := r.upload(line(1, 0, 0, 0, 0)), r.upload(line(1, 1, 0))
		graph, err := r.s.RecordGraph(func(s *gpu.Session) error { return s.ML().ConvInto(x, x, weight, ml.ConvOptions{Padding: []int{1}}) })
		r.ok(err)
		for range 4 {
			r.ok(r.s.Replay(graph))
		}
		r.expect("a row of Pascal's triangle", x, line(1, 4, 6, 4, 1), exact)
		r.ok(graph.Close())
	})
}

func (suite) ConvGradWeightRepeatsOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	beyondTheSample(t, func(r *rig) {
		x, gradient := r.upload(r.randomArray(gpu.Float32, 4, 6, 50, 50)), r.upload(r.randomArray(gpu.Float32, 4, 7, 48, 48))
		on := func(cores int) array {
			runtime.GOMAXPROCS(cores)
			return r.download(r.must(r.s.ML().ConvGradWeight(x, gradient, []int{3}, ml.ConvOptions{})))
		}
		r.compare("the gradient on five cores", on(5), on(1), exact)
	})
}

// Coordinates need 64 bits here, though the tensors are tiny.
func (suite) ConvolutionsReachFar(t *testing.T) {
	const far = 1 << 40
	beyondTheSample(t, func(r *rig) {
		for _, out := range []int{1, 5, 520} {
			r.checkConv(gpu.Float32, convCase{2, 1, 5, out, windowCase{[]int{3, 6}, []int{2, 3}, []int{1, 1}, []int{1, far}, []int{1, far}}})
			r.checkConv(gpu.Float32, convCase{2, 1, 5, out, windowCase{[]int{6}, []int{3}, []int{far}, []int{far}, []int{1}}})
		}
	})
}

func (suite) ConvolutionsRefuseBadArguments(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		ops, zeros := r.s.ML(), func(shape ...int) *gpu.Tensor { return r.must(r.ops.Zeros(gpu.Float32, shape...)) }
		x, w, closed, integers := zeros(2, 4, 6, 6), zeros(4, 4, 3, 3), zeros(4), r.must(r.ops.Zeros(gpu.Int32, 1, 1, 3))
		r.ok(closed.Close())
		for _, c := range []struct {
			x, second *gpu.Tensor
			options   ml.ConvOptions
			want      error
		}{
			{nil, w, ml.ConvOptions{}, gpu.ErrInvalidArgument},
			{x, nil, ml.ConvOptions{}, gpu.ErrInvalidArgument},
			{x, closed, ml.ConvOptions{}, gpu.ErrSessionClosed},
			{integers, integers, ml.ConvOptions{}, gpu.ErrInvalidArgument},
			{zeros(), zeros(), ml.ConvOptions{}, gpu.ErrInvalidShape},
			{x, zeros(4, 4, 3), ml.ConvOptions{}, gpu.ErrInvalidShape},
			{x, zeros(3, 3, 3, 3), ml.ConvOptions{}, gpu.ErrInvalidShape},
			{zeros(1, 1, 1, 1, 1, 1), zeros(1, 1, 1, 1, 1, 1), ml.ConvOptions{}, gpu.ErrInvalidShape},
			{x, w, ml.ConvOptions{Bias: zeros(3)}, gpu.ErrInvalidShape},
			{x, w, ml.ConvOptions{Groups: 3}, gpu.ErrInvalidArgument},
			{x, w, ml.ConvOptions{Groups: -1}, gpu.ErrInvalidArgument},
			{x, w, ml.ConvOptions{Stride: []int{1, 1, 1}}, gpu.ErrInvalidArgument},
			{x, w, ml.ConvOptions{Stride: []int{math.MaxInt}}, gpu.ErrInvalidArgument},
			{x, w, ml.ConvOptions{Padding: []int{-1}}, gpu.ErrInvalidArgument},
			{x, w, ml.ConvOptions{Padding: []int{1 << 50}}, gpu.ErrInvalidShape},
			{x, w, ml.ConvOptions{Dilation: []int{0}}, gpu.ErrInvalidArgument},
			{x, w, ml.ConvOptions{Dilation: []int{1 << 58}}, gpu.ErrInvalidShape},
			{x, w, ml.ConvOptions{OutputPadding: []int{1}}, gpu.ErrInvalidArgument},
		} {
			r.fails(errOf(ops.Conv(c.x, c.second, c.options)), "Conv", c.want)
			r.fails(ops.ConvInto(x, c.x, c.second, c.options), "ConvInto", c.want)
			r.fails(errOf(ops.ConvTranspose(c.x, c.second, c.options)), "ConvTranspose", c.want)
			r.fails(errOf(ops.ConvGradWeight(c.x, c.second, []int{3}, c.options)), "ConvGradWeight", c.want)
		}
		r.fails(errOf(ops.Conv(x, zeros(4, 4, 0, 3), ml.ConvOptions{})), "Conv", gpu.ErrInvalidArgument, "[0 3]")
		r.fails(errOf(ops.Conv(x, zeros(4, 4, 7, 3), ml.ConvOptions{Stride: []int{2}})), "Conv", gpu.ErrInvalidShape, "[7 3]", "[6 6]")
		r.fails(ops.ConvInto(x, x, w, ml.ConvOptions{}), "ConvInto", gpu.ErrInvalidShape, "[2 4 4 4]")
		r.fails(errOf(ops.ConvTranspose(x, w, ml.ConvOptions{Stride: []int{1 << 57}})), "ConvTranspose", gpu.ErrInvalidShape)
		r.fails(errOf(ops.ConvGradWeight(x, x, []int{3}, ml.ConvOptions{})), "ConvGradWeight", gpu.ErrInvalidShape, "[2 4 4 4]")
		r.fails(errOf(ops.ConvGradWeight(x, x, nil, ml.ConvOptions{})), "ConvGradWeight", gpu.ErrInvalidArgument, "kernel")
	})
}
