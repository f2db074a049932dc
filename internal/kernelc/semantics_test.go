package kernelc_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernelc/testkernels"
	"github.com/puregpu/puregpu/internal/kernelc/testkernels/gen"
	"github.com/puregpu/puregpu/kernels/simt"
)

type (
	trace = testkernels.Trace
	input = testkernels.Input
)

func allPairs(values []uint64) (inputs []input) {
	for _, a := range values {
		for _, b := range values {
			inputs = append(inputs, input{A: a, B: b})
		}
	}
	return inputs
}

func randomInputs(count int) []input {
	random := rand.New(rand.NewPCG(1, 2))
	inputs := make([]input, count)
	for i := range inputs {
		inputs[i] = input{A: random.Uint64(), B: random.Uint64() >> random.IntN(64)}
	}
	return inputs
}

func integerInputs() []input {
	edges := []uint64{0, 1, 2, 3, 4, 5, 6, 7, 8, 16, 31, 32, 33, 63, 64, 256, 1 << 32, math.MaxUint64, math.MaxUint64 - 6}
	for _, width := range []int{8, 16, 32, 64} {
		edges = append(edges, 1<<(width-1), 1<<(width-1)-1)
	}
	return append(allPairs(edges), randomInputs(200)...)
}

// floatInputs leads to no subnormal number, since a device may flush those.
func floatInputs(bits func(float64) uint64) []input {
	var values []uint64
	for _, x := range []float64{0, 0.1, 0.5, 1, 1.5, 2.5, math.Pi, 127.9, 1e-9, 1<<23 + 1, 1<<31 - 128, 1<<52 + 1, 9e18, 1e30, math.Inf(1)} {
		values = append(values, bits(x), bits(-x))
	}
	return allPairs(append(values, bits(math.NaN())))
}

func TestTracesMatchGo(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		kernel *device.Kernel
		launch func(device.Queue, device.Grid, device.Slice[trace], device.Slice[input]) error
		source func(*simt.Thread, []trace, []input)
		inputs []input
	}{
		{&gen.OrderKernel, gen.Order, testkernels.Order, integerInputs()},
		{&gen.ControlKernel, gen.Control, testkernels.Control, integerInputs()},
		{&gen.IntegersKernel, gen.Integers, testkernels.Integers, integerInputs()},
		{&gen.BitsKernel, gen.Bits, testkernels.Bits, integerInputs()},
		{&gen.ValuesKernel, gen.Values, testkernels.Values, integerInputs()},
		{&gen.FloatsKernel, gen.Floats, testkernels.Floats, floatInputs(func(x float64) uint64 { return uint64(math.Float32bits(float32(x))) })},
		{&gen.DoublesKernel, gen.Doubles, testkernels.Doubles, floatInputs(math.Float64bits)},
	} {
		t.Run(strings.TrimPrefix(c.kernel.Describe().Name, "testkernels."), func(t *testing.T) {
			want := make([]trace, len(c.inputs))
			check(t, singleThreads(len(want)).Run(func(thread *simt.Thread) { c.source(thread, want, c.inputs) }))
			everywhere(t, func(t *testing.T, q device.Queue) {
				needKernel(t, q, c.kernel)
				hasFloats := c.kernel == &gen.FloatsKernel || c.kernel == &gen.DoublesKernel
				if hasFloats && strings.HasPrefix(q.Device().Info().DriverVersion, "llvmpipe Mesa 22.") {
					t.Skip("this lavapipe folds x*0 and x+0 even where they are precise, and loses the sign of zero")
				}
				traces := zeroed[trace](t, q, len(want))
				check(t, c.launch(q, device.Groups(len(want)), traces, upload(t, q, c.inputs)))
				reported := map[int]bool{}
				for i, got := range download(t, q, traces) {
					for _, n := range differences(&got, &want[i]) {
						if !reported[n] && len(reported) < 10 {
							reported[n] = true
							where := origin(c.source, c.inputs[i], n)
							t.Errorf("with %#x, value %d is %#x, want %#x; noted at%s", c.inputs[i], n, got.Values[n], want[i].Values[n], where)
						}
					}
				}
			})
		})
	}
}

func singleThreads(count int) simt.Grid {
	return simt.Grid{Groups: [3]int{count}, GroupSize: [3]int{1}, Independent: true}
}

// differences returns the places where two traces differ, or where the shorter ends if they are not as long.
func differences(got, want *trace) (places []int) {
	for n := range want.Values {
		if got.Values[n] != want.Values[n] {
			places = append(places, n)
		}
	}
	if got.Count != want.Count {
		return append(places, min(got.Count, want.Count))[:1]
	}
	return places
}

