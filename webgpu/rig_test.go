package webgpu

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/testenv"
)

var (
	fullDriver     = New(Options{Library: testenv.WebGPULibrary()})
	baselineDriver = New(Options{Library: testenv.WebGPULibrary(), Baseline: true})
)

// rig is an open device with one stream. What it makes is released when the test ends.
type rig struct {
	testing.TB
	*device
	s driver.Stream
}

func newRig(t testing.TB, d *Driver) rig {
	opened, err := d.Open(0)
	testenv.NeedBackend(t, "webgpu", err)
	r := rig{TB: t, device: opened.(*device)}
	r.s, err = opened.NewStream()
	r.must(err)
	t.Cleanup(func() {
		r.must(opened.Close())
		if failures.count.Load() != 0 {
			t.Error("the library reported a failure that no call returned")
		}
	})
	return r
}

func onBoth(t *testing.T, test func(r rig)) {
	t.Run("full", func(t *testing.T) { test(newRig(t, fullDriver)) })
	t.Run("baseline", func(t *testing.T) { test(newRig(t, baselineDriver)) })
}

func (r rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r rig) host(contents []byte) driver.HostMemory {
	m, err := r.AllocHost(len(contents))
	r.must(err)
	copy(m.Bytes(), contents)
	return m
}

func (r rig) buffer(contents []byte) driver.Range {
	m, err := r.Alloc(len(contents))
	r.must(err)
	r.Cleanup(func() { r.must(m.Free()) })
	whole := driver.Range{Memory: m, Size: len(contents)}
	r.must(r.s.Upload(whole, r.host(contents), 0))
	return whole
}

func part(of driver.Range, offset, size int) driver.Range {
	return driver.Range{Memory: of.Memory, Offset: of.Offset + offset, Size: size}
}

func (r rig) record(s driver.Stream) driver.Event {
	e, err := r.NewEvent(true)
	r.must(err)
	r.must(s.Record(e))
	return e
}

func (r rig) read(from driver.Range) []byte {
	r.Helper()
	to := r.host(make([]byte, from.Size))
	r.must(r.s.Download(to, 0, from))
	r.must(r.record(r.s).Wait())
	return to.Bytes()
}

func (r rig) word(from driver.Range, n int) uint32 {
	return binary.LittleEndian.Uint32(r.read(part(from, 4*n, 4)))
}

func (r rig) load(p *driver.Program) driver.Kernel {
	r.Helper()
	k, err := r.Load(p)
	r.must(err)
	r.Cleanup(func() { r.must(k.Close()) })
	return k
}

// translated returns a program in the printer's form, with one buffer x and one argument n.
func translated(name, statements string) *driver.Program {
	var bundle strings.Builder
	archive := zip.NewWriter(&bundle)
	file, _ := archive.Create(string(driver.WGSL)) // nothing fails in memory
	_, _ = fmt.Fprintf(file, `@group(0) @binding(0) var<storage, read_write> x: array<u32>;
@group(0) @binding(1) var<uniform> launch: array<vec4<u32>, 2>;
fn run() { let n = launch[1].y; %s }`, statements)
	_ = archive.Close()
	return &driver.Program{Name: name, GroupSize: [3]int{64, 1, 1}, Writes: []bool{true}, ArgsSize: 8, Bundle: bundle.String()}
}

func oneGroup(n uint32, buffers ...driver.Range) *driver.Launch {
	return &driver.Launch{Groups: [3]int{1, 1, 1}, Buffers: buffers, Args: binary.LittleEndian.AppendUint64(nil, uint64(n))}
}
