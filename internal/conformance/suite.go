package conformance

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/testenv"
)

// suite has a method for each test that any driver must pass.
type suite struct{}

func runSuite(t *testing.T) {
	for method, test := range reflect.ValueOf(suite{}).Methods() {
		t.Run(method.Name, test.Interface().(func(*testing.T)))
	}
}

var (
	// backends are those under test: the project's own, or the one that Run was given.
	backends []*backend
	running  sync.Mutex
)

// Run runs the suite and the vectors on one driver, in full or as a sample.
func Run(t *testing.T, d driver.Driver, full bool) {
	running.Lock()
	defer running.Unlock()
	b := newBackend(d.Backend().String(), func(*backend) (driver.Driver, error) { return d, nil })
	b.full, b.external, backends = full, true, []*backend{b}
	runSuite(t)
	t.Run("Vectors", runVectors)
	if err := b.close(); err != nil {
		t.Error(err)
	}
}

// backend is a driver under test, with one session that tests share so that kernels load once.
type backend struct {
	name string
	// full gives it every case, and not a sample. An external one runs whatever the environment selects.
	full, external bool
	driver         func() (driver.Driver, error)
	session        func() (*gpu.Session, error)
	opened         *gpu.Session
	// complaints returns, once each, what a validation layer or a stand-in objected to.
	complaints func() []string
	// optimized, if set, is the same with its compiler's optimiser on, for tests that run longer than they compile.
	optimized *backend
}

func newBackend(name string, start func(*backend) (driver.Driver, error)) *backend {
	b := &backend{name: name, full: name == "cpu" || testenv.Named(name), complaints: func() []string { return nil }}
	b.driver = sync.OnceValues(func() (driver.Driver, error) { return start(b) })
	b.session = sync.OnceValues(func() (*gpu.Session, error) {
		d, err := b.driver()
		if err == nil {
			b.opened, err = gpu.NewSession(gpu.WithDriver(d))
		}
		return b.opened, err
	})
	return b
}

// need returns the shared session, or ends the test.
func (b *backend) need(t *testing.T) *gpu.Session {
	t.Helper()
	if !b.external {
		testenv.NeedSelected(t, b.name)
	}
	s, err := b.session()
	if !b.external {
		testenv.NeedBackend(t, b.name, err)
	} else if err != nil {
		t.Fatal(err)
	}
	return s
}

func (b *backend) close() error {
	err := b.opened.Close()
	if b.optimized != nil {
		err = errors.Join(err, b.optimized.close())
	}
	for _, complaint := range b.complaints() {
		err = errors.Join(err, errors.New(complaint))
	}
	if err != nil {
		return fmt.Errorf("%s did not close cleanly: %w", b.name, err)
	}
	return nil
}
