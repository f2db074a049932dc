package plan

import (
	"testing"

	"github.com/puregpu/puregpu/internal/standin/metalsim"
	"github.com/puregpu/puregpu/internal/testenv"
	"github.com/puregpu/puregpu/kernels/dtype"
)

func openMac(t *testing.T, kind metalsim.GPU) *card {
	testenv.NeedSelected(t, "metal-standin")
	return new(card).openOn(t, metalsim.New(t, metalsim.Options{GPUs: []metalsim.GPU{kind}}).Driver())
}

func TestAppleGPUsMultiplyWithSIMDGroupMatrices(t *testing.T) {
	c := openMac(t, metalsim.Apple)
	for _, elements := range []dtype.Type{dtype.Float32, dtype.Float16, dtype.BFloat16} {
		c.expectLaunch(t, simdgroupTiles, elements, [4]int{2, 131, 37, 70})
	}
	c.expect(t, 0, "SIMDGroupFloat32")
}

func TestOtherMacsMultiplyPortably(t *testing.T) {
	c := openMac(t, metalsim.Intel)
	c.multiply(t, dtype.Float32, 1, 40, 200, 50)
	c.expect(t, 0)
}
