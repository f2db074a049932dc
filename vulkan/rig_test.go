package vulkan

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/testenv"
)

// findings collects what the validation layer reports.
var findings struct {
	sync.Mutex
	messages []string
}

func takeFindings() []string {
	findings.Lock()
	defer findings.Unlock()
	messages := findings.messages
	findings.messages = nil
	return messages
}

// toolsLoader returns the loader that is installed beside the validation layer,
// and so finds the layer's library. It is "" without the tools.
func toolsLoader() string {
	if tools := os.Getenv("PUREGPU_TOOLS"); tools != "" {
		return filepath.Join(tools, "lib", "libvulkan.so.1")
	}
	return ""
}

var validatingDriver = sync.OnceValue(func() *Driver {
	return New(Options{Library: toolsLoader(), CacheDir: "off", Validate: func(message string) {
		findings.Lock()
		defer findings.Unlock()
		findings.messages = append(findings.messages, message)
	}})
})

// rig is an open device whose objects are released when the test ends.
type rig struct {
	testing.TB
	*device
}

// newRig opens a device under validation, and fails the test on any finding.
func newRig(t testing.TB) rig {
	t.Helper()
	testenv.NeedToolFile(t, "lib/libVkLayer_khronos_validation.so")
	if _, err := validatingDriver().Devices(); resultOf(err) == vkErrorLayerNotPresent {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		for _, message := range takeFindings() {
			t.Error("validation:", message)
		}
	})
	return openRig(t, validatingDriver())
}

func newPlainRig(t testing.TB, cacheDir string) rig {
	t.Helper()
	return openRig(t, New(Options{Library: toolsLoader(), CacheDir: cacheDir}))
}

func openRig(t testing.TB, d *Driver) rig {
	t.Helper()
	dev, err := d.Open(0)
	testenv.NeedBackend(t, "vulkan", err)
	r := rig{t, dev.(*device)}
	r.later(dev.Close)
	return r
}

func (r rig) must(err error) {
	if err != nil {
		r.Helper()
		r.Fatal(err)
	}
}

func (r rig) later(release func() error) {
	r.Cleanup(func() {
		if err := release(); err != nil {
			r.Error(err)
		}
	})
}

func (r rig) buffer(size int) driver.Range {
	m, err := r.Alloc(size)
	r.must(err)
	r.later(m.Free)
	return driver.Range{Memory: m, Size: size}
}

func (r rig) host(size int) driver.HostMemory {
	m, err := r.AllocHost(size)
	r.must(err)
	r.later(m.Free)
	return m
}

func (r rig) stream() *stream {
	s, err := r.NewStream()
	r.must(err)
	r.later(s.Close)
	return s.(*stream)
}

func (r rig) event(timed bool) driver.Event {
	e, err := r.NewEvent(timed)
	r.must(err)
	r.later(e.Close)
	return e
}

func (r rig) record(s driver.Stream) driver.Event {
	e := r.event(false)
	r.must(s.Record(e))
	return e
}

func (r rig) finish(s driver.Stream) { r.must(r.record(s).Wait()) }

func (r rig) write(s driver.Stream, dst driver.Range, data []byte) {
	staging := r.host(len(data))
	copy(staging.Bytes(), data)
	r.must(s.Upload(dst, staging, 0))
}

func (r rig) read(s driver.Stream, src driver.Range) []byte {
	staging := r.host(src.Size)
	r.must(s.Download(staging, 0, src))
	r.finish(s)
	return staging.Bytes()
}

func (r rig) readWords(s driver.Stream, src driver.Range) []uint32 {
	words := make([]uint32, src.Size/4)
	_, err := binary.Decode(r.read(s, src), binary.LittleEndian, words)
	r.must(err)
	return words
}

func part(r driver.Range, offset, size int) driver.Range {
	return driver.Range{Memory: r.Memory, Offset: r.Offset + offset, Size: size}
}

const groupSize = 64

// shaderFrame gives every test kernel two buffers, dst and src, and two values, a and b.
const shaderFrame = `#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 64) in;
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(set = 0, binding = 0, std140) uniform Arguments {
	Words watch, dst, src;
	uint firstX, firstY, firstZ, totalX, totalY, totalZ;
	uint a, b;
};
void main() {
	uint i = gl_GlobalInvocationID.x;
	%s
}
`

const addBody = `dst.at[i] = src.at[i] + a;`

var compiled sync.Map // from a kernel's source to its SPIR-V

func compile(t testing.TB, body string) []byte {
	t.Helper()
	return compileSource(t, fmt.Sprintf(shaderFrame, body))
}

func compileSource(t testing.TB, source string) []byte {
	t.Helper()
	if code, ok := compiled.Load(source); ok {
		return code.([]byte)
	}
	path := filepath.Join(t.TempDir(), "kernel.spv")
	cmd := exec.Command(testenv.NeedTool(t, "glslangValidator"), "--target-env", "vulkan1.2", "--stdin", "-S", "comp", "-o", path)
	cmd.Stdin = strings.NewReader(source)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	code, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	compiled.Store(source, code)
	return code
}

func program(t testing.TB, name string, format driver.Format, code []byte) *driver.Program {
	t.Helper()
	var bundle strings.Builder
	archive := zip.NewWriter(&bundle)
	file, err := archive.Create(string(format))
	if err == nil {
		_, err = file.Write(code)
	}
	if err != nil || archive.Close() != nil {
		t.Fatal("writing the bundle:", err)
	}
	return &driver.Program{
		Name: name, GroupSize: [3]int{groupSize, 1, 1}, Writes: []bool{true, false}, ArgsSize: 32, Bundle: bundle.String(),
	}
}

func (r rig) load(p *driver.Program) driver.Kernel {
	k, err := r.Load(p)
	r.must(err)
	r.later(k.Close)
	return k
}

func (r rig) kernel(name, body string) driver.Kernel {
	return r.load(program(r, name, driver.SPIRV, compile(r, body)))
}

// over returns a launch with one thread for each word of dst.
func over(dst, src driver.Range, a, b uint32) *driver.Launch {
	args := make([]byte, 32)
	binary.LittleEndian.PutUint32(args[24:], a)
	binary.LittleEndian.PutUint32(args[28:], b)
	return &driver.Launch{Groups: [3]int{dst.Size / 4 / groupSize, 1, 1}, Buffers: []driver.Range{dst, src}, Args: args}
}

func (r rig) wantAll(words []uint32, want uint32) {
	r.Helper()
	for i, got := range words {
		if got != want {
			r.Fatalf("word %d is %d, want %d", i, got, want)
		}
	}
}

// failing returns a stand-in for a Vulkan function, which only gives a result.
func failing(result int) dl.Proc {
	return dl.Proc(dl.NewCallback(func() uintptr { return uintptr(result) }))
}

func raceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
