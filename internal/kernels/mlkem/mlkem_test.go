package mlkem

import (
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/pqring"
)

func TestCompressRoundsEveryCoefficient(t *testing.T) {
	const q = pqring.KEMModulus
	for _, width := range []uint32{1, 4, 5, 10, 11} {
		for x := range uint32(q) {
			if got, want := Compress(x, width), (2*x<<width+q)/(2*q)%(1<<width); got != want {
				t.Fatalf("%d in %d bits is %d, want %d", x, width, got, want)
			}
		}
	}
}
