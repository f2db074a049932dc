package benchmark

import (
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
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

// Open returns a session that keeps all work on the chosen device, and the rows to measure on it,
// which may include the caller's own.
func (c *Settings) Open(own ...Row) (*gpu.Session, []Row, error) {
	s, err := gpu.NewSession(gpu.WithBackend(c.Backend), gpu.WithDevice(c.Device))
	if err != nil {
		return nil, nil, err
	}
	if c.Backend == gpu.Auto { // which would be free to hash on the CPU
		named := Settings{s.Backend(), s.Device().Index, c.Pattern, c.Budget}
		if err := s.Close(); err != nil {
			return nil, nil, err
		}
		return named.Open(own...)
	}
	rows := slices.DeleteFunc(append(Rows(s.Device()), own...), func(row Row) bool { return !c.Pattern.MatchString(row.Name) })
	if len(rows) == 0 {
		return nil, nil, errors.Join(fmt.Errorf("no work on %s matches %q", s.Device(), &c.Pattern), s.Close())
	}
	return s, rows, nil
}
