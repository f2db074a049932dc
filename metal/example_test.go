package metal_test

import (
	"fmt"

	"github.com/puregpu/puregpu/metal"
)

// To compute with a driver, give it to gpu.WithDriver. What this prints depends on the machine.
func Example() {
	d := metal.New(metal.Options{})
	devices, err := d.Devices()
	if err != nil {
		fmt.Println(err, "- install", d.Requirements().Install)
	}
	for _, device := range devices {
		fmt.Println(device, device.TotalMemory)
	}
}
