package conformance

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/gpu"
)

// The file is as old as the format, so this fails if a backend's calling convention changes.
func TestPluginOfVersion1(t *testing.T) {
	load := func(options gpu.PluginOptions) *gpu.Kernel {
		err := gpu.LoadPluginWith("../plugin/testdata/version1.pgpu", options)
		kernel, lookupErr := gpu.LookupKernel("sample.Mirror")
		if err := errors.Join(err, lookupErr); err != nil {
			t.Fatal(err)
		}
		return kernel
	}
	trusted, untrusted := load(gpu.PluginOptions{}), load(gpu.PluginOptions{Untrusted: true})
	allowed := load(gpu.PluginOptions{Untrusted: true, AllowGPU: true})
	line, grid := struct {
		slope  int8
		offset int64
	}{-3, 1 << 40}, gpu.Grid{3, 2, 1}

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
