package curves

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/internal/kernels/msm"
	"github.com/puregpu/puregpu/internal/kernels/msm/gen"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// manyRows is where the device's threads overtake the host's cores at the doublings between windows.
const manyRows = 256

// run is the launches of one problem, and their workspace, which belongs to the queue's scope.
type run struct {
	q        device.Queue
	kernels  *Kernels
	order    field.Modulus
	problem  problem
	schedule schedule

	sums, sorted, counters, scalars, bases device.Span
}

func (r *run) allocate() (err error) {
	scratch := func(size int) device.Span {
		var buffer *device.Buffer
		if err == nil {
			buffer, err = r.q.Scratch(size)
		}
		return buffer.Span()
	}
	s, buckets := r.schedule, r.schedule.rows*r.schedule.buckets()
	r.sums = scratch((buckets + s.threads + s.rows*s.sets) * r.kernels.sumSize())
	r.sorted, r.counters = scratch(s.entries()*entrySize), scratch((buckets+1)*counterSize)
	if r.problem.scalars.Host != nil {
		r.scalars = scratch(s.rows * s.chunk * scalarSize)
	}
	if r.problem.parts[0].Host != nil {
		r.bases = scratch(r.basesOf(s.rows, s.chunk) * r.kernels.pointSize)
	}
	return err
}

// basesOf returns how many bases there are to a chunk of so many rows, without their multiples.
func (r *run) basesOf(rows, length int) int {
	if r.problem.ownBases {
		return rows * length
	}
	return length
}

// pass returns a total for each set of some rows. So many of each row's are still to be added up.
func (r *run) pass(firstRow, rows int) (totals []byte, unfinished int, err error) {
	s, size := r.schedule, r.kernels.sumSize()
	l := msm.Layout{Buckets: uint32(rows * s.buckets()), Threads: uint32(s.threads)}
	if err := r.q.Zero(r.sums.Range(0, int(l.Buckets)*size)); err != nil {
		return nil, 0, err
	}
	done := 0
	for _, bases := range r.problem.parts {
		for at := 0; at < bases.count && done < r.problem.length; {
			length := min(s.chunk, bases.count-at, r.problem.length-done)
			firstBase := at
			if r.problem.ownBases {
				firstBase += firstRow * r.problem.length
			}
			if err := r.addChunk(l, bases, firstBase, firstRow*r.problem.length+done, rows, length); err != nil {
				return nil, 0, err
			}
			at, done = at+length, done+length
		}
	}

	sets := rows * s.sets
	for span, stretches := 1<<(s.bits-2), sets; span > 0 && err == nil; span, stretches = span/2, stretches+sets {
		err = r.reduce(l, msm.Fold, stretches*span, span)
	}
	if err == nil {
		err = r.reduce(l, msm.Weigh, sets, 0)
	}
	if unfinished = s.sets; err == nil && rows >= manyRows {
		unfinished, err = 1, r.reduce(l, msm.Collect, rows, s.sets)
	}
	if err != nil {
		return nil, 0, err
	}
	totals = make([]byte, sets*size)
	return totals, unfinished, r.q.Read(totals, r.sums.Range(int(l.Buckets+l.Threads)*size, len(totals)))
}

// addChunk adds length terms of each row to the buckets.
func (r *run) addChunk(l msm.Layout, from part, firstBase, firstScalar, rows, length int) error {
	s, size := r.schedule, r.kernels.pointSize
	scalars, err := r.problem.scalars.stage(r.q, r.scalars, firstScalar*scalarSize, rows*length*scalarSize)
	if err != nil {
		return err
	}
	digits := msm.Digits{Bits: uint32(s.bits), Windows: uint32(s.count), Sets: uint32(s.sets), RowLength: uint32(length), CopyStride: uint32(from.count)}
	if r.problem.ownBases {
		digits.RowStride = uint32(length)
	}
	if err := r.sort(r.counters.Range(0, int(l.Buckets+1)*counterSize), scalars, digits); err != nil {
		return err
	}
	bases, err := from.stage(r.q, r.bases, firstBase*size, ((s.copies()-1)*from.count+r.basesOf(rows, length))*size)
	if err != nil {
		return err
	}
	err = r.kernels.accumulate(r.q, r.sums, bases, r.sorted, r.counters, l)
	mostPieces := min(s.threads, length*s.copies()/msm.ShortestRun+2)
	for span := 1; span < mostPieces && err == nil; span *= msm.FanIn {
		err = r.reduce(l, msm.Join, s.threads, span)
	}
	return err
}

// sort counts each bucket's entries, and then places them. The last counter is left with their number.
func (r *run) sort(counters, scalars device.Span, digits msm.Digits) error {
	grid := device.Cover(scalars.Size()/scalarSize, msm.SortGroupSize)
	if err := r.q.Zero(counters); err != nil {
		return err
	}
	if err := gen.Sort(r.q, grid, words(counters), entries{}, numbers(scalars), digits, r.order); err != nil {
		return err
	}
	shape, err := layout.Dense(words(counters).Len())
	if err != nil {
		return err
	}
	view, err := plan.View(r.q, counters, dtype.Uint32, &shape)
	if err != nil {
		return err
	}
	defer plan.Free(view)
	if err := plan.CumSum(r.q, plan.Of(view), plan.Of(view)); err != nil {
		return err
	}
	return gen.Sort(r.q, grid, words(counters), entries(r.sorted), numbers(scalars), digits, r.order)
}

func (r *run) reduce(l msm.Layout, stage msm.Stage, tasks, span int) error {
	step := msm.Step{Layout: l, Stage: stage, Tasks: uint32(tasks), Span: uint32(span), SetBits: uint32(r.schedule.bits - 1)}
	return r.kernels.reduce(r.q, r.sums, r.sorted, r.counters, step)
}
