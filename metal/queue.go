package metal

import (
	"fmt"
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
	lost   atomic.Pointer[error]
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
	done     atomic.Bool
	endTime  float64 // in seconds, once done
}

// lose retires the device after work has failed or been dropped. Metal itself would go on,
// but the kernels behind that work read garbage for their indices, and may write anywhere.
func (q *queue) lose(err error) { q.lost.CompareAndSwap(nil, &err) }

func (q *queue) lostError() error {
	if err := q.lost.Load(); err != nil {
		return *err
	}
	return nil
}

// commit is called inside a pool.
func (q *queue) commit(m *dl.Messenger, buffer object) *batch {
	q.mu.Lock()
	defer q.mu.Unlock()
	m.Send(buffer, q.sel.Retain)
	m.Send(buffer, q.sel.Commit)
	q.committed++
	b := &batch{buffer: buffer, position: q.committed}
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
			q.lose(q.explain(q.Send(b.buffer, q.sel.Error)))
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

// explain turns a command buffer's NSError into ours.
func (q *queue) explain(cause object) error {
	switch q.Send(cause, q.sel.Code) {
	case errorOutOfMemory, errorAccessRevoked, errorNotPermitted, errorDeviceRemoved:
		return q.failure(driver.ErrDeviceLost, cause)
	}
	return fmt.Errorf("%w: %w", driver.ErrDeviceLost, q.failure(driver.ErrKernelFailed, cause))
}

func (q *queue) close() {
	if n := len(q.running); n > 0 {
		q.reached(q.running[n-1], true)
	}
	q.release(q.handle)
}
