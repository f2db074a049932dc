package batch

import (
	"fmt"
	"sync"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
)

var hostMemory = sync.OnceValue(func() int {
	if devices, err := cpu.New().Devices(); err == nil {
		return int(devices[0].TotalMemory)
	}
	return 1 << 40
})

// CheckResultSize refuses what Go could only answer by ending the program.
func CheckResultSize(count, size int) error {
	const surelyFits = 1 << 28
	if size > 0 && count > surelyFits/size && count > hostMemory()/size {
		return fmt.Errorf("%w: %d results of %d bytes are more than the host has", driver.ErrOutOfMemory, count, size)
	}
	return nil
}
