package device

import (
	"fmt"
	"slices"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// These bound the work queued on a stream: past them, queueing waits. They stay
// well below the depth at which a driver would block, with the device's lock held.
const (
	maxBatchSize      = 64
	maxPendingBatches = 8
)

// maxUnreported bounds the failures that a stream keeps for its next waits.
const maxUnreported = 64

// Stream is an ordered sequence of work. Streams run side by side. One that
// is never closed lasts as long as its session.
type Stream struct {
	device *Device
	driver driver.Stream
	number int // names it in a trace
	closed bool

	batches  uint64
	open     *batch   // takes new work
	pending  []*batch // sealed, oldest first
	failures []*outcome

	chunk      *stagingChunk // being filled
	chunksHeld int

	launch driver.Launch // reused
	args   [driver.MaxArgsSize / 8]uint64
}

// NewStream returns a new stream of the queue's device.
func (q Queue) NewStream() (*Stream, error) {
	if err := q.within("NewStream").Err(); err != nil {
		return nil, err
	}
	s, err := q.Device().addStream(q.Device().driver.NewStream)
	return s, q.within("NewStream").Fail(err)
}

// WrapStream returns a stream that queues on another library's, such as a
// cudaStream_t. Its owner keeps it alive until this one is closed.
func (q Queue) WrapStream(handle uintptr) (*Stream, error) {
	q = q.within("WrapStream")
	if err := q.Err(); err != nil {
		return nil, err
	}
	wrapper, ok := q.Device().driver.(driver.StreamWrapper)
	if !ok {
		return nil, q.Fail(errs.Unsupported("the backend has no native streams"))
	}
	s, err := q.Device().addStream(func() (driver.Stream, error) { return wrapper.WrapStream(handle) })
	return s, q.Fail(err)
}

func (d *Device) addStream(create func() (driver.Stream, error)) (*Stream, error) {
	d.mu.Lock()
	defer d.unlock()
	s := &Stream{device: d}
	err := d.unlocked(func() (err error) {
		s.driver, err = create()
		return err
	})
	if err != nil {
		return nil, err
	}
	d.streams[s], s.number = struct{}{}, d.streamCount
	d.streamCount++
	return s, nil
}

func (s *Stream) queue(op string) Queue { return Queue{}.WithStream(s).For(op) }

// Handle returns the backend's own stream, such as a CUstream.
func (s *Stream) Handle() (handle uintptr, err error) {
	err = s.queue("Handle").locked(func(*Device) error {
		native, ok := s.driver.(driver.NativeStream)
		if !ok {
			return errs.Unsupported("the backend has no native streams")
		}
		handle = native.Handle()
		return nil
	})
	return handle, err
}

// Sync waits for the stream's work, as [Queue.Sync] does.
func (s *Stream) Sync() error { return s.queue("Sync").Sync() }

// Close waits for the stream's work and returns any failure in it that has not
// been reported. What the stream computed stays usable. Closing twice does nothing.
func (s *Stream) Close() error {
	if s == nil || s.device == nil {
		return nil
	}
	d := s.device
	d.mu.Lock()
	defer d.unlock()
	if s.closed || d.closed {
		return nil
	}
	s.closed = true
	if s.drain(); d.closed {
		return nil
	}
	if err := s.release(); err != nil && d.lost == nil {
		return s.queue("Close").Fail(err)
	}
	return s.queue("Close").Fail(s.takeFailure(s.batches))
}

func (s *Stream) release() error {
	delete(s.device.streams, s)
	return s.driver.Close()
}

var errStreamClosed = fmt.Errorf("the stream is %w", driver.ErrSessionClosed)

func (s *Stream) usable() error {
	if err := s.device.usable(); err != nil || !s.closed {
		return err
	}
	return errStreamClosed
}

// last returns the newest batch that has not retired, or nil.
func (s *Stream) last() *batch {
	if s.open != nil || len(s.pending) == 0 {
		return s.open
	}
	return s.pending[len(s.pending)-1]
}

func (s *Stream) drain() {
	if b := s.last(); b != nil {
		s.sealIfOpen(b)
		s.finish(b)
	}
}

// await holds back the stream's later work until b, which may be nil, is done.
func (s *Stream) await(b *batch) error {
	if b == nil || b.done || b.stream == s || slices.Contains(b.awaitedBy, s) {
		return nil
	}
	b.stream.sealIfOpen(b)
	if b.done {
		return nil
	}
	if b.event == nil {
		return b.sealErr
	}
	if err := s.device.observe(s.driver.Await(b.event)); err != nil {
		return err
	}
	b.awaitedBy = append(b.awaitedBy, s)
	s.openBatch() // so that the next Sync covers the wait
	return nil
}

func (s *Stream) addFailure(o *outcome) {
	s.failures = slices.DeleteFunc(s.failures, func(o *outcome) bool { return o.reported })
	if len(s.failures) < maxUnreported {
		s.failures = append(s.failures, o)
	}
}

// takeFailure returns the first unreported failure in the batches up to a
// position. It stands for the others among them too.
func (s *Stream) takeFailure(position uint64) (first error) {
	s.failures = slices.DeleteFunc(s.failures, func(o *outcome) bool {
		if o.batch.position > position {
			return false
		}
		if !o.reported && first == nil {
			first = o.err
		}
		o.reported = true
		return true
	})
	return first
}
