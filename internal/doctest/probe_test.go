package doctest

import (
	"errors"
	"sync"
	"testing"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/testenv"
)

// prober is a GPU that runs its kernels as Go, and notes which ones a call launches.
type prober struct {
	driver.Driver
	session    *gpu.Session
	hasFloat64 bool

	mu       sync.Mutex
	launched map[*driver.Program]bool
}

type (
	probedDevice struct {
		driver.Device
		prober *prober
	}
	probedStream struct {
		driver.Stream
		prober *prober
	}
	probedKernel struct {
		driver.Kernel
		program *driver.Program
	}
)

func open(t *testing.T, d driver.Driver) *gpu.Session {
	s := must(gpu.NewSession(gpu.WithDriver(d), gpu.Deterministic()))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func newProber(t *testing.T, hasFloat64 bool) *prober {
	p := &prober{Driver: testenv.Disguise(cpu.New()), hasFloat64: hasFloat64, launched: map[*driver.Program]bool{}}
	p.session = open(t, p)
	return p
}

func (p *prober) Open(index int) (driver.Device, error) {
	opened, err := p.Driver.Open(index)
	return probedDevice{opened, p}, err
}

func (d probedDevice) Info() driver.Info {
	info := d.Device.Info()
	info.Capabilities.Float64 = d.prober.hasFloat64
	return info
}

func (d probedDevice) NewStream() (driver.Stream, error) {
	s, err := d.Device.NewStream()
	return probedStream{s, d.prober}, err
}

func (d probedDevice) Load(p *driver.Program) (driver.Kernel, error) {
	k, err := d.Device.Load(p)
	return probedKernel{k, p}, err
}

func (s probedStream) Launch(k driver.Kernel, l *driver.Launch) error {
	s.prober.mu.Lock()
	s.prober.launched[k.(probedKernel).program] = true
	s.prober.mu.Unlock()
	return s.Stream.Launch(k.(probedKernel).Kernel, l)
}

// attempt runs a call to its end. A call may panic with its error.
func attempt(s *gpu.Session, call func(s *gpu.Session) error) error {
	return s.Scope(func(s *gpu.Session) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = cause.(error)
			}
			err = errors.Join(err, s.Sync())
		}()
		return call(s)
	})
}

// kernelsOf returns what a call launches, and whether it worked.
func (p *prober) kernelsOf(call func(s *gpu.Session) error) (map[*driver.Program]bool, bool) {
	p.launched = map[*driver.Program]bool{}
	err := attempt(p.session, call)
	return p.launched, err == nil
}
