package metal

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"sync"
	"time"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
)

// A command buffer costs as much as dozens of commands, so small commands wait
// for company. Large ones do not, which also keeps a buffer short of the system's watchdog.
const (
	maxBatchCommands = 64
	// maxBatchWork counts threads launched, and bytes moved by bytesPerWork.
	maxBatchWork = 4 << 20
	bytesPerWork = 4
	// maxBatchDelay is how long a command waits if nothing else submits its batch.
	maxBatchDelay = 500 * time.Microsecond
)

type stream struct {
	device *device

	mu        sync.Mutex // shared with the timer
	timer     *time.Timer
	timerSet  bool
	messenger *dl.Messenger
	list      commandList
	work      int
	last      *batch // the newest that the stream has submitted or awaited, or nil
}

func (d *device) NewStream() (driver.Stream, error) {
	s := &stream{device: d, messenger: d.NewMessenger()}
	s.timer = time.AfterFunc(time.Hour, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.submit()
	})
	s.timer.Stop()
	return s, nil
}

func (s *stream) Launch(loaded driver.Kernel, l *driver.Launch) error {
	k := loaded.(*kernel)
	if k.foreign != nil {
		if err := k.foreign.check(l); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if k.foreign != nil {
		s.bindForeign(k.foreign.params, l)
	} else {
		s.bindEmbedded(l)
	}
	s.list.dispatch(k, l.Groups)
	threads := 1
	for axis, groups := range l.Groups {
		threads = min(threads*groups*k.groupSize[axis], maxBatchWork)
	}
	return s.added(threads)
}

// bindEmbedded passes offsets as data, since Metal binds a buffer only at some.
func (s *stream) bindEmbedded(l *driver.Launch) {
	list := &s.list
	start := len(list.bytes)
	for _, r := range l.Buffers {
		p := s.device.locate(r.Memory, r.Offset)
		list.bindBuffer(place{buffer: p.buffer})
		list.bytes = binary.LittleEndian.AppendUint64(list.bytes, uint64(p.offset))
	}
	list.bytes = append(list.bytes, l.Args...)
	list.bindBytes(start)
}

func (s *stream) bindForeign(params []driver.Param, l *driver.Launch) {
	list, buffers := &s.list, l.Buffers
	for _, p := range params {
		if p.IsBuffer() {
			list.bindBuffer(s.device.locate(buffers[0].Memory, buffers[0].Offset))
			buffers = buffers[1:]
		} else {
			list.bytes = append(list.bytes, l.Args[p.Offset:][:p.Size]...)
			list.bindBytes(len(list.bytes) - p.Size)
		}
	}
}

// added sees to it that the commands so far get submitted.
func (s *stream) added(work int) error {
	if s.work += work; len(s.list.commands) >= maxBatchCommands || s.work >= maxBatchWork {
		s.submit()
	} else if !s.timerSet {
		s.timerSet = true
		s.timer.Reset(maxBatchDelay)
	}
	return s.device.queue.lostError()
}

// submit commits the waiting commands, if there are any.
func (s *stream) submit() {
	if len(s.list.commands) == 0 {
		return
	}
	d, q := s.device, &s.device.queue
	if q.lostError() == nil {
		d.Pooled(func() {
			e := encoder{Messenger: s.messenger, sel: &d.sel, buffer: s.messenger.Send(q.handle, d.sel.CommandBuffer)}
			if e.buffer != 0 && e.encode(&s.list) {
				s.last = q.commit(s.messenger, e.buffer)
			} else {
				q.lose(fmt.Errorf("%w: Metal gave no command buffer or no encoder", driver.ErrDeviceLost))
			}
		})
	}
	s.list.reset()
	s.timer.Stop()
	s.work, s.timerSet = 0, false
}

func (s *stream) Record(marker driver.Event) error {
	e := marker.(*event)
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.timed && len(s.list.commands) == 0 { // only a command buffer with work in it has a time
		s.list.blit(place{buffer: s.device.scratch}, place{}, blitAlignment)
	}
	s.submit()
	e.batch.Store(s.last)
	return s.device.queue.lostError()
}

// Await needs no command: the event's work is in the queue already, and Metal
// holds back whatever touches the same buffers.
func (s *stream) Await(marker driver.Event) error {
	awaited := marker.(*event).batch.Load()
	s.mu.Lock()
	defer s.mu.Unlock()
	if awaited != nil && cmp.Or(s.last, awaited).position <= awaited.position {
		s.last = awaited
	}
	return s.device.queue.lostError()
}

func (s *stream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timer.Stop()
	s.list.reset() // only that of a lost device has commands left
	return nil
}
