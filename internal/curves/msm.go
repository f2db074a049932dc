package curves

import (
	"context"
	"errors"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/parallel"
)

// Source is memory on the host or, without that, on the device.
type Source struct {
	Host   []byte
	Device device.Span
}

// stage returns a range on the device, to which it first copies one of the host.
func (s Source) stage(q device.Queue, room device.Span, offset, size int) (device.Span, error) {
	if s.Host == nil {
		return s.Device.Range(offset, size), nil
	}
	room = room.Range(0, size)
	return room, q.Write(room, s.Host[offset:][:size])
}

// part is count neighbouring bases, and after them each further multiple of all of them.
type part struct {
	Source
	count int
}

// problem is rows of length scalars, none of them empty.
type problem struct {
	rows, length int
	scalars      Source
	parts        []part
	// ownBases gives each row the next bases, and not the first.
	ownBases bool
	// table is zero unless multiples of the bases were computed for it.
	table windows
}

// MSMOnDevice sets each sum from its row of scalars. points has one row, or one for each sum.
func (g *Group[P, E]) MSMOnDevice(q device.Queue, sums, points []P, scalars []E) error {
	length := len(scalars) / len(sums)
	return g.solve(q, sums, problem{
		rows: len(sums), length: length, scalars: Source{Host: device.Bytes(scalars)},
		parts: []part{{Source{Host: device.Bytes(points)}, len(points)}}, ownBases: len(points) > length,
	})
}

func (g *Group[P, E]) solve(q device.Queue, sums []P, p problem) error {
	for workspace := mostWorkspace; ; workspace /= 4 {
		scope := device.NewScope(nil)
		err := g.solveWithin(q.WithScope(scope), sums, p, g.kernels.newLimits(computeUnits(q), largestBuffer(q), workspace))
		if scope.End(); !errors.Is(err, driver.ErrOutOfMemory) || workspace <= leastWorkspace {
			return err
		}
	}
}

func (g *Group[P, E]) solveWithin(q device.Queue, sums []P, p problem, l limits) error {
	w := p.table
	if w == (windows{}) {
		w = l.cheapest(g.Scalars.Prime.BitLen(), p.length, 1)
	}
	r := &run{q: q, kernels: &g.kernels, order: g.Scalars.Modulus, problem: p, schedule: l.schedule(w, p.rows, p.length, p.parts[0].count)}
	if err := r.allocate(); err != nil {
		return err
	}
	for first := 0; first < len(sums); first += r.schedule.rows {
		pass := sums[first:min(first+r.schedule.rows, len(sums))]
		totals, unfinished, err := r.pass(first, len(pass))
		if err != nil {
			return err
		}
		err = q.CallHost(func(context.Context) error {
			parallel.For(len(pass), 1, func(start, end int) {
				for row, size := start, g.kernels.sumSize(); row < end; row++ {
					pass[row] = g.Finish(totals[row*w.sets*size:][:unfinished*size], w.bits)
				}
			})
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
