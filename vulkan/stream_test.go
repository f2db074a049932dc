package vulkan

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/puregpu/puregpu/driver"
)

func TestZeroAtEveryAlignment(t *testing.T) {
	r := newRig(t)
	const rowSize, offsets, sizes = 32, 8, 14
	s, buffer := r.stream(), r.buffer(rowSize*offsets*sizes)
	want := bytes.Repeat([]byte{0xff}, buffer.Size)
	r.write(s, buffer, want)
	for row := range offsets * sizes {
		offset, size := row*rowSize+row%offsets, 1+row/offsets
		r.must(s.Zero(part(buffer, offset, size)))
		clear(want[offset:][:size])
	}
	if got := r.read(s, buffer); !bytes.Equal(got, want) {
		t.Errorf("got\n%x\nwant\n%x", got, want)
	}
}

// The layer sees every access of a copy, so it judges the barriers here.
func TestRandomCopiesKeepOrder(t *testing.T) {
	r := newRig(t)
	const size = 1024
	random := rand.New(rand.NewPCG(1, 2))
	s, source := r.stream(), r.host(size)
	for i := range source.Bytes() {
		source.Bytes()[i] = byte(random.Uint32())
	}
	buffers := []driver.Range{r.buffer(size), r.buffer(size)}
	models := [][]byte{make([]byte, size), make([]byte, size)}
	r.must(s.Zero(buffers[0]))
	r.must(s.Zero(buffers[1]))
	for range 4 * maxBatchCommands {
		n := 1 + random.IntN(64)
		which, to, from := random.IntN(2), random.IntN(size-n), random.IntN(size-n)
		dst, model := part(buffers[which], to, n), models[which][to:][:n]
		switch random.IntN(5) {
		case 0:
			r.must(s.Zero(dst))
			clear(model)
		case 1, 2:
			r.must(s.Upload(dst, source, from))
			copy(model, source.Bytes()[from:])
		default:
			r.must(s.Copy(dst, part(buffers[1-which], from, n)))
			copy(model, models[1-which][from:])
		}
	}
	for i, buffer := range buffers {
		if !bytes.Equal(r.read(s, buffer), models[i]) {
			t.Errorf("buffer %d differs from its model", i)
		}
	}
}

func TestSynchronizationValidationIsLive(t *testing.T) {
	r := newRig(t)
	s, buffer := r.stream(), r.buffer(64)
	func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		r.must(s.begin())
		for range 2 { // with no barrier between them
			s.open.zero(locate(buffer.Memory, 0, buffer.Size))
		}
	}()
	r.finish(s)
	if got := strings.Join(takeFindings(), "\n"); !strings.Contains(got, "SYNC-HAZARD-WRITE-AFTER-WRITE") {
		t.Errorf("the layer missed a hazard; it reported %q", got)
	}
}

func TestLaunchesChainAcrossBatches(t *testing.T) {
	for _, argsSize := range []int{32, driver.MaxArgsSize} {
		r := newRig(t)
		p := program(t, "add", driver.SPIRV, compile(t, addBody))
		p.ArgsSize = argsSize
		s, add, both := r.stream(), r.load(p), r.buffer(2048)
		x, y := part(both, 0, 1024), part(both, 1024, 1024)
		r.must(s.Zero(x))
		var want uint32
		for i := range uint32(3 * maxBatchCommands) {
			l := over(y, x, i, 0)
			l.Args = append(l.Args, make([]byte, argsSize-len(l.Args))...)
			r.must(s.Launch(add, l))
			clear(l.Args) // the stream has its own copy
			x, y, want = y, x, want+i
		}
		r.wantAll(r.readWords(s, x), want)
	}
}

