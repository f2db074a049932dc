package plan

import (
	"slices"
	"testing"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/testenv"
	"github.com/puregpu/puregpu/kernels/dtype"
	"github.com/puregpu/puregpu/vulkan"
)

func TestVulkanMultipliesWithCooperativeMatrices(t *testing.T) {
	d := vulkan.New(vulkan.Options{CacheDir: "off"})
	infos, err := d.Devices()
	testenv.NeedBackend(t, "vulkan", err)
	if !infos[0].Capabilities.MatrixUnits {
		if testenv.Required("vulkan") && infos[0].IsSoftware {
			t.Fatal("the pinned lavapipe has cooperative matrices, and they were not found")
		}
		t.Skip("the device has no cooperative matrices")
	}
	c := &card{describe: func(info *driver.Info) { info.IsSoftware = true }} // so that nothing is timed
	c.openOn(t, d)
	for _, size := range [][4]int{
		{2, 131, 37, 70},
		{1, 9*128 + 1, 7, 257}, // more than one band of tiles
		{1, 128, 64, 128},
		{3, 33, 259, 31},
	} {
		c.expectLaunch(t, cooperativeTiles, dtype.Float16, size)
	}
	c.expect(t, 0, "CooperativeFloat16")

	c = &card{describe: func(info *driver.Info) { info.IsSoftware, info.ComputeUnits = true, 64 }}
	c.openOn(t, d).expectLaunch(t, cooperativeTiles, dtype.Float16, [4]int{1, 40, 1031, 50}) // in parts, since most units would idle
	c.expect(t, 0, "CooperativeFloat16", "CombineFloat32")

	c = &card{describe: func(info *driver.Info) { info.Capabilities.MatrixUnits = false }}
	if c.openOn(t, d).multiply(t, dtype.Float16, 1, 40, 200, 50); slices.Contains(c.loaded, "CooperativeFloat16") {
		t.Error("a device without matrices was given the kernel")
	}
}

func TestTheModelOfCooperativeMatricesPassesTheCheck(t *testing.T) {
	c := new(card).openOn(t, testenv.Disguise(cpu.New()))
	if !cooperativeTiles.usable(c.Queue()) {
		t.Errorf("it was dropped: %s", &c.log)
	}
}
