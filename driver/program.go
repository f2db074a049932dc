package driver

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// Format names one build of a program, as a file in its bundle.
type Format string

// The formats. Sources travel with their binaries, which makes a stale build
// detectable without a compiler.
const (
	CUDASource Format = "kernel.cu"
	PTX        Format = "kernel.ptx"
	GLSL       Format = "kernel.comp"
	SPIRV      Format = "kernel.spv"
	OpenCLC    Format = "kernel.cl"
	MSL        Format = "kernel.metal"
	Metallib   Format = "kernel.metallib"
	WGSL       Format = "kernel.wgsl"
)

// Program is one kernel in every form that a backend can load.
//
// In PTX the entry point is called [EntryPoint], and takes one 8-byte address
// for each buffer and then Launch.Args by value, aligned to 8.
//
// In SPIR-V the entry point is "main". Its one descriptor is a uniform buffer
// at set 0, binding 0, padded to a multiple of 16 bytes. It holds the 8-byte
// device address of a loop watch, one such address for each buffer, and then
// Launch.Args. The loop watch is 0, or points to two uint32 set to {0, 2}: the
// kernel sets the first to 1 if the device ended one of its loops early. With
// cooperative matrices, specialisation constants 0 to 3 get M, N and K of the
// device's float16 product, each 8 or 16, and the width of a subgroup.
//
// In OpenCL C the kernel is called [EntryPoint]. It takes the whole allocation of
// each buffer, and then a constant buffer that holds the 8-byte offset of each,
// followed by Launch.Args. So it does in MSL, from [[buffer(0)]] on.
//
// The WGSL is a function "run", which package webgpu completes with a prelude and
// an entry point. It binds the whole allocation of each buffer, and then a uniform
// buffer with four words of the driver's, the 4-byte offset of each buffer, and Launch.Args.
type Program struct {
	Name      string
	GroupSize [3]int
	// Writes says of each buffer whether the kernel may write to it.
	Writes []bool
	// ArgsSize is the length of Launch.Args: a multiple of 8, at most MaxArgsSize.
	ArgsSize int
	// SharedMemory is the bytes that a group declares statically.
	SharedMemory int
	// DynamicSharedMemory is the bytes that a launch must reserve on top, on CUDA.
	DynamicSharedMemory int
	Needs               Needs
	// Faults describes each failure that the kernel can report. If there are any,
	// the last buffer is one zeroed uint32, which receives an index here plus 1.
	Faults []string
	// Bundle is a zip archive with one file for each Format.
	Bundle string
	// Host runs a launch's groups from first up to last, counted along X, then Y,
	// then Z, as Go on the calling goroutine. It is nil for a kernel not written in Go.
	Host func(groups [3]int, buffers [][]byte, args []byte, first, last int) error
	// Sandbox, if set, takes the place of Host. It gets all its memory from alloc.
	Sandbox func(alloc func(size int) (HostMemory, error)) (SandboxedKernel, error)
	// Foreign, if set, takes the place of Bundle and of the conventions above.
	Foreign *Foreign
}

// EntryPoint is the kernel's name in the builds that are not shaders.
const EntryPoint = "puregpu_kernel"

// The most that a program declares.
const (
	MaxArgsSize = 2048 // bytes
	MaxBuffers  = 8
)

// Needs lists the optional capabilities that a program uses.
type Needs struct {
	Float64           bool
	Subgroups         bool
	ComputeCapability int // above 0, the program runs on CUDA alone
}

// Build returns the program in one format, or ErrNotSupported if it has no such build.
func (p *Program) Build(format Format) ([]byte, error) {
	if p == nil {
		return nil, fmt.Errorf("%w: the program is nil", ErrInvalidArgument)
	}
	archive, err := zip.NewReader(strings.NewReader(p.Bundle), int64(len(p.Bundle)))
	if err != nil {
		return nil, fmt.Errorf("%w: reading the builds of %s: %w", ErrKernelFailed, p.Name, err)
	}
	var build []byte
	file, err := archive.Open(string(format))
	if err == nil {
		build, err = io.ReadAll(file) // fs.ReadFile would allocate whatever size the archive claims
		_ = file.Close()
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %s has no %s", ErrNotSupported, p.Name, format)
	} else if err != nil {
		return nil, fmt.Errorf("%w: reading %s of %s: %w", ErrKernelFailed, format, p.Name, err)
	}
	return build, nil
}

// Launch is one run of a kernel.
type Launch struct {
	// Groups is positive and within Capabilities.MaxGroups.
	Groups  [3]int
	Buffers []Range
	// Args starts with a GridHeader, and is aligned to 8.
	Args []byte
}

// GridHeader places a launch within a grid that was too large to run at once.
type GridHeader struct {
	First [3]uint32 // the index of the launch's first group
	Total [3]uint32 // the groups in the whole grid
}
