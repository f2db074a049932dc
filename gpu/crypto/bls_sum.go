package crypto

import (
	"context"
	"iter"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/bls"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/plan"
)

// blsFanIn is how many points one task adds, and so the children of a node in a tree of sums.
const blsFanIn = 8

// mostBLSPoints bounds the points, and the groups, that are held at a time.
const mostBLSPoints = 1 << 16

// blsSite is where a call's arithmetic on points runs.
type blsSite struct {
	ctx   context.Context
	queue *device.Queue // nil for the CPU
	limit int           // of the points, and the groups, held at a time
}

func hostSite(ctx context.Context) blsSite { return blsSite{ctx: ctx, limit: mostBLSPoints / 4} }

// deviceSite's limit is the threads that a device holds at once, which keeps a launch far from a desktop's GPU watchdog.
func deviceSite(q device.Queue) blsSite {
	return blsSite{q.Context(), &q, min(2*bls.GroupSize*plan.ComputeUnits(q), mostBLSPoints)}
}

// onAllCores runs a host step for each index.
func (s blsSite) onAllCores(count int, step func(i int)) error {
	run := func(ctx context.Context) error {
		parallel.For(count, 1, func(start, end int) {
			for i := start; i < end && ctx.Err() == nil; i++ {
				step(i)
			}
		})
		return ctx.Err()
	}
	if s.queue != nil {
		return s.queue.CallHost(run)
	}
	return run(s.ctx)
}

// pointGroups is lists of encoded points.
type pointGroups struct {
	count int
	at    func(i int) [][]byte
}

func grouped(groups [][][]byte) pointGroups {
	return pointGroups{len(groups), func(i int) [][]byte { return groups[i] }}
}

// listed makes a group of each point.
func listed(points [][]byte) pointGroups {
	return pointGroups{len(points), func(i int) [][]byte { return points[i : i+1] }}
}

func (g pointGroups) part(first, count int) pointGroups {
	return pointGroups{count, func(i int) [][]byte { return g.at(first + i) }}
}

// pointRun is some neighbours in a group, from the index first on.
type pointRun struct{ group, first, count int }

// windows yields all points in order, at most limit at a time, with the runs that they
// form. Only a window's first run may start within its group. Both slices are reused.
func (g pointGroups) windows(limit int) iter.Seq2[[][]byte, []pointRun] {
	return func(yield func([][]byte, []pointRun) bool) {
		var points [][]byte
		var runs []pointRun
		for i := range g.count {
			for group, first := g.at(i), 0; first < len(group); {
				count := min(len(group)-first, limit-len(points))
				points, runs = append(points, group[first:][:count]...), append(runs, pointRun{i, first, count})
				if first += count; len(points) == limit {
					if !yield(points, runs) {
						return
					}
					points, runs = points[:0], runs[:0]
				}
			}
		}
		if len(points) > 0 {
			yield(points, runs)
		}
	}
}

// sumLevels plans the sums of neighbouring runs of the given lengths, which it overwrites.
// Each level adds up the results of the one before, and the last has a task for each run.
func sumLevels(lengths []int) (levels [][]bls.Task) {
	for len(levels) == 0 || len(levels[len(levels)-1]) > len(lengths) {
		tasks, start := make([]bls.Task, 0, len(lengths)), 0
		for i, length := range lengths {
			for first := 0; first < length; first += blsFanIn {
				tasks = append(tasks, bls.Task{First: uint32(start + first), End: uint32(start + min(first+blsFanIn, length))})
			}
			start, lengths[i] = start+length, (length+blsFanIn-1)/blsFanIn
		}
		levels = append(levels, tasks)
	}
	return levels
}

// blsSum is the sum of a group, or its first bad point.
type blsSum[A any] struct {
	point A
	// accepted counts the points before the first that is refused, and flaw is that one's status.
	accepted int
	flaw     bls.Status
}

func (s *blsSum[A]) valid() bool { return s.accepted > 0 && s.flaw == bls.Finite }

// sumGroups decodes and checks each group's points, and adds them.
func sumGroups[A any](site blsSite, g *blsGroup[A], groups pointGroups) ([]blsSum[A], error) {
	sums := make([]blsSum[A], groups.count)
	add := g.sumOnHost
	if site.queue != nil {
		add = g.kernels.Sum
	}
	for encodings, runs := range groups.windows(site.limit) {
		lengths := make([]int, len(runs))
		for i, run := range runs {
			lengths[i] = run.count
		}
		lengths[0]++ // for the sum of what earlier windows held of that group
		points, statuses, err := add(site, sums[runs[0].group].point, encodings, sumLevels(lengths))
		if err != nil {
			return nil, err
		}
		for i, run := range runs {
			sum := &sums[run.group]
			for _, status := range statuses[:run.count] {
				if sum.flaw != bls.Finite {
					break
				} else if status == bls.Finite || status == bls.Infinity && g.allowsInfinity {
					sum.accepted++
				} else {
					sum.flaw = status
				}
			}
			sum.point, statuses = points[i], statuses[run.count:]
		}
	}
	return sums, nil
}

func (g *blsGroup[A]) aggregate(sum *blsSum[A]) BLSAggregate {
	switch {
	case sum.valid():
		return BLSAggregate{Point: g.encode(&sum.point)}
	case sum.flaw == bls.Finite:
		return BLSAggregate{Err: errs.BadArgument("the group is empty")}
	}
	reasons := [...]string{bls.Infinity: "is at infinity", bls.Malformed: "is no compressed point of the curve", bls.OutsideSubgroup: "is outside the subgroup"}
	return BLSAggregate{Err: errs.BadArgument("%s %d %s", g.noun, sum.accepted, reasons[sum.flaw])}
}
