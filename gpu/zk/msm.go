package zk

import (
	"cmp"
	"context"
	"slices"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/curves"
	"github.com/puregpu/puregpu/internal/errs"
)

// MSM returns the sum of scalars[i]·points[i]. It streams both through the device, in chunks that fit.
// Adding up the windows, about 256 doublings, is a host step here and in the other forms.
//
// It does not validate points: pass untrusted ones through Decode, Check or NewBases first.
// Testing each for the subgroup would cost ten times the sum, so the host tests only the sum, which is
// never returned from outside it. Given a point that lies outside, the call either names the first such
// point, or returns the sum of the points' parts within the subgroup. Which of the two depends on the
// backend, and on the scalars, about which it can tell a little.
func (g Group[P, E]) MSM(points []P, scalars []E) (P, error) {
	var sum [1]P
	if err := g.batchMSM("MSM", sum[:], points, scalars); err != nil {
		return *new(P), err
	}
	return sum[0], nil
}

// MSMBatch is MSM for each of len(sums) equal rows of scalars. points has one row for all, or one for each.
func (g Group[P, E]) MSMBatch(sums, points []P, scalars []E) error {
	return g.batchMSM("MSMBatch", sums, points, scalars)
}

func (g Group[P, E]) batchMSM(op string, sums, points []P, scalars []E) error {
	q, err := g.begin(op)
	if err != nil {
		return err
	}
	length, err := rowLength(len(sums), len(scalars))
	switch {
	case err != nil || len(sums) == 0:
	case len(points) != length && len(points) != len(scalars):
		err = errs.BadShape("there are %d points for %d scalars in rows of %d", len(points), len(scalars), length)
	case slicesOverlap(sums, points):
		err = errs.BadArgument("sums overlaps points")
	default:
		err = cmp.Or(g.Scalars().checkRange("scalars", scalars...), g.checkCurve("points", points))
	}
	if err != nil {
		return q.Fail(err)
	}
	if err := g.msm(q, sums, points, scalars); err != nil || !g.group().HasCofactor() {
		return err
	}
	outside := make([]bool, len(sums))
	if err := g.group().MarkOutsidersOnHost(q.Context(), outside, sums); err != nil || !slices.Contains(outside, true) {
		return q.Fail(err)
	}
	clear(sums)
	return cmp.Or(g.checkSubgroup(q, points), q.Fail(ErrOutsideSubgroup))
}

// msm takes operands that have been checked.
func (g Group[P, E]) msm(q device.Queue, sums, points []P, scalars []E) error {
	clear(sums)
	return g.route(q, "MSM", len(scalars), len(sums),
		func(ctx context.Context) error { return g.group().MSMOnHost(ctx, ctx, sums, points, scalars) },
		func(q device.Queue) error { return g.group().MSMOnDevice(q, sums, points, scalars) })
}

func rowLength(rows, scalars int) (int, error) {
	if rows == 0 && scalars > 0 || scalars%max(rows, 1) != 0 {
		return 0, errs.BadShape("%d scalars do not make %d equal rows", scalars, rows)
	}
	return scalars / max(rows, 1), nil
}

// Bases is points that stay on a device, for many sums.
type Bases[P comparable] struct {
	held curves.Bases
}

// BasesOptions trades memory and checks for time.
type BasesOptions struct {
	// Precompute is the most multiples of each point to keep, the point included. Windows then
	// share buckets, which helps short sums most. A count beyond the windows, such as 64, keeps
	// one for each. The CPU keeps only the points.
	Precompute int
	// SkipSubgroupCheck is for points that have been tested before, as gnark-crypto's decoder does.
	SkipSubgroupCheck bool
}

// NewBases checks points, and returns a copy of them on the device.
func (g Group[P, E]) NewBases(points []P, options BasesOptions) (*Bases[P], error) {
	q, err := g.begin("NewBases")
	if err != nil {
		return nil, err
	}
	if options.Precompute < 0 {
		return nil, q.Fail(errs.BadArgument("Precompute is %d", options.Precompute))
	}
	if err = g.checkCurve("points", points); err == nil && !options.SkipSubgroupCheck {
		err = g.checkSubgroup(q, points)
	}
	if err != nil {
		return nil, q.Fail(err)
	}
	held, err := g.group().Upload(q, points, options.Precompute)
	if err != nil {
		return nil, q.Fail(err)
	}
	return &Bases[P]{held}, nil
}

// Len returns the number of points.
func (b *Bases[P]) Len() int {
	if b == nil {
		return 0
	}
	return b.held.Count
}

// check returns why the bases cannot serve so many scalars on a queue, or nil.
func (b *Bases[P]) check(q device.Queue, scalars int) error {
	if b == nil || b.held.Buffers == nil {
		return errs.BadArgument("the bases were not made by a group")
	} else if scalars > b.Len() {
		return errs.BadShape("there are %d bases for %d scalars", b.Len(), scalars)
	}
	return q.CheckSpan(b.held.Buffers[0].Span())
}

// Keep marks the bases to outlive the scope that they were made in, and returns them.
func (b *Bases[P]) Keep() *Bases[P] {
	if b != nil {
		for _, buffer := range b.held.Buffers {
			buffer.Keep()
		}
	}
	return b
}

// Close frees the bases after the work that is queued on them. Closing twice does nothing.
func (b *Bases[P]) Close() error {
	if b != nil {
		b.held.Close()
	}
	return nil
}

// FixedMSM is MSMBatch over bases that are on the device. Rows that are shorter take the first of them.
func (g Group[P, E]) FixedMSM(sums []P, bases *Bases[P], scalars []E) error {
	q, err := g.begin("FixedMSM")
	if err != nil {
		return err
	}
	if err := g.Scalars().checkRange("scalars", scalars...); err != nil {
		return q.Fail(err)
	}
	return g.fixedMSM(q, sums, bases, curves.Source{Host: device.Bytes(scalars)}, len(scalars))
}

// FixedMSMVector is FixedMSM with the scalars on the device too.
func (g Group[P, E]) FixedMSMVector(sums []P, bases *Bases[P], scalars *Vector[E]) error {
	q, err := g.begin("FixedMSMVector")
	if err != nil {
		return err
	}
	if err := cmp.Or(g.Scalars().checkVector("scalars", scalars), q.CheckSpan(scalars.Span())); err != nil {
		return q.Fail(err)
	}
	return g.fixedMSM(q, sums, bases, curves.Source{Device: scalars.Span()}, scalars.Len())
}

func (g Group[P, E]) fixedMSM(q device.Queue, sums []P, bases *Bases[P], scalars curves.Source, count int) error {
	length, err := rowLength(len(sums), count)
	if err := cmp.Or(err, bases.check(q, length)); err != nil {
		return q.Fail(err)
	} else if length == 0 {
		clear(sums)
		return nil
	}
	return q.Fail(g.group().FixedMSM(q, sums, &bases.held, scalars, length))
}
