package exchange

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/field"
)

func TestDivisionAgreesWithBigIntegers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() (n limbs) {
		for i := range 1 + random.IntN(len(n)) {
			n[i] = []uint32{0, 1, 1 << 31, 1<<31 - 1, math.MaxUint32, math.MaxUint32 - 1, random.Uint32(), random.Uint32()}[random.IntN(8)]
		}
		return n
	}
	for round := range 200_000 {
		low, high, d, roundUp := draw(), draw(), draw(), round%2 == 0
		if field.IsZero(d) {
			continue
		}
		if round%3 == 0 { // the largest dividends that fit, whose digits are guessed worst
			high = wordOf(d).minus(small(1)).limbs()
		}
		want := new(big.Int).Lsh(field.ToBig(high), 256)
		if _, remainder := want.QuoRem(want.Add(want, field.ToBig(low)), field.ToBig(d), new(big.Int)); roundUp && remainder.Sign() != 0 {
			want.Add(want, big.NewInt(1))
		}
		if got, fits := divide(low, high, d, roundUp); fits != (want.BitLen() <= 256) || fits && field.ToBig(got).Cmp(want) != 0 {
			t.Fatalf("%x %x / %x is %x, %t, want %x", high, low, d, got, fits, want)
		}
	}
}
