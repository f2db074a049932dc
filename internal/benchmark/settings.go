package benchmark

import (
	"flag"
	"fmt"
	"regexp"
	"time"

	"github.com/puregpu/puregpu/gpu"
)

// Settings says what to measure.
type Settings struct {
	Backend gpu.Backend
	Device  int
	Pattern regexp.Regexp
	Budget  time.Duration
}

// Declare adds a flag for each setting.
func (c *Settings) Declare(flags *flag.FlagSet) {
	flags.TextVar(&c.Backend, "backend", gpu.Auto, "the `backend` to measure")
	flags.IntVar(&c.Device, "device", 0, "the device's `index` within the backend")
	flags.TextVar(&c.Pattern, "run", regexp.MustCompile("."), "measure only the work whose name matches this `pattern`")
	flags.DurationVar(&c.Budget, "time", time.Second, "roughly how long to time each piece of work")
}

// Open returns a session that keeps all work on the chosen device, which it notes in c.
func (c *Settings) Open() (*gpu.Session, error) {
	s, err := gpu.NewSession(gpu.WithBackend(c.Backend), gpu.WithDevice(c.Device))
	if err != nil || c.Backend != gpu.Auto {
		return s, err
	}
	c.Backend, c.Device = s.Backend(), s.Device().Index // Auto would be free to hash on the CPU
	if err := s.Close(); err != nil {
		return nil, err
	}
	return c.Open()
}

// NothingMatches is the error for a pattern that selects no work.
func (c *Settings) NothingMatches() error {
	return fmt.Errorf("no work on %s matches %q", c.Backend, &c.Pattern)
}
