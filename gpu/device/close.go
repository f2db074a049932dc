package device

import (
	"errors"
	"maps"
	"slices"

	"github.com/puregpu/puregpu/driver"
)

// CloseWhenUnused closes the device once its last tensor and buffer are closed.
// Until then it pools no memory.
func (d *Device) CloseWhenUnused() {
	d = d.orClosed()
	d.mu.Lock()
	defer d.unlock()
	d.closeIdle, d.pool.maxPooled = true, 0
	d.pool.shrinkTo(0)
}

// IsClosed reports whether the device has been freed.
func (d *Device) IsClosed() bool {
	d = d.orClosed()
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.released
}

// Close waits for queued work, and frees the device and all that it made. While
// a [HostBuffer.Access] is running, the freeing is left to it. Closing twice does nothing.
func (d *Device) Close() error {
	d = d.orClosed()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	d.end(errSessionClosed)
	if interrupter, ok := d.driver.(driver.Interrupter); ok && !d.released {
		interrupter.Interrupt()
	}
	d.drainStreams()
	for d.outside > 0 && d.visitors == 0 {
		d.changed.Wait()
	}
	if d.released || d.visitors > 0 {
		return nil
	}
	d.released = true
	d.wipeAll()
	if err := d.releaseAll(); d.lost == nil {
		return d.Queue().For("Close").Fail(err)
	}
	return nil // a lost device has reported its error, and fails every release
}

func (d *Device) drainStreams() {
	for _, s := range slices.Collect(maps.Keys(d.streams)) {
		s.drain()
	}
}

// addVisitors counts calls of a caller's function, which Close cannot wait for: it may be their own.
func (d *Device) addVisitors(count int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.visitors += count
	d.changed.Broadcast()
}

// finishClosing frees a device that has been closed.
func (d *Device) finishClosing() {
	d.mu.Lock()
	closed := d.closed
	d.mu.Unlock()
	if closed {
		d.logIfFailed("closing the device", d.Close())
	}
}

func (d *Device) releaseAll() error {
	var errs []error
	for s := range d.streams {
		errs = append(errs, s.release())
	}
	errs = append(errs, d.trace.release(), d.pool.freeAll())
	for m := range d.markers {
		errs = append(errs, m.release())
	}
	for _, event := range d.spareEvents {
		errs = append(errs, event.Close())
	}
	for _, k := range d.kernels {
		errs = append(errs, k.release())
	}
	for chunk := range d.chunks {
		chunk.wipe() // a call that is waiting may still hold it, and must then find nothing to wipe
		errs = append(errs, chunk.memory.Free())
	}
	for _, page := range d.spareFaults {
		errs = append(errs, page.device.Free(), page.host.Free())
	}
	return errors.Join(append(errs, d.driver.Close())...)
}
