package cudasim

import (
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/cuda"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin"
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
		infos[i] = asSoftware(infos[i])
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

func asSoftware(info driver.Info) driver.Info {
	info.Vendor, info.IsSoftware, info.IsDiscrete = "puregpu", true, false
	return info
}

type cudaDevice interface {
	driver.Device
	driver.MemoryWrapper
	driver.StreamWrapper
}

type simDevice struct {
	cudaDevice
	sim *Sim
}

func (d *simDevice) Info() driver.Info { return asSoftware(d.cudaDevice.Info()) }

func (d *simDevice) Load(p *driver.Program) (driver.Kernel, error) {
	ptx, err := p.Build(driver.PTX)
	if err != nil {
		return d.cudaDevice.Load(p) // The backend has its own words for this.
	}
	source, err := p.Build(driver.CUDASource)
	if err != nil {
		return nil, err
	}
	kernel, err := standin.CompileKernel(source)
	if err != nil {
		return nil, fmt.Errorf("%w: compiling %s for the stand-in: %w", driver.ErrKernelFailed, p.Name, err)
	}
	d.sim.library.Lookup("cudasim_register").Call(uintptr(unsafe.Pointer(cString(string(ptx)))), kernel)
	return d.cudaDevice.Load(p)
}
