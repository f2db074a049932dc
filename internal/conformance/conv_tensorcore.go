package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
)

// convKernels returns each launch of a convolution kernel during work, as "operation kernel".
func (r *rig) convKernels(work func()) (launches []string) {
	trace, err := r.s.StartTrace()
	r.ok(err)
	func() {
		defer func() { r.ok(trace.Stop()) }()
		work()
	}()
	entries, _ := trace.Entries()
	for _, entry := range entries {
		if name, ok := strings.CutPrefix(entry.Name, "conv."); ok {
			launches = append(launches, entry.Op+" "+name)
		}
	}
	return launches
}

func onTensorCores(t *testing.T, test func(r *rig, elementType gpu.DType, suffix string)) {
	beyondTheSample(t, func(r *rig) {
		if r.s.Device().Backend != gpu.CUDA || r.s.Device().Capabilities.ComputeCapability < 80 || !r.full() {
			r.Skip("only in the full tier, on CUDA 8.0 or later")
		}
		r.run("bfloat16", func(r *rig) { test(r, gpu.BFloat16, "BFloat16") })
		r.run("float16", func(r *rig) { test(r, gpu.Float16, "Float16") })
	})
}

func (suite) ConvolutionsOnTensorCores(t *testing.T) {
	onTensorCores(t, func(r *rig, elementType gpu.DType, suffix string) {
		large := "TensorCoreLarge"
		if !r.emulated() {
			large = "TensorCore" // a real card has more units than these cases have tiles
		}
		for _, c := range []struct {
			convCase
			want []string
		}{
			{convCase{3, 1, 24, 121, evenWindow(3, 1, 1, 13, 11)}, []string{"ConvInto " + large, "ConvTranspose TensorCoreSmall", "ConvGradWeight TensorCore"}},
			{convCase{1, 2, 35, 65, evenWindow(2, 1, 0, 5, 6, 7)}, []string{"ConvInto TensorCore", "ConvTranspose TensorCoreSmall"}},
			{convCase{8, 1, 32, 64, evenWindow(4, 2, 1, 130)}, []string{"ConvInto TensorCoreSmall", "ConvTranspose TensorCoreSmall"}},
			{convCase{1, 1, 3, 64, evenWindow(7, 2, 3, 30, 32)}, []string{"ConvInto TensorCoreSmall"}},
			{convCase{1, 1, 250, 17, evenWindow(3, 1, 1, 6, 6)}, []string{"ConvInto TensorCoreSmall"}}, // in parts
		} {
			launches := r.convKernels(func() { r.checkConv(elementType, c.convCase) })
			for _, want := range c.want {
				if !slices.ContainsFunc(launches, func(got string) bool { return strings.HasPrefix(got, want) && strings.HasSuffix(got, suffix) }) {
					r.Errorf("%+v launched %q, and no %s", c.convCase, launches, want)
				}
			}
		}
	})
}

func (suite) ConvolutionsOnTensorCoresWithRandomWindows(t *testing.T) {
	onTensorCores(t, func(r *rig, elementType gpu.DType, _ string) {
		for range 6 {
			c := convCase{batch: 1, groups: 1 + r.random.IntN(2), in: 8 + r.random.IntN(40), out: 16 + r.random.IntN(60)}
			for c.windowCase = r.randomWindow(130, 1.2); count(c.kernel) == 1; {
				c.windowCase = r.randomWindow(130, 1.2)
			}
			c.batch += 1 << 20 / (c.groups * c.in * c.out * count(c.kernel) * count(c.stops())) // enough work for the variant
			if launches := r.convKernels(func() { r.checkConv(elementType, c) }); !slices.ContainsFunc(launches, func(got string) bool {
				return strings.HasPrefix(got, "ConvInto TensorCore")
			}) {
				r.Errorf("%+v launched %q", c, launches)
			}
		}
	})
}

func (suite) TensorCoresReadChannelsLastInPlace(t *testing.T) {
	onTensorCores(t, func(r *rig, elementType gpu.DType, _ string) {
		channelsFirst := func(a array) *gpu.Tensor { return r.must(r.ops.Transpose(r.upload(a), 0, 3, 1, 2)) }
		x, weight := channelsFirst(r.randomArray(elementType, 2, 9, 9, 32)), channelsFirst(r.randomArray(elementType, 32, 3, 3, 32))
		dst, options := channelsFirst(r.randomArray(elementType, 2, 9, 9, 32)), ml.ConvOptions{Padding: []int{1}}
		wide := r.must(r.s.ML().Conv(r.must(r.ops.Cast(x, gpu.Float32)), r.must(r.ops.Cast(weight, gpu.Float32)), options))
		r.must(r.s.ML().Conv(x, weight, options)) // so that the variant's check is over
		before := r.s.Stats().Launches
		r.ok(r.s.ML().ConvInto(dst, x, weight, options))
		if launches := r.s.Stats().Launches - before; launches != 1 {
			r.Errorf("%d launches, want 1", launches)
		}
		r.expect("Conv", dst, r.download(r.must(r.ops.Cast(wide, elementType))), rounding(elementType, 300))
	})
}
