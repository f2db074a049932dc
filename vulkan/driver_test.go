package vulkan

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
)

func wantUnavailable(t *testing.T, err error, cause string) {
	t.Helper()
	if !errors.Is(err, driver.ErrBackendNotAvail) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want ErrBackendNotAvail about %q", err, cause)
	}
}

func TestInfo(t *testing.T) {
	r := newRig(t)
	infos, err := validatingDriver().Devices()
	r.must(err)
	info, can := r.Info(), r.Info().Capabilities
	t.Logf("%#v", info)
	free, total, err := r.MemoryInfo()
	r.must(err)
	for fact, holds := range map[string]bool{
		"is the first listed":  infos[0] == info && info.Index == 0 && info.Backend == driver.Vulkan,
		"has names":            info.Name != "" && info.Vendor != "" && strings.Contains(info.DriverVersion, "Vulkan 1."),
		"knows its kind":       info.IsSoftware || !strings.Contains(info.Name, "llvmpipe"),
		"meets Vulkan's floor": info.MaxWorkgroupSize >= 128 && can.MaxSharedMemory >= 16<<10 && slices.Min(can.MaxGroups[:]) >= 65535,
		"has addresses":        can.RawAddresses,
		"has memory":           0 < free && free <= total && total == info.TotalMemory && 0 < can.MaxBufferSize && can.MaxBufferSize <= total,
	} {
		if !holds {
			t.Errorf("it is not true that the device %s", fact)
		}
	}
	for _, index := range []int{-1, len(infos)} {
		_, err := validatingDriver().Open(index)
		wantUnavailable(t, err, "there is no device")
	}
}

func TestMissingLibrary(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent-loader")
	d, cause := New(Options{Library: path}), "absent-loader"
	if !dl.Supported {
		cause = "cannot load"
	}
	_, err := d.Devices()
	wantUnavailable(t, err, cause)
	_, err = d.Open(0)
	wantUnavailable(t, err, cause)
	if needs := d.Requirements(); !slices.Equal(needs.Libraries, []string{path}) || needs.Install == "" {
		t.Errorf("requirements: %+v", needs)
	}
}

// The loader reads the C library's environment, so these cases need a process of their own.
func TestStartFailures(t *testing.T) {
	if cause := os.Getenv("PUREGPU_TEST_CAUSE"); cause != "" {
		_, err := validatingDriver().Devices()
		wantUnavailable(t, err, cause)
		return
	}
	newRig(t)
	empty := t.TempDir()
	for cause, settings := range map[string][]string{
		validationLayer:    {"VK_LAYER_PATH=" + empty, "VK_ADD_LAYER_PATH="},
		"no usable driver": {"VK_DRIVER_FILES=" + filepath.Join(empty, "absent.json")},
	} {
		cmd := exec.Command(os.Args[0], "-test.run=^TestStartFailures$")
		cmd.Env = slices.Concat(os.Environ(), settings, []string{"PUREGPU_TEST_CAUSE=" + cause})
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v: %v\n%s", settings, err, output)
		}
	}
}

func usableAdapter(name string, kind uint32) *adapter {
	a := &adapter{info: driver.Info{Name: name}, family: vkQueueFamilyProperties{queueCount: 1}}
	a.properties.apiVersion, a.properties.deviceType = vkAPIVersion12, kind
	a.features.core.features.shaderInt64, a.features.v11.storageBuffer16BitAccess = 1, 1
	a.features.v12 = vkPhysicalDeviceVulkan12Features{bufferDeviceAddress: 1, timelineSemaphore: 1, storageBuffer8BitAccess: 1}
	return a
}

func TestDevicesAreRankedAndLackingOnesRefused(t *testing.T) {
	old := usableAdapter("old", vkPhysicalDeviceTypeDiscreteGPU)
	old.properties.apiVersion = 1<<22 | 1<<12 | 70
	narrow := usableAdapter("narrow", vkPhysicalDeviceTypeIntegratedGPU)
	narrow.features.core.features.shaderInt64, narrow.features.v12.storageBuffer8BitAccess = 0, 0
	inst := &instance{adapters: []*adapter{
		usableAdapter("software", vkPhysicalDeviceTypeCPU), old, usableAdapter("virtual", 3),
		narrow, usableAdapter("discrete", vkPhysicalDeviceTypeDiscreteGPU),
	}}
	rankAdapters(inst.adapters)
	d := &Driver{instance: func() (*instance, error) { return inst, nil }}
	infos, _ := d.Devices()
	for i, want := range []string{"discrete", "old", "narrow", "virtual", "software"} {
		if infos[i].Name != want || infos[i].Index != i {
			t.Errorf("device %d is %s, want %s", i, infos[i], want)
		}
	}
	_, err := d.Open(1)
	wantUnavailable(t, err, "Vulkan 1.2 (its driver has 1.1.70)")
	_, err = d.Open(2)
	wantUnavailable(t, err, "lacks shaderInt64, storageBuffer8BitAccess")
}

func TestChooseFamily(t *testing.T) {
	const general, transfer = vkQueueGraphicsBit | vkQueueComputeBit, 0x4
	family := func(flags, timestampBits uint32) vkQueueFamilyProperties {
		return vkQueueFamilyProperties{queueFlags: flags, queueCount: 1, timestampValidBits: timestampBits}
	}
	for want, families := range [][]vkQueueFamilyProperties{
		{family(general, 64), family(vkQueueComputeBit, 0)},
		{family(transfer, 64), family(general, 0)},
		{family(general, 64), family(transfer, 64), family(vkQueueComputeBit, 64)},
	} {
		if got, _ := chooseFamily(families); int(got) != want {
			t.Errorf("%v: chose %d, want %d", families, got, want)
		}
	}
}
