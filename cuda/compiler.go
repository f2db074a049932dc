package cuda

import (
	"fmt"
	"path/filepath"
	"slices"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/cudalike"
	"github.com/puregpu/puregpu/internal/diskcache"
	"github.com/puregpu/puregpu/internal/errs"
)

// compiler is NVRTC.
type compiler struct {
	*cudalike.Compiler
	targets []int32 // compute capabilities, in rising order
}

func bindCompiler(names []string, cache *diskcache.Cache) (*compiler, error) {
	api, err := cudalike.BindCompiler(names, compilerSymbols, "", cache)
	if err != nil {
		// The backend itself works, so this is not ErrBackendNotAvail.
		return nil, fmt.Errorf("%w: CUDA C without PTX needs NVRTC 12 or 13: install the CUDA toolkit, or cuda-nvrtc alone, "+
			"where the library path or CUDA_PATH finds it; or build the PTX with nvcc (%s)", driver.ErrNotSupported, err.Error())
	}
	count, err := api.Ask(nvrtcGetNumSupportedArchs)
	if err != nil {
		return nil, err
	}
	targets := make([]int32, max(count, 1))
	return &compiler{api, targets}, api.Call(nvrtcGetSupportedArchs, uintptr(unsafe.Pointer(&targets[0])))
}

// job asks for machine code if NVRTC knows the device, since a driver refuses PTX
// from a newer toolkit. For a device that is newer than NVRTC it asks for PTX.
func (c *compiler) job(source []byte, capability int, fuse bool) (cudalike.Job, error) {
	job := cudalike.Job{Name: string(driver.CUDASource), Source: source, Options: []string{"-std=c++17", fmt.Sprint("-fmad=", fuse), "-w"}}
	for _, header := range inToolkits("cuda_fp16.h", "include") {
		job.Options = append(job.Options, "-I"+filepath.Dir(header))
	}
	switch older, known := slices.BinarySearch(c.targets, int32(capability)); {
	case known:
		job.Options, job.Size, job.Fetch = append(job.Options, fmt.Sprint("-arch=sm_", capability)), nvrtcGetCUBINSize, nvrtcGetCUBIN
	case older > 0:
		job.Options, job.Size, job.Fetch = append(job.Options, fmt.Sprint("-arch=compute_", c.targets[older-1])), nvrtcGetPTXSize, nvrtcGetPTX
	default:
		return job, errs.Unsupported("%s no longer compiles for compute capability %s; install NVRTC 12", c.Name, capabilityString(capability))
	}
	return job, nil
}

// compileModule loads what NVRTC makes of CUDA C.
func (d *device) compileModule(source []byte, fuse bool) (module uintptr, err error) {
	c, err := d.compiler()
	if err != nil {
		return 0, err
	}
	job, err := c.job(source, d.Facts.Capabilities.ComputeCapability, fuse)
	if err != nil {
		return 0, err
	}
	err = c.Build(job, func(code []byte) (err error) {
		module, err = d.loadImage(code)
		return err
	})
	return module, err
}
