package kernelc_test

import (
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernelc"
	"github.com/puregpu/puregpu/internal/kernelc/testkernels"
	"github.com/puregpu/puregpu/internal/kernelc/testkernels/gen"
	"github.com/puregpu/puregpu/internal/standin/metalsim"
	"github.com/puregpu/puregpu/internal/testenv"
)

func startMetalStandIn(t *testing.T) driver.Driver {
	testenv.NeedSelected(t, "metal-standin")
	return metalsim.New(t).Driver()
}

func checkedMSL(t *testing.T, translation *kernelc.Translation) *driver.Program {
	if source := translation.Sources[driver.MSL]; source != nil {
		check(t, metalsim.Check(t, source))
	}
	return compiledBy("go", driver.MSL)(t, translation)
}

func TestSubgroupsOfEachMac(t *testing.T) {
	t.Parallel()
	testenv.NeedSelected(t, "metal-standin")
	values := randomValues[int32](256)
	for _, kind := range []metalsim.GPU{metalsim.Intel, metalsim.AMD} {
		q := open(t, metalsim.New(t, metalsim.Options{GPUs: []metalsim.GPU{kind}}).Driver())
		reports := zeroed[testkernels.LaneReport](t, q, len(values))
		check(t, gen.Subgroups(q, device.Groups(2), reports, upload(t, q, values)))
		got := download(t, q, reports)
		if expectSubgroups(t, got, values); int(got[0].Size) != kind.Width {
			t.Errorf("%s has subgroups of %d, want %d", kind.Name, got[0].Size, kind.Width)
		}
	}
}
