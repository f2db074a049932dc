package cudasim

import (
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/cuda"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin/cudalikesim"
)

// Driver returns package cuda bound to the stand-in. Its devices are marked as
// software, and compile a program's CUDA C for the host before they load its PTX.
func (s *Sim) Driver() driver.Driver { return simDriver{s.cuda, s} }

// OpenRuntime opens a stand-in for NVIDIA's runtime on one of the devices.
func (s *Sim) OpenRuntime(index int) (*cuda.Runtime, error) { return s.cuda.OpenRuntime(index) }

type simDriver struct {
	driver.Driver
	sim *Sim
}

func (d simDriver) Devices() ([]driver.Info, error) {
	infos, err := d.Driver.Devices()
	for i := range infos {
		infos[i] = cudalikesim.AsSoftware(infos[i])
	}
	return infos, err
}

func (d simDriver) Open(index int) (driver.Device, error) {
	opened, err := d.Driver.Open(index)
	if err != nil {
		return nil, err
	}
	return &simDevice{opened.(cudaDevice), d.sim}, nil
}

type cudaDevice interface {
	driver.Device
	driver.MemoryWrapper
	driver.StreamWrapper
	driver.GraphRecorder
}

type simDevice struct {
	cudaDevice
	sim *Sim
}

func (d *simDevice) Info() driver.Info { return cudalikesim.AsSoftware(d.cudaDevice.Info()) }

// Load takes a foreign binary's CUDA C from the bundle, which the backend ignores.
func (d *simDevice) Load(p *driver.Program) (driver.Kernel, error) {
	ptx, ptxErr := p.Build(driver.PTX)
	source, err := p.Build(driver.CUDASource)
	if p.Foreign != nil && p.Foreign.Format == driver.CUDASource {
		source, err = p.Foreign.Code, nil
	}
	if err != nil {
		return d.cudaDevice.Load(p) // The backend has its own words for this.
	}
	entry, kernel, err := cudalikesim.CompileKernel(string(source))
	if ptxErr != nil || p.Foreign != nil {
		// If the host could not compile it, the vendor's compiler or the load will object.
		d.sim.expecting.Lock()
		defer d.sim.expecting.Unlock()
		expect := d.sim.Library().Lookup("sim_expect")
		expect.Call(uintptr(unsafe.Pointer(cudalikesim.CString(entry))), kernel)
		defer func() { expect.Call(uintptr(unsafe.Pointer(cudalikesim.CString(""))), 0) }()
	} else if err != nil {
		return nil, fmt.Errorf("%w: compiling %s for the stand-in: %w", driver.ErrKernelFailed, p.Name, err)
	} else {
		d.sim.Library().Lookup("sim_register").Call(uintptr(unsafe.Pointer(cudalikesim.CString(string(ptx)))), kernel)
	}
	return d.cudaDevice.Load(p)
}
