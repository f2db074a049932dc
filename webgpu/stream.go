package webgpu

import (
	"encoding/binary"
	"time"

	"github.com/puregpu/puregpu/driver"
)

const timestampSize = 8

// stream adds commands to the device's one queue.
type stream struct {
	*device
	verdict *verdict // for the next event
}

func (d *device) NewStream() (driver.Stream, error) { return &stream{d, new(verdict)}, nil }

func (s *stream) Record(marker driver.Event) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := marker.(*event)
	b, err := s.batchFor(s, 0)
	if err == nil && e.timed && s.clock != 0 {
		err = s.stamp(b, e)
	}
	if err != nil {
		return err
	}
	s.submit()
	e.batch, s.verdict = b, new(verdict)
	if e.timed && s.clock == 0 {
		go s.noteCompletion(b)
	}
	return nil
}

func (d *device) stamp(b *batch, e *event) error {
	err := d.encode(b, func() {
		d.call(d.wgpu.CommandEncoderWriteTimestamp, b.encoder, d.clock, 0)
		d.call(d.wgpu.CommandEncoderResolveQuerySet, b.encoder, d.clock, 0, 1, d.ticks, 0)
	})
	if err != nil {
		return err
	}
	return d.download(b, e.ticks[:], d.ticks, 0)
}

// noteCompletion lets the host's clock stand in for a device that has no timestamps.
func (d *device) noteCompletion(b *batch) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.waitFor(b)
}

// Await has nothing to do: a recorded event's work is on the queue already, and that runs in order.
func (s *stream) Await(driver.Event) error { return s.usable() }

func (s *stream) Close() error { return nil }

type event struct {
	device *device
	timed  bool
	batch  *batch // the last before it
	ticks  [timestampSize]byte
}

func (d *device) NewEvent(timed bool) (driver.Event, error) {
	return &event{device: d, timed: timed}, nil
}

func (e *event) Done() (bool, error) {
	e.device.mu.Lock()
	defer e.device.mu.Unlock()
	if e.device.poll(); !e.batch.isDone() {
		return false, nil
	}
	return true, e.batch.verdict.err
}

func (e *event) Wait() error {
	e.device.mu.Lock()
	defer e.device.mu.Unlock()
	e.device.waitFor(e.batch)
	return e.batch.verdict.err
}

func (e *event) Since(start driver.Event) (time.Duration, error) {
	d, from := e.device, start.(*event)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.clock == 0 {
		return e.batch.doneAt.Sub(from.batch.doneAt), nil
	}
	ticks := int64(binary.LittleEndian.Uint64(e.ticks[:]) - binary.LittleEndian.Uint64(from.ticks[:]))
	return time.Duration(float64(ticks) * d.nanosecondsPerTick), nil
}

func (e *event) Close() error { return nil }
