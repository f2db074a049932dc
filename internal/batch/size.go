package batch

import (
	"fmt"
	"sync"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
)

var hostMemory = sync.OnceValue(func() int {
	if devices, err := cpu.New().Devices(); err == nil {
		return int(devices[0].TotalMemory)
	}
	return 1 << 40
})

// MaxDeviceRow is the longest row of a tensor that one thread hashes. A weak GPU takes up to a second over it.
const MaxDeviceRow = 4 << 20

// CheckRowLength refuses a message that would keep a GPU's thread busy until its watchdog ends the device.
func CheckRowLength(q device.Queue, length int) error {
	if length > MaxDeviceRow && !q.OnHost() {
		return errs.Unsupported("a GPU takes messages of up to %d bytes in a tensor, not %d; pass them as slices", MaxDeviceRow, length)
	}
	return nil
}

// CheckResultSize refuses what Go could only answer by ending the program.
func CheckResultSize(count, size int) error {
	const surelyFits = 1 << 28
	if size > 0 && count > surelyFits/size && count > hostMemory()/size {
		return fmt.Errorf("%w: %d results of %d bytes are more than the host has", driver.ErrOutOfMemory, count, size)
	}
	return nil
}
