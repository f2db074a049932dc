package dex

import (
	"cmp"
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/exchange"
	"github.com/puregpu/puregpu/internal/parallel"
)

// untypedFormula is a Formula on bytes.
type untypedFormula struct {
	queue device.Queue
	table *table
	// cost is about the long divisions in a request.
	cost int
	// A raw result is the kernel's form of one.
	requestSize, rawSize int
	compute              func(raw, requests []byte, tables [][]byte)
	launch               launcher
}

// results is the caller's slice of them.
type results struct {
	count  int
	decode func(start, end int, raw []byte)
}

// launch is the operands of a kernel.
type launch struct {
	queue             device.Queue
	grid              device.Grid
	count             int
	results, requests device.Span
	tables            []device.Span
}

type launcher func(l launch) error

const (
	// grainCost is about the divisions that are worth waking a core for.
	grainCost = 256
	// launchCost keeps a launch well within a desktop's GPU watchdog.
	launchCost = 1 << 25
	// divisionCost is about the steps of a long division, as a queue counts them.
	divisionCost = 1 << 10
	// costlyCost is what takes the CPU tens of microseconds.
	costlyCost = 128
	// window is the raw results that the host holds at a time.
	window = 1 << 18
)

func (f untypedFormula) run(dst results, requests []byte) error {
	err := f.check()
	if err == nil {
		err = sameLength(dst.count, len(requests)/f.requestSize)
	}
	if err != nil || dst.count == 0 {
		return f.queue.Fail(err)
	}
	defer f.table.hold()()
	w := batch.Workload{Op: f.queue.Op(), Items: dst.count, Bytes: f.table.size(), Costly: f.cost >= costlyCost}
	return batch.Route(f.queue, w,
		func(ctx context.Context) error { return f.onHost(ctx, dst, requests) },
		func(q device.Queue) error { return f.stream(q, dst, requests) })
}

func (f untypedFormula) check() error {
	if f.launch == nil {
		return errs.BadArgument("the formula was not made by a session")
	}
	return cmp.Or(f.queue.Err(), f.table.check(f.queue))
}

func sameLength(dst, src int) error {
	if dst != src {
		return errs.BadShape("there is room for %d items, and there are %d", dst, src)
	}
	return nil
}

func (f untypedFormula) grain() int { return max(grainCost/f.cost, 1) }

func (f untypedFormula) onHost(ctx context.Context, dst results, requests []byte) error {
	tables, grain := f.table.onHost(), f.grain()
	parallel.For(dst.count, grain, func(start, end int) {
		raw := make([]byte, min(grain, end-start)*f.rawSize)
		for ; start < end && ctx.Err() == nil; start += grain {
			stop := min(start+grain, end)
			f.compute(raw, requests[start*f.requestSize:stop*f.requestSize], tables)
			dst.decode(start, stop, raw)
		}
	})
	return ctx.Err()
}

func (f untypedFormula) stream(q device.Queue, dst results, requests []byte) error {
	perJob := batch.JobSize / max(f.requestSize, f.rawSize)
	return f.inWindows(dst, func(raw []byte, start, end int) error {
		return batch.Run(q, raw, f.rawSize, func(first int) batch.Job {
			count := min(perJob, end-start-first)
			job := requests[(start+first)*f.requestSize:][:count*f.requestSize]
			return batch.Job{
				Count: count, Size: len(job),
				Upload: func(in device.Span) error { return q.Write(in, job) },
				Launch: func(out, in device.Span) error { return f.onDevice(q, out, in) },
			}
		})
	})
}

// inWindows fills dst from the raw results that fetch gives, a bounded part at a time.
func (f untypedFormula) inWindows(dst results, fetch func(raw []byte, start, end int) error) error {
	raw := make([]byte, min(dst.count, window)*f.rawSize)
	for first := 0; first < dst.count; first += window {
		n := min(window, dst.count-first)
		if err := fetch(raw[:n*f.rawSize], first, first+n); err != nil {
			return err
		}
		parallel.For(n, batch.PackingGrain, func(start, end int) { dst.decode(first+start, first+end, raw[start*f.rawSize:]) })
	}
	return nil
}

func (f untypedFormula) onDevice(q device.Queue, results, requests device.Span) (err error) {
	total, step, tables := results.Size()/f.rawSize, launchCost/f.cost, f.table.spans()
	for first := 0; first < total && err == nil; first += step {
		n := min(step, total-first)
		err = f.launch(launch{
			queue: q.WithCost(n * f.cost * divisionCost), grid: cover(n), count: n, tables: tables,
			results: results.Range(first*f.rawSize, n*f.rawSize), requests: requests.Range(first*f.requestSize, n*f.requestSize),
		})
	}
	return err
}

func cover(n int) device.Grid { return device.Cover(n, exchange.GroupSize) }

// none is the lists of requests that a kernel is not asked to answer.
func none[T any]() device.Slice[T] { return device.Slice[T]{} }
