package vulkan

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/puregpu/puregpu/driver"
)

// A submission costs the host as much as dozens of commands, so small commands
// wait for company, and large ones do not.
const (
	maxBatchCommands = 128
	// maxBatchWork counts threads launched and bytes moved to or from the host.
	maxBatchWork = 4 << 20
	// deviceBytesPerWork is roughly how much faster a copy within the device is.
	deviceBytesPerWork = 16
	// maxBatchDelay is how long a command waits if nothing else submits its batch.
	maxBatchDelay = 500 * time.Microsecond

	maxSpareBatches = 32
)

type stream struct {
	device *device
	queue  *queue

	mu       sync.Mutex // shared with the timer, and with events that collect a verdict
	timer    *time.Timer
	open     *batch   // being recorded, or nil
	running  []*batch // oldest first
	spare    []*batch
	last     uint64      // the queue's value that stands for all submitted work
	waits    queueValues // what the next submission must wait for on other queues
	verdict  *verdict    // for the next event; nil if nothing is being watched
	accesses []access    // of the command being added

	recording *graph // takes the batches in place of the queue, if it is set
}

// verdict is what the loop watches between two events found. It is guarded by stream.mu.
type verdict struct {
	err      error
	replayed []*batch // of graphs, which the stream does not retire
}

func (d *device) NewStream() (driver.Stream, error) {
	s := &stream{device: d, queue: d.joinQueue()}
	s.timer = time.AfterFunc(time.Hour, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		_ = s.submit() // a failure loses the device, which every later call reports
	})
	s.timer.Stop()
	return s, nil
}

func (s *stream) Upload(dst driver.Range, src driver.HostMemory, srcOffset int) error {
	return s.copy(locate(dst.Memory, dst.Offset, dst.Size), locate(src, srcOffset, dst.Size), dst.Size)
}

func (s *stream) Download(dst driver.HostMemory, dstOffset int, src driver.Range) error {
	return s.copy(locate(dst, dstOffset, src.Size), locate(src.Memory, src.Offset, src.Size), src.Size)
}

func (s *stream) Copy(dst, src driver.Range) error {
	return s.copy(locate(dst.Memory, dst.Offset, dst.Size), locate(src.Memory, src.Offset, src.Size), dst.Size/deviceBytesPerWork)
}

func (s *stream) copy(dst, src region, work int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.begin(); err != nil {
		return err
	}
	s.use(src, false)
	s.use(dst, true)
	s.order()
	s.open.copy(dst, src)
	return s.added(work)
}

func (s *stream) Zero(dst driver.Range) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.begin(); err != nil {
		return err
	}
	target := locate(dst.Memory, dst.Offset, dst.Size)
	s.use(target, true)
	s.order()
	s.open.zero(target)
	return s.added(dst.Size / deviceBytesPerWork)
}

func (s *stream) Launch(loaded driver.Kernel, l *driver.Launch) error {
	k := loaded.(*kernel)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.begin(); err != nil {
		return err
	}
	b := s.open
	if k.foreign != nil {
		if err := b.bindForeign(k.foreign, l); err != nil {
			return fmt.Errorf("launching %s: %w", k.name, err)
		}
	}
	for i, r := range l.Buffers {
		if r.Size > 0 {
			s.use(locate(r.Memory, r.Offset, r.Size), i >= len(k.writes) || k.writes[i])
		}
	}
	s.order()
	if k.foreign != nil {
		b.dispatch(k, l.Groups)
	} else {
		b.launch(k, l)
	}
	if len(b.watches) > 0 {
		if s.verdict == nil {
			s.verdict = new(verdict)
		}
		b.verdict = s.verdict
	}
	threads := k.groupThreads
	for _, groups := range l.Groups {
		threads = min(threads*groups, maxBatchWork)
	}
	return s.added(threads)
}

func (s *stream) Record(marker driver.Event) error {
	e := marker.(*event)
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.queryPool != 0 || s.waits != (queueValues{}) {
		if err := s.begin(); err != nil {
			return err
		}
	}
	if e.queryPool != 0 {
		s.open.timestamp(e.queryPool)
	}
	if err := s.submit(); err != nil {
		return err
	}
	e.set(point{stream: s, value: s.last, verdict: s.verdict})
	s.verdict = nil
	return nil
}

