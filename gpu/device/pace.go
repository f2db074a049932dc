package device

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/puregpu/puregpu/driver"
)

// WithCost says that each launch, or host task, that the queue is given takes about
// so many multiply-adds. Work with a cost is paced:
//
//   - A launch is cut along its grid into parts that a desktop's GPU watchdog allows,
//     and only a few such parts are queued at a time.
//   - Under a context that can end, RunHost waits for a long task, and stops it if the context does.
func (q Queue) WithCost(steps int) Queue {
	q.cost = float32(steps)
	return q
}

// pace is how much work a device is given at a time.
type pace struct {
	// steps is the most for one launch: a second or less on the weakest device of its kind.
	steps float32
	// groups is the fewest that a launch is cut to, as fewer would take no less time.
	groups int
}

func paceOf(info driver.Info) pace {
	const fewUnits = 32 // where the driver does not say
	units, perUnit := cmp.Or(info.ComputeUnits, fewUnits), float32(1<<30)
	switch {
	case info.IsSoftware || info.Backend == driver.CPU:
		perUnit = 1 << 26
	case info.IsDiscrete || info.Capabilities.MatrixUnits:
		perUnit = 1 << 32
	}
	return pace{perUnit * float32(units), units}
}

// isFull ends a batch before it is much longer than one launch may be: some watchdogs
// time all that a driver submits together, and drivers submit at each event.
func (b *batch) isFull() bool {
	return b.size >= maxBatchSize || 2*b.cost >= b.stream.device.pace.steps
}

func (g Grid) count() float32 { return float32(g[0]) * float32(g[1]) * float32(g[2]) }

// largestPart returns the most groups that one launch takes of a grid with a cost.
func (d *Device) largestPart(grid Grid, cost float32) Grid {
	part := Grid(d.info.Capabilities.MaxGroups)
	if cost <= d.pace.steps || grid.isEmpty() {
		return part
	}
	groups := max(int(min(grid.count()*(d.pace.steps/cost), 1<<62)), d.pace.groups)
	for axis, length := range grid {
		cuts := (length-1)/min(groups, part[axis]) + 1
		part[axis] = (length-1)/cuts + 1 // even parts leave no launch nearly empty
		groups = max(groups/part[axis], 1)
	}
	return part
}

// part is the groups of one launch, within their grid.
type part struct{ first, groups Grid }

// parts cuts a grid. An empty one is a single part.
func (g Grid) parts(largest Grid) iter.Seq[part] {
	return func(yield func(part) bool) {
		for p := (part{}); ; {
			for axis := range g {
				p.groups[axis] = min(g[axis]-p.first[axis], largest[axis])
			}
			if !yield(p) || g.isEmpty() {
				return
			}
			axis := 0
			for ; axis < len(g) && p.first[axis]+largest[axis] >= g[axis]; axis++ {
				p.first[axis] = 0
			}
			if axis == len(g) {
				return
			}
			p.first[axis] += largest[axis]
		}
	}
}

// runWhileWanted queues a long task and waits for it. So the context can stop the task,
// and yet a call that has returned without an error keeps its result. The lock is held.
func (q Queue) runWhileWanted(task HostTask, uses []use) error {
	d := q.stream.device
	wanted, stop := context.WithCancelCause(d.lifetime)
	defer func() { stop(q.ctx.Err()) }()
	var c *check
	err := q.submit(q.op, uses, func(b *batch) error {
		c = b.addCheck(q.op)
		d.stats.Launches++
		return q.stream.runTask(wanted, q.op, task, &c.hostErr)
	})
	if err != nil {
		return err
	}
	if err = q.wait(c.batch); err != nil && errors.Is(err, q.ctx.Err()) {
		c.reported = true // by this call, and so not by the stream's next wait
	}
	return err
}
