package conformance

import (
	"fmt"
	"os"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin/metalsim"
)

// metalStandIn pretends to be the GPU that PUREGPU_METAL_STANDIN names.
func metalStandIn(b *backend) (driver.Driver, error) {
	name := os.Getenv("PUREGPU_METAL_STANDIN")
	kind, ok := map[string]metalsim.GPU{"": metalsim.Apple, "apple": metalsim.Apple, "amd": metalsim.AMD, "intel": metalsim.Intel}[name]
	if !ok {
		return nil, fmt.Errorf("PUREGPU_METAL_STANDIN is %q, not apple, amd or intel", name)
	}
	sim, err := metalsim.Start(metalsim.Options{GPUs: []metalsim.GPU{kind}})
	if err != nil {
		return nil, err
	}
	b.complaints = sim.TakeViolations
	return sim.Driver(), nil
}