// The layer cannot see accesses by address, so this looks at what the tracker holds.
func TestLaunchTellsTrackerWhatItWrites(t *testing.T) {
	r := newRig(t)
	s, add := r.stream(), r.kernel("add", addBody)
	s.timer = time.AfterFunc(time.Hour, func() {}) // keeps the batch open
	a, b, c := r.buffer(256), r.buffer(256), r.buffer(256)
	set := func(ranges ...driver.Range) (spans spanSet) {
		for _, r := range ranges {
			spans.add(locate(r.Memory, r.Offset, r.Size).span())
		}
		return spans
	}
	for i, step := range []struct {
		dst, src      driver.Range
		written, read spanSet
	}{
		{b, a, set(b), set(a)},
		{c, a, set(b, c), set(a)}, // shares only a read, so needs no barrier
		{a, c, set(a), set(c)},
	} {
		r.must(s.Launch(add, over(step.dst, step.src, 0, 0)))
		if got := s.open.hazards; !slices.Equal(got.written, step.written) || !slices.Equal(got.read, step.read) {
			t.Errorf("after launch %d the tracker holds %v, want reads %v and writes %v", i, got, step.read, step.written)
		}
	}
	if s.open.hostReads != r.Info().IsSoftware {
		t.Error("only a loop watch should need a barrier for the host here")
	}
	r.finish(s)
	r.must(s.Download(r.host(256), 0, a))
	if !s.open.hostReads {
		t.Error("a download needs a barrier for the host")
	}
	r.finish(s)
}

func TestWorkStartsWithoutFurtherCalls(t *testing.T) {
	r := newRig(t)
	s := r.stream()
	r.must(s.Zero(r.buffer(16)))
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(time.Millisecond) {
		done, err := s.queue.reached(1)
		r.must(err)
		if done {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal("the work never ran")
		}
	}
}

func TestAwaitOrdersStreams(t *testing.T) {
	for _, name := range []string{"own queues", "one queue"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			if name == "own queues" && len(r.queues) == 1 {
				r.must(r.addQueue(0)) // a second timeline over the only VkQueue
			}
			first, second := r.stream(), r.stream()
			if name == "one queue" {
				second.queue = first.queue
			} else if first.queue == second.queue {
				t.Fatal("the streams share a queue")
			}
			add, x, y, e := r.kernel("add", addBody), r.buffer(1024), r.buffer(1024), r.event(false)
			r.must(first.Zero(x))
			const rounds = 40
			for range rounds {
				r.must(first.Launch(add, over(y, x, 1, 0)))
				r.must(second.Await(r.record(first)))
				r.must(second.Copy(x, y))
				r.must(first.Await(r.record(second)))
			}
			r.wantAll(r.readWords(first, x), rounds)

			// An event stands for an Await too, even with no work after it.
			r.must(first.Launch(add, over(y, x, 1, 0)))
			awaited := r.record(first)
			r.must(second.Await(awaited))
			r.must(second.Record(e))
			r.must(e.Wait())
			if done, err := awaited.Done(); !done || err != nil {
				t.Errorf("the awaited event gives %v, %v", done, err)
			}
		})
	}
}

func TestAwaitOutlivesEventAndStream(t *testing.T) {
	r := newRig(t)
	if len(r.queues) == 1 {
		r.must(r.addQueue(0))
	}
	s, buffer := r.stream(), r.buffer(256)
	other, err := r.NewStream()
	r.must(err)
	e, err := r.NewEvent(true)
	r.must(err)
	r.must(other.Zero(buffer))
	r.must(other.Record(e))
	r.must(s.Await(e))
	r.must(e.Wait())
	r.must(errors.Join(e.Close(), other.Close()))
	r.wantAll(r.readWords(s, buffer), 0)
}

func TestTimedEvents(t *testing.T) {
	r := newRig(t)
	s, add, buffer := r.stream(), r.kernel("add", addBody), r.buffer(1<<20)
	start, end := r.event(true), r.event(true)
	for range 2 {
		began := time.Now()
		r.must(s.Record(start))
		r.must(s.Launch(add, over(buffer, buffer, 1, 0)))
		r.must(s.Record(end))
		r.must(end.Wait())
		took, err := end.Since(start)
		r.must(err)
		if wall := time.Since(began); took <= 0 || took > wall {
			t.Errorf("the device took %v out of %v", took, wall)
		}
	}
	plain := r.record(s)
	if _, err := plain.Since(start); !errors.Is(err, driver.ErrInvalidArgument) {
		t.Errorf("an untimed event gives %v", err)
	}
}

