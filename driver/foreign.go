package driver

// The formats that only foreign programs come in.
const (
	Cubin         Format = "kernel.cubin"
	HIPSource     Format = "kernel.hip"
	HIPCodeObject Format = "kernel.hsaco"
)

// Foreign is a kernel that the user wrote in one backend's own language. A
// backend that does not take its format returns ErrNotSupported from Load. One
// that can see the kernel's signature returns ErrInvalidArgument if Params
// differs from it, or if there is no such entry.
//
// Launch.Args holds only the values, may be empty, and has no GridHeader.
//
//   - CUDA, ROCm and OpenCL pass the parameters in order.
//   - Metal binds parameter i to [[buffer(i)]], and a value as constant bytes.
//   - Vulkan and WebGPU bind the i-th buffer as a storage buffer at set 0,
//     binding i. All of Launch.Args is the push constants on Vulkan, and on
//     WebGPU a uniform buffer at the binding after the last buffer.
//
// Where a backend cannot bind a buffer at its offset, or an empty one, Launch
// returns ErrInvalidArgument.
type Foreign struct {
	Format Format
	Code   []byte
	Entry  string
	Params []Param
}

// Param is one parameter of a foreign kernel.
type Param struct {
	// Offset and Size place a value in Launch.Args. A Size of 0 stands for the next buffer.
	Offset, Size int
}

// IsBuffer reports whether the parameter is a buffer, and not a value.
func (p Param) IsBuffer() bool { return p.Size == 0 }
