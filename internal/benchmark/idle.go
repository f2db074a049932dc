package benchmark

import (
	"time"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu"
)

// newIdleSession returns one on a discrete GPU that does no work and takes no time, which leaves the library's own.
func newIdleSession() (*gpu.Session, error) {
	d := &idleGPU{working: true}
	s, err := gpu.NewSession(gpu.WithDriver(d))
	d.working = false
	return s, err
}

// idleGPU is the driver, its device and the streams.
type idleGPU struct {
	idleObject
	// working lasts for a session's self-test.
	working bool
}

type (
	idleMemory struct{ bytes []byte } // which are nil unless the GPU was working
	idlePinned struct{ idleMemory }
	idleKernel struct {
		idleObject
		*driver.Program
	}
	// idleObject is an event or a graph.
	idleObject struct{}
)

const idleMemorySize = 80 << 30

func (*idleGPU) Backend() driver.Backend           { return driver.CUDA }
func (*idleGPU) Requirements() driver.Requirements { return driver.Requirements{} }
func (d *idleGPU) Devices() ([]driver.Info, error) { return []driver.Info{d.Info()}, nil }
func (d *idleGPU) Open(int) (driver.Device, error) { return d, nil }

func (*idleGPU) Info() driver.Info {
	return driver.Info{
		Backend: driver.CUDA, Name: "idle", IsDiscrete: true, TotalMemory: idleMemorySize,
		MaxWorkgroupSize: 1024, SIMDWidth: 32, ComputeUnits: 132,
		Capabilities: driver.Capabilities{
			Subgroups: true, MaxBufferSize: idleMemorySize, MaxSharedMemory: 48 << 10, MaxGroups: [3]int{1<<31 - 1, 1<<16 - 1, 1<<16 - 1},
		},
	}
}

func (*idleGPU) MemoryInfo() (free, total uint64, err error) {
	return idleMemorySize, idleMemorySize, nil
}

func (d *idleGPU) Alloc(size int) (driver.Memory, error) {
	if d.working {
		return &idleMemory{make([]byte, size)}, nil
	}
	return &idleMemory{}, nil
}

func (*idleGPU) AllocHost(size int) (driver.HostMemory, error) {
	return &idlePinned{idleMemory{make([]byte, size)}}, nil
}

func (d *idleGPU) NewStream() (driver.Stream, error)           { return d, nil }
func (*idleGPU) NewEvent(bool) (driver.Event, error)           { return idleObject{}, nil }
func (*idleGPU) Load(p *driver.Program) (driver.Kernel, error) { return idleKernel{Program: p}, nil }
func (*idleGPU) Record(driver.Event) error                     { return nil }
func (*idleGPU) Await(driver.Event) error                      { return nil }

func (d *idleGPU) RecordGraph(record func(driver.Commands) error) (driver.Graph, error) {
	return idleObject{}, record(d)
}

// bytes is empty once the GPU is idle, so that nothing is copied.
func (d *idleGPU) bytes(r driver.Range) []byte {
	if !d.working || r.Size == 0 {
		return nil
	}
	return r.Memory.(*idleMemory).bytes[r.Offset:][:r.Size]
}

func (d *idleGPU) Upload(dst driver.Range, src driver.HostMemory, offset int) error {
	copy(d.bytes(dst), src.Bytes()[offset:])
	return nil
}

func (d *idleGPU) Download(dst driver.HostMemory, offset int, src driver.Range) error {
	copy(dst.Bytes()[offset:], d.bytes(src))
	return nil
}

func (d *idleGPU) Copy(dst, src driver.Range) error {
	copy(d.bytes(dst), d.bytes(src))
	return nil
}

func (d *idleGPU) Zero(dst driver.Range) error {
	clear(d.bytes(dst))
	return nil
}

func (d *idleGPU) Launch(k driver.Kernel, l *driver.Launch) error {
	if !d.working {
		return nil
	}
	var buffers [][]byte
	for _, r := range l.Buffers {
		buffers = append(buffers, d.bytes(r))
	}
	return k.(idleKernel).Host(l.Groups, buffers, l.Args, 0, l.Groups[0]*l.Groups[1]*l.Groups[2])
}

func (*idleMemory) Free() error     { return nil }
func (p *idlePinned) Bytes() []byte { return p.bytes }

func (idleObject) Done() (bool, error)                       { return true, nil }
func (idleObject) Wait() error                               { return nil }
func (idleObject) Since(driver.Event) (time.Duration, error) { return 0, nil }
func (idleObject) Replay(driver.Stream) error                { return nil }
func (idleObject) Close() error                              { return nil }
