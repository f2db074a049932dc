package curve

import (
	"crypto/elliptic"
	"math/big"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/field"
)

// P-256 has the a of -3, which the curves that kernels use AddRolled on lack.
func TestMultiplyAddAgreesWithAdd(t *testing.T) {
	var g P256
	params := elliptic.P256().Params()
	g.X, g.Y, g.Z = g.X.FromInteger(field.FromBig[Scalar](params.Gx)), g.Y.FromInteger(field.FromBig[Scalar](params.Gy)), g.Z.One()
	points := []P256{g, g, g.Neg(), g.Identity(), g.Add(g)}
	for _, k := range []ShortScalar{{}, {1}, {2}, {3}, {0, 1}, {5, 0, 0, 1 << 31}, {1<<32 - 1, 1<<32 - 1, 1<<32 - 1, 1<<32 - 1}} {
		want := times(points[4], field.ToBig(k))
		for end := range uint32(len(points)) {
			got := MultiplyAdd(points, k, 4, 0, end)
			if got.Y.IsZero() || !got.Add(want.Neg()).Z.IsZero() {
				t.Errorf("wrong for the scalar %x and %d more points", k, end)
			}
			want = want.Add(points[end])
		}
	}
}

func times(p P256, k *big.Int) P256 {
	sum := p.Identity()
	for i := k.BitLen() - 1; i >= 0; i-- {
		if sum = sum.Add(sum); k.Bit(i) == 1 {
			sum = sum.Add(p)
		}
	}
	return sum
}
