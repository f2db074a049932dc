package batch

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/testenv"
)

func openGPU(t *testing.T, auto bool) device.Queue {
	t.Helper()
	d, err := device.Open(testenv.Disguise(cpu.New()), 0, device.Options{HostShortcuts: auto})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Close() })
	return d.Queue().For("test")
}

// sidesTaken makes six calls, and returns an h for each that ran on the host and a d for the device.
func sidesTaken(t *testing.T, q device.Queue, items int, slow rune, deviceErr error) (sides string) {
	t.Helper()
	run := func(side rune) {
		if sides += string(side); side == slow {
			time.Sleep(30 * time.Millisecond)
		}
	}
	for range 6 {
		err := Route(q, Workload{Op: "test", Items: items, Bytes: 64 * items},
			func(context.Context) error { run('h'); return nil },
			func(device.Queue) error { run('d'); return deviceErr })
		if err != nil {
			if !errors.Is(err, deviceErr) {
				t.Fatal(err)
			}
			sides += "!"
		}
	}
	return sides
}

func TestRouteTakesTheFasterSideOnlyUnderAuto(t *testing.T) {
	auto, named := openGPU(t, true), openGPU(t, false)
	for _, c := range []struct {
		name      string
		q         device.Queue
		items     int
		slow      rune
		deviceErr error
		want      string
	}{
		{"a named backend", named, 1, 0, nil, "dddddd"},
		{"a named backend that is full", named, 1 << 10, 0, driver.ErrOutOfMemory, "d!d!d!d!d!d!"},
		{"a small batch", auto, minDeviceItems - 1, 0, nil, "hhhhhh"},
		{"a faster device", auto, 1 << 10, 'h', nil, "hhdddd"},
		{"a like batch", auto, 1<<10 + 1, 0, nil, "dddddd"},
		{"a slower device", auto, 1 << 12, 'd', nil, "hhddhh"},
		{"a device that is full", auto, 1 << 14, 0, driver.ErrOutOfMemory, "hhdhdhhh"},
		{"a device that fails", auto, 1 << 16, 0, driver.ErrKernelFailed, "hhd!d!d!d!"},
	} {
		if got := sidesTaken(t, c.q, c.items, c.slow, c.deviceErr); got != c.want {
			t.Errorf("%s: the calls ran on %s, want %s", c.name, got, c.want)
		}
	}
	if calls := named.Device().Stats().HostCalls; calls != 0 {
		t.Errorf("a named backend made %d calls on the host", calls)
	}
}
