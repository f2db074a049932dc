package metal_test

import (
	"bytes"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/kernelc"
	"github.com/puregpu/puregpu/internal/standin/metalsim"
)

const fromSource = "newLibraryWithSource:options:error:"

func TestAMetallibIsPreferredButNotNeeded(t *testing.T) {
	r := onStandIn(t, metalsim.Options{})
	for _, c := range []struct {
		metallib []byte
		failing  string
		compiles int
	}{
		{metalsim.Metallib(stepSource), "", 0},
		{metalsim.Metallib(stepSource), "newComputePipelineStateWithFunction:error:", 1},
		{metalsim.Metallib(stepSource), "dispatch_data_create", 1},
		{[]byte("MTLB of another version"), "", 1},
		{[]byte{}, "", 1},
	} {
		x, before := r.upload([]byte{2, 0, 0, 0}), r.sim.Calls(fromSource)
		r.sim.FailCall(c.failing, 1)
		k := r.load(r.program(kernelc.Builds{driver.MSL: []byte(stepSource), driver.Metallib: c.metallib}))
		r.ok(r.stream.Launch(k, over(x)))
		if got, compiles := r.download(x)[0], r.sim.Calls(fromSource)-before; got != 7 || compiles != c.compiles {
			t.Errorf("with %.20q and %q failing: got %d after %d compilations", c.metallib, c.failing, got, compiles)
		}
	}
}

func TestAKernelThatDoesNotLoad(t *testing.T) {
	onEachMac(t, func(r *rig) {
		_, err := r.device.Load(r.program(kernelc.Builds{driver.MSL: []byte(stepSource + "\nint f() { return misspelt; }")}))
		expectError(r, err, driver.ErrKernelFailed, "misspelt")
		_, err = r.device.Load(r.program(kernelc.Builds{driver.MSL: {0xff}}))
		expectError(r, err, driver.ErrKernelFailed, "UTF-8")
		_, err = r.device.Load(r.program(kernelc.Builds{driver.PTX: {0}}))
		expectError(r, err, driver.ErrNotSupported, "kernel.metal")
	})
	r := onStandIn(t, metalsim.Options{MaxThreads: 32})
	step := r.program(kernelc.Builds{driver.MSL: []byte(stepSource)})
	_, err := r.device.Load(step)
	expectError(t, err, driver.ErrNotSupported, "at most 32 threads")
	for selector, want := range map[string]error{"new": driver.ErrOutOfMemory, "newFunctionWithName:": driver.ErrKernelFailed} {
		r.sim.FailCall(selector, 1)
		_, err = r.device.Load(step)
		expectError(t, err, want, "")
	}
}

const foreignSource = `#include <metal_stdlib>
using namespace metal;
kernel void affine(device uchar* y [[buffer(0)]], constant uint& a [[buffer(1)]], const device uchar* x [[buffer(2)]],
		constant ushort& b [[buffer(3)]], uint i [[thread_position_in_grid]]) {
	y[i] = a * x[i] + b;
}
kernel void gap(device uint* y [[buffer(1)]]) { y[0] = 1; }
kernel void staged(device uint* y [[buffer(0)]], threadgroup uint* room [[threadgroup(0)]]) { room[0] = y[1]; y[0] = room[0]; }
kernel void nothing() {}
vertex void shader(device uint* y [[buffer(0)]]) { y[0] = 1; }`

var (
	aBuffer      = driver.Param{}
	affineParams = []driver.Param{aBuffer, {Offset: 0, Size: 4}, aBuffer, {Offset: 4, Size: 2}}
)

func foreign(format driver.Format, code, entry string, params ...driver.Param) *driver.Program {
	return &driver.Program{Name: entry, GroupSize: [3]int{2, 1, 1}, Foreign: &driver.Foreign{Format: format, Code: []byte(code), Entry: entry, Params: params}}
}

func TestForeignKernels(t *testing.T) {
	onEachMac(t, func(r *rig) {
		programs := []*driver.Program{foreign(driver.MSL, foreignSource, "affine", affineParams...)}
		if r.sim != nil {
			programs = append(programs, foreign(driver.Metallib, string(metalsim.Metallib(foreignSource)), "affine", affineParams...))
		}
		for _, p := range programs {
			k, x, y := r.load(p), r.upload(append(make([]byte, 256), 1, 2, 3, 4)), r.upload(make([]byte, 12))
			launch := &driver.Launch{Groups: [3]int{2, 1, 1}, Buffers: []driver.Range{part(y, 4, 4), part(x, 256, 4)}, Args: []byte{10, 0, 0, 0, 5, 0}}
			r.ok(r.stream.Launch(k, launch))
			launch.Buffers[0].Offset++
			expectError(r, r.stream.Launch(k, launch), driver.ErrInvalidArgument, "offset 5")
			r.ok(r.stream.Launch(r.load(foreign(driver.MSL, foreignSource, "nothing")), &driver.Launch{Groups: launch.Groups}))
			if got := r.download(y); !bytes.Equal(got, []byte{4: 15, 25, 35, 45, 11: 0}) {
				r.Errorf("%s gave %v", p.Foreign.Format, got)
			}
		}
	})
}

func TestForeignKernelsThatAreRefused(t *testing.T) {
	const specialised = "#include <metal_stdlib>\nconstant int n [[function_constant(0)]];\nkernel void k(device int* y [[buffer(0)]]) { y[0] = n; }"
	word := driver.Param{Size: 4}
	onEachMac(t, func(r *rig) {
		for _, c := range []struct {
			program *driver.Program
			want    error
			detail  string
		}{
			{foreign(driver.PTX, "", "k"), driver.ErrNotSupported, "kernel.ptx"},
			{foreign(driver.Metallib, "rubbish", "k"), driver.ErrKernelFailed, ""},
			{foreign(driver.MSL, specialised, "k", aBuffer), driver.ErrNotSupported, "function constants"},
			{foreign(driver.MSL, foreignSource, "absent"), driver.ErrInvalidArgument, "no kernel"},
			{foreign(driver.MSL, foreignSource, "\xff"), driver.ErrInvalidArgument, "no kernel"},
			{foreign(driver.MSL, foreignSource, "shader", aBuffer), driver.ErrInvalidArgument, "no kernel"},
			{foreign(driver.MSL, foreignSource, "affine", affineParams[:3]...), driver.ErrInvalidArgument, "has 4 parameters"},
			{foreign(driver.MSL, foreignSource, "affine", word, word, aBuffer, affineParams[3]), driver.ErrInvalidArgument, "may write"},
			{foreign(driver.MSL, foreignSource, "affine", aBuffer, word, aBuffer, word), driver.ErrInvalidArgument, "takes 2 bytes"},
			{foreign(driver.MSL, foreignSource, "gap", aBuffer), driver.ErrInvalidArgument, "parameter y"},
			{foreign(driver.MSL, foreignSource, "staged", aBuffer, aBuffer), driver.ErrInvalidArgument, "parameter room"},
		} {
			_, err := r.device.Load(c.program)
			expectError(r, err, c.want, c.detail)
		}
	})
}
