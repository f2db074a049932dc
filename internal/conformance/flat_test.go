package conformance

import (
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/puregpu/puregpu/gpu"
)

// gauges is what a process holds. Those that come from /proc are 0 on other systems than Linux.
type gauges struct{ heapKiB, residentKiB, threads, goroutines, files, handles int }

func (p *probe) gauges() gauges {
	runtime.GC()
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	files, _ := os.ReadDir("/proc/self/fd")
	status, _ := os.ReadFile("/proc/self/status")
	field := func(name string) int {
		_, rest, _ := strings.Cut(string(status), "\n"+name+":")
		digits, _, _ := strings.Cut(strings.TrimSpace(rest), "\n")
		n, _ := strconv.Atoi(strings.TrimSuffix(digits, " kB"))
		return n
	}
	g := gauges{heapKiB: int(stats.HeapAlloc >> 10), threads: field("Threads"), goroutines: runtime.NumGoroutine(), files: len(files), handles: p.Handles()}
	if *endurance { // C's allocator takes hundreds of sessions to fill the arenas of all threads
		g.residentKiB = field("VmRSS")
	}
	return g
}

func (g gauges) within(before, slack gauges) bool {
	return g.heapKiB <= before.heapKiB+slack.heapKiB && g.residentKiB <= before.residentKiB+slack.residentKiB &&
		g.threads <= before.threads+slack.threads && g.goroutines <= before.goroutines+slack.goroutines &&
		g.files <= before.files+slack.files && g.handles <= before.handles+slack.handles
}

// expectFlat compares what is held after a fifth of the work with what is after all of it.
// Go keeps the threads that it has started, and a session a few spare objects of the driver's.
func (p *probe) expectFlat(t *testing.T, unit string, total, spareHandles int, step func() (done int, err error), pause func()) {
	done := 0
	until := func(goal int) gauges {
		for done < goal {
			n, err := step()
			if done += n; err != nil {
				t.Fatal(err)
			}
		}
		pause()
		return p.gauges()
	}
	slack := gauges{heapKiB: 512, residentKiB: 48 << 10, threads: 8, handles: spareHandles}
	before := until(total / 5)
	after := until(total)
	for patience := time.Millisecond; !after.within(before, slack) && patience < 5*time.Second; patience *= 2 {
		time.Sleep(patience) // for goroutines that are about to end
		after = p.gauges()
	}
	if t.Logf("%d %s: from %+v to %+v", done, unit, before, after); !after.within(before, slack) {
		t.Error("something grows")
	}
}

// counting is many small operations, which a server's long runs are made of.
var counting = &errand{"counting", true, func(c *caller) {
	const steps = 100
	one, counter := c.floats([]float32{1}), c.floats([]float32{0})
	for range steps {
		counter = c.tensor(c.Tensor().Add(counter, one))
	}
	c.expectFloats("the counter", counter, steps)
}}

func TestManyOperationsLeaveNothingBehind(t *testing.T) {
	onEveryProbe(t, func(t *testing.T, p *probe) {
		total, light, all := 2000, someErrands(false), someErrands(*endurance)
		if *endurance {
			total = 1_000_000
		}
		s, err := p.open()
		if err != nil {
			t.Fatal(err)
		}
		round := 0
		p.expectFlat(t, "operations", total, 64, func() (done int, err error) {
			const roundsForAll = 200
			list := []*errand{counting, light[round%len(light)]}
			if round%roundsForAll == 0 {
				list = all
			}
			// As a server's request does, each round has a context and a stream of its own.
			stream, err := s.NewStream()
			for _, e := range list {
				calls, failure := e.run(s.WithContext(t.Context()).WithStream(stream), uint64(round))
				done, err = done+calls, errors.Join(err, failure)
			}
			round++
			return done, errors.Join(err, stream.Close())
		}, func() {
			// The pool gains a block for each rare size, so it has a bound of its own, and the gauges see the rest.
			const mostPooled = 16
			if stats, err := s.Stats(), s.Trim(); err != nil || stats.BytesPooled > mostPooled*stats.PeakBytesInUse {
				t.Errorf("the pool has grown to %+v, or %v", stats, err)
			}
		})
		if stats, err := s.Stats(), s.Close(); err != nil || stats.BytesInUse != 0 {
			t.Errorf("the session ended with %+v, and %v", stats, err)
		}
	})
}

func TestManySessionsLeaveNothingBehind(t *testing.T) {
	onEveryProbe(t, func(t *testing.T, p *probe) {
		total, light, round := 20, someErrands(false), 0
		if *endurance {
			total = 1000
		}
		p.expectFlat(t, "sessions", total, 0, func() (int, error) {
			s, err := p.open()
			if round++; err != nil {
				return 0, err
			}
			_, err = light[round%len(light)].run(s, uint64(round))
			// What a user forgets goes with the session.
			err = errors.Join(err, errOf(s.NewStream()), errOf(s.RecordEvent()), errOf(gpu.FromSlice(s, []float32{1})))
			return 1, errors.Join(err, s.Close())
		}, func() {})
	})
}
