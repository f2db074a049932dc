package conformance

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/gpu"
)

// rig is one test on one backend. Its session closes what the test makes.
type rig struct {
	*testing.T
	backend *backend
	s       *gpu.Session
	ops     gpu.TensorOps
	random  *rand.Rand
}

// onEveryBackend runs test as a subtest for each backend, and fails one that leaks device memory.
func onEveryBackend(t *testing.T, test func(r *rig)) {
	for _, b := range backends {
		t.Run(b.name, func(t *testing.T) {
			(&rig{T: t, backend: b, s: b.need(t)}).scoped(t, test)
		})
	}
}

// beyondTheSample is onEveryBackend for a test that an emulated device runs only in
// the full tier, because it would spend most of its time compiling kernels.
func beyondTheSample(t *testing.T, test func(r *rig)) {
	onEveryBackend(t, func(r *rig) {
		r.needFullTier()
		test(r)
	})
}

func (r *rig) needFullTier() {
	if r.emulated() && !r.full() {
		r.Skipf("an emulated device runs it with PUREGPU_BACKENDS=%s", r.backend.name)
	}
}

func (r *rig) scoped(t *testing.T, test func(r *rig)) {
	before := r.s.Stats().BytesInUse
	defer func() {
		if err := r.s.Sync(); err != nil {
			t.Errorf("a failure was left on the stream: %v", err)
		}
		if after := r.s.Stats().BytesInUse; after > before {
			t.Errorf("%d bytes of device memory leaked", after-before)
		}
		for _, complaint := range r.backend.complaints() {
			t.Error(complaint)
		}
	}()
	err := r.s.Scope(func(s *gpu.Session) error {
		test(&rig{t, r.backend, s, s.Tensor(), rand.New(rand.NewPCG(1, 2))})
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

// run is T.Run with a scope of its own.
func (r *rig) run(name string, test func(r *rig)) {
	r.Run(name, func(t *testing.T) { r.scoped(t, test) })
}

// runOptimized is run for kernels that would otherwise take far longer to run than to compile.
func (r *rig) runOptimized(name string, test func(r *rig)) { r.optimized().run(name, test) }

// optimized returns the rig of the same device with its compiler's optimiser on.
func (r *rig) optimized() *rig {
	if b := r.backend.optimized; b != nil {
		return &rig{T: r.T, backend: b, s: b.need(r.T)}
	}
	return r
}

// full reports whether the backend gets every case, and not a sample.
func (r *rig) full() bool { return r.backend.full }

// emulated reports a device that is too slow for large cases.
func (r *rig) emulated() bool { return r.s.Device().IsSoftware }

// rounds returns how many random cases to run, of the given number for a full run.
func (r *rig) rounds(full int) int {
	if r.full() {
		return full
	}
	return max(full/8, 1)
}

// types returns the element types to try. A sample has only the first, since each
// further kernel takes an emulated device seconds to compile.
func (r *rig) types(candidates ...gpu.DType) (types []gpu.DType) {
	for _, t := range candidates {
		if (r.full() || types == nil) && (t != gpu.Float64 || r.s.Device().Capabilities.Float64) {
			types = append(types, t)
		}
	}
	return types
}

// fresh opens a session of its own on the backend.
func (r *rig) fresh(options ...gpu.Option) *gpu.Session {
	r.Helper()
	d, err := r.backend.driver()
	r.ok(err)
	s, err := gpu.NewSession(append([]gpu.Option{gpu.WithDriver(d)}, options...)...)
	r.ok(err)
	r.Cleanup(func() { r.ok(s.Close()) })
	return s
}

func (r *rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// must returns the tensor of a call that has to succeed.
func (r *rig) must(t *gpu.Tensor, err error) *gpu.Tensor {
	r.Helper()
	r.ok(err)
	return t
}

// fails checks that err is a *gpu.Error of op that wraps want and mentions each of the details.
func (r *rig) fails(err error, op string, want error, details ...string) {
	r.Helper()
	named, ok := errors.AsType[*gpu.Error](err)
	if !ok || !errors.Is(err, want) || named.Op != op {
		r.Errorf("got the error %v, want %q from %s", err, want, op)
		return
	}
	for _, detail := range details {
		if !strings.Contains(err.Error(), detail) {
			r.Errorf("the error %q does not mention %q", err, detail)
		}
	}
}

// errOf drops the value of a call that has to fail.
func errOf[T any](_ T, err error) error { return err }
