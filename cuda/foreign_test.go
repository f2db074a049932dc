package cuda_test

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/puregpu/puregpu/cuda"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin/cudalikesim"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
	"github.com/puregpu/puregpu/internal/testenv"
)

const countSource = `extern "C" __global__ void count(char step, unsigned* out, long long first) { out[threadIdx.x] = first + step * threadIdx.x; }`

func foreign(format driver.Format, code []byte) *driver.Program {
	return cudalikesim.WithBundle(driver.Program{Name: "count", GroupSize: [3]int{8, 1, 1}, Writes: []bool{true}, ArgsSize: 16, Foreign: &driver.Foreign{
		Format: format, Code: code, Entry: "count", Params: []driver.Param{{Offset: 8, Size: 1}, {}, {Offset: 0, Size: 8}},
	}}, map[driver.Format]string{driver.CUDASource: countSource})
}

func withNVRTC(t *testing.T, options cudasim.Options) *rig {
	options.CompilerLibrary = testenv.NeedToolFile(t, "lib/libnvrtc.so.12")
	return newRig(t, newSim(t, options).Driver(), 0)
}

func TestForeignKernels(t *testing.T) {
	r, folder := withNVRTC(t, cudasim.Options{}), t.TempDir()
	check(t, os.WriteFile(filepath.Join(folder, "k.cu"), []byte(countSource), 0o600))
	codes := map[driver.Format][]byte{driver.CUDASource: []byte(countSource)}
	for format, mode := range map[driver.Format]string{driver.PTX: "-ptx", driver.Cubin: "-cubin"} {
		path := filepath.Join(folder, string(format))
		check(t, exec.Command(testenv.NeedToolFile(t, "bin/nvcc"), mode, "-arch=sm_90", "-o", path, filepath.Join(folder, "k.cu")).Run())
		code, err := os.ReadFile(path)
		check(t, err)
		codes[format] = code
	}
	for format, code := range codes {
		out, p := r.alloc(32), foreign(format, code)
		args := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, 40), 1)
		check(t, r.stream.Launch(r.load(p), &driver.Launch{Groups: [3]int{1, 1, 1}, Buffers: []driver.Range{out}, Args: args}))
		wantBytes(t, r.download(r.stream, out), counting(40, 8))

		p.Foreign.Params[0].Size = 4
		wantError(t, errorOf(r.Load(p)), "parameter 0 has 1 bytes, not 4", driver.ErrInvalidArgument)
		p.Foreign.Entry = "other"
		wantError(t, errorOf(r.Load(p)), "no kernel", driver.ErrInvalidArgument)
	}
	cubin := codes[driver.Cubin]
	wantError(t, errorOf(r.Load(foreign(driver.Cubin, cubin[:len(cubin)-1]))), "whole ELF", driver.ErrKernelFailed)
	wantError(t, errorOf(r.Load(foreign(driver.PTX, cubin))), "not text", driver.ErrKernelFailed)
	wantError(t, errorOf(r.Load(foreign(driver.WGSL, nil))), "CUDA takes", driver.ErrNotSupported)
	wantError(t, errorOf(r.Load(foreign(driver.CUDASource, []byte("int x = nonsense;")))), "nonsense", driver.ErrKernelFailed)
}

func TestProgramWithoutPTXGoesThroughNVRTC(t *testing.T) {
	p := cudalikesim.WithBundle(addShape, map[driver.Format]string{driver.CUDASource: addSource})
	for _, capability := range []int{86, 120} { // NVRTC 12.4 knows only the first
		cache := t.TempDir()
		r := withNVRTC(t, cudasim.Options{ComputeCapability: capability, CacheDir: cache})
		r.load(p)
		data := r.upload(counting(0, 100))
		check(t, r.stream.Launch(r.load(p), addLaunch(data, data, 2)))
		wantBytes(t, r.download(r.stream, data), counting(2, 100))
		if entries, _ := filepath.Glob(filepath.Join(cache, "*", "*")); len(entries) != 1 {
			t.Errorf("the cache holds %v", entries)
		}
	}
	without := cuda.New(cuda.Options{Library: newSim(t).Library().Name, CompilerLibrary: filepath.Join(t.TempDir(), "absent")})
	wantError(t, errorOf(newRig(t, without, 0).Load(p)), "install the CUDA toolkit", driver.ErrNotSupported)
}
