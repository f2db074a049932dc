package zk

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/curves"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/sealed"
)

// Group is the operations on gnark-crypto's affine points P, with scalars E. It is a small
// value, safe for concurrent use. The zero P is infinity.
//
// Every call returns with its result. It refuses a scalar or a coordinate that is out of range,
// and a point off the curve; those checks are host steps. A result is undefined after an error.
type Group[P, E comparable] sealed.Group[P, E]

func (g Group[P, E]) group() *curves.Group[P, E] { return sealed.Group[P, E](g).Group() }
func (g Group[P, E]) queue() device.Queue        { return sealed.Group[P, E](g).Queue() }

// Scalars returns the field of the group's scalars.
func (g Group[P, E]) Scalars() Field[E, []E] {
	if g.group() == nil {
		return Field[E, []E]{}
	}
	return Field[E, []E](sealed.NewField(g.queue(), g.group().Scalars))
}

// begin returns the queue of an operation, or why it cannot run.
func (g Group[P, E]) begin(op string) (device.Queue, error) {
	q := g.queue().For(op)
	if g.group() == nil {
		return q, q.Fail(errs.BadArgument("the group was not made by a session"))
	}
	return q, q.Err()
}

// route picks a body for work on so many points, in so many rows.
func (g Group[P, E]) route(q device.Queue, work string, points, rows int, host func(context.Context) error, gpu func(device.Queue) error) error {
	if points == 0 {
		return nil
	}
	return batch.Route(q, batch.Workload{Op: g.group().Name + " " + work, Items: points, Bytes: rows, Costly: work != "Add"}, host, gpu)
}

// Add sets dst[i] to a[i] + b[i], for any points of the curve. It works in place.
func (g Group[P, E]) Add(dst, a, b []P) error {
	q, err := g.begin("Add")
	if err != nil {
		return err
	}
	if err := cmp.Or(checkOperand(dst, "a", a), checkOperand(dst, "b", b), g.checkCurve("a", a), g.checkCurve("b", b)); err != nil {
		return q.Fail(err)
	}
	return g.route(q, "Add", len(dst), 1,
		func(ctx context.Context) error { return g.group().AddOnHost(ctx, dst, a, b) },
		func(q device.Queue) error {
			return allOrNothing(q, dst, func(dst []P) error { return g.group().AddOnDevice(q, dst, a, b) }, a, b)
		})
}

// ScalarMul sets dst[i] to scalars[i]·points[i], and refuses a point outside the subgroup. It works in place.
func (g Group[P, E]) ScalarMul(dst, points []P, scalars []E) error {
	q, err := g.begin("ScalarMul")
	if err != nil {
		return err
	}
	if len(scalars) != len(points) {
		return q.Fail(errs.BadShape("there are %d points and %d scalars", len(points), len(scalars)))
	}
	if err := cmp.Or(checkOperand(dst, "points", points), g.Scalars().checkRange("scalars", scalars...), g.checkCurve("points", points)); err != nil {
		return q.Fail(err)
	}
	if err := g.checkSubgroup(q, points); err != nil {
		return err
	}
	return g.route(q, "ScalarMul", len(dst), 1,
		func(ctx context.Context) error { return g.group().MulOnHost(ctx, dst, points, scalars) },
		func(q device.Queue) error {
			return allOrNothing(q, dst, func(dst []P) error { return g.group().MulOnDevice(q, dst, points, scalars) }, points)
		})
}

// allOrNothing keeps the operands of a call in place whole for as long as the CPU might have to start it again.
func allOrNothing[P any](q device.Queue, dst []P, fill func(dst []P) error, operands ...[]P) error {
	if !q.MayUseHost() || !slices.ContainsFunc(operands, func(operand []P) bool { return sameSlice(dst, operand) }) {
		return fill(dst)
	}
	results := make([]P, len(dst))
	err := fill(results)
	if err == nil {
		copy(dst, results)
	}
	return err
}

func checkOperand[P any](dst []P, name string, operand []P) error {
	if len(dst) != len(operand) {
		return errs.BadShape("dst has %d points and %s has %d", len(dst), name, len(operand))
	} else if slicesOverlap(dst, operand) && !sameSlice(dst, operand) {
		return errs.BadArgument("dst overlaps %s", name)
	}
	return nil
}

// outsiders marks the points of the curve that are not in the subgroup. It returns nil if there can be none.
func (g Group[P, E]) outsiders(q device.Queue, points []P) ([]bool, error) {
	if !g.group().HasCofactor() {
		return nil, nil
	}
	outside := make([]bool, len(points))
	return outside, g.route(q, "subgroup", len(points), 1,
		func(ctx context.Context) error { return g.group().MarkOutsidersOnHost(ctx, outside, points) },
		func(q device.Queue) error { return g.group().MarkOutsidersOnDevice(q, outside, points) })
}

func (g Group[P, E]) checkSubgroup(q device.Queue, points []P) error {
	outside, err := g.outsiders(q, points)
	if i := slices.Index(outside, true); err == nil && i >= 0 {
		return q.Fail(fmt.Errorf("%w: points[%d], in %s", ErrOutsideSubgroup, i, g.group().Name))
	}
	return err
}
