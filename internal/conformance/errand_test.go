package conformance

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/puregpu/puregpu/gpu"
)

// errand is a few calls whose results are known. Together the errands reach every namespace.
type errand struct {
	name string
	// light ones have kernels that compile and run quickly on any device.
	light bool
	body  func(c *caller)
}

// caller makes an errand's calls. It uses no scope, which would hide what an operation forgets to free.
type caller struct {
	*gpu.Session
	seed  uint64
	calls int
	owned []io.Closer
}

// stopped is the panic that ends an errand at its first error.
type stopped struct{ error }

// run returns the number of calls, and the first error. That of a wrong result is errWrongResult.
func (e *errand) run(s *gpu.Session, seed uint64) (calls int, err error) {
	c := &caller{Session: s, seed: seed}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case stopped:
			err = cause.error
		default:
			panic(cause)
		}
		for _, owned := range slices.Backward(c.owned) {
			err = errors.Join(err, owned.Close())
		}
		calls = c.calls
	}()
	e.body(c)
	return 0, nil
}

func (c *caller) do(err error) {
	if c.calls++; err != nil {
		panic(stopped{err})
	}
}

// returned is what a call gave.
type returned[T any] struct {
	value T
	err   error
}

func gives[T any](value T, err error) returned[T] { return returned[T]{value, err} }

// by returns the value, which c closes in the end, or stops the errand.
func (r returned[T]) by(c *caller) T {
	c.do(r.err)
	if closer, ok := any(r.value).(io.Closer); ok {
		c.owned = append(c.owned, closer)
	}
	return r.value
}

func (c *caller) expect(what string, got, want any) {
	if !reflect.DeepEqual(got, want) {
		panic(stopped{fmt.Errorf("%w: %s is %.200s, want %.200s", errWrongResult, what, fmt.Sprint(got), fmt.Sprint(want))})
	}
}

func (c *caller) tensor(t *gpu.Tensor, err error) *gpu.Tensor { return gives(t, err).by(c) }

func (c *caller) floats(values []float32, shape ...int) *gpu.Tensor {
	return c.tensor(gpu.FromSlice(c.Session, values, shape...))
}

func (c *caller) expectFloats(what string, t *gpu.Tensor, want ...float32) {
	got := make([]float32, t.Len())
	c.do(gpu.ReadSlice(c.Session, got, t))
	c.expect(what, got, want)
}

// number is small, and differs from run to run, so that stale memory cannot pass for a result.
func (c *caller) number() int { return int(c.seed%97) + 2 }