func TestElapsedWraps(t *testing.T) {
	if got := elapsed(1<<36-3, 5, 36, 2.5); got != 20 {
		t.Errorf("across the wrap: %v", got)
	}
	if got := elapsed(10, 4, 64, 1); got != -6 {
		t.Errorf("backwards: %v", got)
	}
}

func TestConcurrentUse(t *testing.T) {
	r := newRig(t)
	p := program(t, "add", driver.SPIRV, compile(t, addBody))
	var streamCalls sync.Mutex // the contract keeps these apart, and nothing else
	work := func() error {
		s, errStream := r.NewStream()
		k, errKernel := r.Load(p)
		e, errEvent := r.NewEvent(false)
		m, errMemory := r.Alloc(256)
		host, errHost := r.AllocHost(256)
		if err := errors.Join(errStream, errKernel, errEvent, errMemory, errHost); err != nil {
			return err
		}
		x := driver.Range{Memory: m, Size: 256}
		for i := range uint32(20) {
			streamCalls.Lock()
			err := errors.Join(s.Zero(x), s.Launch(k, over(x, x, i, 0)), s.Download(host, 0, x))
			streamCalls.Unlock()
			time.Sleep(time.Duration(i) * maxBatchDelay / 10) // races with the timer
			streamCalls.Lock()
			err = errors.Join(err, s.Record(e))
			streamCalls.Unlock()
			_, errDone := e.Done()
			if err := errors.Join(err, errDone, e.Wait()); err != nil {
				return err
			}
			if got := host.Bytes()[252]; got != byte(i) {
				t.Errorf("round %d gave %d", i, got)
			}
		}
		streamCalls.Lock()
		defer streamCalls.Unlock()
		return errors.Join(s.Close(), k.Close(), e.Close(), m.Free(), host.Free())
	}
	var group sync.WaitGroup
	for range 6 {
		group.Go(func() {
			if err := work(); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func TestFailedSubmissionLosesDevice(t *testing.T) {
	r := newRig(t)
	s, buffer := r.stream(), r.buffer(64)
	earlier := r.record(s)
	r.vk.QueueSubmit = failing(vkErrorOutOfDeviceMemory)
	r.must(s.Zero(buffer))
	errRecord := s.Record(r.event(false))
	_, errDone := earlier.Done()
	for name, err := range map[string]error{
		"Done": errDone, "Wait": earlier.Wait(), "Record": errRecord, "Zero": s.Zero(buffer),
	} {
		if !errors.Is(err, driver.ErrDeviceLost) || errors.Is(err, driver.ErrOutOfMemory) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestLaunchDoesNotAllocate(t *testing.T) {
	if testing.CoverMode() != "" || raceDetector() {
		t.Skip("instrumented builds allocate")
	}
	r := newPlainRig(t, "off")
	s, add, x := r.stream(), r.kernel("add", addBody), r.buffer(256)
	l := over(x, x, 1, 0)
	if got := testing.AllocsPerRun(2000, func() { r.must(s.Launch(add, l)) }); got != 0 {
		t.Errorf("a launch allocates %v times", got)
	}
	r.finish(s)
}

func BenchmarkLaunch(b *testing.B) {
	r := newPlainRig(b, "off")
	s, add, x := r.stream(), r.kernel("add", addBody), r.buffer(256)
	l, e := over(x, x, 1, 0), r.event(false)
	b.ReportAllocs()
	for i := 1; b.Loop(); i++ {
		r.must(s.Launch(add, l))
		if i%1024 == 0 { // counts the host's time alone
			b.StopTimer()
			r.must(errors.Join(s.Record(e), e.Wait()))
			b.StartTimer()
		}
	}
	r.finish(s)
}
