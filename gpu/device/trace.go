package device

import (
	"errors"
	"slices"
	"time"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// maxTraceEntries bounds a trace that is left running.
const maxTraceEntries = 1 << 20

// HostTrack is the Stream of a [TraceEntry] that ran at once on the CPU.
const HostTrack = -1

// TraceEntry is one kernel, copy or call, timed by the device that ran it.
type TraceEntry struct {
	Op   string // such as "MatMul"
	Name string // the kernel, or the kind of copy
	// Stream numbers the device's streams from 0, the default one.
	Stream int
	// Start counts from the start of the trace.
	Start, Duration time.Duration
}

// Trace is a profile of all of a device's work. While one runs, each launch costs two events more.
type Trace struct {
	device  *Device
	origin  driver.Event // nil once the trace has ended
	started time.Time
	entries []TraceEntry
	dropped int
}

// timing is a traced piece of work that has not retired.
type timing struct {
	trace      *Trace
	op, name   string
	start, end driver.Event
}

// StartTrace waits for the stream's work, and starts a trace. A device has one at a time.
func (q Queue) StartTrace() (*Trace, error) {
	q = q.within("StartTrace")
	origin, err := q.RecordEvent()
	if err != nil {
		return nil, err
	}
	t := &Trace{device: q.Device()}
	err = q.locked(func(d *Device) error {
		m := origin.marker
		if err := q.wait(m.batch); err != nil || m.batch.sealErr != nil {
			return errors.Join(err, m.batch.sealErr)
		}
		if d.trace != nil {
			return errs.BadArgument("a trace is already running")
		}
		// The trace takes the driver's event over.
		delete(d.markers, m)
		m.closed, t.origin, t.started, d.trace = true, m.driver, time.Now(), t
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, origin.Close())
	}
	return t, nil
}

// around runs work between two timed events, unless t is nil or the work has no name.
func (t *Trace) around(b *batch, op, name string, work func(b *batch) error) error {
	if t == nil || name == "" {
		return work(b)
	}
	timed := timing{trace: t, op: op, name: name}
	var err error
	if timed.start, err = b.stream.stamp(); err != nil {
		return err
	}
	if err = work(b); err == nil {
		timed.end, err = b.stream.stamp()
	}
	b.timings = append(b.timings, timed)
	return err
}

func (s *Stream) stamp() (driver.Event, error) {
	event, err := s.device.driver.NewEvent(true)
	if err != nil {
		return nil, err
	}
	if err := s.driver.Record(event); err != nil {
		return nil, errors.Join(err, event.Close())
	}
	return event, nil
}

// settleTimings reads and frees the events of a finished batch. A driver reports a
// fault at the first event after it, which may be one of these.
func (b *batch) settleTimings() (fault error) {
	for _, timed := range b.timings {
		events := []driver.Event{timed.start, timed.end}
		if timed.end == nil {
			events = events[:1]
		}
		for _, event := range events {
			if err := event.Wait(); fault == nil {
				fault = err
			}
		}
		if timed.end != nil && timed.trace.origin != nil && fault == nil {
			timed.trace.addTimed(timed, b.stream.number)
		}
		for _, event := range events {
			b.stream.device.logIfFailed("releasing a trace's event", event.Close())
		}
	}
	b.timings = nil
	return fault
}

func (t *Trace) addTimed(timed timing, stream int) {
	start, startErr := timed.start.Since(t.origin)
	duration, durationErr := timed.end.Since(timed.start)
	if startErr != nil || durationErr != nil {
		t.dropped++
		return
	}
	t.add(TraceEntry{timed.op, timed.name, stream, start, duration})
}

func (t *Trace) addHostCall(op string, start time.Time) {
	duration := time.Since(start)
	t.device.mu.Lock()
	defer t.device.mu.Unlock()
	if t.origin != nil {
		t.add(TraceEntry{op, op, HostTrack, start.Sub(t.started), duration})
	}
}

func (t *Trace) add(entry TraceEntry) {
	if len(t.entries) < maxTraceEntries {
		t.entries = append(t.entries, entry)
	} else {
		t.dropped++
	}
}

// Stop waits for the work queued on every stream, and ends the trace. Stopping twice does nothing.
func (t *Trace) Stop() error {
	if t == nil || t.device == nil {
		return nil
	}
	d := t.device
	d.mu.Lock()
	defer d.unlock()
	if d.trace != t {
		return nil
	}
	d.drainStreams()
	if d.trace != t || d.closed {
		return nil
	}
	return d.Queue().For("Stop").Fail(t.release())
}

func (t *Trace) release() error {
	if t == nil {
		return nil
	}
	origin := t.origin
	t.origin, t.device.trace = nil, nil
	return origin.Close()
}

// Entries returns what has finished so far, and how many entries were left out.
func (t *Trace) Entries() (entries []TraceEntry, dropped int) {
	if t == nil || t.device == nil {
		return nil, 0
	}
	t.device.mu.Lock()
	defer t.device.mu.Unlock()
	return slices.Clone(t.entries), t.dropped
}
