package host

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/simd"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// eachSet runs test with every instruction set that the machine has.
func eachSet(t *testing.T, test func(t *testing.T, random *rand.Rand)) {
	defer func(original *simd.Set) { vector = original }(vector)
	for _, vector = range simd.Supported() {
		t.Run(vector.Name, func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, uint64(vector.Float32.Lanes())))) })
	}
}

// rounds is the number of random cases, which -short lowers for emulators.
func rounds(n int) int {
	if testing.Short() {
		return n / 5
	}
	return n
}

func withCores(n int, work func()) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(n))
	work()
}

func typesWhere(keep func(dtype.Type) bool) (types []dtype.Type) {
	for t := dtype.Bool; t <= dtype.Float64; t++ {
		if keep(t) {
			types = append(types, t)
		}
	}
	return types
}

var (
	allTypes        = typesWhere(dtype.Type.IsValid)
	arithmeticTypes = typesWhere(dtype.Type.IsArithmetic)
	floatTypes      = []dtype.Type{dtype.Float16, dtype.BFloat16, dtype.Float32, dtype.Float64}
	// floatHeavyTypes favours the types that have assembly.
	floatHeavyTypes = slices.Concat(arithmeticTypes, floatTypes, floatTypes, floatTypes[2:], floatTypes[2:])
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// nearEdge returns a size next to one at which some routine changes its course.
func nearEdge(random *rand.Rand, limit int) int {
	for {
		edge := pick(random, 1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256, 512, 1024, 4096, 8192, 65536)
		if n := edge + random.IntN(3) - 1; n >= 1 && n <= limit {
			return n
		}
	}
}

func randomShape(random *rand.Rand, elements int) []int {
	shape := make([]int, pick(random, 0, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5, layout.MaxRank))
	for _, axis := range random.Perm(len(shape)) {
		shape[axis] = nearEdge(random, elements>>max(len(shape)-3, 0)+1)
		elements /= shape[axis]
	}
	return shape
}

// guardByte fills what no view covers. Repeated, it is a NaN in every float type.
const guardByte = 0xff

func withStorage(typ dtype.Type, l layout.Layout, margin int) *View {
	l.Offset = 0
	start, end := l.Extent()
	l.Offset = margin - start
	size := (end - start + 2*margin) * typ.Size()
	v := &View{Data: make([]byte, ints.RoundUp(size+1, 16))[:size], Type: typ, Layout: l}
	for i := range v.Data {
		v.Data[i] = guardByte
	}
	return v
}

func denseView(typ dtype.Type, shape ...int) *View {
	l, err := layout.Dense(shape...)
	if err != nil {
		panic(err)
	}
	return withStorage(typ, l, 0)
}

// randomView may permute, space out and reverse the axes, and repeat along them if allowed.
func randomView(random *rand.Rand, typ dtype.Type, shape []int, mayRepeat bool) *View {
	l := layout.Layout{Rank: len(shape)}
	copy(l.Dims[:], shape)
	order := random.Perm(len(shape))
	if random.IntN(2) == 0 {
		slices.Sort(order)
	}
	stride, irregular := 1, random.IntN(2) == 0
	for _, axis := range slices.Backward(order) {
		if irregular && mayRepeat && random.IntN(4) == 0 {
			continue
		}
		l.Strides[axis] = stride
		if irregular {
			stride = pick(random, stride, stride, stride, stride+1, 2*stride)
			l.Strides[axis] = stride * pick(random, 1, 1, 1, -1)
		}
		stride *= max(shape[axis], 1)
	}
	return withStorage(typ, l, 1+random.IntN(70))
}

func transposed(v *View) *View {
	out, r := *v, v.Rank
	out.Dims[r-2], out.Dims[r-1] = v.Dims[r-1], v.Dims[r-2]
	out.Strides[r-2], out.Strides[r-1] = v.Strides[r-1], v.Strides[r-2]
	return &out
}

func (v *View) describe() string {
	return fmt.Sprintf("%s%v strides %v offset %d", v.Type, v.Shape(), v.Strides[:v.Rank], v.Offset)
}

func (v *View) setEach(bits func() uint64) *View {
	for i := range v.Count() {
		storeBits(v.Data, v.Type.Size(), v.Position(i), bits())
	}
	return v
}

// bits returns the elements in row-major order.
func (v *View) bits() []uint64 {
	out := make([]uint64, v.Count())
	for i := range out {
		out[i] = loadBits(v.Data, v.Type.Size(), v.Position(i))
	}
	return out
}

func (v *View) floats() []float64 {
	out := make([]float64, v.Count())
	for i, bits := range v.bits() {
		out[i] = toFloat(v.Type, bits)
	}
	return out
}

func toFloat(t dtype.Type, bits uint64) float64 {
	return math.Float64frombits(dtype.Convert(dtype.Float64, t, bits))
}

func fromFloat(t dtype.Type, x float64) uint64 {
	return dtype.Convert(t, dtype.Float64, math.Float64bits(x))
}

// ordinary draws any integer, or a float between -1 and 1.
func ordinary(random *rand.Rand, t dtype.Type) func() uint64 {
	return func() uint64 {
		switch {
		case t.IsFloat():
			return fromFloat(t, 2*random.Float64()-1)
		case t == dtype.Bool:
			return random.Uint64() & 1
		}
		return t.EncodeInt64(int64(random.Uint64()))
	}
}

var edgeValues = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.5, 2.5, math.NaN(), math.Inf(1), math.Inf(-1), 127, 128, -128, -129, 255, 256,
	32768, 65504, 65520, 1 << 31, -1 << 31, 1 << 32, 1 << 63, -1 << 63, 1 << 64, 6e-8, 1e-40, 1e-310,
}

