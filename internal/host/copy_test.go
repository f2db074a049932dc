package host

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/kernels/dtype"
)

func checkCopy(t *testing.T, dst, src *View) {
	t.Helper()
	want := src.bits()
	for i, bits := range want {
		want[i] = dtype.Convert(dst.Type, src.Type, bits)
	}
	Copy(dst, src)
	if dst.Type == src.Type && !slices.Equal(dst.bits(), want) {
		t.Fatalf("copy of %s into %s changed some bits", src.describe(), dst.describe())
	}
	checkExact(t, dst, want, "copy of "+src.describe())
}

func TestCopyCastsEveryPair(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		for _, from := range allTypes {
			src := denseView(from, blockElements+37).setEach(awkward(random, from))
			for _, to := range allTypes {
				checkCopy(t, denseView(to, src.Shape()...), src)
			}
		}
	})
}

func TestCopyRandomLayouts(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		for range rounds(600) {
			shape, from := randomShape(random, pick(random, 300, 5000, 20000)), pick(random, allTypes...)
			to := pick(random, from, from, dtype.Float32, pick(random, allTypes...))
			checkCopy(t, randomView(random, to, shape, false), randomView(random, from, shape, true).setEach(awkward(random, from)))
		}
	})
}

func TestCopyTransposesOnAllCores(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		for _, from := range []dtype.Type{dtype.Uint8, dtype.BFloat16, dtype.Float32, dtype.Float64} {
			src := transposed(denseView(from, 515, 259).setEach(awkward(random, from)))
			checkCopy(t, denseView(from, 259, 515), src)
			checkCopy(t, denseView(dtype.Float16, 259, 515), src)
		}
	})
}
