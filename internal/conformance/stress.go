package conformance

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/device"
)

var errWrongResult = errors.New("a wrong result")

// request doubles and copies one tensor in many ways, and knows what it must hold.
type request struct {
	random *rand.Rand
	views  [2]*gpu.Session // on a stream each
	x      *gpu.Tensor
	want   float32
}

// serveRequest returns the first error of a seeded request. cancel, if not nil, may be called on the way.
func serveRequest(s *gpu.Session, cancel func(), seed uint64) error {
	return s.Scope(func(s *gpu.Session) (err error) {
		q := request{random: rand.New(rand.NewPCG(seed, 3)), want: float32(seed%1000 + 1)}
		for i := range q.views {
			stream, failed := s.NewStream()
			if failed != nil {
				return failed
			}
			defer func() { err = errors.Join(err, stream.Close()) }()
			q.views[i] = s.WithStream(stream)
		}
		q.x, err = gpu.FromSlice(q.views[0], slices.Repeat([]float32{q.want}, oneOf(q.random, 1, 700, 40_000)))
		for step := 0; step < 12 && err == nil; step++ {
			if cancel != nil && q.random.IntN(50) == 0 {
				go cancel()
			}
			err = q.step(oneOf(q.random, q.views[:]...))
		}
		if err != nil {
			return err
		}
		return q.verify(gpu.ToSlice[float32](q.x))
	})
}

func (q *request) verify(got []float32, err error) error {
	if i := slices.IndexFunc(got, func(x float32) bool { return x != q.want }); err == nil && i >= 0 {
		return fmt.Errorf("%w: element %d is %v, want %v", errWrongResult, i, got[i], q.want)
	}
	return err
}

func (q *request) step(s *gpu.Session) error {
	switch old := q.x; q.random.IntN(7) {
	case 0:
		q.want *= 2
		return s.Tensor().AddInto(old, old, old)
	case 1:
		graph, err := s.RecordGraph(func(s *gpu.Session) (err error) {
			q.x, err = s.Tensor().Add(old, old)
			return err
		})
		if q.want *= 2; err != nil {
			return err
		}
		return errors.Join(s.Replay(graph), old.Close(), graph.Close())
	case 2:
		event, err := s.RecordEvent()
		if err != nil {
			return err
		}
		return errors.Join(q.views[0].Await(event), event.Close())
	case 3:
		got := make([]float32, old.Len())
		transfer, err := s.ReadAsync(device.Bytes(got), old.Span())
		if err != nil {
			return err
		}
		return q.verify(got, transfer.Wait())
	case 4:
		pinned, err := s.NewHostBuffer(old.Span().Size())
		if err == nil {
			err = s.Copy(pinned.Span(), old.Span())
		}
		if err != nil {
			return err
		}
		return pinned.Access(func(memory []byte) error { return q.verify(device.Elements[float32](memory), nil) })
	case 5:
		return errOf(s.NewBuffer(q.random.IntN(200_000)))
	default:
		var err error
		q.x, err = s.Tensor().Add(old, old)
		q.want *= 2
		return errors.Join(err, old.Close())
	}
}

// disturb does to a session what must harm no request.
func disturb(s *gpu.Session, random *rand.Rand) error {
	switch random.IntN(8) {
	case 0:
		runtime.GC()
	case 1:
		return s.Trim()
	case 2:
		trace, err := s.StartTrace()
		runtime.Gosched()
		return errors.Join(err, trace.Stop())
	case 3:
		return errOf(s.NewBuffer(100_000)) // left to the collector
	}
	return s.Sync()
}

func (suite) RequestsDoNotHarmEachOther(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		s := r.fresh(gpu.WithMemoryLimit(6 << 20))
		var served atomic.Int64
		var ending atomic.Bool
		// tolerate reports whether to go on.
		tolerate := func(err error) bool {
			moved := errors.Is(err, gpu.ErrSessionClosed) || errors.Is(err, gpu.ErrInvalidArgument)
			if err != nil && (!moved || !ending.Load()) {
				r.Error(err)
			}
			return !r.Failed() && s.Queue().Err() == nil
		}
		var all sync.WaitGroup
		for user := range uint64(4) {
			all.Go(func() {
				for seed, more := user, true; more; seed += 4 {
					ctx, cancel := context.WithCancel(context.Background())
					err := serveRequest(s.WithContext(ctx), cancel, seed)
					if ctx.Err() != nil && errors.Is(err, context.Canceled) {
						err = nil
					}
					cancel()
					served.Add(1)
					more = tolerate(err)
				}
			})
		}
		for served.Load() < int64(r.rounds(400)) && tolerate(disturb(s, r.random)) {
			runtime.Gosched()
		}
		ending.Store(true)
		tolerate(s.SetBackend(gpu.CPU))
		for last := served.Load() + 20; served.Load() < last && tolerate(disturb(s, r.random)); {
			runtime.Gosched()
		}
		r.ok(s.Close())
		all.Wait()
	})
}

func (suite) MemoryStaysFlatOverManyOperations(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		rounds := 100_000
		if r.emulated() {
			rounds = r.rounds(4000)
		}
		one, index := r.upload(constant(1, 1)), r.must(gpu.FromSlice(r.s, []int64{0}))
		counter := r.upload(constant(0, 1))
		heapAfter := func(rounds int) int64 {
			for range rounds {
				picked := r.must(r.ops.IndexSelect(one, 0, index))
				if err := errors.Join(r.ops.AddInto(counter, counter, picked), picked.Close()); err != nil {
					r.Fatal(err)
				}
			}
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return int64(stats.HeapAlloc)
		}
		before, allocations := heapAfter(300), r.s.Stats().DriverAllocations
		if grown := heapAfter(rounds) - before; grown > 1<<20 || r.s.Stats().DriverAllocations != allocations {
			r.Errorf("the heap grew by %d bytes, and the device has %+v", grown, r.s.Stats())
		}
		r.expect("the counter", counter, constant(float64(300+rounds), 1), exact)
	})
}
