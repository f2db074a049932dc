package conformance

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/doctest/mykernels/gen"
)

type mirrorLine struct {
	slope  int8
	offset int64
}

func loadMirror(t *testing.T, options gpu.PluginOptions) *gpu.Kernel {
	err := gpu.LoadPluginWith("../plugin/testdata/version1.pgpu", options)
	kernel, lookupErr := gpu.LookupKernel("sample.Mirror")
	if err := errors.Join(err, lookupErr); err != nil {
		t.Fatal(err)
	}
	return kernel
}

// The file is as old as the format, so this fails if a backend's calling convention changes.
func TestPluginOfVersion1(t *testing.T) {
	trusted, untrusted := loadMirror(t, gpu.PluginOptions{}), loadMirror(t, gpu.PluginOptions{Untrusted: true})
	allowed := loadMirror(t, gpu.PluginOptions{Untrusted: true, AllowGPU: true})
	line, grid := mirrorLine{-3, 1 << 40}, gpu.Grid{3, 2, 1}

	onEveryBackend(t, func(r *rig) {
		if !r.s.Device().Capabilities.Subgroups {
			r.Skip("the device has no subgroups")
		}
		values, want, wantTotal := make([]int32, 6*64), make([]int64, 6*64), int32(0)
		for i := range values {
			values[i] = r.random.Int32()
			want[i^63], wantTotal = -3*int64(values[i])+1<<40, wantTotal+values[i]
		}
		src := r.must(gpu.FromSlice(r.s, values, len(values)))
		for _, kernel := range []*gpu.Kernel{trusted, untrusted, allowed} {
			dst, total := r.must(r.ops.Zeros(gpu.Int64, len(values))), r.must(r.ops.Zeros(gpu.Int32, 1))
			err := r.s.Launch(kernel, grid, dst, line, src, total)
			if kernel == untrusted && r.s.Backend() != gpu.CPU {
				if !errors.Is(err, gpu.ErrNotSupported) || !strings.Contains(err.Error(), "untrusted") {
					r.Errorf("an untrusted plugin gave %v", err)
				}
				continue
			}
			r.ok(err)
			got, err := gpu.ToSlice[int64](dst)
			r.ok(err)
			gotTotal, err := gpu.ToSlice[int32](total)
			r.ok(err)
			if !slices.Equal(got, want) || gotTotal[0] != wantTotal {
				r.Errorf("got %v and %v, want %v and %d", got, gotTotal, want, wantTotal)
			}
		}

		short, total := r.must(r.ops.Zeros(gpu.Int64, 1)), r.must(r.ops.Zeros(gpu.Int32, 1))
		r.ok(r.s.Launch(trusted, grid, short, line, src, total))
		if err := r.s.Sync(); !errors.Is(err, gpu.ErrKernelFailed) || !strings.Contains(err.Error(), "the lengths differ (sample.go:18)") {
			r.Errorf("a panic gave %v", err)
		}
		if err := r.s.Launch(trusted, grid, src, line, src, total); !errors.Is(err, gpu.ErrInvalidArgument) {
			r.Errorf("a tensor of the wrong type gave %v", err)
		}
	})
}

// Each kernel is forgotten while queued work or a graph still needs it.
func TestReloadedPluginsLeaveNothingBehind(t *testing.T) {
	onEveryProbe(t, func(t *testing.T, p *probe) {
		s, err := p.open()
		if err != nil {
			t.Fatal(err)
		}
		defer func() {
			if err, violations := s.Close(), p.violations(); err != nil || violations != nil {
				t.Errorf("the session ended with %v, and %q", err, violations)
			}
		}()
		if !s.Device().Capabilities.Subgroups {
			t.Skip("the device has no subgroups")
		}
		rounds := 10
		if *endurance {
			rounds = 500
		}
		p.expectFlat(t, "rounds", rounds, 4, func() (int, error) {
			return 1, s.Scope(func(s *gpu.Session) error { return launchAndForget(t, s) })
		}, func() {})
	})
}

func launchAndForget(t *testing.T, s *gpu.Session) error {
	r := &rig{T: t, s: s, ops: s.Tensor()}
	src := r.must(gpu.FromSlice(s, slices.Repeat([]int32{1}, 64)))
	dst, total := r.must(r.ops.Zeros(gpu.Int64, 64)), r.must(r.ops.Zeros(gpu.Int32, 1))
	launch := func(s *gpu.Session) error {
		defer func() {
			loadMirror(t, gpu.PluginOptions{})
			runtime.GC()
			time.Sleep(time.Millisecond) // for the cleanups
		}()
		return s.Launch(loadMirror(t, gpu.PluginOptions{}), gpu.Grid{1, 1, 1}, dst, mirrorLine{}, src, total)
	}
	r.ok(launch(s))
	graph, err := s.RecordGraph(launch)
	r.ok(errors.Join(err, s.Sync(), s.Replay(graph), graph.Close()))
	got, err := gpu.ToSlice[int32](total)
	if err == nil && got[0] != 2*64 {
		t.Errorf("a launch and a replay counted %d of 64 values each", got[0])
	}
	return err
}

// Users commit what "puregpu build" writes, and this package is as old as the first release.
func TestLaunchersOfTheFirstRelease(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		x := r.must(gpu.FromSlice(r.s, slices.Repeat([]float32{1.5}, 300)))
		r.ok(gen.Scale(r.s, gpu.Cover(300, 256), x, 4))
		if got, err := gpu.ToSlice[float32](x); err != nil || !slices.Equal(got, slices.Repeat([]float32{6}, 300)) {
			r.Errorf("got %v, %v", got, err)
		}
	})
}
