package conformance

import (
	"fmt"
	"math"
	"math/big"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/utils"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/zk"
)

func (r *fieldRig[E]) valueAt(coefficients []E, x E) (value E) {
	for _, c := range slices.Backward(coefficients) {
		value = r.add(r.mul(value, x), c)
	}
	return value
}

func (r *fieldRig[E]) domain(size int) *zk.Domain[E] {
	r.Helper()
	d, err := r.f.NewDomain(size)
	r.ok(err)
	return d
}

func (r *fieldRig[E]) point(d *zk.Domain[E], i int, coset bool) E {
	x := r.exp(d.Root(), big.NewInt(int64(i)))
	if coset {
		return r.mul(x, d.Shift())
	}
	return x
}

// inOrder returns a copy of rows, each in bit-reversed order if that is asked for.
func inOrder[E any](rows []E, size int, reversed bool) []E {
	rows = slices.Clone(rows)
	for row := range slices.Chunk(rows, size) {
		if reversed {
			utils.BitReverse(row)
		}
	}
	return rows
}

// valuesOn returns gnark-crypto's transform of each row. Where it has none, it returns the library's, spot-checked.
func (r *fieldRig[E]) valuesOn(d *zk.Domain[E], coefficients []E, coset bool) []E {
	values, size := slices.Clone(coefficients), d.Size()
	if r.gnarkNTT != nil {
		for row := range slices.Chunk(values, size) {
			r.gnarkNTT(row, coset)
		}
		return inOrder(values, size, true)
	}
	if size > 1 && r.point(d, size/2, false) != r.small(-1) {
		r.Fatalf("%v is no root of unity of order %d", d.Root(), size)
	}
	r.ok(r.f.NTT(values, values, d, zk.NTTOptions{Coset: coset}))
	for range 4 {
		if i := r.random.IntN(len(values)); values[i] != r.valueAt(coefficients[i-i%size:][:size], r.point(d, i%size, coset)) {
			r.Fatalf("value %d on a domain of %d is wrong", i, size)
		}
	}
	return values
}

func (suite) NTT(t *testing.T) {
	onEveryBackend(t, func(r *rig) { r.onEveryField(fieldTests.transforms) })
}

func (r *fieldRig[E]) transforms() {
	logSizes := []int{0, 1, 3, 9, 10, 13}
	if !r.full() {
		logSizes = []int{3, 10}
	}
	for _, logSize := range logSizes {
		size := 1 << logSize
		d, coefficients := r.domain(size), r.elements(size*max(3-logSize/5, 1))
		values := [2][]E{r.valuesOn(d, coefficients, false), r.valuesOn(d, coefficients, true)}
		for order := range 4 {
			for coset := range 2 {
				if logSize > 10 && coset != order&1 {
					continue
				}
				options := zk.NTTOptions{Coset: coset == 1, ReversedInput: order&1 != 0, ReversedOutput: order&2 != 0}
				what, inPlace := fmt.Sprintf("NTT of %d with %+v", size, options), r.random.IntN(2) == 0
				r.check(what, inOrder(values[coset], size, options.ReversedOutput), inOrder(coefficients, size, options.ReversedInput), nil, inPlace,
					func(o onSlices[E]) error { return o.NTT(o.dst, o.a, d, options) },
					func(o onVectors[E]) error { return o.NTT(o.dst, o.a, d, options) })
				got := inOrder(values[coset], size, options.ReversedInput)
				r.ok(r.f.InverseNTT(got, got, d, options))
				r.same("Inverse"+what, got, inOrder(coefficients, size, options.ReversedOutput))
			}
		}
		r.ok(r.f.Interpolate(values[0], values[0], d))
		r.same("Interpolate", values[0], coefficients)
	}
	shift := r.small(12345)
	d, err := r.f.NewShiftedDomain(8, shift)
	r.ok(err)
	coefficients, values := r.elements(8), make([]E, 8)
	r.ok(r.f.NTT(values, coefficients, d, zk.NTTOptions{Coset: true}))
	r.same("a coset of one's own", values[:2], []E{r.valueAt(coefficients, shift), r.valueAt(coefficients, r.mul(shift, d.Root()))})
}

func (suite) NTTInThreePasses(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		inThreePasses(r.babyBear(), 19)
		inThreePasses(r.bn254(), 19)
		if !r.emulated() && r.s.Backend() != gpu.CPU {
			inThreePasses(r.goldilocks(), 23)
			inThreePasses(r.bls12381(), 22)
			inThreePasses(r.babyBear(), 26)
		}
	})
}

func inThreePasses[E comparable](r *fieldRig[E], logSize int) {
	size := 1 << logSize
	d, coefficients := r.domain(size), r.elements(size)
	got := slices.Clone(coefficients)
	r.ok(r.f.NTT(got, got, d, zk.NTTOptions{Coset: true}))
	r.same("NTT", got, r.valuesOn(d, coefficients, true))
	got = inOrder(got, size, true)
	r.ok(r.f.InverseNTT(got, got, d, zk.NTTOptions{Coset: true, ReversedInput: true}))
	r.same("InverseNTT", got, coefficients)
}

