package device

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/puregpu/puregpu/driver"
)

// allocate returns a block of at least size bytes, with undefined contents. On
// exhaustion it collects garbage, empties the pool and tries again.
func (q Queue) allocate(size int) (*block, error) {
	d, p := q.stream.device, &q.stream.device.pool
	if err := d.checkSize(size); err != nil {
		return nil, err
	}
	if err := q.waitForTurn(); err != nil {
		return nil, err
	}
	class := sizeClass(size)
	b := p.take(class, q.stream)
	if b == nil && p.inUse >= p.collectAt {
		// The collector cannot see device memory, so it would not run by itself in time.
		d.letGo(collectGarbage)
		if err := d.usable(); err != nil {
			return nil, err
		}
		p.collectAt = max(2*p.inUse, p.minCollectAt)
	}
	if b == nil && len(p.idle[class]) > 0 {
		for s := range d.streams {
			s.poll()
		}
		b = p.take(class, q.stream)
	}
	if b == nil {
		var err error
		if b, err = q.grow(size); err != nil {
			return nil, err
		}
	}
	p.inUse += uint64(b.size)
	d.stats.PeakBytesInUse = max(d.stats.PeakBytesInUse, p.inUse)
	return b, nil
}

// checkSize refuses at once what no amount of freeing could make room for.
func (d *Device) checkSize(size int) error {
	bytes, largest := uint64(size), d.info.Capabilities.MaxBufferSize
	switch {
	case d.pool.limit > 0 && bytes > d.pool.limit:
		return fmt.Errorf("%w: %d bytes are over the session's limit of %d", driver.ErrOutOfMemory, size, d.pool.limit)
	case bytes > largest:
		return fmt.Errorf("%w: %d bytes are over the device's limit of %d for one buffer", driver.ErrOutOfMemory, size, largest)
	}
	return nil
}

// grow takes a new block from the driver: of the size's class or, if memory is short, of that very size.
func (q Queue) grow(size int) (b *block, err error) {
	d, short := q.stream.device, false
	err = q.insist(size, func() (err error) {
		if b, err = d.newBlock(sizeClass(size)); short && errors.Is(err, driver.ErrOutOfMemory) {
			b, err = d.newBlock(size)
		}
		short = true
		return err
	})
	return b, err
}

// maxRetries bounds how often an allocation chases memory that other goroutines free meanwhile.
const maxRetries = 64

// insist calls obtain until it finds memory, or there is no more to be freed.
func (q Queue) insist(size int, obtain func() error) error {
	d := q.stream.device
	err := obtain()
	if !errors.Is(err, driver.ErrOutOfMemory) {
		return err
	}
	if err := q.waitForTurn(); err != nil {
		return err
	}
	d.pool.short = true
	defer func() {
		d.pool.short = false
		d.changed.Broadcast()
	}()
	for retry := 0; errors.Is(err, driver.ErrOutOfMemory); retry++ {
		if retry > 1 && (d.pool.reserved == d.pool.inUse || retry == maxRetries) {
			return fmt.Errorf("allocating %d bytes with %d in use: %w", size, d.pool.inUse, err)
		}
		if retry == 1 { // the pool is emptied first, since that is much cheaper
			d.letGo(collectGarbage)
		}
		if err := q.trim(); err != nil {
			return err
		}
		err = obtain()
	}
	return err
}

// waitForTurn holds an allocation back while another makes room, which it would otherwise keep taking.
func (q Queue) waitForTurn() error {
	d := q.stream.device
	if !d.pool.short {
		return nil
	}
	if err := q.waitUntil(func() bool { return !d.pool.short }); err != nil {
		return err
	}
	return d.usable()
}

func (d *Device) newBlock(size int) (*block, error) {
	p := &d.pool
	if err := d.checkSize(size); err != nil {
		return nil, err
	}
	if p.limit > 0 && p.reserved+uint64(size) > p.limit {
		return nil, fmt.Errorf("%w: the session's limit is %d bytes", driver.ErrOutOfMemory, p.limit)
	}
	p.reserved += uint64(size)
	b, err := d.adopt(pooledBlock, size, func() (driver.Memory, error) { return d.driver.Alloc(size) })
	if err != nil {
		p.reserved -= uint64(size)
		return nil, err
	}
	d.stats.DriverAllocations++
	return b, nil
}

// adopt makes a block of the memory that obtain returns.
func (d *Device) adopt(kind blockKind, size int, obtain func() (driver.Memory, error)) (*block, error) {
	b := &block{kind: kind, size: size}
	err := d.unlocked(func() (err error) {
		b.memory, err = obtain()
		return err
	})
	if err != nil {
		return nil, err
	}
	if host, ok := b.memory.(driver.HostMemory); ok {
		b.host = host.Bytes()
	}
	d.pool.all[b] = struct{}{}
	return b, d.closedMeanwhile()
}

// Trim gives pooled memory back to the driver, waiting for the work that still uses it.
func (q Queue) Trim() error {
	return q.within("Trim").locked(func(*Device) error { return q.trim() })
}

func (q Queue) trim() error {
	d := q.stream.device
	d.pool.shrinkTo(0)
	for _, b := range slices.Clone(d.pool.doomed) {
		if err := q.waitUntilIdle(b); err != nil {
			return err
		}
	}
	if d.usable() == nil {
		d.freeDoomed()
	}
	return q.waitForFrees()
}

// waitForFrees returns once no other goroutine is giving memory back to the driver.
func (q Queue) waitForFrees() error {
	d := q.stream.device
	if err := q.waitUntil(func() bool { return d.pool.freeing == 0 }); err != nil {
		return err
	}
	return d.usable()
}

func (q Queue) waitUntilIdle(b *block) error {
	for user := b.busy(nil); user != nil; user = b.busy(nil) {
		if err := q.wait(user); err != nil {
			return err
		}
	}
	return nil
}

// collectGarbage returns once the finalizers of unreachable tensors have run.
func collectGarbage() {
	// Finalizers of one cycle run in no set order, but before those queued after they began.
	for range 2 {
		ran := make(chan struct{})
		runtime.SetFinalizer(new(*int), func(**int) { close(ran) })
		runtime.GC()
		select {
		case <-ran:
		case <-time.After(time.Second): // another package's finalizer is stuck
			return
		}
	}
}
