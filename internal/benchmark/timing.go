package benchmark

import (
	"math"
	"slices"
	"time"
)

// Timer does some work a number of times, and returns the seconds that they took together.
type Timer func(repeats int) (float64, error)

// Timed returns the Timer of work in this process.
func Timed(run func(repeats int) error) Timer {
	return func(repeats int) (float64, error) {
		start := time.Now()
		err := run(repeats)
		return time.Since(start).Seconds(), err
	}
}

// Timing is what TakeTurns finds for one Timer.
type Timing struct {
	// First is the seconds of the very first run, which loads kernels.
	First float64
	// Seconds has those of one run, from each turn.
	Seconds []float64
}

const (
	minTurns = 9
	maxTurns = 31
)

// TakeTurns gives each timer a short sample in turn, for about budget each after a warm-up, since a
// machine's speed drifts by more than rivals differ. Every other turn goes in the opposite order.
func TakeTurns(budget time.Duration, timers ...Timer) ([]Timing, error) {
	timings, repeats, longest := make([]Timing, len(timers)), make([]int, len(timers)), 0.0
	for i, timer := range timers {
		var seconds float64
		var err error
		if timings[i].First, err = timer(1); err != nil {
			return nil, err
		}
		if repeats[i], seconds, err = fillSample(timer, budget.Seconds()/maxTurns); err != nil {
			return nil, err
		}
		longest = max(longest, seconds)
	}
	for turn := range int(min(max(budget.Seconds()/longest, minTurns), maxTurns)) {
		for n := range timers {
			i := []int{n, len(timers) - 1 - n}[turn%2]
			seconds, err := timers[i](repeats[i])
			if err != nil {
				return nil, err
			}
			timings[i].Seconds = append(timings[i].Seconds, seconds/float64(repeats[i]))
		}
	}
	return timings, nil
}

// fillSample finds the repeats that take about the given seconds, so that the wait at their end does not count.
func fillSample(timer Timer, want float64) (repeats int, seconds float64, err error) {
	for repeats = 1; ; repeats *= 2 {
		if seconds, err = timer(repeats); err != nil || seconds > want*0.7 {
			return repeats, seconds, err
		}
	}
}

// Quantile returns the value below which a share of some values lies.
func Quantile(values []float64, share float64) float64 {
	sorted, place := slices.Sorted(slices.Values(values)), share*float64(len(values)-1)
	low, high := sorted[int(place)], sorted[int(math.Ceil(place))]
	return low + (high-low)*(place-math.Floor(place))
}
