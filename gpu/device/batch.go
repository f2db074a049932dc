package device

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/puregpu/puregpu/driver"
)

// outcome is whether some work, once done, failed.
type outcome struct {
	batch    *batch // whose retirement settles it
	done     bool
	err      error
	reported bool
	mark     uint64 // see firstSight
}

// batch is a run of work on one stream that ends in one driver event. Tracking
// batches, not operations, keeps events off the path of a launch.
type batch struct {
	outcome
	stream   *Stream
	position uint64 // on its stream
	size     int
	cost     float32  // of the work in it that has one
	ops      []string // the distinct operations in it

	event     driver.Event // nil until sealed, or if sealing failed
	sealErr   error
	marker    *marker // owns event, if a caller recorded it
	awaitedBy []*Stream
	claimed   bool // a goroutine is in the driver's wait
	watched   bool // a goroutine will see it retire

	timings []timing
	chunks  []*stagingChunk
	faults  *faultPage
	checks  []*check
	hostErr atomic.Pointer[error] // from a host task, which runs without the lock
}

func (s *Stream) openBatch() *batch {
	if s.open == nil {
		s.batches++
		s.open = &batch{stream: s, position: s.batches}
		s.open.batch = s.open
	}
	return s.open
}

func (b *batch) note(op string) {
	b.size++
	if !slices.Contains(b.ops, op) {
		b.ops = append(b.ops, op)
	}
}

func (s *Stream) sealIfOpen(b *batch) {
	if b == s.open {
		s.seal()
	}
}

func (s *Stream) seal() {
	if s.sealWithoutPoll(); len(s.pending) > 1 {
		s.poll()
	}
}

// sealWithoutPoll ends the open batch. A failure to do so becomes the batch's outcome.
func (s *Stream) sealWithoutPoll() {
	d, b := s.device, s.open
	s.open, s.pending = nil, append(s.pending, b)
	if b.faults != nil {
		b.sealErr = b.faults.collect(s.driver)
	}
	// Without an event nothing would say when the batch's memory is free, so a failure gets a second try.
	for range 2 {
		err := s.record(b)
		if err == nil {
			break
		}
		b.sealErr = d.observe(err)
	}
	if b.event == nil && d.lost == nil {
		d.lost = fmt.Errorf("%w: no event can be recorded: %w", driver.ErrDeviceLost, b.sealErr)
	}
}

func (s *Stream) record(b *batch) (err error) {
	d := s.device
	var event driver.Event
	if b.marker != nil {
		event = b.marker.driver
	} else if event = pop(&d.spareEvents); event == nil {
		if event, err = d.driver.NewEvent(false); err != nil {
			return err
		}
	}
	if err = s.driver.Record(event); err == nil {
		b.event = event
	} else if b.marker == nil {
		d.spareEvents = append(d.spareEvents, event)
	}
	return err
}

func pop[T any](stack *[]T) (top T) {
	if last := len(*stack) - 1; last >= 0 {
		var none T
		top, (*stack)[last], *stack = (*stack)[last], none, (*stack)[:last]
	}
	return top
}

// poll retires the batches that are done, without blocking.
func (s *Stream) poll() {
	for len(s.pending) > 0 && !s.pending[0].claimed && s.pending[0].event != nil {
		done, err := s.pending[0].event.Done()
		if !done && err == nil {
			return
		}
		if waitErr := s.pending[0].event.Wait(); err == nil { // returns at once, and makes downloads visible
			err = waitErr
		}
		s.retire(err)
	}
}

// finish lets go of the lock until the sealed batch target has retired.
func (s *Stream) finish(target *batch) {
	for !target.done {
		oldest := s.pending[0]
		if oldest.claimed {
			s.device.changed.Wait()
			continue
		}
		oldest.claimed = true
		var err error
		if oldest.event != nil {
			s.device.letGo(func() { err = oldest.event.Wait() })
		}
		s.retire(err)
	}
}

// retire settles the oldest batch, whose event gave err.
func (s *Stream) retire(err error) {
	d, b := s.device, s.pending[0]
	s.pending = slices.Delete(s.pending, 0, 1)
	err = cmp.Or(err, b.sealErr, b.settleTimings())
	if hostErr := b.hostErr.Load(); hostErr != nil {
		err = *hostErr
	} else if err != nil {
		err = s.queue(b.describe()).Fail(err)
	}
	if d.observe(err) != nil && b.err == nil {
		s.failFrom(b, err)
	}
	b.done = true
	b.settleChecks()
	for _, chunk := range b.chunks {
		d.dropChunk(chunk)
	}
	if b.marker != nil {
		d.logIfFailed("releasing an event", b.marker.releaseIfUnused())
	} else if b.event != nil {
		d.spareEvents = append(d.spareEvents, b.event)
	}
	b.event, b.marker, b.chunks, b.awaitedBy = nil, nil, nil, nil
	d.changed.Broadcast()
}

// failFrom fails a batch, and those queued behind it, which may have used its results.
func (s *Stream) failFrom(b *batch, err error) {
	b.err = err
	s.addFailure(&b.outcome)
	if s.open != nil {
		s.sealWithoutPoll()
	}
	for _, later := range s.pending {
		if later.err == nil {
			later.err = err
			s.addFailure(&later.outcome)
		}
	}
}

func (b *batch) describe() string {
	if len(b.ops) == 0 {
		return "Sync"
	}
	return strings.Join(b.ops, " or ")
}
