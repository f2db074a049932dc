package conformance

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/selftest"
	selftestgen "github.com/puregpu/puregpu/internal/kernels/selftest/gen"
	"github.com/puregpu/puregpu/internal/testenv"
)

// weakCard is the slowest of its kind, with the multiply-adds that it does in a second.
type weakCard struct {
	name               string
	speed, narrowSpeed float64
	describe           func(info *driver.Info)
}

var weakCards = []weakCard{
	// A quarter of the peak of Intel's UHD 620, whose Vulkan driver tells nothing of its size.
	{"integrated", 50e9, 50e9, func(*driver.Info) {}},
	// A quarter of the peak of 16 multiprocessors at 1 GHz, with 64 lanes each and tensor cores.
	{"discrete", 256e9, 1024e9, func(info *driver.Info) {
		info.Backend, info.IsDiscrete, info.ComputeUnits, info.Capabilities.ComputeCapability = gpu.CUDA, true, 16, 86
	}},
}

func (w weakCard) open() (*idleCard, *gpu.Session) {
	card := &idleCard{Driver: cpu.New(), info: valueOf(cpu.New().Devices())[0], watched: "none"}
	info := &card.info
	info.Backend, info.ComputeUnits, info.TotalMemory, info.Capabilities.MaxBufferSize = gpu.Vulkan, 0, 1<<42, 1<<40
	w.describe(info)
	return card, valueOf(gpu.NewSession(gpu.WithDriver(card), gpu.Deterministic()))
}

// run prepares a job of n items, and gives its call to test.
func (j *job) run(t *testing.T, s *gpu.Session, n int, test func(call func(s *gpu.Session) error)) {
	t.Helper()
	if _, err := (&errand{body: func(c *caller) {
		call := j.prepare(c, n)
		c.do(c.Sync())
		test(call)
	}}).run(s, 0); err != nil {
		t.Fatal(err)
	}
}

func onEveryJob(t *testing.T, test func(t *testing.T, j *job)) {
	testenv.NeedSelected(t, "cpu")
	for i := range jobs {
		t.Run(jobs[i].name, func(t *testing.T) { test(t, &jobs[i]) })
	}
}

// usage is what a job took.
type usage struct{ threads, longest, deviceBytes, hostBytes float64 }

func (j *job) usageOn(t *testing.T, w weakCard, n int) (u usage) {
	card, s := w.open()
	defer func() { _ = s.Close() }()
	j.run(t, s, n, func(call func(s *gpu.Session) error) {
		card.locked(func() { card.watched = j.kernels })
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if err := errors.Join(call(s), s.Sync()); err != nil || card.threads == 0 {
			t.Fatalf("%d threads ran, and the error is %v", card.threads, err)
		}
		runtime.ReadMemStats(&after)
		u = usage{float64(card.threads), float64(card.longest), float64(s.Stats().PeakBytesInUse), float64(after.TotalAlloc - before.TotalAlloc)}
	})
	return u
}

func (j *job) secondsOn(w weakCard, n int) float64 {
	speed := w.speed
	if strings.HasSuffix(j.name, "float16") {
		speed = w.narrowSpeed
	}
	return j.steps * float64(n) / speed
}

// A watchdog allows 2 seconds, for one launch or for all that are submitted together.
func TestLargeJobsGoInShortStretchesAndGrowInProportion(t *testing.T) {
	onEveryJob(t, func(t *testing.T, j *job) {
		for _, w := range weakCards {
			usual, tenfold := j.usageOn(t, w, j.large), j.usageOn(t, w, 10*j.large)
			whole := j.secondsOn(w, 10*j.large)
			longest := whole * tenfold.longest / tenfold.threads
			t.Logf("%s: %.2f s of %.1f at a stretch; ten times the items take %.1f times the threads, %.1f the device's memory and %.1f the host's",
				w.name, longest, whole, tenfold.threads/usual.threads, tenfold.deviceBytes/usual.deviceBytes, tenfold.hostBytes/usual.hostBytes)
			if longest > 1.25 {
				t.Errorf("the %s card would work for %.1f s at a stretch", w.name, longest)
			}
			const most, spare = 12.5, 32 << 20 // for the pool's rounding, a logarithm, and staging
			if tenfold.threads > most*usual.threads || tenfold.deviceBytes > most*usual.deviceBytes+spare || tenfold.hostBytes > most*usual.hostBytes+spare {
				t.Errorf("on the %s card, %+v grew to %+v", w.name, usual, tenfold)
			}
		}
	})
}

func TestACancelledJobLeavesLittleOnADevice(t *testing.T) {
	onEveryJob(t, func(t *testing.T, j *job) {
		w, n := weakCards[0], 10*j.large
		all := j.usageOn(t, w, n).threads
		card, s := w.open()
		defer func() { _ = s.Close() }()
		j.run(t, s, n, func(call func(s *gpu.Session) error) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			returned := make(chan struct{})
			defer close(returned)
			card.locked(func() {
				card.watched, card.stall = j.kernels, func() {
					cancel()
					<-returned
				}
			})
			view := s.WithContext(ctx)
			if err := errors.Join(call(view), view.Sync()); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
			left := j.secondsOn(w, n) * float64(card.threads) / all
			if t.Logf("%.1f s of %.1f are left", left, j.secondsOn(w, n)); left > 8 {
				t.Errorf("the weakest card is left with %.1f s of work", left)
			}
		})
	})
}

