package metal

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
)

// maxCommandBuffers is how many may be unfinished before the next submission blocks.
const maxCommandBuffers = 1024

// queue is a device's one MTLCommandQueue. With several, streams would wait for
// each other on the GPU, where a wait counts against the watchdog.
//
// Metal starts command buffers in order, but may finish them in any. A batch is
// therefore done only once each one before it has been seen to finish too.
type queue struct {
	*api
	handle object
	lost   verdict
	// timedEvents counts those that are open. Without any, no batch is asked for its time.
	timedEvents atomic.Int64

	mu        sync.Mutex
	running   []*batch // oldest first
	committed uint64
	endTime   float64 // the latest so far
}

// batch is a committed command buffer.
type batch struct {
	buffer   object // retained until done
	position uint64
	verdict  *verdict
	done     atomic.Bool
	endTime  float64 // in seconds, once done
}

// verdict holds the first failure of some work.
type verdict struct{ first atomic.Pointer[error] }

func (v *verdict) fail(err error) { v.first.CompareAndSwap(nil, &err) }

func (v *verdict) err() error {
	if v == nil || v.first.Load() == nil {
		return nil
	}
	return *v.first.Load()
}

func (q *queue) lostError() error { return q.lost.err() }

// commit is called inside a pool.
func (q *queue) commit(m *dl.Messenger, buffer object, v *verdict) *batch {
	q.mu.Lock()
	defer q.mu.Unlock()
	m.Send(buffer, q.sel.Retain)
	m.Send(buffer, q.sel.Commit)
	q.committed++
	b := &batch{buffer: buffer, position: q.committed, verdict: v}
	q.running = append(q.running, b)
	return b
}

// reached reports whether b, which may be nil, is done. It waits for that if it may block.
func (q *queue) reached(b *batch, block bool) bool {
	if b == nil || b.done.Load() {
		return true
	}
	q.Pooled(func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		for q.retire(); block && !b.done.Load(); q.retire() {
			oldest := q.Send(q.running[0].buffer, q.sel.Retain) // another goroutine may retire it
			q.mu.Unlock()
			q.Send(oldest, q.sel.Wait)
			q.Send(oldest, q.sel.Release)
			q.mu.Lock()
		}
	})
	return b.done.Load()
}

// retire settles the batches up to the first that is unfinished.
func (q *queue) retire() {
	finished := 0
	for _, b := range q.running {
		status := q.Send(b.buffer, q.sel.Status)
		if status < statusCompleted {
			break
		}
		if status == statusError {
			b.verdict.fail(q.explain(q.Send(b.buffer, q.sel.Error)))
		}
		if q.timedEvents.Load() > 0 {
			q.endTime = max(q.endTime, q.Float(b.buffer, q.sel.EndTime))
		}
		q.Send(b.buffer, q.sel.Release)
		b.endTime = q.endTime
		b.done.Store(true)
		finished++
	}
	q.running = slices.Delete(q.running, 0, finished)
}

// explain turns a command buffer's NSError into ours. Metal recovers from a fault or a timeout.
func (q *queue) explain(cause object) error {
	switch q.Send(cause, q.sel.Code) {
	case errorOutOfMemory:
		return q.failure(driver.ErrOutOfMemory, cause)
	case errorAccessRevoked, errorNotPermitted, errorDeviceRemoved:
		q.lost.fail(q.failure(driver.ErrDeviceLost, cause))
		return q.lostError()
	}
	return q.failure(driver.ErrKernelFailed, cause)
}

func (q *queue) close() {
	if n := len(q.running); n > 0 {
		q.reached(q.running[n-1], true)
	}
	q.release(q.handle)
}
