package gpu_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expectError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got the error %v, want %v", err, want)
	}
}

// onStandIn returns a session over the stand-in for NVIDIA's driver, which must end up holding nothing.
func onStandIn(t *testing.T, options cudasim.Options) (*gpu.Session, *cudasim.Sim) {
	sim := cudasim.New(t, options)
	s := must(gpu.NewSession(gpu.WithDriver(sim.Driver())))
	t.Cleanup(func() { expectError(t, s.Close(), nil) })
	return s, sim
}

func TestDefaultSessionIsSharedUntilClosed(t *testing.T) {
	t.Setenv("PUREGPU_BACKEND", "cpu")
	first := must(gpu.DefaultSession())
	if must(gpu.DefaultSession()) != first {
		t.Error("two default sessions")
	}
	expectError(t, first.Close(), nil)
	second := must(gpu.DefaultSession())
	expectError(t, errors.Join(second.Sync(), second.Close()), nil)
}

func TestNilSessionsFail(t *testing.T) {
	for _, s := range []*gpu.Session{nil, {}} {
		_, err := gpu.FromSlice(s.WithContext(t.Context()), []float32{1})
		for _, err := range []error{err, s.Sync(), s.SyncContext(t.Context()), s.SetBackend(gpu.CPU), s.Scope(func(*gpu.Session) error { return nil })} {
			expectError(t, err, gpu.ErrInvalidArgument)
		}
		expectError(t, s.Close(), nil)
	}
}

func TestSyncContextReturnsWhileTheDeviceIsBusy(t *testing.T) {
	s, sim := onStandIn(t, cudasim.Options{})
	sim.Pause()
	x := must(gpu.FromSlice(s, []float32{1, 2}))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	expectError(t, s.SyncContext(ctx), context.DeadlineExceeded)

	reading, stop := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, stop)
	untouched := make([]float32, 2)
	expectError(t, gpu.ReadSlice(s.WithContext(reading), untouched, x), context.Canceled)

	time.AfterFunc(20*time.Millisecond, sim.Resume)
	if expectError(t, s.Close(), nil); untouched[0] != 0 || sim.Live() != (cudasim.Live{}) {
		t.Errorf("the abandoned read wrote %v, and the driver holds %+v", untouched, sim.Live())
	}
}

func TestQueuedWorkIsBounded(t *testing.T) {
	s, sim := onStandIn(t, cudasim.Options{})
	b := must(s.NewBuffer(16))
	sim.Pause()
	defer sim.Resume()
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	queued := 0
	for s.WithContext(ctx).Zero(b.Span()) == nil {
		queued++
	}
	if queued > 1100 {
		t.Errorf("%d operations were queued on a stalled device", queued)
	}
}

func TestAKernelFaultNamesItsOperation(t *testing.T) {
	s, sim := onStandIn(t, cudasim.Options{})
	x := must(gpu.FromSlice(s, []float32{1, 2}))
	expectError(t, s.Sync(), nil)
	sim.FailKernel(1, cudasim.IllegalAddress)
	sum := must(s.Tensor().Add(x, x))
	_, err := gpu.ToSlice[float32](sum)
	if named, ok := errors.AsType[*gpu.Error](err); !ok || !strings.Contains(named.Op, "Add") || named.Backend != gpu.CUDA {
		t.Errorf("got the error %v", err)
	}
	expectError(t, err, gpu.ErrKernelFailed)
	_, err = s.Tensor().Add(x, x)
	expectError(t, err, gpu.ErrDeviceLost)
	expectError(t, s.SetBackend(gpu.CPU), nil)
	expectError(t, s.Sync(), nil)
}

func TestThePoolYieldsWhenTheDeviceIsFull(t *testing.T) {
	s, _ := onStandIn(t, cudasim.Options{Memory: 16 << 20})
	for _, size := range []int{7 << 20, 12 << 20, 6 << 20, 15 << 20} {
		expectError(t, must(s.NewBuffer(size)).Close(), nil)
	}
	held := must(s.NewBuffer(10 << 20))
	_, err := s.NewBuffer(10 << 20)
	expectError(t, err, gpu.ErrOutOfMemory)
	expectError(t, errors.Join(held.Close(), s.Sync()), nil)
}

func doubled(s *gpu.Session) error {
	return s.Scope(func(s *gpu.Session) error {
		x, err := gpu.FromSlice(s, []float32{1, 2})
		if err != nil {
			return err
		}
		if err := s.Tensor().AddInto(x, x, x); err != nil {
			return err
		}
		got, err := gpu.ToSlice[float32](x)
		if err == nil && !slices.Equal(got, []float32{2, 4}) {
			panic("a failed driver call gave a wrong result")
		}
		return err
	})
}

func TestFailedDriverCallsReachTheCaller(t *testing.T) {
	for _, function := range []string{"cuMemcpyHtoDAsync", "cuModuleLoadDataEx", "cuLaunchKernel", "cuMemcpyDtoHAsync", "cuEventRecord"} {
		t.Run(function, func(t *testing.T) {
			s, sim := onStandIn(t, cudasim.Options{})
			sim.FailCall(function, 1, cudasim.InvalidValue)
			if err := doubled(s); err == nil || !strings.Contains(err.Error(), function) {
				t.Errorf("got the error %v", err)
			}
			expectError(t, doubled(s), nil)
			if expectError(t, s.Close(), nil); sim.Live() != (cudasim.Live{}) {
				t.Errorf("the driver still holds %+v", sim.Live())
			}
		})
	}
}

func TestASmallAddAllocatesLittle(t *testing.T) {
	s, _ := onStandIn(t, cudasim.Options{})
	x := must(gpu.FromSlice(s, make([]float32, 1024)))
	allocations := testing.AllocsPerRun(500, func() { expectError(t, must(s.Tensor().Add(x, x)).Close(), nil) })
	if allocations > 2 {
		t.Errorf("Add makes %v Go allocations", allocations)
	}
}
