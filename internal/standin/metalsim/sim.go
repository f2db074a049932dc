// Package metalsim is a stand-in for the Objective-C runtime and Metal, for tests
// alone. Package metal binds it as it would the real libraries. It checks each
// selector, argument, pool and reference count, runs work as late as Metal allows,
// and runs a kernel's MSL on the host. A run on it is never a run on hardware.
package metalsim

import (
	"cmp"
	"embed"
	"fmt"
	"maps"
	"structs"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/standin"
	"github.com/puregpu/puregpu/metal"
)

//go:embed native
var native embed.FS

func nativeFile(name string) []byte {
	contents, _ := native.ReadFile("native/" + name) // a missing one does not compile
	return contents
}

// GPU is a kind of device.
type GPU struct {
	Name     string
	Families []uintptr
	Width    int
	Unified  bool
}

// The GPUs that Macs have.
var (
	Apple  = GPU{"Apple stand-in", []uintptr{1001, 1002, 1003, 1004, 1005, 1006, 1007, 2001, 2002}, 32, true}
	AMD    = GPU{"AMD stand-in", []uintptr{2001, 2002}, 64, false}
	Intel  = GPU{"Intel(R) stand-in", []uintptr{2001, 2002}, 16, true}
	NVIDIA = GPU{"NVIDIA stand-in", []uintptr{2001}, 32, false}
)

// Options describe the pretended Mac. A zero field takes its default.
type Options struct {
	GPUs   []GPU // Apple, if nil
	MacOS  int   // the major version; 15
	Memory int   // the recommended working set of each GPU; 4 GiB
	// Headless hides the GPUs from MTLCopyAllDevices.
	Headless bool
	// MaxThreads is the most that any pipeline has in a group; 1024.
	MaxThreads int
}

// Sim is one stand-in, which shares no state with any other. It is safe for concurrent use.
type Sim struct {
	options Options
	library *dl.Library
	id      uintptr
	born    time.Time
	running sync.Mutex // held while a kernel runs
	worker  sync.WaitGroup

	mu         sync.Mutex
	changed    sync.Cond
	objects    map[uintptr]*object
	lastHandle uintptr
	classes    map[string]*object
	devices    []*object
	system     *object
	pools      map[uintptr][]*pool // by thread, innermost last
	pending    []*object           // committed command buffers, oldest first

	paused, stopped bool
	calls           map[string]int
	failures        map[injection]int
	violations      []string
}

// New starts a stand-in, with at most one Options, that lasts until the test ends.
// The test is skipped where none can be built, and fails if it leaves objects
// alive, or violations that it has not taken.
func New(t testing.TB, options ...Options) *Sim {
	t.Helper()
	standin.Need(t)
	s, err := Start(append(options, Options{})[0])
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.Close()
		for _, violation := range s.TakeViolations() {
			t.Errorf("Metal stand-in: %s", violation)
		}
	})
	return s
}

var build = sync.OnceValues(func() (string, error) {
	sources, err := standin.Header()
	if err != nil {
		return "", err
	}
	maps.Copy(sources, standin.Sources{"runtime.cc": nativeFile("runtime.cc")})
	return standin.Build(sources, "-O1", "-pthread", "runtime.cc")
})

// config is Config in native/runtime.cc.
type config struct {
	_           structs.HostLayout
	sim, handle uintptr
	execute     dl.Proc
}

var (
	sims   sync.Map // by id
	lastID atomic.Uintptr
)

// A process has room for few callbacks, so all stand-ins share one.
var callback = sync.OnceValue(func() uintptr {
	return dl.NewCallback(func(id, thread, name, args uintptr) uintptr {
		s, _ := sims.Load(id)
		return s.(*Sim).handle(thread, dl.String(name), *(*[8]uintptr)(dl.Pointer(args)))
	})
})

// Start starts a stand-in that lasts until Close, for a fixture that tests share.
func Start(options Options) (*Sim, error) {
	path, err := build()
	if err != nil {
		return nil, fmt.Errorf("building the Metal stand-in: %w", err)
	}
	execute, err := standin.Executor()
	if err != nil {
		return nil, fmt.Errorf("building the kernel executor: %w", err)
	}
	library, err := standin.OpenCopy(path)
	if err != nil {
		return nil, fmt.Errorf("loading the Metal stand-in: %w", err)
	}
	if options.GPUs == nil {
		options.GPUs = []GPU{Apple}
	}
	options.MacOS, options.Memory, options.MaxThreads = cmp.Or(options.MacOS, 15), cmp.Or(options.Memory, 4<<30), cmp.Or(options.MaxThreads, 1024)
	s := &Sim{
		options: options, library: library, id: lastID.Add(1), born: time.Now(),
		objects: map[uintptr]*object{}, pools: map[uintptr][]*pool{}, calls: map[string]int{}, failures: map[injection]int{},
	}
	s.changed.L = &s.mu
	s.populate()
	sims.Store(s.id, s)
	library.Lookup("metalsim_start").Call(uintptr(unsafe.Pointer(&config{sim: s.id, handle: callback(), execute: execute})))
	s.worker.Go(s.work)
	return s, nil
}

// Close ends the stand-in, and counts each object that is still alive as a violation.
func (s *Sim) Close() {
	s.mu.Lock()
	s.stopped = true
	s.changed.Broadcast()
	s.mu.Unlock()
	s.worker.Wait()
	s.library.Lookup("metalsim_stop").Call()
	live := s.Live()
	s.mu.Lock()
	defer s.mu.Unlock()
	for class, count := range live {
		s.violations = append(s.violations, fmt.Sprintf("%d of %s leaked", count, class))
	}
}

// Library returns the stand-in for calls that bypass package metal.
func (s *Sim) Library() *dl.Library { return s.library }

// Driver returns package metal bound to the stand-in, with its devices marked as software.
func (s *Sim) Driver() driver.Driver {
	return simDriver{metal.New(metal.Options{Library: s.library.Name})}
}

type simDriver struct{ driver.Driver }

func (d simDriver) Devices() ([]driver.Info, error) {
	infos, err := d.Driver.Devices()
	for i := range infos {
		infos[i].IsSoftware = true
	}
	return infos, err
}

func (d simDriver) Open(index int) (driver.Device, error) {
	opened, err := d.Driver.Open(index)
	if err != nil {
		return nil, err
	}
	return simDevice{opened}, nil
}

type simDevice struct{ driver.Device }

func (d simDevice) Info() driver.Info {
	info := d.Device.Info()
	info.IsSoftware = true
	return info
}