func (suite) FFT(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, size := range []int{1, 2, 64, 1 << 10, 1 << 14} {
			signal := make([]complex64, 3*size)
			for i := range signal {
				signal[i] = complex(float32(r.random.NormFloat64()), float32(r.random.NormFloat64()))
			}
			spectrum, tolerance := make([]complex64, len(signal)), 0x1p-22*(1+math.Log2(float64(size)))
			r.ok(r.s.ZK().FFT(spectrum, signal, size))
			for range 24 {
				k, want := r.random.IntN(len(signal)), 0i
				for j, x := range signal[k-k%size:][:size] {
					want += complex128(x) * cmplx.Rect(1, -2*math.Pi*float64(j*k%size)/float64(size))
				}
				if !(cmplx.Abs(complex128(spectrum[k])-want) <= tolerance*math.Sqrt(float64(size))) {
					r.Fatalf("frequency %d of %d is %v, want %v", k, size, spectrum[k], want)
				}
			}
			r.fftOfTensors(signal, spectrum, size)
			r.ok(r.s.ZK().InverseFFT(spectrum, spectrum, size))
			for i, want := range signal {
				if !(cmplx.Abs(complex128(spectrum[i]-want)) <= 2*tolerance) {
					r.Fatalf("sample %d of %d came back as %v, want %v", i, size, spectrum[i], want)
				}
			}
		}
	})
}

// fftOfTensors expects the very bits that the same device gives on slices.
func (r *rig) fftOfTensors(signal, spectrum []complex64, size int) {
	parts := func(x []complex64) []float32 { return device.Elements[float32](device.Bytes(x)) }
	back := make([]complex64, len(signal))
	r.ok(r.s.ZK().InverseFFT(back, spectrum, size))
	forward := r.must(r.s.ZK().FFTTensor(r.must(gpu.FromSlice(r.s, parts(signal), len(signal)/size, size, 2))))
	for t, want := range map[*gpu.Tensor][]complex64{forward: spectrum, r.must(r.s.ZK().InverseFFTTensor(forward)): back} {
		got, err := gpu.ToSlice[float32](t)
		if r.ok(err); !slices.Equal(got, parts(want)) {
			r.Fatalf("a tensor's transform of size %d differs from that of a slice", size)
		}
	}
}

func (suite) Polynomials(t *testing.T) {
	beyondTheSample(t, func(r *rig) { r.onEveryField(fieldTests.polynomials) })
}

func (r *fieldRig[E]) polynomials() {
	for _, lengths := range [][2]int{{0, 3}, {1, 1}, {4, 5}, {5, 5}, {700, 33}} {
		a, b := r.elements(lengths[0]), r.elements(lengths[1])
		want := make([]E, min(len(a), 1)*(len(a)+len(b)-1))
		for i, x := range a {
			for j, y := range b {
				want[i+j] = r.add(want[i+j], r.mul(x, y))
			}
		}
		r.check("Product", want, a, b, false,
			func(o onSlices[E]) error { return o.Product(o.dst, o.a, o.b) }, func(o onVectors[E]) error { return o.Product(o.dst, o.a, o.b) })
	}
	for round, lengths := range [][2]int{{0, 2}, {3, 0}, {1, 1}, {33, 300}, {9001, 3}} {
		coefficients, points, z := r.elements(lengths[0]), r.elements(lengths[1]), r.element()
		var want []E
		for _, x := range points {
			want = append(want, r.valueAt(coefficients, x))
		}
		r.check("Evaluate", want, coefficients, points, false,
			func(o onSlices[E]) error { return o.Evaluate(o.dst, o.a, o.b) }, func(o onVectors[E]) error { return o.Evaluate(o.dst, o.a, o.b) })
		// The dividend is made from its remainder and quotient.
		dividend := slices.Clone(coefficients)
		for i := 1; i < len(dividend); i++ {
			dividend[i-1] = r.sub(dividend[i-1], r.mul(z, coefficients[i]))
		}
		r.check("DivideByLinear", coefficients, dividend, nil, round%2 == 0,
			func(o onSlices[E]) error { return o.DivideByLinear(o.dst, o.a, z) },
			func(o onVectors[E]) error { return o.DivideByLinear(o.dst, o.a, z) })
	}
}

func (suite) FRIFold(t *testing.T) {
	beyondTheSample(t, func(r *rig) { r.onEveryField(fieldTests.folds) })
}

func (r *fieldRig[E]) folds() {
	for _, size := range []int{2, 32} {
		d, coefficients, challenge := r.domain(size), r.elements(19*size), r.element()
		folded := make([]E, len(coefficients)/2)
		for i := range folded {
			folded[i] = r.add(coefficients[2*i], r.mul(challenge, coefficients[2*i+1]))
		}
		for choice := range 4 {
			options, want := zk.FoldOptions{Coset: choice&1 != 0, Reversed: choice&2 != 0}, make([]E, len(folded))
			for i := range want {
				x := r.point(d, i%(size/2), options.Coset)
				want[i] = r.valueAt(folded[i-i%(size/2):][:size/2], r.mul(x, x))
			}
			values := inOrder(r.valuesOn(d, coefficients, options.Coset), size, options.Reversed)
			r.check(fmt.Sprintf("Fold of %d with %+v", size, options), inOrder(want, size/2, options.Reversed), values, nil, false,
				func(o onSlices[E]) error { return o.Fold(o.dst, o.a, d, challenge, options) },
				func(o onVectors[E]) error { return o.Fold(o.dst, o.a, d, challenge, options) })
		}
	}
}
