// Package gpu computes on whichever GPU it finds, or on the CPU with SIMD, from a
// binary built without cgo.
//
// A [Session] is one open device. Its methods return namespaces of operations:
//
//	s, err := gpu.NewSession()
//	a, err := gpu.FromSlice(s, []float32{1, 2, 3, 4}, 2, 2)
//	c, err := s.Tensor().MatMul(a, a)
//	product, err := gpu.ToSlice[float32](c)
//
// Work is queued and runs in order; reading a result waits for it. Everything
// is safe from any goroutine, and use after Close is an error.
package gpu

import (
	"runtime/debug"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/crypto"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/dex"
	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/gpu/lattice"
	"github.com/puregpu/puregpu/gpu/ml"
	"github.com/puregpu/puregpu/gpu/tensor"
	"github.com/puregpu/puregpu/gpu/zk"
)

type (
	// Backend names a way to reach a device.
	Backend = driver.Backend
	// Device describes a device.
	Device = driver.Info
	// Error says which operation failed, and on which backend.
	Error = driver.Error
	// Stats counts what a session's device has done.
	Stats = device.Stats

	// Tensor is an array of up to 8 axes on a device.
	Tensor = device.Tensor
	// Buffer is untyped device memory.
	Buffer = device.Buffer
	// HostBuffer is pinned host memory.
	HostBuffer = device.HostBuffer
	// Span is a range of bytes in a buffer or a tensor.
	Span = device.Span
	// Stream is an ordered sequence of work.
	Stream = device.Stream
	// Event is a point in a stream.
	Event = device.Event
	// Graph is recorded work that can be replayed.
	Graph = device.Graph
	// Trace is a profile of kernels and copies.
	Trace = device.Trace
	// Transfer is a copy to Go memory that runs in the background.
	Transfer = device.Transfer

	// TensorOps is the operations on tensors.
	TensorOps = tensor.Ops
	// MLOps is the layers of neural networks.
	MLOps = ml.Ops
	// CryptoOps is the batch cryptography.
	CryptoOps = crypto.Ops
	// FHEOps leads to homomorphic encryption.
	FHEOps = fhe.Ops
	// LatticeOps is the post-quantum cryptography.
	LatticeOps = lattice.Ops
	// ZKOps leads to the arithmetic of zero-knowledge provers.
	ZKOps = zk.Ops
	// DEXOps is the arithmetic of exchanges.
	DEXOps = dex.Ops
)

// The backends. Auto tries CUDA, Metal, ROCm, Vulkan, OpenCL, WebGPU and then the CPU.
const (
	Auto   = driver.Auto
	CPU    = driver.CPU
	CUDA   = driver.CUDA
	Metal  = driver.Metal
	Vulkan = driver.Vulkan
	OpenCL = driver.OpenCL
	ROCm   = driver.ROCm
	WebGPU = driver.WebGPU
)

// The errors to test for with errors.Is; package driver describes each.
var (
	ErrSessionClosed   = driver.ErrSessionClosed
	ErrBackendNotAvail = driver.ErrBackendNotAvail
	ErrNoBackends      = driver.ErrNoBackends
	ErrOutOfMemory     = driver.ErrOutOfMemory
	ErrInvalidShape    = driver.ErrInvalidShape
	ErrInvalidArgument = driver.ErrInvalidArgument
	ErrNotSupported    = driver.ErrNotSupported
	ErrKernelFailed    = driver.ErrKernelFailed
	ErrDeviceLost      = driver.ErrDeviceLost
)

// ParseBackend returns the backend with the given name, in any letter case.
func ParseBackend(name string) (Backend, error) {
	b, err := driver.ParseBackend(name)
	return b, failure("ParseBackend", Auto, err)
}

func failure(op string, b Backend, err error) error {
	if err == nil {
		return nil
	}
	return &Error{Op: op, Backend: b, Err: err}
}

const modulePath = "github.com/puregpu/puregpu"

// Version returns the version of this module that the program was built with, or "(devel)".
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == modulePath && module.Replace == nil && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
