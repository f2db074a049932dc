package cpu_test

import (
	"fmt"

	"github.com/puregpu/puregpu/cpu"
)

// To compute with a driver, give it to gpu.WithDriver.
func Example() {
	devices, err := cpu.New().Devices()
	fmt.Println(len(devices), devices[0].Backend, devices[0].Capabilities.Float64, err)
	// Output: 1 cpu true <nil>
}
