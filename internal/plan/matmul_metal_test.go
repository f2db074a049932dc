package plan

import (
	"log/slog"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/standin/metalsim"
	"github.com/puregpu/puregpu/internal/testenv"
	"github.com/puregpu/puregpu/kernels/dtype"
)

func openMac(t *testing.T, kind metalsim.GPU) *card {
	testenv.NeedSelected(t, "metal-standin")
	c := new(card)
	c.options.Logger = slog.New(slog.NewTextHandler(&c.log, nil))
	var err error
	if c.Device, err = device.Open(cardDriver{metalsim.New(t, metalsim.Options{GPUs: []metalsim.GPU{kind}}).Driver(), c}, 0, c.options); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	return c
}

func TestAppleGPUsMultiplyWithSIMDGroupMatrices(t *testing.T) {
	c := openMac(t, metalsim.Apple)
	for _, elements := range []dtype.Type{dtype.Float32, dtype.Float16, dtype.BFloat16} {
		simdgroupTiles.usable(c.Queue()) // its check launches it too
		trace, err := c.Queue().StartTrace()
		if err != nil {
			t.Fatal(err)
		}
		c.multiply(t, elements, 2, 131, 37, 70)
		if err := trace.Stop(); err != nil {
			t.Fatal(err)
		}
		entries, _ := trace.Entries()
		if entries = slices.DeleteFunc(entries, func(e device.TraceEntry) bool { return e.Name != "matmul.SIMDGroupFloat32" }); len(entries) != 1 {
			t.Errorf("%s launched the variant %d times, want once", elements, len(entries))
		}
	}
	c.expect(t, 0, "SIMDGroupFloat32")
}

func TestOtherMacsMultiplyPortably(t *testing.T) {
	c := openMac(t, metalsim.Intel)
	c.multiply(t, dtype.Float32, 1, 40, 200, 50)
	c.expect(t, 0)
}
