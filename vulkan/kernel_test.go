package vulkan

import (
	"encoding/binary"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/puregpu/puregpu/driver"
)

func TestUniformBlock(t *testing.T) {
	r := newRig(t)
	k := r.kernel("echo", `if (i == 0) {
		dst.at[0] = uint(uint64_t(dst)); dst.at[1] = uint(uint64_t(dst) >> 32);
		dst.at[2] = uint(uint64_t(src) == 0); dst.at[3] = firstX; dst.at[4] = b;
		dst.at[5] = uint64_t(watch) == 0 ? 99 : watch.at[0] * 10 + watch.at[1];
	}`)
	s, dst := r.stream(), part(r.buffer(512), 20, 256)
	l := over(dst, driver.Range{}, 0, 7)
	l.Args[0] = 3
	r.must(s.Launch(k, l))
	address, watch := dst.Memory.(driver.Addressable).Address()+20, uint32(99)
	if r.Info().IsSoftware {
		watch = 2
	}
	want := []uint32{uint32(address), uint32(address >> 32), 1, 3, 7, watch}
	if got := r.readWords(s, dst)[:len(want)]; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHardwareGetsNoLoopWatch(t *testing.T) {
	b := batch{device: &device{adapter: &adapter{}}}
	if address := b.watch(&kernel{}); address != 0 || b.hostReads || len(b.watches) != 0 {
		t.Errorf("the watch is at %#x", address)
	}
}

func TestCutLoopFailsOnlyItsEvent(t *testing.T) {
	r := newRig(t)
	if !r.Info().IsSoftware {
		t.Skip("only software devices are watched")
	}
	s, x := r.stream(), r.buffer(256)
	add, cut := r.kernel("add", addBody), r.kernel("cutKernel", `watch.at[0] = 1;`)
	r.must(s.Zero(x))
	r.must(s.Launch(add, over(x, x, 1, 0)))
	before := r.record(s)
	r.must(s.Launch(cut, over(x, x, 0, 0)))
	const more = 3 * maxBatchCommands // so that the batch is reused before its event is read
	for range more {
		r.must(s.Launch(add, over(x, x, 1, 0)))
	}
	failed := r.record(s)
	r.must(s.Launch(add, over(x, x, 1, 0)))
	r.wantAll(r.readWords(s, x), more+2)
	r.must(before.Wait())

	done, errDone := failed.Done()
	for _, err := range []error{errDone, failed.Wait()} {
		if !done || !errors.Is(err, driver.ErrKernelFailed) || !errors.Is(err, driver.ErrNotSupported) ||
			!strings.Contains(err.Error(), "cutKernel") {
			t.Errorf("got %v, %v", done, err)
		}
	}
	r.must(s.Record(failed))
	r.must(failed.Wait())
}

func TestLongLoopIsRightOrReported(t *testing.T) {
	r := newRig(t)
	k := r.kernel("long", `uint x = 0;
		for (uint n = 0; n < a; n++) { x = x * 3 + 1; }
		dst.at[i] = x;
		if (uint64_t(watch) != 0) {
			uint y = 0;
			for (uint n = 0; n < watch.at[1]; n++) { y = y * 3 + 1; }
			if (y != 4) { watch.at[0] = 1; }
		}`)
	const rounds = 200_000
	s, dst := r.stream(), r.buffer(256)
	r.must(s.Launch(k, over(dst, dst, rounds, 0)))
	if err := r.record(s).Wait(); errors.Is(err, driver.ErrNotSupported) {
		t.Log(err)
		return
	}
	var want uint32
	for range rounds {
		want = want*3 + 1
	}
	r.wantAll(r.readWords(s, dst), want)
}

func TestSpecialFloatsKeepTheirMeaning(t *testing.T) {
	r := newRig(t)
	if r.adapter.floatControls.shaderSignedZeroInfNanPreserveFloat32 == 0 {
		t.Skip("the device makes no promise")
	}
	if strings.HasPrefix(r.Info().DriverVersion, "llvmpipe Mesa 22.") {
		t.Skip("this lavapipe accepts the mode, and still folds x*0 and x+0")
	}
	k := r.kernel("special", `float inf = uintBitsToFloat(a), negativeZero = uintBitsToFloat(b);
		precise vec3 results = vec3(inf * 0.0, inf - inf, negativeZero + 0.0); // Mesa needs this as well as the mode
		for (int n = 0; n < 3; n++) { dst.at[n] = floatBitsToUint(results[n]); }`)
	s, dst := r.stream(), r.buffer(256)
	r.must(s.Launch(k, over(dst, dst, 0x7f800000, 0x80000000)))
	got := r.readWords(s, dst)
	isNaN := func(bits uint32) bool { return math.IsNaN(float64(math.Float32frombits(bits))) }
	if !isNaN(got[0]) || !isNaN(got[1]) || got[2] != 0 {
		t.Errorf("got %#x, want NaN, NaN and 0", got[:3])
	}
}

func TestSubgroupsHaveTheReportedWidth(t *testing.T) {
	r := newRig(t)
	width := uint32(r.Info().SIMDWidth)
	if !r.Info().Capabilities.Subgroups || width < 2 || width > groupSize {
		t.Skip("the device has no subgroups that fit the kernel")
	}
	p := program(t, "shuffle", driver.SPIRV, compile(t,
		`dst.at[i] = gl_SubgroupSize * 1000 + subgroupShuffle(gl_SubgroupInvocationID, gl_SubgroupSize - 1);`))
	p.Needs.Subgroups = true
	s, dst := r.stream(), r.buffer(1024)
	r.must(s.Launch(r.load(p), over(dst, dst, 0, 0)))
	r.wantAll(r.readWords(s, dst), width*1000+width-1)
}

func TestPinSubgroups(t *testing.T) {
	a := adapter{subgroupSizes: vkPhysicalDeviceSubgroupSizeControlProperties{
		minSubgroupSize: 8, maxSubgroupSize: 32, maxComputeWorkgroupSubgroups: 16, requiredSubgroupSizeStages: vkShaderStageComputeBit,
	}}
	a.properties11.subgroupSize = 32
	a.features.subgroups = vkPhysicalDeviceSubgroupSizeControlFeatures{subgroupSizeControl: 1, computeFullSubgroups: 1}
	for _, c := range []struct {
		group       [3]int
		full, fixed bool
	}{
		{[3]int{256, 1, 1}, true, true},
		{[3]int{16, 16, 1}, false, true},
		{[3]int{1024, 1, 1}, true, false},
	} {
		var stage vkPipelineShaderStageCreateInfo
		a.pinSubgroups(&stage, &driver.Program{GroupSize: c.group})
		if full, fixed := stage.flags != 0, stage.pNext != nil; full != c.full || fixed != c.fixed {
			t.Errorf("group %v: full %v, fixed %v", c.group, full, fixed)
		}
	}
}

func TestLoadRefusals(t *testing.T) {
	r := newRig(t)
	code := compile(t, addBody)
	changed := func(change func(*driver.Program)) *driver.Program {
		p := program(t, "subject", driver.SPIRV, code)
		change(p)
		return p
	}
	future := slices.Clone(code)
	binary.LittleEndian.PutUint32(future[4:], 1<<16|6<<8)
	lesser := *r.adapter
	lesser.features.core.features.shaderFloat64, lesser.info.Capabilities.Float64 = 0, false
	r.adapter = &lesser

	for _, c := range []struct {
		p     *driver.Program
		want  error
		cause string
	}{
		{program(t, "subject", driver.PTX, code), driver.ErrNotSupported, "kernel.spv"},
		{changed(func(p *driver.Program) { p.Needs.ComputeCapability = 80 }), driver.ErrNotSupported, "CUDA"},
		{changed(func(p *driver.Program) { p.Needs.Float64 = true }), driver.ErrNotSupported, "float64"},
		{changed(func(p *driver.Program) { p.GroupSize = [3]int{256, 256, 1} }), driver.ErrNotSupported, "[256 256 1]"},
		{changed(func(p *driver.Program) { p.SharedMemory = 1 << 30 }), driver.ErrNotSupported, "shared memory"},
		{changed(func(p *driver.Program) { p.Writes = make([]bool, 600) }), driver.ErrNotSupported, "600 buffers"},
		{program(t, "subject", driver.SPIRV, compile(t, `dst.at[i] = uint(double(a) / b);`)), driver.ErrNotSupported, "float64"},
		{program(t, "subject", driver.SPIRV, nil), driver.ErrKernelFailed, "header"},
		{program(t, "subject", driver.SPIRV, code[:len(code)-4]), driver.ErrKernelFailed, "cut short"},
		{program(t, "subject", driver.SPIRV, code[:24]), driver.ErrKernelFailed, "broken instruction"},
		{program(t, "subject", driver.SPIRV, code[:28]), driver.ErrKernelFailed, "0 entry points"},
		{program(t, "subject", driver.SPIRV, future), driver.ErrKernelFailed, "1.6"},
	} {
		_, err := r.Load(c.p)
		if !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.cause) || !strings.Contains(err.Error(), "subject") {
			t.Errorf("got %v, want %v about %s", err, c.want, c.cause)
		}
	}
}

