package gpu

import (
	"log/slog"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
)

// Option configures a new session.
type Option func(*config)

type config struct {
	backend     Backend
	driver      driver.Driver
	index       int
	requireGPU  bool
	memoryLimit uint64
	device      device.Options
}

// WithBackend names the backend, which then starts or fails; work never moves to
// another. The default is Auto, which the environment variable PUREGPU_BACKEND can name one for.
func WithBackend(b Backend) Option { return func(c *config) { c.backend, c.driver = b, nil } }

// WithDriver is WithBackend for a driver that the caller has configured or written.
func WithDriver(d driver.Driver) Option { return func(c *config) { c.driver = d } }

// WithDevice picks a device, counted within its backend. Under Auto, an index
// above 0 takes the first GPU backend that has it.
func WithDevice(index int) Option { return func(c *config) { c.index = index } }

// RequireGPU makes a session fail with ErrNoBackends where it would use the CPU.
func RequireGPU() Option { return func(c *config) { c.requireGPU = true } }

// WithMemoryLimit caps the bytes of device memory that the session holds, pooled ones included.
func WithMemoryLimit(bytes uint64) Option { return func(c *config) { c.memoryLimit = bytes } }

// Deterministic makes results repeat bit for bit across runs on one device: kernels
// are never chosen by timing, and floats are never added by atomics.
func Deterministic() Option { return func(c *config) { c.device.Deterministic = true } }

// WithCuBLAS lets NVIDIA's cuBLASLt compete with the built-in kernels on CUDA, for
// plain products of floats up to 32 bits wide. library is its file, or "" for the
// one that the system finds; if it is missing or fails its first check, that is logged and
// work goes on without it. It is never used in a graph or a Deterministic session.
func WithCuBLAS(library string) Option {
	return func(c *config) { c.device.CuBLAS, c.device.CuBLASLibrary = true, library }
}

// WithLogger says where the session explains its choices. The default is slog.Default().
func WithLogger(logger *slog.Logger) Option { return func(c *config) { c.device.Logger = logger } }
