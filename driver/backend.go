package driver

import (
	"fmt"
	"slices"
	"strings"
	"sync"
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

var backends = struct {
	sync.Mutex
	names []string // only ever appended to
}{names: []string{"auto", "cpu", "cuda", "metal", "vulkan", "opencl", "rocm", "webgpu"}}

func backendNames() []string {
	backends.Lock()
	defer backends.Unlock()
	return backends.names
}

func canonical(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// NewBackend returns the backend with the given name, which it adds to the known
// ones if need be. Its number is valid in this process alone.
func NewBackend(name string) Backend {
	backends.Lock()
	defer backends.Unlock()
	if !slices.Contains(backends.names, canonical(name)) {
		backends.names = append(backends.names, canonical(name))
	}
	return Backend(slices.Index(backends.names, canonical(name)))
}

// String returns the backend's name in lower case.
func (b Backend) String() string {
	if names := backendNames(); b >= 0 && int(b) < len(names) {
		return names[b]
	}
	return fmt.Sprintf("backend(%d)", int(b))
}

// ParseBackend returns the backend with the given name, in any letter case.
func ParseBackend(name string) (Backend, error) {
	names := backendNames()
	if b := slices.Index(names, canonical(name)); b >= 0 {
		return Backend(b), nil
	}
	return Auto, fmt.Errorf("%w: unknown backend %q, want one of %s", ErrInvalidArgument, name, strings.Join(names, ", "))
}

// MarshalText encodes the backend as its name.
func (b Backend) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText decodes a name as [ParseBackend] does.
func (b *Backend) UnmarshalText(text []byte) error {
	if b == nil {
		return fmt.Errorf("%w: there is nothing to read into", ErrInvalidArgument)
	}
	parsed, err := ParseBackend(string(text))
	if err == nil {
		*b = parsed
	}
	return err
}