func TestFloatModesRespectSharedSwitches(t *testing.T) {
	const all = 1
	for _, c := range []struct {
		independence, has16, has32, has64 uint32
		want                              []uint32
	}{
		{all, 1, 0, 1, []uint32{16, 64}},
		{all, 0, 1, 1, []uint32{32, 64}},
		{vkShaderFloatControlsIndependence32BitOnly, 0, 1, 1, []uint32{32}},
		{vkShaderFloatControlsIndependenceNone, 1, 0, 1, nil},
		{vkShaderFloatControlsIndependenceNone, 1, 1, 1, []uint32{16, 32, 64}},
	} {
		var got []uint32
		for _, mode := range floatModes(&vkPhysicalDeviceFloatControlsProperties{
			denormBehaviorIndependence:  c.independence,
			shaderDenormPreserveFloat16: c.has16, shaderDenormPreserveFloat32: c.has32, shaderDenormPreserveFloat64: c.has64,
		}) {
			got = append(got, mode.bits)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestModesAreDeclaredOnce(t *testing.T) {
	m, err := parseModule(compile(t, addBody))
	if err != nil {
		t.Fatal(err)
	}
	modes := floatModes(&vkPhysicalDeviceFloatControlsProperties{
		shaderSignedZeroInfNanPreserveFloat32: 1, shaderSignedZeroInfNanPreserveFloat64: 1,
	})
	words := m.withModes(modes)
	code, _ := binary.Append(nil, binary.LittleEndian, words)
	patched, err := parseModule(code)
	if err != nil {
		t.Fatal(err)
	}
	if want := append([]uint32{spvCapabilitySignedZeroInfNanPreserve}, m.capabilities...); !slices.Equal(patched.capabilities, want) {
		t.Errorf("capabilities %v, want %v", patched.capabilities, want)
	}
	if !patched.hasFloatMode || !slices.Equal(patched.withModes(modes), words) {
		t.Error("a module that has float modes should stay as it is")
	}
}

func TestPipelinesAreSavedWithoutClose(t *testing.T) {
	dir := t.TempDir()
	first := newPlainRig(t, dir)
	if first.pipelines.savedSize != 0 {
		t.Fatal("an empty folder gave cached data")
	}
	first.kernel("add", addBody)
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		if _, ok := first.pipelines.disk.Get(first.pipelines.key); ok {
			break
		}
		if time.Now().After(deadline) {
			t.Fatal("nothing was saved")
		}
	}
	if newPlainRig(t, dir).pipelines.savedSize == 0 {
		t.Error("a second device did not load the cache")
	}

	files, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
	first.must(os.WriteFile(files[0], []byte("damaged"), 0o600))
	third := newPlainRig(t, dir)
	s, x := third.stream(), third.buffer(256)
	third.must(s.Zero(x))
	third.must(s.Launch(third.kernel("add", addBody), over(x, x, 5, 0)))
	third.wantAll(third.readWords(s, x), 5)
}

func TestPipelinesAreSavedOnClose(t *testing.T) {
	r := newRig(t)
	dir := t.TempDir()
	d := *validatingDriver()
	d.cacheDir = dir
	dev, err := d.Open(0)
	r.must(err)
	k, err := dev.Load(program(t, "add", driver.SPIRV, compile(t, addBody)))
	r.must(err)
	r.must(errors.Join(k.Close(), dev.Close()))
	if files, _ := filepath.Glob(filepath.Join(dir, "*", "*")); len(files) != 1 {
		t.Errorf("the cache holds %v", files)
	}
}
