package device

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/kernels/simt"
)

// HostGrid describes a launch to package simt; generated launchers call it.
func HostGrid(groups [3]int, header driver.GridHeader, groupSize [3]int, independent bool) simt.Grid {
	grid := simt.Grid{Groups: groups, GroupSize: groupSize, Independent: independent}
	for axis := range groups {
		grid.First[axis], grid.Total[axis] = int(header.First[axis]), int(header.Total[axis])
	}
	return grid
}

// HostTask is work for a device that computes on the host.
type HostTask struct {
	// Run's context ends when the device closes, and as [Queue.WithCost] says.
	Run func(ctx context.Context) error
	// Brief work takes a few microseconds, and may run at once on the caller's goroutine.
	Brief bool
	// Fallible work may fail because of its data, which spoils only its own results.
	Fallible bool
}

// OnHost reports whether the queue's device computes on the host, and so takes host tasks.
func (q Queue) OnHost() bool {
	if q.stream == nil {
		return false
	}
	_, ok := q.stream.driver.(driver.HostStream)
	return ok
}

// RunHost queues a task that writes some spans and reads others.
func (q Queue) RunHost(task HostTask, writes []Span, reads ...Span) error {
	q = q.within("RunHost")
	if task.Run == nil {
		return q.Fail(errNilFunction)
	}
	return q.locked(func(d *Device) error {
		if !q.OnHost() {
			return errs.Unsupported("%s does not run Go code", d.info)
		}
		uses := make([]use, 0, driver.MaxBuffers)
		for _, span := range writes {
			uses = append(uses, writing(span))
		}
		for _, span := range reads {
			uses = append(uses, reading(span))
		}
		if q.recording != nil {
			return q.recording.add(q, uses, step{op: q.op, task: task, launches: 1})
		}
		if q.cost > 0 && q.Context().Done() == nil {
			q.cost = 0 // the host has no watchdog, so only a context gains by pacing
		} else if q.cost >= d.pace.steps {
			return q.runWhileWanted(task, uses)
		}
		return q.submit(q.op, uses, func(b *batch) error {
			b.cost += q.cost
			failure := &b.hostErr
			if task.Fallible {
				failure = &b.addCheck(q.op).hostErr
			}
			d.stats.Launches++
			return q.stream.runTask(d.lifetime, q.op, task, failure)
		})
	})
}

// runTask hands a task to the driver. Its error goes to failure, unless that holds one.
func (s *Stream) runTask(ctx context.Context, op string, task HostTask, failure *atomic.Pointer[error]) error {
	d, run := s.device, task.Run
	return s.driver.(driver.HostStream).Run(func() {
		if err := runContained(ctx, run); err != nil {
			failure.CompareAndSwap(nil, new(d.Queue().For(op).Fail(err)))
		}
	}, task.Brief)
}

func runContained(ctx context.Context, run func(context.Context) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", driver.ErrKernelFailed, cause)
		}
	}()
	if err = ctx.Err(); err == nil {
		err = run(ctx)
	}
	if ended := ctx.Err(); ended != nil && errors.Is(err, ended) {
		return context.Cause(ctx)
	}
	return err
}

// MayUseHost reports whether a call on host slices may skip the device where the CPU is faster.
func (q Queue) MayUseHost() bool {
	return q.OnHost() || q.stream != nil && q.stream.device.options.HostShortcuts
}

// CallHost runs a call on host slices at once, on the CPU, and counts it.
func (q Queue) CallHost(run func(ctx context.Context) error) error {
	if run == nil {
		return q.Fail(errNilFunction)
	}
	var trace *Trace
	err := q.immediate(func(d *Device) error {
		d.stats.HostCalls++
		trace = d.trace
		return nil
	})
	if err != nil {
		return err
	}
	if trace != nil {
		defer trace.addHostCall(q.op, time.Now())
	}
	return q.Fail(run(q.Context()))
}
