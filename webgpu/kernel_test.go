package webgpu

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/puregpu/puregpu/driver"
)

func foreign(source string, buffers int) *driver.Program {
	params := append(make([]driver.Param, buffers), driver.Param{Size: 4})
	return &driver.Program{
		Name: "user", GroupSize: [3]int{1, 1, 1}, Writes: make([]bool, buffers), ArgsSize: 8,
		Foreign: &driver.Foreign{Format: driver.WGSL, Code: []byte(source), Entry: "add", Params: params},
	}
}

const foreignAdd = `@group(0) @binding(0) var<storage, read_write> dst: array<u32, 2>;
@group(0) @binding(1) var<storage, read> src: array<u32>;
@group(0) @binding(2) var<uniform> n: u32;
@compute @workgroup_size(1) fn add() { dst[0] = src[0] + n; dst[1] = arrayLength(&src); }`

func TestForeignKernel(t *testing.T) {
	r := newRig(t, baselineDriver)
	k, x := r.load(foreign(foreignAdd, 2)), r.buffer(append(make([]byte, 256), 5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0))
	dst, src := part(x, 0, 8), part(x, 256, 12)
	r.must(r.s.Launch(k, oneGroup(7, dst, src)))
	r.must(r.s.Copy(part(x, 8, 4), part(x, 0, 4))) // no refusal below may cost this its batch
	for what, l := range map[string]*driver.Launch{
		"an odd offset":                    oneGroup(1, dst, part(x, 4, 4)),
		"an empty buffer":                  oneGroup(1, dst, driver.Range{}),
		"a buffer that is too few":         oneGroup(1, dst),
		"less than the shader's own array": oneGroup(1, part(x, 0, 4), src),
		"too many groups":                  {Groups: [3]int{1 << 20, 1, 1}, Buffers: []driver.Range{dst, src}},
	} {
		if err := r.s.Launch(k, l); !errors.Is(err, driver.ErrInvalidArgument) {
			t.Errorf("%s gave %v", what, err)
		}
	}
	if got := [3]uint32{r.word(x, 0), r.word(x, 1), r.word(x, 2)}; got != [3]uint32{12, 3, 12} {
		t.Errorf("got %v, want 12, 3 and 12", got)
	}
}

func TestEachLoadGetsItsOwnError(t *testing.T) {
	r := newRig(t, baselineDriver)
	changed := func(change func(p *driver.Program)) *driver.Program {
		p := foreign(foreignAdd, 2)
		change(p)
		return p
	}
	var loads sync.WaitGroup
	for _, c := range []struct {
		program *driver.Program
		want    error
		detail  string
	}{
		{foreign(foreignAdd, 2), nil, ""},
		{translated("good", "x[0] = n;"), nil, ""},
		{translated("bad", "x[0] = misspelt;"), driver.ErrKernelFailed, "misspelt"},
		{foreign("fn add() { unheard(); }", 0), driver.ErrKernelFailed, "unheard"},
		{foreign("\xff", 0), driver.ErrInvalidArgument, "UTF-8"},
		{foreign("", 0), driver.ErrInvalidArgument, "empty"},
		{foreign(foreignAdd, 1), driver.ErrInvalidArgument, "binding"},
		{foreign(foreignAdd, 9), driver.ErrNotSupported, "9 buffers"},
		{changed(func(p *driver.Program) { p.Foreign.Entry = "other" }), driver.ErrInvalidArgument, "other"},
		{changed(func(p *driver.Program) { p.Foreign.Format = driver.PTX }), driver.ErrNotSupported, "WGSL"},
		{changed(func(p *driver.Program) { p.Needs.Float64 = true }), driver.ErrNotSupported, "float64"},
		{changed(func(p *driver.Program) { p.SharedMemory = 16<<10 + 4 }), driver.ErrNotSupported, "shared memory"},
	} {
		loads.Go(func() {
			for range 5 {
				k, err := r.Load(c.program)
				if err == nil {
					err = k.Close()
				}
				if !errors.Is(err, c.want) || err != nil && !strings.Contains(err.Error(), c.detail) {
					t.Errorf("got %v, want %v about %q", err, c.want, c.detail)
					return
				}
			}
		})
	}
	loads.Wait()
}

