package exchange

import (
	"math/bits"

	"github.com/puregpu/puregpu/kernels/simt"
)

// Observation is a price from a time on.
type Observation struct {
	Price Word
	Time  uint64
}

func (o *Observation) areaUntil(time uint64) Sum {
	low, top := o.Price.timesSmall(time - o.Time)
	return Sum{low, top}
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
	return observations[i].areaUntil(observations[min(i+1, len(observations)-1)].Time)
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
	return integrals[low].Plus(observations[low].areaUntil(time))
}

// Average is the mean price over a window, rounded down.
func Average(w Window, table []Series, observations []Observation, integrals []Sum) Single {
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
	// The mean fits a word, so the top limb is below the duration. Each digit moves in as a limb leaves.
	mean, remainder := area.Low, area.Top
	for range 4 {
		var digit uint64
		digit, remainder = bits.Div64(remainder, mean.W3, w.End-w.Start)
		mean = Word{digit, mean.W0, mean.W1, mean.W2}
	}
	return Single{Value: mean}
}

// Averages is Average for each window.
//
//simt:kernel group=128
func Averages(t *simt.Thread, results []Single, windows []Window, table []Series, observations []Observation, integrals []Sum) {
	if i := t.GlobalX(); i < len(results) {
		results[i] = Average(windows[i], table, observations, integrals)
	}
}
