package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/benchmark"
)

// peer is other software that does a row's work.
type peer struct {
	name string
	// with prepares the like of our work, and lets use time it.
	with func(c contest, use func(rival) error) error
}

// contest is our side of a comparison.
type contest struct {
	benchmark.Settings
	row  benchmark.Row
	ours benchmark.Prepared
}

// rival is a peer's work, whose amount may differ from ours.
type rival struct {
	amount  float64
	time    benchmark.Timer
	version string
}

// errPeerMissing marks a peer that cannot start here, which leaves our own figure good.
var errPeerMissing = errors.New("not measured")

// slowestFirstUse is the most seconds by which a row's first run has exceeded its usual one.
var slowestFirstUse float64

// withOwnSession keeps a row's pool, and the kernels that it loads, from any other.
func withOwnSession(settings benchmark.Settings, work benchmark.Row, use func(benchmark.Prepared) error) error {
	s, err := settings.Open()
	if err != nil {
		return err
	}
	return errors.Join(work.With(s, use), s.Close())
}

// compare measures a workload in turns with its peer, if it has one.
func compare(settings benchmark.Settings, work benchmark.Row, p peer) (m *measurement, err error) {
	debug.FreeOSMemory()
	err = withOwnSession(settings, work, func(ours benchmark.Prepared) (err error) {
		c := contest{settings, work, ours}
		if p.with != nil {
			err = p.with(c, func(theirs rival) (err error) {
				m, err = c.run(&theirs)
				return err
			})
			if !errors.Is(err, errPeerMissing) {
				return err
			}
			fmt.Fprintf(os.Stderr, "\t%s: %v\n", p.name, err)
		}
		m, err = c.run(nil)
		return err
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (c contest) run(theirs *rival) (*measurement, error) {
	var allocations float64 // in one run, of the latest sample
	timers := []benchmark.Timer{func(repeats int) (float64, error) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		seconds, err := c.ours.Time(repeats)
		runtime.ReadMemStats(&after)
		allocations = float64(after.Mallocs-before.Mallocs) / float64(repeats)
		return seconds, err
	}}
	if theirs != nil {
		timers = append(timers, theirs.time)
	}
	timings, err := benchmark.TakeTurns(c.Budget, timers...)
	if err != nil {
		return nil, err
	}
	seconds := benchmark.Quantile(timings[0].Seconds, 0.5)
	slowestFirstUse = max(slowestFirstUse, timings[0].First-seconds)
	m := newMeasurement(c.row.Unit.Figure(c.ours.Amount, seconds))
	m.Shape, m.Allocations = c.ours.Shape, significant(allocations, 4)
	if theirs != nil {
		ratios := make([]float64, len(timings[0].Seconds))
		for turn := range ratios {
			ratios[turn] = timings[1].Seconds[turn] / theirs.amount / (timings[0].Seconds[turn] / c.ours.Amount)
		}
		m.PeerVersion = theirs.version
		m.PeerFigure = significant(c.row.Unit.Figure(theirs.amount, benchmark.Quantile(timings[1].Seconds, 0.5)), 4)
		m.Ratio = significant(benchmark.Quantile(ratios, 0.5), 4)
		m.Quartiles = []float64{significant(benchmark.Quantile(ratios, 0.25), 4), significant(benchmark.Quantile(ratios, 0.75), 4)}
	}
	return m, nil
}

func newMeasurement(figure float64) *measurement {
	return &measurement{Date: time.Now().Format(time.DateOnly), Figure: significant(figure, 4)}
}

func describe(device gpu.Device) string {
	name := device.Name
	switch {
	case device.Backend == gpu.CPU:
		name += ", " + device.Capabilities.InstructionSet
	case device.IsSoftware:
		name += ", which is software"
	case device.DriverVersion != "":
		name += ", driver " + device.DriverVersion
	}
	return fmt.Sprintf("%s, %d cores, %s/%s, %s", name, runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH, runtime.Version())
}
