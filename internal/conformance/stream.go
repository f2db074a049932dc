package conformance

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/device"
)

// onNewStream returns a view of s with a stream of its own, which lasts for the test.
func (r *rig) onNewStream(s *gpu.Session) *gpu.Session {
	r.Helper()
	stream, err := s.NewStream()
	r.ok(err)
	r.Cleanup(func() { r.ok(stream.Close()) })
	return s.WithStream(stream)
}

func constant(x float64, shape ...int) array {
	return buildFloats(gpu.Float32, shape, func([]int) float64 { return x })
}

func (suite) StreamsWaitForEachOthersData(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		const n, rounds = 50_000, 20
		views := []*gpu.Session{r.s, r.onNewStream(r.s), r.onNewStream(r.s)}
		one, counter := r.upload(constant(1, n)), r.upload(constant(0, n))
		var snapshots []*gpu.Tensor
		for round := range rounds {
			r.ok(views[round%3].Tensor().AddInto(counter, counter, one))                      // after the last read
			snapshots = append(snapshots, r.must(views[(round+1)%3].Tensor().Clone(counter))) // after this write
			scrap := r.must(views[round%3].Tensor().Add(one, one))
			r.ok(scrap.Close()) // goes back to the pool while it is still queued
		}
		for round, snapshot := range snapshots {
			r.expect("a snapshot", snapshot, constant(float64(round+1), n), exact)
		}
	})
}

func (suite) EventsOrderAndTimeWork(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		first, second := r.onNewStream(r.s), r.onNewStream(r.s)
		x := r.upload(constant(1, 200_000))
		began := time.Now()
		start, err := first.RecordEvent()
		r.ok(err)
		for range 10 {
			r.ok(first.Tensor().AddInto(x, x, x))
		}
		end, err := first.RecordEvent()
		r.ok(err)
		r.ok(second.Await(end))
		r.ok(second.Sync())
		if done, err := end.Done(); err != nil || !done {
			r.Errorf("a stream went on before the event that it awaited (error %v)", err)
		}
		elapsed, err := end.Since(start)
		if r.ok(err); elapsed <= 0 || elapsed > time.Since(began) {
			r.Errorf("the work took %v by the device and %v by the clock", elapsed, time.Since(began))
		}
		r.ok(errors.Join(start.Close(), end.Close(), end.Close()))
		r.fails(second.Await(end), "Await", gpu.ErrSessionClosed, "event")
		r.fails(second.Await(nil), "Await", gpu.ErrInvalidArgument)
	})
}

func (suite) ResultsOutliveTheirStreamAndContext(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		stream, err := r.s.NewStream()
		r.ok(err)
		ctx, cancel := context.WithCancel(r.Context())
		request := r.s.WithStream(stream).WithContext(ctx)
		x := r.must(request.Tensor().Ones(gpu.Float32, 100_000))
		cancel()
		r.fails(errOf(request.Tensor().Add(x, x)), "Add", context.Canceled)
		r.fails(request.Sync(), "Sync", context.Canceled)
		r.ok(r.s.Sync())

		r.ok(errors.Join(stream.Close(), stream.Close()))
		r.fails(errOf(r.s.WithStream(stream).Tensor().Add(x, x)), "Add", gpu.ErrSessionClosed, "stream")
		r.expect("the request's result", x, constant(1, 100_000), exact)
	})
}

func (suite) ManySmallOperationsStayOrdered(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		const rounds = 2500 // more than a stream queues at once
		one, counter := r.upload(constant(1, 5)), r.upload(constant(0, 5))
		for range rounds {
			next := r.must(r.ops.Add(counter, one))
			r.ok(counter.Close())
			counter = next
		}
		r.expect("the counter", counter, constant(rounds, 5), exact)
	})
}

// useUntilClosed mixes many kinds of call, each of which must be right or report the closing.
func useUntilClosed(s *gpu.Session, shared *gpu.Tensor, seed float32) error {
	stream, err := s.NewStream()
	if err != nil {
		return err
	}
	for round := 0; err == nil; round++ {
		view := s
		if round%2 == 0 {
			view = s.WithStream(stream)
		}
		err = view.Scope(func(s *gpu.Session) error {
			own, err := gpu.FromSlice(s, []float32{seed})
			if err != nil {
				return err
			}
			sum, err := s.Tensor().Add(shared, own)
			if err != nil {
				return err
			}
			event, err := s.RecordEvent()
			if err != nil {
				return err
			}
			got, err := gpu.ToSlice[float32](sum)
			if err == nil && got[len(got)-1] != seed+1 {
				return errors.New("a sum is wrong")
			}
			return errors.Join(err, event.Close())
		})
	}
	return errors.Join(err, stream.Close())
}

func (suite) CloseAmidConcurrentUse(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		s := r.fresh()
		shared := r.must(gpu.FromSlice(s, device.Elements[float32](constant(1, 40_000).bytes())))
		var users sync.WaitGroup
		for seed := range 8 {
			users.Go(func() {
				if err := useUntilClosed(s, shared, float32(seed)); !errors.Is(err, gpu.ErrSessionClosed) {
					r.Errorf("got %v, want only ErrSessionClosed", err)
				}
			})
		}
		for deadline := time.Now().Add(time.Minute); s.Stats().Launches < 200 && time.Now().Before(deadline) && !r.Failed(); {
			runtime.GC()
		}
		if loaded := s.Stats().KernelsLoaded; loaded > 1 {
			r.Errorf("one kernel was loaded %d times", loaded)
		}
		users.Go(func() { _ = s.Close() })
		r.ok(s.Close())
		users.Wait()
		r.ok(shared.Close())
	})
}
