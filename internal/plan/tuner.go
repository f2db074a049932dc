package plan

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/diskcache"
)

// Contest is a choice among kernels that can each do some work.
type Contest struct {
	// Kernels lists the entrants, with the best guess first.
	Kernels []*device.Kernel
	// Run queues the work by one entrant. It must change nothing that the caller can see.
	Run func(q device.Queue, entrant int) error
}

// choice is the outcome of a contest on one device.
type choice struct {
	mu     sync.Mutex
	winner *device.Kernel
}

// tuningVersion changes with the way of timing, or with the meaning of a class.
const tuningVersion = 1

// Fastest returns the kernel for a class of work, which is a comparable value
// that prints distinctly. The first call on a device enters the contest, whose
// winner comes from the disk cache or from timing and then stands for the
// session, so that results repeat. The first entrant wins untimed on a
// deterministic or a software device, and while q is recording.
func Fastest(q device.Queue, class any, enter func() Contest) *device.Kernel {
	if isUntimed(q) {
		return enter().Kernels[0] // not remembered, so that earlier work in the class cannot matter
	}
	known := remember[choice](q.Device(), class)
	known.mu.Lock()
	defer known.mu.Unlock()
	if known.winner == nil {
		contest := enter()
		known.winner = contest.Kernels[contest.decide(q, class)]
	}
	return known.winner
}

// isUntimed reports a device on which the first entrant always wins.
func isUntimed(q device.Queue) bool {
	return q.Device().Options().Deterministic || q.Device().Info().IsSoftware
}

func (c *Contest) decide(q device.Queue, class any) int {
	d := q.Device()
	if len(c.Kernels) == 1 {
		return 0
	}
	names, key := c.describe(d, class)
	cache := diskcache.Open("")
	if name, ok := cache.Get(key); ok && slices.Contains(names, string(name)) {
		return slices.Index(names, string(name))
	}
	if q.IsRecording() {
		return 0
	}
	times, err := c.time(d)
	if err != nil {
		d.Options().Logger.Debug("puregpu: could not time kernels", "class", class, "error", err)
		return 0
	}
	winner := slices.Index(times, slices.Min(times))
	err = cache.Put(key, []byte(names[winner]))
	d.Options().Logger.Debug("puregpu: timed kernels", "class", class, "kernels", names, "times", times, "cacheError", err)
	return winner
}

// describe returns the entrants' names, and a key that changes with their code and with the driver.
func (c *Contest) describe(d *device.Device, class any) (names []string, key string) {
	builds := sha256.New()
	for _, k := range c.Kernels {
		program := k.Describe()
		names = append(names, program.Name)
		_, _ = io.WriteString(builds, program.Name+program.Bundle) // a hash takes any input
	}
	info := d.Info()
	return names, fmt.Sprintf("tuning %d %s %q %d %q %T%+[6]v %x",
		tuningVersion, info.Backend, info.Name, info.ComputeUnits, info.DriverVersion, class, builds.Sum(nil))
}

// time returns each entrant's best time. They take turns, so that a clock that
// is still rising favours none. The stream is its own, to take no failure of the caller's.
func (c *Contest) time(d *device.Device) (times []time.Duration, err error) {
	const rounds, enough = 4, 20 * time.Millisecond
	stream, err := d.Queue().NewStream()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, stream.Close()) }()
	q := d.Queue().WithStream(stream).For("timing kernels")
	times = slices.Repeat([]time.Duration{math.MaxInt64}, len(c.Kernels))
	for round := 0; round == 0 || round < rounds && slices.Min(times) < enough; round++ {
		for entrant := range times {
			elapsed, err := c.timeOnce(q, entrant)
			if err != nil {
				return nil, err
			}
			times[entrant] = min(times[entrant], elapsed)
		}
	}
	return times, nil
}

// timeOnce times the second of two runs. The first loads the kernel, waits for the operands and hides the launch.
func (c *Contest) timeOnce(q device.Queue, entrant int) (time.Duration, error) {
	var ends [2]*device.Event
	for i := range ends {
		err := c.Run(q, entrant)
		if err == nil {
			ends[i], err = q.RecordEvent()
		}
		if err != nil {
			return 0, err
		}
		defer func() { _ = ends[i].Close() }() // a lost device is reported by the wait
	}
	return ends[1].Since(ends[0])
}
