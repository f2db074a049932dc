package metalsim

import (
	"slices"
	"time"
)

// MTLCommandBufferStatus.
const (
	notEnqueued = 0
	committed   = 2
	completed   = 4
	failed      = 5
)

type queue struct {
	gpu  *gpu
	room int // for more unfinished command buffers
}

type commandBuffer struct {
	queue    *queue
	status   uintptr
	encoding bool
	// steps each return why they failed, or "".
	steps []func() string
	// touches says of each tracked buffer whether a step may write to it.
	touches map[*buffer]bool
	// wanted is set once the host has asked about it. Nothing runs earlier than that makes necessary.
	wanted  bool
	code    int
	reason  string
	endTime time.Duration
}

func newCommandBuffer(c *call) uintptr {
	q := c.self.value.(*queue)
	for q.room == 0 {
		require(len(c.pending) > 0, "it would block for ever")
		c.await(c.pending[0].value.(*commandBuffer))
	}
	q.room--
	b := &commandBuffer{queue: q, touches: map[*buffer]bool{}}
	o := c.newObject("MTLCommandBuffer", b, nil)
	o.dealloc = func() {
		if b.status == notEnqueued {
			q.room++
		}
	}
	return c.autorelease(o)
}

func (s *Sim) want(b *commandBuffer) {
	b.wanted = true
	s.changed.Broadcast()
}

func (s *Sim) await(b *commandBuffer) {
	for s.want(b); b.status < completed; s.changed.Wait() {
		require(!s.stopped, "the stand-in is closed")
	}
}

var commandBufferMethods = methods{
	"computeCommandEncoder": func(c *call) uintptr { return c.newEncoder("MTLComputeCommandEncoder") },
	"blitCommandEncoder":    func(c *call) uintptr { return c.newEncoder("MTLBlitCommandEncoder") },
	"commit": func(c *call) uintptr {
		b := c.self.value.(*commandBuffer)
		require(b.status == notEnqueued && !b.encoding, "it is committed already, or has an open encoder")
		b.status, b.code, b.reason = committed, c.count(workName), "an injected failure"
		c.self.heldRefs++
		c.pending = append(c.pending, c.self)
		return 0
	},
	"waitUntilCompleted": func(c *call) uintptr {
		b := c.self.value.(*commandBuffer)
		require(b.status != notEnqueued, "it is not committed")
		require(c.self.callerRefs > 0, "the caller does not keep it alive")
		c.await(b)
		return 0
	},
	"status": func(c *call) uintptr {
		b := c.self.value.(*commandBuffer)
		c.want(b)
		return b.status
	},
	"error": func(c *call) uintptr {
		if b := c.self.value.(*commandBuffer); b.status == failed {
			return c.autorelease(c.newError(b.code, b.reason))
		}
		return 0
	},
	"GPUEndTime": func(c *call) uintptr { return uintptr(c.self.value.(*commandBuffer).endTime) },
}

// follows reports whether Metal would hold b back for an earlier command buffer.
func (b *commandBuffer) follows(earlier *commandBuffer) bool {
	for touched, writes := range b.touches {
		if wrote, ok := earlier.touches[touched]; ok && (writes || wrote) && earlier.queue == b.queue {
			return true
		}
	}
	return false
}

// next returns the oldest wanted command buffer, or one that it has to follow, or nil.
func (s *Sim) next() *object {
	i := slices.IndexFunc(s.pending, func(o *object) bool { return o.value.(*commandBuffer).wanted })
	if i < 0 || s.paused {
		return nil
	}
	chosen := s.pending[i]
	for _, earlier := range slices.Backward(s.pending[:i]) {
		if chosen.value.(*commandBuffer).follows(earlier.value.(*commandBuffer)) {
			chosen = earlier
		}
	}
	return chosen
}

func (s *Sim) work() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.stopped {
		if o := s.next(); o != nil {
			s.execute(o)
		} else {
			s.changed.Wait()
		}
	}
}

func (s *Sim) execute(o *object) {
	b := o.value.(*commandBuffer)
	for i := 0; i < len(b.steps) && b.code == 0; i++ {
		s.mu.Unlock()
		reason := b.steps[i]()
		s.mu.Lock()
		if reason != "" {
			b.code, b.reason = PageFault, reason
			s.violations = append(s.violations, "a kernel failed: "+reason)
		}
	}
	if b.status = completed; b.code != 0 {
		b.status = failed
	} else if len(b.steps) > 0 {
		b.endTime = time.Since(s.born)
	}
	b.queue.room++
	s.pending = slices.DeleteFunc(s.pending, func(other *object) bool { return other == o })
	s.letGo(o)
	s.changed.Broadcast()
}