// origin returns the calls that note a trace's nth value, found by leaving room for only n.
func origin(kernel func(*simt.Thread, []trace, []input), in input, n int) (calls string) {
	defer func() {
		if recover() == nil {
			return
		}
		for depth := 0; ; depth++ {
			_, file, line, ok := runtime.Caller(depth)
			if !ok {
				return
			}
			if filepath.Base(filepath.Dir(file)) == "testkernels" {
				calls += fmt.Sprintf(" %s:%d", filepath.Base(file), line)
			}
		}
	}()
	crowded := []trace{{Count: len(trace{}.Values) - n}}
	_ = singleThreads(1).Run(func(thread *simt.Thread) { kernel(thread, crowded, []input{in}) }) // fails only for a bad grid
	return " no line of the Go source"
}

func TestInexactFunctionsKeepTheirBounds(t *testing.T) {
	var inputs []float32
	for x := float32(1e-3); x < 100; x *= 1.01 {
		inputs = append(inputs, x)
	}
	everywhere(t, func(t *testing.T, q device.Queue) {
		var doubles [][7]float64
		if q.Device().Supports(&gen.ApproximateDoublesKernel) {
			wide := zeroed[[7]float64](t, q, len(inputs))
			check(t, gen.ApproximateDoubles(q, device.Groups(len(inputs)), wide, upload(t, q, inputs)))
			doubles = download(t, q, wide)
		}
		results := zeroed[testkernels.Approximations](t, q, len(inputs))
		check(t, gen.Approximate(q, device.Groups(len(inputs)), results, upload(t, q, inputs)))
		for i, got := range download(t, q, results) {
			x := float64(inputs[i])
			within := func(name string, got, want, slack float64) {
				if !(math.Abs(got-want) <= slack) {
					t.Fatalf("%s of %g is %g, want %g within %g", name, x, got, want, slack)
				}
			}
			unit := func(want float64) float64 { return math.Ldexp(1, math.Ilogb(want)-23) }
			within("3/x", float64(got.Quotient), 3/x, 2.5*unit(3/x))
			within("Sqrt", float64(got.Root), math.Sqrt(x), 3*unit(math.Sqrt(x)))
			within("FastExp2", float64(got.Exp2), math.Exp2(x), (3+2*x)*unit(math.Exp2(x)))
			within("FastLog2", float64(got.Log2), math.Log2(x), max(3*unit(math.Log2(x)), 0x1p-21))
			if fused, separate := float32(x*x+1), float32(x*x)+1; got.MulAdd != fused && got.MulAdd != separate {
				t.Fatalf("x*x + 1 of %g is %g, want %g or %g", x, got.MulAdd, fused, separate)
			}
			if doubles == nil {
				continue
			}
			for n, want := range [...]float64{3 / x, math.Sqrt(x), math.Exp(x), math.Log(x), math.Tanh(x), math.Erf(x), math.Atan(x)} {
				within(fmt.Sprint("float64 function ", n), doubles[i][n], want, math.Ldexp(4, math.Ilogb(want)-52))
			}
		}
	})
}

func TestNarrowFloatsMatchGo(t *testing.T) {
	// Each half and bfloat16, with the points halfway to the next and their neighbours.
	var inputs []float32
	for n := range 1 << 16 {
		half := simt.Float16(n).Float32()
		between := math.Float32bits(half + (simt.Float16(n+1).Float32()-half)/2)
		for _, bits := range []uint32{math.Float32bits(half), between - 1, between, between + 1, uint32(n) << 16, uint32(n)<<16 | 0x8000} {
			inputs = append(inputs, math.Float32frombits(bits))
		}
	}
	inputs = append(inputs, 65519.996, 65520)
	bitsOf := func(wide [][4]float32) (bits []uint32) {
		for _, x := range device.Elements[float32](device.Bytes(wide)) {
			if math.IsNaN(float64(x)) {
				x = float32(math.NaN())
			}
			bits = append(bits, math.Float32bits(x))
		}
		return bits
	}
	wantWide, wantNarrow := make([][4]float32, 1<<16), make([]testkernels.Narrowed, len(inputs))
	check(t, singleThreads(len(inputs)).Run(func(thread *simt.Thread) { testkernels.NarrowFloats(thread, wantWide, wantNarrow, inputs) }))
	everywhere(t, func(t *testing.T, q device.Queue) {
		wide, narrow := zeroed[[4]float32](t, q, len(wantWide)), zeroed[testkernels.Narrowed](t, q, len(inputs))
		check(t, gen.NarrowFloats(q, device.Cover(len(inputs), 256), wide, narrow, upload(t, q, inputs)))
		expectSame(t, "widened", bitsOf(download(t, q, wide)), bitsOf(wantWide))
		expectSame(t, "narrowed", download(t, q, narrow), wantNarrow)
	})
}
