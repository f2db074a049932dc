package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type float interface{ float32 | float64 }

// eachFloat runs a generic test, given once for each type, with every supported set.
func eachFloat(t *testing.T, single func(*testing.T, *Ops[float32]), double func(*testing.T, *Ops[float64])) {
	for _, set := range Supported() {
		t.Run(set.Name+"/float32", func(t *testing.T) { single(t, &set.Float32) })
		t.Run(set.Name+"/float64", func(t *testing.T) { double(t, &set.Float64) })
	}
}

func eachNarrow(t *testing.T, test func(*testing.T, *Narrow)) {
	for _, set := range Supported() {
		t.Run(set.Name+"/float16", func(t *testing.T) { test(t, &set.Float16) })
		t.Run(set.Name+"/bfloat16", func(t *testing.T) { test(t, &set.BFloat16) })
	}
}

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(3, 4)) }

const guardValue, guardLength = 77, 32

// guarded returns n values at a random alignment, and the larger buffer round them.
func guarded[T Number](random *rand.Rand, n int, draw func(*rand.Rand) T) (values, buffer []T) {
	start := guardLength + random.IntN(16)
	buffer = slices.Repeat([]T{guardValue}, start+n+guardLength)
	values = buffer[start : start+n : start+n]
	for i := range values {
		values[i] = draw(random)
	}
	return values, buffer
}

// expectation returns a copy of buffer, and the part of the copy that matches values.
func expectation[T Number](values, buffer []T) (wantValues, wantBuffer []T) {
	wantBuffer = slices.Clone(buffer)
	return wantBuffer[len(buffer)-guardLength-len(values):][:len(values)], wantBuffer
}

// guardedMatrix has gaps between its rows, which may run backwards.
func guardedMatrix[T Number](random *rand.Rand, rows, cols int, draw func(*rand.Rand) T) Matrix[T] {
	stride := cols + random.IntN(3)
	values, buffer := guarded(random, rows*stride, draw)
	m := Matrix[T]{Data: buffer, Offset: len(buffer) - guardLength - len(values), RowStride: stride, ColStride: 1}
	if random.IntN(4) == 0 {
		m = m.from(rows-1, 0)
		m.RowStride = -stride
	}
	return m
}

func (m Matrix[T]) from(row, col int) Matrix[T] {
	m.Offset += row*m.RowStride + col*m.ColStride
	return m
}

func (m Matrix[T]) at(row, col int) *T { return &m.Data[m.from(row, col).Offset] }

func (m Matrix[T]) clone() Matrix[T] {
	m.Data = slices.Clone(m.Data)
	return m
}

func (m Matrix[T]) transposed() Matrix[T] {
	m.RowStride, m.ColStride = m.ColStride, m.RowStride
	return m
}

// smallInteger keeps sums of products exact in any order.
func smallInteger[T Number](random *rand.Rand) T { return T(random.IntN(31) - 15) }

func awkward[T float](random *rand.Rand) T {
	edges := []float64{0, math.Copysign(0, -1), math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1), 1, 1e-42, 1e-320, math.MaxFloat32}
	if i := random.IntN(2 * len(edges)); i < len(edges) {
		return T(edges[i])
	}
	return T(random.NormFloat64())
}

// same tells the two zeros apart, and no two NaNs.
func same[T Number](a, b T) bool {
	x, y := float64(a), float64(b)
	return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
}

func checkSame[T Number](t *testing.T, got, want []T, call ...any) {
	t.Helper()
	for i := range want {
		if !same(got[i], want[i]) {
			t.Fatalf("%v: position %d of the buffer is %v, want %v", call, i, got[i], want[i])
		}
	}
}