func TestACancelledJobStopsOnTheCPU(t *testing.T) {
	onEveryJob(t, func(t *testing.T, j *job) {
		if j.endless == 0 || j.roomy && !*endurance {
			t.Skip("it has no long form that is cheap to make")
		}
		s := valueOf(gpu.NewSession(gpu.WithBackend(gpu.CPU)))
		defer func() { _ = s.Close() }()
		j.run(t, s, j.endless, func(call func(s *gpu.Session) error) {
			ctx, cancel := context.WithCancel(t.Context())
			stream, started, cancelled := valueOf(s.NewStream()), s.Stats(), make(chan time.Time, 1)
			go func() {
				for now := started; now.Launches+now.HostCalls == started.Launches+started.HostCalls && ctx.Err() == nil; now = s.Stats() {
					time.Sleep(time.Millisecond)
				}
				time.Sleep(10 * time.Millisecond)
				cancelled <- time.Now()
				cancel()
			}()
			err := call(s.WithContext(ctx).WithStream(stream))
			cancel()
			if !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
			// Closing waits for the work itself, which would take a minute or more.
			if err := stream.Close(); err != nil {
				t.Errorf("the call's error came again: %v", err)
			}
			took := time.Since(<-cancelled)
			if t.Logf("it stopped in %v", took); took > 20*time.Second {
				t.Error("the work went on")
			}
		})
		if inUse := s.Stats().BytesInUse; inUse != 0 {
			t.Errorf("%d bytes leaked", inUse)
		}
	})
}

func TestACallThatHasReturnedOutlivesItsContext(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		side := 64
		if r.s.Backend() == gpu.CPU {
			side = 2048 // long enough to be stopped, were the context to end during the call
		}
		ctx, cancel := context.WithCancel(r.Context())
		x := r.must(r.ops.Ones(gpu.Float32, side, side))
		product := r.must(r.s.WithContext(ctx).Tensor().MatMul(x, x))
		cancel()
		if got := valueOf(gpu.ToSlice[float32](product)); slices.Min(got) != float32(side) || slices.Max(got) != float32(side) {
			r.Errorf("the product is from %v to %v", slices.Min(got), slices.Max(got))
		}
	})
}

func TestACostlyLaunchIsCutAndCoversItsGrid(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		groups := 3*max(r.s.Device().ComputeUnits, 32) + 1
		in := r.buffer(r.randomBytes(groups * selftest.GroupSize))
		mix := func(q device.Queue, out *gpu.Buffer) error {
			return selftestgen.Mix(q, device.Groups(groups), device.Slice[uint64](out.Range(8, 8*in.Size())), device.Slice[uint32](out.Range(0, 4)), in.Span(), 5)
		}
		newResult := func() *gpu.Buffer { return valueOf(r.s.NewBuffer(8 + 8*in.Size())) }
		whole, cut, replayed, want := newResult(), newResult(), newResult(), make([]byte, 8+8*in.Size())
		r.ok(errors.Join(mix(r.s.Queue(), whole), r.s.Read(want, whole.Span())))

		before, costly := r.s.Stats().Launches, r.s.Queue().WithCost(1<<60)
		graph, err := costly.RecordGraph(func(q device.Queue) error { return mix(q, replayed) })
		if r.ok(errors.Join(err, mix(costly, cut), r.s.Replay(graph))); r.s.Stats().Launches < before+2*4 {
			r.Errorf("there were %d launches", r.s.Stats().Launches-before)
		}
		r.expectBytes("a launch in parts", cut.Span(), want)
		r.expectBytes("a graph of it", replayed.Span(), want)
	})
}

func TestTimeOnTheCPUGrowsInProportion(t *testing.T) {
	if !*endurance {
		t.Skip("it measures time, and so runs with -endurance")
	}
	onEveryJob(t, func(t *testing.T, j *job) {
		bestOf := func(n int) (best time.Duration) {
			j.run(t, onCPU(), n, func(call func(s *gpu.Session) error) {
				for round := 0; round == 0 || round < 3 && best < time.Second; round++ {
					start := time.Now()
					if err := errors.Join(call(onCPU()), onCPU().Sync()); err != nil {
						t.Fatal(err)
					}
					if took := time.Since(start); round == 0 || took < best {
						best = took
					}
				}
			})
			return best
		}
		// A job that outgrows the caches takes longer for each item, and a quadratic one would take a hundred times as long.
		usual, tenfold := bestOf(j.small), bestOf(10*j.small)
		if t.Logf("%v, and %.1f times that for ten times the items", usual, float64(tenfold)/float64(usual)); tenfold > 40*usual {
			t.Error("it grows too fast")
		}
	})
}
