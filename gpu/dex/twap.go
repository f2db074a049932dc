package dex

import (
	"cmp"
	"sync"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/kernels/exchange"
	"github.com/puregpu/puregpu/internal/kernels/exchange/gen"
	"github.com/puregpu/puregpu/internal/parallel"
)

// Observation is a price, in any unit, that holds from Time until the next observation.
type Observation struct {
	Price uint256.Int
	Time  uint64
}

// SeriesTable is series of prices, with their running integrals, that stay on the device.
type SeriesTable struct{ table table }

type (
	sums         = device.Slice[exchange.Sum]
	observations = device.Slice[exchange.Observation]
)

// NewSeriesTable returns a copy of series on the device. Their times must not fall, and of equal ones the
// last counts. Checking that is a host step, and each window on a series that fails it gets ErrOutOfOrder.
func (o Ops) NewSeriesTable(series [][]Observation) (*SeriesTable, error) {
	q, t, list, end := o.queue.For("NewSeriesTable"), &SeriesTable{}, make([]exchange.Series, len(series)+1), 0
	for i, s := range series {
		list[i] = exchange.Series{First: end, End: end + len(s)}
		end += len(s)
	}
	all := make([]Observation, end+1)
	parallel.For(len(series), 1+batch.PackingGrain*len(series)/len(all), func(start, end int) {
		for i := start; i < end; i++ {
			s := series[i]
			copy(all[list[i].First:], s)
			for n := 1; n < len(s); n++ {
				if s[n].Time < s[n-1].Time {
					list[i].Status = exchange.OutOfOrder
				}
			}
		}
	})
	if err := t.table.fill(q, len(series), device.Bytes(list), device.Bytes(all)); err != nil {
		return nil, err
	}
	t.table.copies = sync.OnceValue(func() [][]byte {
		return [][]byte{device.Bytes(list), device.Bytes(all), device.Bytes(integrateOnHost(view[exchange.Observation](all)))}
	})
	integrals, err := q.Scratch(len(all) * sizeOf[exchange.Sum]())
	if t.table.buffers = append(t.table.buffers, integrals); err == nil && q.OnHost() {
		err = q.Write(integrals.Span(), t.table.copies()[2])
	} else if err == nil {
		err = integrate(q, sums(integrals.Span()), observations(t.table.buffers[1].Span()))
	}
	if err != nil {
		return nil, cmp.Or(err, t.Close())
	}
	return t, nil
}

func integrateOnHost(all []exchange.Observation) []exchange.Sum {
	const run = 1 << 14
	integrals, totals := make([]exchange.Sum, len(all)), make([]exchange.Sum, len(all)/run+2)
	parallel.For(len(all), run, func(start, end int) {
		for i := start; i < end; i++ {
			total := &totals[i/run+1]
			integrals[i], *total = *total, total.Plus(exchange.Area(all, i))
		}
	})
	for i := 1; i < len(totals); i++ {
		totals[i] = totals[i].Plus(totals[i-1])
	}
	parallel.For(len(all), run, func(start, end int) {
		for i := max(start, run); i < end; i++ {
			integrals[i] = integrals[i].Plus(totals[i/run])
		}
	})
	return integrals
}

func integrate(q device.Queue, dst sums, terms observations) error {
	runs := (dst.Len() + exchange.RunLength - 1) / exchange.RunLength
	buffer, err := q.WithScope(nil).Scratch(runs * sizeOf[exchange.Sum]())
	if err != nil {
		return err
	}
	defer batch.Free(buffer)
	totals := sums(buffer.Span())
	if runs > 1 {
		if err := gen.Integrate(q, cover(runs), dst, totals, terms, false); err != nil {
			return err
		}
		if err := integrate(q, totals, observations{}); err != nil {
			return err
		}
	}
	return gen.Integrate(q, cover(runs), dst, totals, terms, true)
}

func (t *SeriesTable) parts() *table { return &cmp.Or(t, &SeriesTable{}).table }

// Len returns the number of series.
func (t *SeriesTable) Len() int { return t.parts().count }

// Keep marks the table to outlive the scope that it was made in, and returns it.
func (t *SeriesTable) Keep() *SeriesTable {
	t.parts().keep()
	return t
}

// Close frees the table after the work that is queued on it. Closing twice does nothing.
func (t *SeriesTable) Close() error { return t.parts().close() }

// Window is the time from Start to End in a series of a table. The last price holds for ever.
type Window struct {
	Start, End uint64
	Series     uint32
}

// TWAP gives the time-weighted mean price over each window, rounded down. It cannot overflow.
func (o Ops) TWAP(t *SeriesTable) Formula[Window, Amount] {
	return newFormula[Window](o.queue.For("TWAP"), t.parts(), 4,
		func(dst *exchange.Single, w *exchange.Window, tables [][]byte) {
			*dst = exchange.Average(*w, entries[exchange.Series](tables),
				device.Elements[exchange.Observation](tables[1]), device.Elements[exchange.Sum](tables[2]))
		},
		func(l launch) error {
			return gen.Averages(l.queue, l.grid, singles(l.results), device.Slice[exchange.Window](l.requests),
				entriesOn[exchange.Series](l.tables), observations(l.tables[1]), sums(l.tables[2]))
		}, decodeAmount)
}
