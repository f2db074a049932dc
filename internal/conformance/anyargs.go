package conformance

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/dex"
	"github.com/puregpu/puregpu/internal/anyargs"
	"github.com/puregpu/puregpu/internal/testenv"
)

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// callEveryMethod tries each method of a type on what receiver makes through s or, without that, on any of s's objects.
func callEveryMethod[T any](r *rig, rounds int, vast bool, receiver func(s *gpu.Session) T) {
	t, other, closed, folder := reflect.TypeFor[T](), r.fresh(), r.fresh(), r.TempDir()
	r.ok(closed.Close())
	s := r.fresh(gpu.WithMemoryLimit(1 << 20))
	for method := range t.Methods() {
		on := s
		if method.Name == "Close" || method.Name == "SetBackend" {
			on = r.fresh()
		}
		r.ok(on.Scope(func(s *gpu.Session) error {
			pool, complaint := anyargs.NewPool(r.random), ""
			pool.AddSession(r, s, other, closed, folder, vast)
			try := func(s *gpu.Session) error {
				var made any
				if receiver != nil {
					made = receiver(s)
				}
				complaint = pool.Call(method, made, s.Sync)
				return nil
			}
			for round := 0; round < rounds && complaint == ""; round++ {
				_ = s.Scope(func(s *gpu.Session) error { // which fails once the method has closed the session
					if vast && t.Kind() == reflect.Struct {
						return errOf(s.RecordGraph(try))
					}
					return try(s)
				})
			}
			if complaint != "" {
				r.Errorf("%v.%s: %s", t, method.Name, complaint)
			}
			return nil
		}))
	}
}

// withQuickKernels returns where to try operations whose kernels take an emulated device minutes to
// compile anew for a fresh session. In the full tier the CPU runs them as Go instead, where a stray index panics.
func (r *rig) withQuickKernels() []*rig {
	if r.s.Backend() == gpu.CPU && testenv.Full() {
		disguised := *r
		disguised.backend = newBackend("cpu", func(*backend) (driver.Driver, error) { return testenv.Disguise(cpu.New()), nil })
		return []*rig{r, &disguised}
	} else if r.emulated() {
		return nil
	}
	return []*rig{r}
}

// NoArgumentPanics is for what a driver makes of odd calls. Package anyargs tries the whole API on the CPU.
func (suite) NoArgumentPanics(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		if !r.full() {
			r.Skip("the calls that succeed would compile nearly every kernel")
		}
		const rounds = 150
		for _, vast := range []bool{false, true} {
			callEveryMethod(r, rounds, vast, (*gpu.Session).Tensor)
			callEveryMethod(r, 4*rounds, vast, (*gpu.Session).ML)
			for _, r := range r.withQuickKernels() {
				callEveryMethod(r, rounds, vast, (*gpu.Session).Crypto)
			}
		}
		callEveryMethod(r, rounds/5, false, (*gpu.Session).DEX)
		callEveryMethod(r, rounds/5, false, func(s *gpu.Session) dex.Formula[dex.Route, dex.Amount] {
			table, _ := s.DEX().NewPairTable(make([]dex.Pair, 2))
			return s.DEX().RouteIn(table)
		})
		callEveryMethod(r, rounds, true, func(s *gpu.Session) *gpu.Session { return s })
		callEveryMethod[*gpu.Tensor](r, rounds/2, true, nil)
		callEveryMethod[*gpu.Buffer](r, rounds/2, true, nil)
		callEveryMethod[*gpu.HostBuffer](r, rounds/2, true, nil)
		callEveryMethod[*gpu.Stream](r, rounds/2, true, nil)
		callEveryMethod[*gpu.Event](r, rounds/2, true, nil)
		callEveryMethod[*gpu.Graph](r, rounds/2, true, nil)
		callEveryMethod[*gpu.Transfer](r, rounds/2, true, nil)
		callEveryMethod[gpu.Span](r, rounds/2, false, nil)
	})
}
