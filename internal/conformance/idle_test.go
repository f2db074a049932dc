package conformance

import (
	"strings"
	"sync"
	"time"

	"github.com/puregpu/puregpu/driver"
)

// idleCard is a GPU that has no memory and runs nothing, so that jobs of any size
// take no time. It notes what it is given. Every download is zeros.
type idleCard struct {
	driver.Driver // the CPU's, which needs no self-test
	info          driver.Info

	mu sync.Mutex
	// watched starts the names of the kernels whose threads are counted.
	watched string
	// threads counts all, latest those since the last event, and longest the most between two events.
	threads, latest, longest int
	// stall, if set, is called by each wait for an event behind a watched launch, and keeps those events from being done.
	stall func()
}

func (c *idleCard) locked(body func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	body()
}

func (c *idleCard) Open(int) (driver.Device, error) { return idleDevice{c}, nil }

type (
	idleDevice       struct{ *idleCard }
	idleStream       struct{ idleDevice }
	idleDeviceMemory struct{}
	idleMemory       []byte
	idleKernel       struct{ *driver.Program }
	idleEvent        struct{ stall func() }
)

func (d idleDevice) Info() driver.Info { return d.info }

func (d idleDevice) MemoryInfo() (free, total uint64, err error) {
	return d.info.TotalMemory, d.info.TotalMemory, nil
}

func (idleDevice) Alloc(int) (driver.Memory, error) { return idleDeviceMemory{}, nil }

func (idleDevice) AllocHost(size int) (driver.HostMemory, error) { return make(idleMemory, size), nil }

func (d idleDevice) NewStream() (driver.Stream, error)           { return idleStream{d}, nil }
func (idleDevice) NewEvent(bool) (driver.Event, error)           { return new(idleEvent), nil }
func (idleDevice) Load(p *driver.Program) (driver.Kernel, error) { return idleKernel{p}, nil }
func (idleDevice) Close() error                                  { return nil }

func (m idleMemory) Bytes() []byte   { return m }
func (idleMemory) Free() error       { return nil }
func (idleDeviceMemory) Free() error { return nil }
func (idleKernel) Close() error      { return nil }

func (idleStream) Upload(driver.Range, driver.HostMemory, int) error { return nil }
func (idleStream) Copy(_, _ driver.Range) error                      { return nil }
func (idleStream) Zero(driver.Range) error                           { return nil }
func (idleStream) Await(driver.Event) error                          { return nil }

func (idleStream) Download(dst driver.HostMemory, offset int, src driver.Range) error {
	clear(dst.Bytes()[offset:][:src.Size])
	return nil
}

func (s idleStream) Launch(loaded driver.Kernel, l *driver.Launch) error {
	s.locked(func() {
		if k := loaded.(idleKernel); strings.HasPrefix(k.Name, s.watched) {
			threads := l.Groups[0] * l.Groups[1] * l.Groups[2] * k.GroupSize[0] * k.GroupSize[1] * k.GroupSize[2]
			s.threads, s.latest = s.threads+threads, s.latest+threads
			s.longest = max(s.longest, s.latest)
		}
	})
	return nil
}

func (s idleStream) Record(e driver.Event) error {
	s.locked(func() {
		if s.latest, *e.(*idleEvent) = 0, (idleEvent{}); s.threads > 0 {
			e.(*idleEvent).stall = s.stall
		}
	})
	return nil
}

func (e *idleEvent) Done() (bool, error) { return e.stall == nil, nil }

func (e *idleEvent) Wait() error {
	if e.stall != nil {
		e.stall()
	}
	return nil
}

func (*idleEvent) Since(driver.Event) (time.Duration, error) { return 0, nil }
func (*idleEvent) Close() error                              { return nil }