func (s *stream) Await(marker driver.Event) error {
	p := marker.(*event).get()
	other := p.stream.queue
	s.mu.Lock()
	defer s.mu.Unlock()
	if other == s.queue {
		// The work is in the queue already, and so before the barrier that starts each batch.
		s.last = max(s.last, p.value)
		return s.device.lostError()
	}
	if other.completed.Load() >= p.value {
		return s.device.lostError()
	}
	err := s.submit() // earlier work need not wait
	s.waits[other.index] = max(s.waits[other.index], p.value)
	return err
}

func (s *stream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	// An idle stream has nothing to wait for, and that of a lost device must still close.
	_ = s.submit()
	if n := len(s.running); n > 0 {
		_ = s.queue.wait(s.running[n-1].value)
	}
	s.retire()
	for _, b := range slices.Concat(s.running, s.spare) {
		b.destroy()
	}
	s.running, s.spare = nil, nil
	s.queue.leave()
	return nil
}

// use notes an access by the command being added.
func (s *stream) use(r region, writes bool) {
	s.accesses = append(s.accesses, access{r.span(), writes})
	if writes && r.block.bytes != nil {
		s.open.hostReads = true
	}
}

// order puts a barrier before the command being added, if its accesses need one.
func (s *stream) order() {
	if s.open.hazards.admit(s.accesses) {
		s.open.barrier(deviceStages, deviceAccess)
	}
	s.accesses = s.accesses[:0]
}

// added counts a command, and sees to it that the command gets submitted.
func (s *stream) added(work int) error {
	b := s.open
	b.count++
	if s.recording != nil {
		return s.recording.added(s)
	}
	b.work += work
	if b.count == maxBatchCommands || b.work >= maxBatchWork || !b.hasRoomForLaunch() {
		return s.submit()
	}
	if b.count == 1 {
		s.timer.Reset(maxBatchDelay)
	}
	return nil
}

// begin makes sure that a batch is open.
func (s *stream) begin() error {
	if err := s.device.lostError(); err != nil || s.open != nil {
		return err
	}
	b, err := s.idleBatch()
	if err != nil {
		return err
	}
	if s.recording != nil {
		b.beginInfo.flags = vkCommandBufferUsageSimultaneousUseBit
	}
	if err := b.begin(); err != nil {
		b.destroy()
		return err
	}
	s.open = b
	return nil
}

func (s *stream) idleBatch() (*batch, error) {
	if len(s.spare) == 0 && len(s.running) > 0 {
		if _, err := s.queue.reached(s.running[0].value); err != nil {
			return nil, err
		}
		s.retire()
	}
	if len(s.spare) == 0 {
		b, err := newBatch(s.device)
		if err == nil || len(s.running) == 0 {
			return b, err
		}
		// With memory exhausted, waiting for a batch beats failing.
		if err := s.queue.wait(s.running[0].value); err != nil {
			return nil, err
		}
		s.retire()
	}
	b := s.spare[len(s.spare)-1]
	s.spare = s.spare[:len(s.spare)-1]
	return b, nil
}

// submit hands the open batch, if there is one, to the queue.
func (s *stream) submit() error {
	b := s.open
	if b == nil {
		return s.device.lostError()
	}
	s.open = nil
	s.timer.Stop()
	err := b.end()
	if err == nil {
		b.value, err = s.queue.submit(b.commands, &s.waits)
	}
	if err != nil {
		s.spare = append(s.spare, b)
		return s.device.lose(err)
	}
	s.running = append(s.running, b)
	s.last, s.waits = b.value, queueValues{}
	return nil
}

// retire reads the loop watches of the batches known to be done, and frees them for reuse.
func (s *stream) retire() {
	completed, n := s.queue.completed.Load(), 0
	for ; n < len(s.running) && s.running[n].value <= completed; n++ {
		b := s.running[n]
		if b.verdict != nil && b.verdict.err == nil {
			b.verdict.err = b.checkWatches()
		}
		if len(s.spare) < maxSpareBatches {
			s.spare = append(s.spare, b)
		} else {
			b.destroy()
		}
	}
	s.running = slices.Delete(s.running, 0, n)
}