// awkward mixes edge values and arbitrary bits with ordinary values.
func awkward(random *rand.Rand, t dtype.Type) func() uint64 {
	usual := ordinary(random, t)
	return func() uint64 {
		switch choice := random.IntN(4); {
		case choice == 0:
			return fromFloat(t, pick(random, edgeValues...))
		case choice == 1 && t != dtype.Bool:
			return random.Uint64() >> (64 - 8*t.Size())
		}
		return usual()
	}
}

func sameElement(t dtype.Type, a, b uint64) bool {
	return a == b || t.IsFloat() && math.IsNaN(toFloat(t, a)) && math.IsNaN(toFloat(t, b))
}

// checkGuards fails if anything outside v was written. It overwrites v.
func checkGuards(t *testing.T, v *View, what string) {
	t.Helper()
	v.setEach(func() uint64 { return math.MaxUint64 })
	if at := slices.IndexFunc(v.Data, func(b byte) bool { return b != guardByte }); at >= 0 {
		t.Fatalf("%s: wrote to byte %d, outside the result", what, at)
	}
}

func checkExact(t *testing.T, got *View, want []uint64, what string) {
	t.Helper()
	for i, bits := range got.bits() {
		if !sameElement(got.Type, bits, want[i]) {
			t.Fatalf("%s into %s: element %d is %#x, want %#x", what, got.describe(), i, bits, want[i])
		}
	}
	checkGuards(t, got, what)
}

// roundoff returns the largest relative error of one rounding.
func roundoff(t dtype.Type) float64 {
	return map[dtype.Type]float64{dtype.Float16: 0x1p-11, dtype.BFloat16: 0x1p-8, dtype.Float32: 0x1p-24, dtype.Float64: 0x1p-53}[t]
}

// exactSum adds with twice the precision of float64, and keeps the sum of magnitudes.
type exactSum struct{ high, low, magnitude float64 }

func (s *exactSum) addProduct(x, y float64) {
	term := float64(x * y)
	sum := s.high + term
	taken := sum - s.high
	s.low += (s.high - (sum - taken)) + (term - taken) + math.FMA(x, y, -term)
	s.high, s.magnitude = sum, s.magnitude+math.Abs(term)
}

// checkSums allows each sum the given number of roundings in the compute type, at
// the size of its terms' magnitudes, and then one rounding to got's type.
func checkSums(t *testing.T, got *View, want []exactSum, roundings float64, what string) {
	t.Helper()
	inner, outer, subnormal := roundings*roundoff(computeType(got.Type)), roundoff(got.Type), toFloat(got.Type, 1)
	for i, x := range got.floats() {
		exact := want[i].high + want[i].low
		limit := inner*want[i].magnitude*(1+outer) + outer*math.Abs(exact) + subnormal
		if !(math.Abs(x-exact) <= limit) {
			t.Fatalf("%s into %s: element %d is %g, want %g within %g", what, got.describe(), i, x, exact, limit)
		}
	}
	checkGuards(t, got, what)
}
