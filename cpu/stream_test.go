package cpu

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/puregpu/puregpu/driver"
)

// hold blocks a stream until release is called.
func hold(s driver.Stream) (release func()) {
	gate := make(chan struct{})
	check(s.(driver.HostStream).Run(func() { <-gate }, false))
	return func() { close(gate) }
}

func record(d driver.Device, s driver.Stream) driver.Event {
	e := must(d.NewEvent(false))
	check(s.Record(e))
	return e
}

func TestTasksRunInOrder(t *testing.T) {
	d := open(t)
	s := must(d.NewStream())
	var order []int
	for i := range 5000 {
		check(s.(driver.HostStream).Run(func() { order = append(order, i) }, i%7 != 0))
	}
	check(record(d, s).Wait())
	if len(order) != 5000 || !slices.IsSorted(order) {
		t.Errorf("%d tasks ran, sorted: %v", len(order), slices.IsSorted(order))
	}
}

func TestBriefWorkOnAnIdleStreamIsInlineAndFree(t *testing.T) {
	d := open(t)
	s, e, m := must(d.NewStream()), must(d.NewEvent(false)), allocate(t, d, 64)
	runs := 0
	task := func() { runs++ }
	allocations := testing.AllocsPerRun(10, func() {
		check(s.(driver.HostStream).Run(task, true))
		check(s.Zero(driver.Range{Memory: m, Size: 8}))
		check(s.Upload(driver.Range{Memory: m, Size: 8}, m, 8))
		check(s.Record(e))
	})
	if allocations != 0 || runs != 11 || !must(e.Done()) {
		t.Errorf("%v allocations, and %d of 11 tasks run", allocations, runs)
	}
}

func TestCopies(t *testing.T) {
	d := open(t)
	s := must(d.NewStream())
	for _, size := range []int{10, briefBytes + 1, 3<<20 + 5} {
		in, a, b, out := allocate(t, d, size+1), allocate(t, d, size+2), allocate(t, d, size+3), allocate(t, d, size+4)
		for i := range in.Bytes() {
			in.Bytes()[i] = byte(i%251 + 1)
		}
		release := hold(s)
		check(s.Upload(driver.Range{Memory: a, Offset: 2, Size: size}, in, 1))
		check(s.Copy(driver.Range{Memory: b, Offset: 3, Size: size}, driver.Range{Memory: a, Offset: 2, Size: size}))
		check(s.Zero(driver.Range{Memory: b, Offset: 4, Size: size - 7}))
		check(s.Download(out, 4, driver.Range{Memory: b, Offset: 3, Size: size}))
		in.Bytes()[1] = 255 // seen only by a copy that waits its turn
		release()
		check(record(d, s).Wait())
		want := slices.Clone(in.Bytes()[1:])
		clear(want[1 : size-6])
		if !bytes.Equal(out.Bytes()[4:], want) {
			t.Errorf("%d bytes came back wrong", size)
		}
	}
}

func TestEventsOrderStreams(t *testing.T) {
	d := open(t)
	first, second := must(d.NewStream()), must(d.NewStream())
	releaseFirst, releaseSecond := hold(first), hold(second)
	e := record(d, first)
	check(second.Await(e))
	after := record(d, second)
	releaseSecond()
	time.Sleep(5 * time.Millisecond)
	if must(e.Done()) || must(after.Done()) {
		t.Fatal("an event is done before the work that it follows")
	}

	// A queued Await keeps to the recording that it was given.
	releaseSecond = hold(second)
	check(second.Await(e))
	releaseFirst()
	check(e.Wait())
	defer hold(first)()
	check(first.Record(e))
	releaseSecond()
	check(record(d, second).Wait())
}

func TestEventsTimeWork(t *testing.T) {
	const pause = 5 * time.Millisecond
	d := open(t)
	s, start, end := must(d.NewStream()), must(d.NewEvent(true)), must(d.NewEvent(true))
	began := time.Now()
	check(s.Record(start))
	check(s.(driver.HostStream).Run(func() { time.Sleep(pause) }, false))
	check(s.Record(end))
	check(end.Wait())
	if got := must(end.Since(start)); got < pause || got > time.Since(began) {
		t.Errorf("measured %v for a pause of %v", got, pause)
	}
	if _, err := end.Since(record(d, s)); !errors.Is(err, driver.ErrInvalidArgument) {
		t.Errorf("an untimed event gave %v", err)
	}
}

func TestLaunchRunsEveryGroupOnItsOwnArguments(t *testing.T) {
	d := open(t)
	s, m := must(d.NewStream()), allocate(t, d, 3*5*7+1)
	clear(m.Bytes())
	k := must(d.Load(&driver.Program{Host: func(_ [3]int, buffers [][]byte, args []byte, first, last int) error {
		if addressOf(args)%8 != 0 || len(args) != 24 || len(buffers[1]) != 0 {
			return errors.New("bad arguments")
		}
		for group := first; group < last; group++ {
			buffers[0][group] += args[23]
		}
		return nil
	}}))
	l := &driver.Launch{
		Groups:  [3]int{3, 5, 7},
		Buffers: []driver.Range{{Memory: m, Offset: 1, Size: 3 * 5 * 7}, {}},
		Args:    bytes.Repeat([]byte{4}, 24),
	}
	release := hold(s)
	check(s.Launch(k, l))
	clear(l.Args)
	clear(l.Buffers)
	release()
	check(record(d, s).Wait())
	if got := m.Bytes(); got[0] != 0 || bytes.Count(got, []byte{4}) != 3*5*7 {
		t.Errorf("got %v", got)
	}
	if _, err := d.Load(&driver.Program{Name: "tuned"}); !errors.Is(err, driver.ErrNotSupported) {
		t.Errorf("a program without Go gave %v", err)
	}
}

func TestAFailureReachesOnlyTheNextEvent(t *testing.T) {
	d := open(t)
	for cause, host := range map[string]func([3]int, [][]byte, []byte, int, int) error{
		"refused": func([3]int, [][]byte, []byte, int, int) error { return errors.New("refused") },
		"out of range": func(_ [3]int, buffers [][]byte, _ []byte, first, _ int) error {
			return errors.New(string(buffers[first]))
		},
	} {
		s, other := must(d.NewStream()), must(d.NewStream())
		before := record(d, s)
		check(s.Launch(must(d.Load(&driver.Program{Name: "broken", Host: host})), &driver.Launch{Groups: [3]int{100, 1, 1}}))
		next, later := record(d, s), record(d, s)
		check(other.Await(next))
		err := next.Wait()
		if !errors.Is(err, driver.ErrKernelFailed) || !strings.Contains(err.Error(), "broken") || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want a failure that names the kernel and %q", err, cause)
		}
		if done, again := next.Done(); !done || !errors.Is(again, err) {
			t.Errorf("Done gave %v and %v", done, again)
		}
		if err := errors.Join(before.Wait(), later.Wait(), record(d, other).Wait()); err != nil {
			t.Errorf("another event reported %v", err)
		}
	}
}
