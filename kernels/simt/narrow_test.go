package simt_test

import (
	"math"
	"testing"

	"github.com/puregpu/puregpu/kernels/simt"
)

type narrow interface {
	~uint8 | ~uint16
	Float32() float32
}

// expectRounding tries the point halfway between each two neighbours, and the float32 on either side.
func expectRounding[N narrow](t *testing.T, round func(float32) N, greatest, sign N, greatestValue float32) {
	t.Helper()
	if greatest.Float32() != greatestValue {
		t.Errorf("the greatest %T is %g, want %g", greatest, greatest.Float32(), greatestValue)
	}
	for low := N(0); low <= greatest; low++ {
		step := low.Float32() - (greatest - 1).Float32()
		if low < greatest {
			step = (low + 1).Float32() - low.Float32()
		}
		halfway := math.Float32bits(low.Float32() + step/2)
		for bits, want := range map[uint32]N{halfway - 1: low, halfway: low + low&1, halfway + 1: low + 1} {
			if x := math.Float32frombits(bits); round(x) != want || round(-x) != want|sign {
				t.Fatalf("±%g rounds to the %T %#x and %#x, want %#x with each sign", x, want, round(x), round(-x), want)
			}
		}
	}
}

func TestNarrowFloatsRoundToNearestEven(t *testing.T) {
	expectRounding(t, simt.ToFloat16, 0x7bff, 0x8000, 65504)
	expectRounding(t, simt.ToBFloat16, 0x7f7f, 0x8000, 0x1.fep127)
	expectRounding(t, simt.ToFloat8E4M3, 0x7e, 0x80, 448)
	expectRounding(t, simt.ToFloat8E5M2, 0x7b, 0x80, 57344)
}
