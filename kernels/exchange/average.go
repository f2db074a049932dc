package exchange

import "github.com/puregpu/puregpu/kernels/simt"

// Observation is a price from a time on.
type Observation struct {
	Price Word
	Time  uint64
}

// Series is the observations of a table from First to End.
type Series struct {
	First, End int
	// Status is what is wrong with it.
	Status Status
}

// Window is a span of time in a series of a table.
type Window struct {
	Start, End uint64
	Series     uint32
}

// Area is an observation's price times how long it holds. The integral at an observation is the sum of
// all areas before it in the table. Those of other series make no sense, but cancel in every difference.
func Area(observations []Observation, i int) Sum {
	return observations[i].Price.timesSmall(observations[min(i+1, len(observations)-1)].Time - observations[i].Time)
}

// RunLength is the terms that one thread of Integrate adds.
const RunLength = 32

// Integrate is half of an exclusive prefix sum, whose terms are the areas of the observations, or with none
// the sums themselves. The first half leaves the total of each run. Once those have been summed, the second sweeps the runs.
//
//simt:kernel group=128
func Integrate(t *simt.Thread, sums, totals []Sum, observations []Observation, sweep bool) {
	run := t.GlobalX()
	if run >= len(totals) {
		return
	}
	var running Sum
	if sweep && run > 0 {
		running = totals[run]
	}
	for i := run * RunLength; i < min((run+1)*RunLength, len(sums)); i++ {
		term := sums[i]
		if len(observations) > 0 {
			term = Area(observations, i)
		}
		if sweep {
			sums[i] = running
		}
		running = running.Plus(term)
	}
	if !sweep {
		totals[run] = running
	}
}

// integralAt takes a time that is not before the series' first.
func (s Series) integralAt(time uint64, observations []Observation, integrals []Sum) Sum {
	low, high := s.First, s.End
	for high-low > 1 {
		if middle := (low + high) >> 1; observations[middle].Time <= time {
			low = middle
		} else {
			high = middle
		}
	}
	return integrals[low].Plus(observations[low].Price.timesSmall(time - observations[low].Time))
}

// Average is the mean price over a window, rounded down.
func Average[A Arithmetic](a A, w Window, table []Series, observations []Observation, integrals []Sum) Single {
	if int(w.Series) >= len(table) {
		return Single{Status: UnknownIndex}
	}
	series := table[clamped(w.Series, len(table))]
	switch {
	case series.Status != OK:
		return Single{Status: series.Status}
	case w.Start >= w.End:
		return Single{Status: EmptyRange}
	case series.First == series.End || w.Start < observations[series.First].Time:
		return Single{Status: NoPrice}
	}
	area := series.integralAt(w.End, observations, integrals).minus(series.integralAt(w.Start, observations, integrals))
	// Long division in two digits, of which the last has 64 bits.
	duration := w.End - w.Start
	upper := a.Div(Word{area.Low.W1, area.Low.W2, area.Low.W3, area.Top}, small(duration), false)
	last := a.Div(Word{W0: area.Low.W0, W1: area.Low.W1 - upper.W0*duration}, small(duration), false)
	return Single{Value: Word{last.W0, upper.W0, upper.W1, upper.W2}}
}

// Averages is Average for each window.
//
//simt:kernel group=128
func Averages(t *simt.Thread, results []Single, windows []Window, table []Series, observations []Observation, integrals []Sum) {
	if i := t.GlobalX(); i < len(results) {
		results[i] = Average(Limbs{}, windows[i], table, observations, integrals)
	}
}
