package simd

import (
	"math"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/torus"
)

// With small integers for roots and entries every sum is exact, so the sets must agree bit for bit.
func torusSteps(set *Set) (words []uint32) {
	random, a, roots, matrix := newRandom(), new(Accumulator), new(Roots), new(SpectrumMatrix)
	small := func() float64 { return float64(random.IntN(3) - 1) }
	for i := range a {
		im := small()
		roots[i].Re, roots[i].Im, roots[i].MinusIm = small(), im, -im
		for lane := range torus.Width {
			a[i][lane] = random.Uint64()
			for _, entry := range []*Point{&matrix[i/2][i%2], &matrix[i/2][2+i%2]} {
				entry.Re[lane], entry.Im[lane] = small(), small()
			}
		}
	}
	for _, turn := range []int{0, 1, 255, 256, 512, 700, 1023, 1024} {
		var digits, sum Spectrum
		for level := range uint32(3) {
			set.RotationDigits(&digits, a, turn, torus.Gadget{BaseLog: 9, Levels: 3}, level)
			set.Forward(&digits, roots, nil)
			set.AddProduct(&sum, &digits, matrix)
		}
		set.Backward(&sum, roots, nil)
		set.AddRounded(a, &sum)
	}
	for i := range torus.AccumulatorWords {
		words = append(words, uint32(a[i/torus.Width][i%torus.Width]))
	}
	set.AddWords(words[:2*LineWords+3], slices.Repeat([]uint32{math.MaxUint32, 7, 1 << 31}, LineWords))
	return words
}

func TestTorusRoutinesMatchTheirTwins(t *testing.T) {
	sets := Supported()
	want := torusSteps(sets[len(sets)-1])
	for _, set := range sets {
		if !slices.Equal(torusSteps(set), want) {
			t.Errorf("%s differs from plain Go", set.Name)
		}
	}
}
