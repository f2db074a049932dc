package cpu

import (
	"errors"
	"math"
	"math/bits"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
)

// must is for calls that cannot fail on this backend.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func open(t *testing.T) driver.Device {
	d := must(New().Open(0))
	t.Cleanup(func() { check(d.Close()) })
	return d
}

func allocate(t *testing.T, d driver.Device, size int) driver.HostMemory {
	m := must(d.Alloc(size)).(driver.HostMemory)
	t.Cleanup(func() { check(m.Free()) })
	return m
}

func TestInfo(t *testing.T) {
	d := open(t)
	info := d.Info()
	if listed := must(New().Devices()); len(listed) != 1 || listed[0] != info {
		t.Errorf("listed %+v, opened %+v", listed, info)
	}
	if info.Backend != driver.CPU || info.Name == "" || info.Vendor == "" || info.SIMDWidth < 1 || info.ComputeUnits < 1 {
		t.Errorf("incomplete: %+v", info)
	}
	groups := info.Capabilities.MaxGroups
	if high, low := bits.Mul64(uint64(groups[0]), uint64(groups[1]*groups[2])); high != 0 || low > math.MaxInt64 {
		t.Errorf("the groups %v overflow an int", groups)
	}
	if free, total, err := d.MemoryInfo(); err != nil || total != info.TotalMemory || free == 0 || free > total {
		t.Errorf("%d bytes free of %d, error %v", free, total, err)
	}
	if _, err := New().Open(1); !errors.Is(err, driver.ErrBackendNotAvail) {
		t.Errorf("opening device 1 gave %v", err)
	}
}

// The setting is read once, so each value needs a process of its own.
func TestInstructionSetSetting(t *testing.T) {
	const report = "PUREGPU_TEST_REPORT_ISA"
	if os.Getenv(report) != "" {
		if d, err := New().Open(0); err != nil {
			t.Log(err)
		} else {
			t.Log("set", d.Info().Capabilities.InstructionSet)
		}
		return
	}
	for setting, want := range map[string]string{"go": "set go", "mmx": `backend not available: PUREGPU_CPU_ISA is "mmx"`} {
		child := exec.Command(os.Args[0], "-test.v", "-test.run=^TestInstructionSetSetting$")
		child.Env = append(os.Environ(), report+"=1", "PUREGPU_CPU_ISA="+setting)
		output, err := child.CombinedOutput()
		if child.Process == nil {
			t.Skipf("cannot start a process here: %v", err)
		}
		if err != nil || !strings.Contains(string(output), want) {
			t.Errorf("with %s: got %v and %s, want %q", setting, err, output, want)
		}
	}
}

func TestMemoryIsAlignedAndUsable(t *testing.T) {
	d := open(t)
	for _, size := range []int{1, 63, 1000, mapThreshold - 1, mapThreshold, 5<<20 + 1} {
		m := allocate(t, d, size)
		bytes, address := m.Bytes(), m.(driver.Addressable).Address()
		if len(bytes) != size || address%alignment != 0 {
			t.Fatalf("asked for %d bytes, got %d at %#x", size, len(bytes), address)
		}
		wrapped := must(d.(driver.MemoryWrapper).WrapMemory(address, size))
		wrapped.(driver.HostMemory).Bytes()[size-1] = 9
		if check(wrapped.Free()); bytes[size-1] != 9 {
			t.Errorf("a write through a wrapper of %d bytes was lost", size)
		}
	}
	for _, address := range []uint64{0, 1<<57 - 4, math.MaxUint64} {
		if _, err := d.(driver.MemoryWrapper).WrapMemory(address, 8); !errors.Is(err, driver.ErrInvalidArgument) {
			t.Errorf("wrapping %#x gave %v", address, err)
		}
	}
}

func TestExhaustionIsAnError(t *testing.T) {
	d := &device{budget: &budget{total: 3 << 20}}
	first := must(d.Alloc(2 << 20))
	if free, _, _ := d.MemoryInfo(); free != 1<<20 {
		t.Errorf("%d bytes are free, want %d", free, 1<<20)
	}
	for _, size := range []int{1<<20 + 1, math.MaxInt} {
		if m, err := d.Alloc(size); m != nil || !errors.Is(err, driver.ErrOutOfMemory) {
			t.Errorf("%d more bytes gave %v", size, err)
		}
	}
	check(first.Free())
	allocate(t, d, 3<<20)
}

func TestARefusedMappingIsAnError(t *testing.T) {
	if !canMap {
		t.Skip("there are no mappings on", runtime.GOOS)
	}
	b := &budget{total: math.MaxInt}
	if _, err := b.allocate(1 << 60); !errors.Is(err, driver.ErrOutOfMemory) || b.used.Load() != 0 {
		t.Errorf("got %v, with %d bytes counted", err, b.used.Load())
	}
}
