package device

import "github.com/puregpu/puregpu/driver"

// Secret makes the buffers and tensors that are made through the queue hold
// secrets. Such memory is zeroed, in stream order, when it is freed or the device
// closes, and so is the staging memory that copies to and from it pass through.
//
// A kernel's arguments are not wiped, so a key belongs in a buffer. Nor is what
// other queues make from a secret.
func (q Queue) Secret() Queue {
	q.secret = true
	return q
}

// stageFor returns pinned memory for a copy to or from a span that has been checked.
func (q Queue) stageFor(s Span) (staged, error) {
	secret := q.secret || s.handle.block.secret // the wait for a chunk lets go of the lock
	piece, err := q.stage(s.size)
	if err == nil && secret {
		piece.chunk.secret = true
	}
	return piece, err
}

func (c *stagingChunk) wipe() {
	if c.secret {
		clear(c.memory.Bytes()[:c.used])
		c.secret = false
	}
}

// wipe queues the zeroing of b after the work that touches it, and reports whether
// it could. It never waits, and no caller's context stops it. The lock is held.
func (d *Device) wipe(b *block) bool {
	s := d.main
	if user := b.busy(nil); user != nil && !user.stream.closed {
		s = user.stream
	}
	if d.lost != nil || s.closed || s.await(b.writer) != nil {
		return false
	}
	for _, reader := range b.readers {
		if s.await(reader) != nil {
			return false
		}
	}
	now := s.openBatch()
	err := d.observe(s.driver.Zero(driver.Range{Memory: b.memory, Size: b.size}))
	now.size++
	b.recycle()
	b.addReader(now)
	b.secret = err != nil
	if now.isFull() {
		s.seal()
	}
	return err == nil
}

// wipeAll wipes the secrets that are still there when the device closes.
func (d *Device) wipeAll() {
	wiped := false
	for b := range d.pool.all {
		if b.secret {
			d.wipe(b)
			wiped = true
		}
	}
	if wiped {
		d.drainStreams()
	}
}
