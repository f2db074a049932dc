package conformance

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/puregpu/puregpu/driver"
)

// spy wraps a driver, whose calls and objects it counts. It makes a chosen call fail.
type spy struct {
	driver.Driver
	// alias, unless it is Auto, is the software backend that the devices claim to be.
	alias driver.Backend

	mu      sync.Mutex
	calls   map[string]int
	failAt  map[string]int
	failure error
	handles int
}

var spiedCalls = []string{
	"Open", "MemoryInfo", "Alloc", "AllocHost", "NewStream", "NewEvent", "Load", "Upload", "Download", "Copy", "Zero", "Launch", "Run",
	"Record", "Await", "Done", "Wait", "Since", "Free", "Stream.Close", "Event.Close", "Kernel.Close", "Device.Close",
}

func newSpy(d driver.Driver, alias driver.Backend) *spy {
	return &spy{Driver: d, alias: alias, calls: map[string]int{}, failAt: map[string]int{}}
}

func (s *spy) locked(body func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body()
}

func (s *spy) Calls(function string) (count int) {
	s.locked(func() { count = s.calls[function] })
	return count
}

func (s *spy) Handles() (count int) {
	s.locked(func() { count = s.handles })
	return count
}

func (s *spy) failCall(function string, nth int, with error) {
	s.locked(func() { s.failAt[function], s.failure = s.calls[function]+nth, with })
}

func (s *spy) Disarm() { s.locked(func() { clear(s.failAt) }) }

func (s *spy) Backend() driver.Backend {
	if s.alias != driver.Auto {
		return s.alias
	}
	return s.Driver.Backend()
}

func (s *spy) Open(index int) (driver.Device, error) {
	d := &spiedDevice{spy: s}
	return d, d.create("Open", func() (err error) {
		d.Device, err = s.Driver.Open(index)
		return err
	})
}

type spiedDevice struct {
	driver.Device
	spy  *spy
	lost error // which every later call gives; guarded by the spy's lock
}

// count returns what a call is to fail with, or nil.
func (d *spiedDevice) count(function string) (err error) {
	s := d.spy
	s.locked(func() {
		if s.calls[function]++; s.calls[function] == s.failAt[function] {
			if err = fmt.Errorf("%w: injected into %s", s.failure, function); errors.Is(err, driver.ErrDeviceLost) {
				d.lost = err
			}
		} else {
			err = d.lost
		}
	})
	return err
}

func (d *spiedDevice) try(function string, call func() error) error {
	if err := d.count(function); err != nil {
		return err
	}
	return call()
}

func (d *spiedDevice) create(function string, call func() error) error {
	err := d.try(function, call)
	if err == nil {
		d.spy.locked(func() { d.spy.handles++ })
	}
	return err
}

// release frees the object even when it then reports a failure.
func (d *spiedDevice) release(function string, err error) error {
	d.spy.locked(func() { d.spy.handles-- })
	return errors.Join(d.count(function), err)
}

func (d *spiedDevice) Info() driver.Info {
	info := d.Device.Info()
	if d.spy.alias != driver.Auto {
		info.Backend, info.IsSoftware = d.spy.alias, true
	}
	return info
}

func (d *spiedDevice) MemoryInfo() (free, total uint64, err error) {
	if err := d.count("MemoryInfo"); err != nil {
		return 0, 0, err
	}
	return d.Device.MemoryInfo()
}

func (d *spiedDevice) Close() error { return d.release("Device.Close", d.Device.Close()) }

type spiedMemory struct {
	driver.Memory
	device *spiedDevice
}

type spiedHostMemory struct{ *spiedMemory }

func (m *spiedMemory) Free() error { return m.device.release("Free", m.Memory.Free()) }

func (m *spiedMemory) unwrap() driver.Memory { return m.Memory }

func (m spiedHostMemory) Bytes() []byte { return m.Memory.(driver.HostMemory).Bytes() }

func unwrapped(r driver.Range) driver.Range {
	if r.Memory != nil {
		r.Memory = r.Memory.(interface{ unwrap() driver.Memory }).unwrap()
	}
	return r
}

func unwrappedHost(m driver.HostMemory) driver.HostMemory {
	return m.(spiedHostMemory).Memory.(driver.HostMemory)
}

func (d *spiedDevice) Alloc(size int) (driver.Memory, error) {
	m := &spiedMemory{device: d}
	err := d.create("Alloc", func() (err error) {
		m.Memory, err = d.Device.Alloc(size)
		return err
	})
	if _, onHost := m.Memory.(driver.HostMemory); onHost && d.spy.alias == driver.Auto { // a GPU's is out of reach
		return spiedHostMemory{m}, err
	}
	return m, err
}

