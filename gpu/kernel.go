package gpu

import (
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
)

type (
	// Grid is the number of groups of threads along each axis of a launch.
	Grid = device.Grid
	// Data is what a kernel takes as a buffer: a contiguous *Tensor, a *Buffer or a Span.
	Data = device.Data
	// Kernel is a foreign kernel or a plugin's, which Session.Launch runs.
	Kernel = device.Function
	// Param describes one of a Kernel's parameters.
	Param = device.Param
	// Format names a language or a binary form of GPU code.
	Format = driver.Format
)

// The formats of foreign kernels.
const (
	PTX           = driver.PTX           // for CUDA
	Cubin         = driver.Cubin         // for CUDA
	CUDASource    = driver.CUDASource    // for CUDA, where NVRTC is installed
	SPIRV         = driver.SPIRV         // for Vulkan
	MSL           = driver.MSL           // for Metal
	Metallib      = driver.Metallib      // for Metal
	OpenCLC       = driver.OpenCLC       // for OpenCL
	HIPSource     = driver.HIPSource     // for ROCm
	HIPCodeObject = driver.HIPCodeObject // for ROCm
	WGSL          = driver.WGSL          // for WebGPU
)

// Cover returns the grid along X that has a group for every perGroup items.
func Cover(items, perGroup int) Grid { return device.Cover(items, perGroup) }

// Cover2D is Cover along X and Y.
func Cover2D(width, height, groupWidth, groupHeight int) Grid {
	return Grid{Cover(width, groupWidth)[0], Cover(height, groupHeight)[0], 1}
}

// Value describes a parameter of type T, which is made of numbers and bools.
func Value[T any](name string) Param { return device.ParamOf[T](name) }

// Input describes a buffer of T that the kernel only reads.
func Input[T any](name string) Param {
	p := Value[T](name)
	p.IsBuffer = true
	return p
}

// Output describes a buffer of T that the kernel writes, and may read.
func Output[T any](name string) Param {
	p := Input[T](name)
	p.Writes = true
	return p
}

// ForeignKernel is a kernel in one backend's own language. [driver.Foreign] says
// how its parameters arrive there.
type ForeignKernel struct {
	Format Format
	Code   []byte
	// Name is the entry point in Code.
	Name string
	// GroupSize is the threads in a group. A 0 along Y or Z counts as 1.
	GroupSize [3]int
	Params    []Param
	// DynamicSharedMemory is the bytes that each group gets on CUDA and ROCm, beyond what it declares.
	DynamicSharedMemory int
}

// LoadKernel compiles a foreign kernel, which stays loaded until the garbage collector finds
// it unused. The code is trusted: it runs unchecked, with the rights of the driver.
func (s *Session) LoadKernel(k ForeignKernel) (*Kernel, error) {
	q := s.Queue().For("LoadKernel")
	for axis := 1; axis < len(k.GroupSize); axis++ {
		if k.GroupSize[axis] == 0 {
			k.GroupSize[axis] = 1
		}
	}
	f, err := device.NewFunction(driver.Program{
		Name: k.Name, GroupSize: k.GroupSize, DynamicSharedMemory: k.DynamicSharedMemory,
		Foreign: &driver.Foreign{Format: k.Format, Code: k.Code, Entry: k.Name},
	}, k.Params)
	if err == nil {
		err = q.Load(f)
	}
	if err != nil {
		return nil, q.Fail(err)
	}
	return f, nil
}

// Launch queues a kernel. It takes a Data for each buffer, and for each value one
// of the parameter's type, or of another with the same structure. Constants need
// a conversion, as in float32(2).
func (s *Session) Launch(k *Kernel, grid Grid, args ...any) error {
	return s.Queue().Call(k, grid, args...)
}
