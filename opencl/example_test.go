package opencl_test

import (
	"fmt"

	"github.com/puregpu/puregpu/opencl"
)

// To compute with a driver, give it to gpu.WithDriver. What this prints depends on the machine.
func Example() {
	d := opencl.New(opencl.Options{CacheDir: "off"})
	devices, err := d.Devices()
	if err != nil {
		fmt.Println(err, "- install", d.Requirements().Install)
	}
	for _, device := range devices {
		fmt.Println(device, device.TotalMemory)
	}
}
