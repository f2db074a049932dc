package conformance

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/testenv"
)

const scaleInCUDA = `extern "C" __global__ void scale(unsigned* y, unsigned factor, const unsigned* x, unsigned count) {
	unsigned i = blockIdx.x * 64 + threadIdx.x;
	if (i < count) y[i] += factor * x[i];
}`

// foreignScales add factor·x to y, in groups of 64 threads.
var foreignScales = map[gpu.Backend]struct {
	format gpu.Format
	code   string
}{
	gpu.CUDA: {gpu.CUDASource, scaleInCUDA},
	gpu.ROCm: {gpu.HIPSource, scaleInCUDA},
	gpu.OpenCL: {gpu.OpenCLC, `kernel void scale(global uint* y, uint factor, global const uint* x, uint count) {
		size_t i = get_global_id(0);
		if (i < count) y[i] += factor * x[i];
	}`},
	gpu.Metal: {gpu.MSL, `#include <metal_stdlib>
	kernel void scale(device uint* y [[buffer(0)]], constant uint& factor [[buffer(1)]], device const uint* x [[buffer(2)]],
			constant uint& count [[buffer(3)]], uint3 at [[thread_position_in_grid]]) {
		if (at.x < count) y[at.x] += factor * x[at.x];
	}`},
	gpu.Vulkan: {gpu.SPIRV, `#version 450
	layout(local_size_x = 64) in;
	layout(binding = 0) buffer Y { uint y[]; };
	layout(binding = 1) readonly buffer X { uint x[]; };
	layout(push_constant) uniform Values { uint factor, count; };
	void main() {
		uint i = gl_GlobalInvocationID.x;
		if (i < count) y[i] += factor * x[i];
	}`},
	gpu.WebGPU: {gpu.WGSL, `struct Values { factor: u32, count: u32 }
	@group(0) @binding(0) var<storage, read_write> y: array<u32>;
	@group(0) @binding(1) var<storage, read> x: array<u32>;
	@group(0) @binding(2) var<uniform> values: Values;
	@compute @workgroup_size(64) fn scale(@builtin(global_invocation_id) at: vec3<u32>) {
		if (at.x < values.count) { y[at.x] += values.factor * x[at.x]; }
	}`},
}

func (r *rig) foreignScale() gpu.ForeignKernel {
	source, ok := foreignScales[r.s.Backend()]
	k := gpu.ForeignKernel{
		Format: source.format, Code: []byte(source.code), Name: "scale", GroupSize: [3]int{64},
		Params: []gpu.Param{gpu.Output[uint32]("y"), gpu.Value[uint32]("factor"), gpu.Input[uint32]("x"), gpu.Value[uint32]("count")},
	}
	if !ok {
		k.Format, k.Code = gpu.CUDASource, []byte(scaleInCUDA)
		r.fails(errOf(r.s.LoadKernel(k)), "LoadKernel", gpu.ErrNotSupported)
		r.Skipf("%s has no language of its own", r.s.Backend())
	}
	if k.Format == gpu.SPIRV {
		path := filepath.Join(r.TempDir(), "scale.spv")
		compile := exec.Command(testenv.NeedTool(r, "glslangValidator"), "-V", "--stdin", "-S", "comp", "-e", "scale", "--source-entrypoint", "main", "-o", path)
		compile.Stdin = strings.NewReader(source.code)
		if output, err := compile.CombinedOutput(); err != nil {
			r.Fatalf("%v\n%s", err, output)
		}
		var err error
		k.Code, err = os.ReadFile(path)
		r.ok(err)
	}
	return k
}

func (r *rig) loadForeign(k gpu.ForeignKernel) *gpu.Kernel {
	loaded, err := r.s.LoadKernel(k)
	if k.Format == gpu.CUDASource && errors.Is(err, gpu.ErrNotSupported) {
		r.Skip(err)
	}
	r.ok(err)
	return loaded
}

func (suite) ForeignKernelsRunByName(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		const count, skipped, launches = 200, 256, 300 // more launches than a driver batches
		scale := r.loadForeign(r.foreignScale())
		values := make([]uint32, skipped+count)
		for i := range values {
			values[i] = r.random.Uint32()
		}
		x, y := r.must(gpu.FromSlice(r.s, values[:count])), r.must(gpu.FromSlice(r.s, values))
		launch := func(s *gpu.Session) error {
			return s.Launch(scale, gpu.Cover(count, 64), y.Span().Range(4*skipped, 4*count), uint32(3), x, uint32(count))
		}
		for range launches {
			r.ok(launch(r.s))
		}
		graph, err := r.s.RecordGraph(launch)
		r.ok(err)
		r.ok(errors.Join(r.s.Replay(graph), r.s.Replay(graph)))
		r.ok(r.s.Launch(scale, gpu.Cover(0, 64), y, uint32(3), x, uint32(count)))

		want := slices.Clone(values)
		for i := range count {
			want[skipped+i] += (launches + 2) * 3 * values[i]
		}
		if got, err := gpu.ToSlice[uint32](y); err != nil || !slices.Equal(got, want) {
			r.Errorf("got %v, %v; want %v", got, err, want)
		}
	})
}

func (suite) ForeignKernelsRefuseBadInput(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		good := r.foreignScale()
		scale := r.loadForeign(good)
		for _, c := range []struct {
			change func(k *gpu.ForeignKernel)
			want   error
		}{
			{func(k *gpu.ForeignKernel) { k.Name = "absent" }, gpu.ErrInvalidArgument},
			{func(k *gpu.ForeignKernel) { k.Format = "kernel.f90" }, gpu.ErrNotSupported},
			{func(k *gpu.ForeignKernel) { k.Code = []byte("this is no program") }, gpu.ErrKernelFailed},
			{func(k *gpu.ForeignKernel) { k.GroupSize = [3]int{} }, gpu.ErrInvalidArgument},
			{func(k *gpu.ForeignKernel) { k.GroupSize = [3]int{1024, 1024} }, gpu.ErrNotSupported},
			{func(k *gpu.ForeignKernel) { k.Params = []gpu.Param{gpu.Value[string]("text")} }, gpu.ErrInvalidArgument},
			{func(k *gpu.ForeignKernel) { k.Params = slices.Repeat(k.Params, 5) }, gpu.ErrInvalidArgument},
		} {
			bad := good
			c.change(&bad)
			r.fails(errOf(r.s.LoadKernel(bad)), "LoadKernel", c.want)
		}

		x, floats, one := r.must(r.ops.Zeros(gpu.Uint32, 8, 8)), r.must(r.ops.Zeros(gpu.Float32, 64)), uint32(1)
		for detail, args := range map[string][]any{
			"takes 4 arguments, not 3": {x, one, x},
			"argument 1 is int":        {x, 1, x, one},
			"argument 0 is uint32":     {one, one, x, one},
			"argument 2 is <nil>":      {x, one, nil, one},
			"x: ":                      {x, one, floats, one},
			"not contiguous":           {r.must(r.ops.Transpose(x)), one, x, one},
			"not whole":                {x.Span().Range(2, 8), one, x, one},
		} {
			r.fails(r.s.Launch(scale, gpu.Grid{1, 1, 1}, args...), "scale", gpu.ErrInvalidArgument, detail)
		}
		limit := r.s.Device().Capabilities.MaxGroups[1]
		r.fails(r.s.Launch(scale, gpu.Grid{1, limit + 1, 1}, x, one, x, one), "scale", gpu.ErrInvalidArgument, "grid")
		r.fails(r.s.Launch(nil, gpu.Grid{1, 1, 1}), "Launch", gpu.ErrInvalidArgument)
	})
}
