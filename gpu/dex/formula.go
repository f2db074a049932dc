package dex

import (
	"cmp"
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/exchange"
)

// Formula gives a result R for each request Q, on the session that it came from.
// It is a small value, safe for concurrent use.
type Formula[Q, R any] struct {
	queue device.Queue
	table *table
	// cost is about the long divisions in a request.
	cost int
	// A raw result is the kernel's form of an R.
	rawSize int
	compute func(raw []byte, requests []Q, tables [][]byte)
	launch  launcher
	decode  func(dst []R, raw []byte)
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

// newFormula takes the CPU's body on K, which is the kernel's type for Q.
func newFormula[Q, R, K, Raw any](
	q device.Queue, t *table, cost int, compute func(dst *Raw, request *K, tables [][]byte), launch launcher, decode func(*R, *Raw),
) Formula[Q, R] {
	return Formula[Q, R]{
		queue: q, table: t, cost: cost, rawSize: sizeOf[Raw](), launch: launch,
		compute: func(raw []byte, requests []Q, tables [][]byte) {
			results, inputs := device.Elements[Raw](raw), view[K](requests)
			for i := range inputs {
				compute(&results[i], &inputs[i], tables)
			}
		},
		decode: func(dst []R, raw []byte) {
			results := device.Elements[Raw](raw)
			for i := range dst {
				decode(&dst[i], &results[i])
			}
		},
	}
}

const (
	// grainCost is about the divisions that are worth waking a core for.
	grainCost = 256
	// launchCost keeps a launch well within a desktop's GPU watchdog.
	launchCost = 1 << 25
	// costlyCost is what takes the CPU tens of microseconds.
	costlyCost = 128
	// window is the raw results that the host holds at a time.
	window = 1 << 18
)

// Run returns a result for each request.
func (f Formula[Q, R]) Run(requests []Q) ([]R, error) {
	results := make([]R, len(requests))
	if err := f.RunInto(results, requests); err != nil {
		return nil, err
	}
	return results, nil
}

// RunInto is Run into a slice as long as the requests.
func (f Formula[Q, R]) RunInto(dst []R, requests []Q) error {
	if err := cmp.Or(f.check(), sameLength(len(dst), len(requests))); err != nil || len(dst) == 0 {
		return f.queue.Fail(err)
	}
	defer f.table.hold()()
	w := batch.Workload{Op: f.queue.Op(), Items: len(dst), Bytes: f.table.size(), Costly: f.cost >= costlyCost}
	return batch.Route(f.queue, w,
		func(ctx context.Context) error { return f.onHost(ctx, dst, requests) },
		func(q device.Queue) error { return f.stream(q, dst, requests) })
}

func (f Formula[Q, R]) check() error {
	if f.launch == nil {
		return plan.BadArgument("the formula was not made by a session")
	}
	return cmp.Or(f.queue.Err(), f.table.check(f.queue))
}

func sameLength(dst, src int) error {
	if dst != src {
		return plan.BadShape("there is room for %d items, and there are %d", dst, src)
	}
	return nil
}

func (f Formula[Q, R]) grain() int { return max(grainCost/f.cost, 1) }

func (f Formula[Q, R]) onHost(ctx context.Context, dst []R, requests []Q) error {
	tables, grain := f.table.onHost(), f.grain()
	parallel.For(len(dst), grain, func(start, end int) {
		raw := make([]byte, min(grain, end-start)*f.rawSize)
		for ; start < end && ctx.Err() == nil; start += grain {
			stop := min(start+grain, end)
			f.compute(raw, requests[start:stop], tables)
			f.decode(dst[start:stop], raw)
		}
	})
	return ctx.Err()
}

func (f Formula[Q, R]) stream(q device.Queue, dst []R, requests []Q) error {
	raw, perJob := make([]byte, min(len(dst), window)*f.rawSize), batch.JobSize/max(sizeOf[Q](), f.rawSize)
	for len(dst) > 0 {
		n := min(len(dst), window)
		err := batch.Run(q, raw[:n*f.rawSize], f.rawSize, func(first int) batch.Job {
			job := requests[first:min(first+perJob, n)]
			return batch.Job{
				Count: len(job), Size: len(job) * sizeOf[Q](),
				Upload: func(in device.Span) error { return q.Write(in, device.Bytes(job)) },
				Launch: func(out, in device.Span) error { return f.onDevice(q, out, in) },
			}
		})
		if err != nil {
			return err
		}
		f.decodeAll(dst[:n], raw)
		dst, requests = dst[n:], requests[n:]
	}
	return nil
}

func (f Formula[Q, R]) decodeAll(dst []R, raw []byte) {
	parallel.For(len(dst), batch.PackingGrain, func(start, end int) { f.decode(dst[start:end], raw[start*f.rawSize:]) })
}

func (f Formula[Q, R]) onDevice(q device.Queue, results, requests device.Span) (err error) {
	total, step, tables := results.Size()/f.rawSize, launchCost/f.cost, f.table.spans()
	for first := 0; first < total && err == nil; first += step {
		n := min(step, total-first)
		err = f.launch(launch{
			queue: q, grid: cover(n), count: n, tables: tables,
			results: results.Range(first*f.rawSize, n*f.rawSize), requests: requests.Range(first*sizeOf[Q](), n*sizeOf[Q]()),
		})
	}
	return err
}

func cover(n int) device.Grid { return device.Cover(n, exchange.GroupSize) }

// none is the lists of requests that a kernel is not asked to answer.
func none[T any]() device.Slice[T] { return device.Slice[T]{} }
