package driver

import (
	"fmt"
	"strings"
)

// Backend names a way to reach a device.
type Backend int

// The backends. Auto is a request to choose one, never the backend of a device.
const (
	Auto Backend = iota
	CPU
	CUDA
	Metal
	Vulkan
	OpenCL
	ROCm
	WebGPU
)

var backendNames = [...]string{"auto", "cpu", "cuda", "metal", "vulkan", "opencl", "rocm", "webgpu"}

// String returns the backend's name in lower case.
func (b Backend) String() string {
	if b < 0 || int(b) >= len(backendNames) {
		return fmt.Sprintf("backend(%d)", int(b))
	}
	return backendNames[b]
}

// ParseBackend returns the backend with the given name, in any letter case.
func ParseBackend(name string) (Backend, error) {
	for b, known := range backendNames {
		if strings.EqualFold(strings.TrimSpace(name), known) {
			return Backend(b), nil
		}
	}
	return Auto, fmt.Errorf("%w: unknown backend %q, want one of %s",
		ErrInvalidArgument, name, strings.Join(backendNames[:], ", "))
}

// MarshalText encodes the backend as its name.
func (b Backend) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText decodes a name as [ParseBackend] does.
func (b *Backend) UnmarshalText(text []byte) error {
	parsed, err := ParseBackend(string(text))
	if err == nil {
		*b = parsed
	}
	return err
}
