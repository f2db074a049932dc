package cpu

import (
	"sync"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/parallel"
)

// briefBytes is the most that is copied or cleared on the caller's goroutine:
// a few microseconds, which is what handing the work over would cost.
const briefBytes = 64 << 10

// stream runs tasks in order, on a goroutine that lives only while there are some.
type stream struct {
	mu      sync.Mutex
	queue   []func()
	serving bool

	// fault is the first kernel failure since the last event. Only tasks touch it.
	fault error
}

// idle reports whether all work has finished. That stays true until the caller
// adds some, because calls to a stream's methods never overlap.
func (s *stream) idle() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.serving
}

func (s *stream) enqueue(task func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue = append(s.queue, task)
	if !s.serving {
		s.serving = true
		go s.serve()
	}
}

func (s *stream) serve() {
	for batch := s.exchange(nil); len(batch) > 0; batch = s.exchange(batch[:0]) {
		for i, task := range batch {
			batch[i] = nil // lets go of what the task holds
			task()
		}
	}
}

// exchange takes the queued tasks, and leaves spare to hold the next ones.
func (s *stream) exchange(spare []func()) []func() {
	s.mu.Lock()
	defer s.mu.Unlock()
	batch := s.queue
	s.queue, s.serving = spare, len(batch) > 0
	return batch
}

func (s *stream) Run(task func(), brief bool) error {
	if brief && s.idle() {
		task()
	} else {
		s.enqueue(task)
	}
	return nil
}

func (s *stream) Upload(dst driver.Range, src driver.HostMemory, srcOffset int) error {
	s.transfer(bytesOf(dst), src.Bytes()[srcOffset:][:dst.Size])
	return nil
}

func (s *stream) Download(dst driver.HostMemory, dstOffset int, src driver.Range) error {
	s.transfer(dst.Bytes()[dstOffset:][:src.Size], bytesOf(src))
	return nil
}

func (s *stream) Copy(dst, src driver.Range) error {
	s.transfer(bytesOf(dst), bytesOf(src))
	return nil
}

func (s *stream) transfer(dst, src []byte) {
	if len(dst) <= briefBytes && s.idle() {
		copy(dst, src)
	} else {
		s.enqueue(func() { parallel.Copy(dst, src) })
	}
}

func (s *stream) Zero(dst driver.Range) error {
	if bytes := bytesOf(dst); len(bytes) <= briefBytes && s.idle() {
		clear(bytes)
	} else {
		s.enqueue(func() { parallel.Clear(bytes) })
	}
	return nil
}

func (*stream) Close() error { return nil }
