package cuda_test

import (
	"fmt"

	"github.com/puregpu/puregpu/cuda"
)

// To compute with a driver, give it to gpu.WithDriver. What this prints depends on the machine.
func Example() {
	d := cuda.New(cuda.Options{CacheDir: "off"})
	devices, err := d.Devices()
	if err != nil {
		fmt.Println(err, "- install", d.Requirements().Install)
	}
	for _, device := range devices {
		fmt.Println(device, device.TotalMemory)
	}
}