func (d *spiedDevice) AllocHost(size int) (driver.HostMemory, error) {
	m := &spiedMemory{device: d}
	return spiedHostMemory{m}, d.create("AllocHost", func() (err error) {
		m.Memory, err = d.Device.AllocHost(size)
		return err
	})
}

type spiedKernel struct {
	driver.Kernel
	device *spiedDevice
}

func (k *spiedKernel) Close() error { return k.device.release("Kernel.Close", k.Kernel.Close()) }

func (d *spiedDevice) Load(p *driver.Program) (driver.Kernel, error) {
	k := &spiedKernel{device: d}
	return k, d.create("Load", func() (err error) {
		k.Kernel, err = d.Device.Load(p)
		return err
	})
}

type spiedEvent struct {
	driver.Event
	device *spiedDevice
}

func (d *spiedDevice) NewEvent(timed bool) (driver.Event, error) {
	e := &spiedEvent{device: d}
	return e, d.create("NewEvent", func() (err error) {
		e.Event, err = d.Device.NewEvent(timed)
		return err
	})
}

func (e *spiedEvent) Done() (bool, error) {
	if err := e.device.count("Done"); err != nil {
		return false, err
	}
	return e.Event.Done()
}

// Wait fails only after the work has ended, as the contract demands.
func (e *spiedEvent) Wait() error { return errors.Join(e.Event.Wait(), e.device.count("Wait")) }

func (e *spiedEvent) Since(start driver.Event) (time.Duration, error) {
	if err := e.device.count("Since"); err != nil {
		return 0, err
	}
	return e.Event.Since(start.(*spiedEvent).Event)
}

func (e *spiedEvent) Close() error { return e.device.release("Event.Close", e.Event.Close()) }

type spiedStream struct {
	driver.Stream
	device *spiedDevice
}

type spiedHostStream struct{ *spiedStream }

func (d *spiedDevice) NewStream() (driver.Stream, error) {
	s := &spiedStream{device: d}
	err := d.create("NewStream", func() (err error) {
		s.Stream, err = d.Device.NewStream()
		return err
	})
	if _, onHost := s.Stream.(driver.HostStream); onHost {
		return spiedHostStream{s}, err
	}
	return s, err
}

func (s spiedHostStream) Run(task func(), brief bool) error {
	return s.device.try("Run", func() error { return s.Stream.(driver.HostStream).Run(task, brief) })
}

func (s *spiedStream) Upload(dst driver.Range, src driver.HostMemory, offset int) error {
	return s.device.try("Upload", func() error { return s.Stream.Upload(unwrapped(dst), unwrappedHost(src), offset) })
}

func (s *spiedStream) Download(dst driver.HostMemory, offset int, src driver.Range) error {
	return s.device.try("Download", func() error { return s.Stream.Download(unwrappedHost(dst), offset, unwrapped(src)) })
}

func (s *spiedStream) Copy(dst, src driver.Range) error {
	return s.device.try("Copy", func() error { return s.Stream.Copy(unwrapped(dst), unwrapped(src)) })
}

func (s *spiedStream) Zero(dst driver.Range) error {
	return s.device.try("Zero", func() error { return s.Stream.Zero(unwrapped(dst)) })
}

func (s *spiedStream) Launch(k driver.Kernel, l *driver.Launch) error {
	inner := driver.Launch{Groups: l.Groups, Buffers: slices.Clone(l.Buffers), Args: l.Args}
	for i, r := range inner.Buffers {
		inner.Buffers[i] = unwrapped(r)
	}
	return s.device.try("Launch", func() error { return s.Stream.Launch(k.(*spiedKernel).Kernel, &inner) })
}

func (s *spiedStream) Record(e driver.Event) error {
	return s.device.try("Record", func() error { return s.Stream.Record(e.(*spiedEvent).Event) })
}

func (s *spiedStream) Await(e driver.Event) error {
	return s.device.try("Await", func() error { return s.Stream.Await(e.(*spiedEvent).Event) })
}

// Close waits for the work that an injected failure has left without an event. A device that is really lost runs none.
func (s *spiedStream) Close() error {
	last, err := s.device.Device.NewEvent(false)
	if err == nil {
		if err = s.Stream.Record(last); err == nil {
			_ = last.Wait() // its failure is not the closing's
		}
		err = errors.Join(err, last.Close())
	}
	return s.device.release("Stream.Close", errors.Join(err, s.Stream.Close()))
}