func TestCutLoopFailsOnlyItsEvent(t *testing.T) {
	r := newRig(t, fullDriver)
	if !r.Info().IsSoftware {
		t.Skip("only software devices are watched")
	}
	x, cut := r.buffer(make([]byte, 4)), r.load(translated("cutKernel", "watch = launch[0].w;"))
	other, err := r.NewStream()
	r.must(err)
	r.must(r.s.Launch(cut, oneGroup(0, x)))
	r.must(other.Zero(x))
	r.must(r.record(other).Wait())
	if err := r.record(r.s).Wait(); !errors.Is(err, driver.ErrKernelFailed) || !strings.Contains(err.Error(), "cutKernel") {
		t.Errorf("got %v", err)
	}
	r.must(r.s.Launch(r.load(translated("fine", "")), oneGroup(0, driver.Range{})))
	r.must(r.record(r.s).Wait())
}

func TestLongLoopIsRightOrReported(t *testing.T) {
	r := newRig(t, fullDriver)
	const rounds = 200_000
	x, k := r.buffer(make([]byte, 4)), r.load(translated("long", "var y = 0u; for (var i = 0u; i < n; i++) { y = 3u * y + 1u; } x[0] = y;"))
	r.must(r.s.Launch(k, oneGroup(rounds, x)))
	if err := r.record(r.s).Wait(); errors.Is(err, driver.ErrNotSupported) {
		t.Log(err)
		return
	}
	var want uint32
	for range rounds {
		want = 3*want + 1
	}
	if got := r.word(x, 0); got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestSubgroupsFitBesideSharedMemory(t *testing.T) {
	onBoth(t, func(r rig) {
		for _, shared := range []int{0, 16 << 10} {
			p := translated("lanes", "x[local_index] = 1000u * subgroup_width + shuffle(lane, subgroup_width - 1u);")
			p.Needs.Subgroups, p.SharedMemory = true, shared
			width, x := uint32(r.Info().SIMDWidth), r.buffer(make([]byte, 256))
			if !r.ownSubgroups && shared == r.Info().Capabilities.MaxSharedMemory {
				width = 1
			}
			if r.must(r.s.Launch(r.load(p), oneGroup(0, x))); r.word(x, 33) != 1001*width-1 {
				r.Errorf("got %d, want the last of %d lanes", r.word(x, 33), width)
			}
		}
	})
}

func TestEventsTimeWork(t *testing.T) {
	onBoth(t, func(r rig) {
		x, k := r.buffer(make([]byte, 256)), r.load(translated("busy", "for (var i = 0u; i < n; i++) { x[local_index] = 3u * x[local_index] + i; }"))
		began := time.Now()
		start := r.record(r.s)
		r.must(r.s.Launch(k, oneGroup(5000, x)))
		end := r.record(r.s)
		r.must(end.Wait())
		if elapsed, err := end.Since(start); err != nil || elapsed <= 0 || elapsed > time.Since(began) {
			r.Errorf("the work took %v (error %v), within %v", elapsed, err, time.Since(began))
		}
	})
}

func TestWorkStartsWithoutAnotherCall(t *testing.T) {
	r := newRig(t, fullDriver)
	r.buffer(make([]byte, 4))
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		r.mu.Lock()
		submitted := r.open == nil
		if r.mu.Unlock(); submitted {
			return
		} else if time.Now().After(deadline) {
			t.Fatal("the batch is still open")
		}
	}
}

func TestLaunchAllocatesNothing(t *testing.T) {
	r := newRig(t, fullDriver)
	k, l := r.load(translated("empty", "")), oneGroup(0, r.buffer(make([]byte, 4)))
	// A batch allocates a little, which is less than one for each of its launches.
	if allocations := testing.AllocsPerRun(10*maxBatchCommands, func() { _ = r.s.Launch(k, l) }); allocations != 0 {
		t.Errorf("a launch allocates %v times", allocations)
	}
	r.must(r.record(r.s).Wait())
}
