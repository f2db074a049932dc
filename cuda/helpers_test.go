package cuda_test

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/puregpu/puregpu/cuda"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
	"github.com/puregpu/puregpu/internal/testenv"
)

var (
	//go:embed testdata/add.cu
	addSource string
	//go:embed testdata/add.ptx
	addPTX string

	addShape   = driver.Program{Name: "add", GroupSize: [3]int{64, 1, 1}, Writes: []bool{true, false}, ArgsSize: 32}
	addProgram = cudasim.WithBuilds(addShape, addSource, addPTX)
)

func addLaunch(out, in driver.Range, addend uint32) *driver.Launch {
	count := out.Size / 4
	args := make([]byte, addShape.ArgsSize)
	binary.LittleEndian.PutUint32(args[24:], uint32(count))
	binary.LittleEndian.PutUint32(args[28:], addend)
	return &driver.Launch{Groups: [3]int{count/64 + 1, 1, 1}, Buffers: []driver.Range{out, in}, Args: args}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var sentinels = []error{
	driver.ErrSessionClosed, driver.ErrBackendNotAvail, driver.ErrOutOfMemory, driver.ErrInvalidArgument,
	driver.ErrNotSupported, driver.ErrKernelFailed, driver.ErrDeviceLost,
}

// wantError checks that err mentions text, and wraps the given sentinels and no other.
func wantError(t *testing.T, err error, text string, want ...error) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
		return
	}
	for _, sentinel := range sentinels {
		if is := errors.Is(err, sentinel); is != slices.Contains(want, sentinel) {
			t.Errorf("errors.Is(%q, %q) is %t", err, sentinel, is)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

// newSim starts a stand-in on which the test must leave nothing unreleased.
func newSim(t *testing.T, options ...cudasim.Options) *cudasim.Sim {
	t.Helper()
	sim := cudasim.New(t, options...)
	t.Cleanup(func() {
		if live := sim.Live(); live != (cudasim.Live{}) {
			t.Errorf("leaked %+v", live)
		}
	})
	return sim
}

// machine is a driver, with the way to open the runtime beside it.
type machine struct {
	driver.Driver
	openRuntime func(index int) (*cuda.Runtime, error)
}

// onEachMachine runs a test on the stand-in, and on a GPU where there is one.
func onEachMachine(t *testing.T, test func(*testing.T, machine)) {
	t.Run("standin", func(t *testing.T) {
		sim := newSim(t)
		test(t, machine{sim.Driver(), sim.OpenRuntime})
	})
	t.Run("hardware", func(t *testing.T) {
		d := cuda.New(cuda.Options{})
		device, err := d.Open(0)
		testenv.NeedBackend(t, "cuda", err)
		t.Cleanup(func() { check(t, device.Close()) })
		test(t, machine{d, d.OpenRuntime})
	})
}

// rig is an open device with a stream. What it makes is released when the test ends.
type rig struct {
	t *testing.T
	driver.Device
	stream driver.Stream
}

func newRig(t *testing.T, d driver.Driver, index int) *rig {
	t.Helper()
	device, err := d.Open(index)
	r := &rig{t: t, Device: device}
	r.own(err, func() error { return device.Close() })
	r.stream = r.newStream()
	return r
}

func (r *rig) own(err error, release func() error) {
	r.t.Helper()
	check(r.t, err)
	r.t.Cleanup(func() { check(r.t, release()) })
}

func (r *rig) newStream() driver.Stream {
	stream, err := r.NewStream()
	r.own(err, func() error { return stream.Close() })
	return stream
}

func (r *rig) newEvent(timed bool) driver.Event {
	event, err := r.NewEvent(timed)
	r.own(err, func() error { return event.Close() })
	return event
}

func (r *rig) alloc(size int) driver.Range {
	memory, err := r.Alloc(size)
	r.own(err, func() error { return memory.Free() })
	return driver.Range{Memory: memory, Size: size}
}

func (r *rig) allocHost(size int) driver.HostMemory {
	memory, err := r.AllocHost(size)
	r.own(err, func() error { return memory.Free() })
	return memory
}

func (r *rig) load(p *driver.Program) driver.Kernel {
	r.t.Helper()
	kernel, err := r.Load(p)
	r.own(err, func() error { return kernel.Close() })
	return kernel
}

// record returns an event for the stream's work so far.
func (r *rig) record(stream driver.Stream) driver.Event {
	r.t.Helper()
	event := r.newEvent(false)
	check(r.t, stream.Record(event))
	return event
}

// upload queues the copy of data to new memory.
func (r *rig) upload(data []byte) driver.Range {
	host, memory := r.allocHost(len(data)), r.alloc(len(data))
	copy(host.Bytes(), data)
	check(r.t, r.stream.Upload(memory, host, 0))
	return memory
}

func (r *rig) download(stream driver.Stream, src driver.Range) []byte {
	r.t.Helper()
	host := r.allocHost(src.Size)
	check(r.t, stream.Download(host, 0, src))
	check(r.t, r.record(stream).Wait())
	return host.Bytes()
}

func part(r driver.Range, offset, size int) driver.Range {
	return driver.Range{Memory: r.Memory, Offset: r.Offset + offset, Size: size}
}

func address(r driver.Range) uint64 {
	return r.Memory.(driver.Addressable).Address() + uint64(r.Offset)
}

// counting returns the bytes of count words that count up from first.
func counting(first uint32, count int) []byte {
	words := make([]uint32, count)
	for i := range words {
		words[i] = first + uint32(i)
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 4*count)
}

func wantBytes(t *testing.T, got, want []byte) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %.32x, want %.32x, or they differ later", got, want)
	}
}
