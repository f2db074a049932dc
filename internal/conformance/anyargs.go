package conformance

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/tensor"
	"github.com/puregpu/puregpu/internal/testenv"
)

// oddities makes arguments of any type, most of them unfit for any call.
type oddities struct {
	random *rand.Rand
	known  map[reflect.Type][]any
}

func (o *oddities) add(values ...any) {
	for _, v := range values {
		o.known[reflect.TypeOf(v)] = append(o.known[reflect.TypeOf(v)], v)
	}
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// newOddities makes its objects on s. Work on vast views is valid and never ends, so it can only be recorded.
func newOddities(r *rig, s, other, closed *gpu.Session, folder string, vast bool) *oddities {
	o, ops := &oddities{r.random, map[reflect.Type][]any{}}, s.Tensor()
	shapes := [][]int{{}, {2}, {2, 2}, {2, 2}, {1, 2, 2}, {1, 2, 2, 2}, {2, 32}, {0}, {2, 0}, {0, 2}, {2, 1, 1, 1, 1, 1, 2, 2}, {0, 1 << 50}, {1 << 50, 0}, {1 << 25, 0, 1 << 25}, {1 << 40, 2, 0, 2}}
	for _, t := range []gpu.DType{gpu.Float32, gpu.Float32, gpu.Float32, gpu.Int64, gpu.Uint8, gpu.Bool} {
		for _, shape := range shapes {
			o.add(r.must(ops.Zeros(t, shape...)))
		}
		if one := r.must(ops.Zeros(t)); vast {
			for _, shape := range [][]int{{1 << 56}, {1 << 28, 1 << 28}, {2, 1 << 50}, {1 << 50, 2}, {1 << 40, 2, 2, 2}, {128, 128, 128, 128, 128, 128, 128, 128}} {
				o.add(r.must(ops.BroadcastTo(one, shape...)))
			}
		}
	}
	gone := r.must(ops.Zeros(gpu.Float32, 2, 2))
	r.ok(gone.Close())
	o.add(gone, (*gpu.Tensor)(nil), &gpu.Tensor{}, r.must(other.Tensor().Zeros(gpu.Float32, 2, 2)))

	for _, from := range []*gpu.Session{s, s, other, closed} {
		buffer, _ := from.NewBuffer(16)
		pinned, _ := from.NewHostBuffer(16)
		event, _ := from.Record()
		transfer, _ := from.ReadAsync(make([]byte, 16), buffer.Span())
		graph, _ := from.RecordGraph(func(s *gpu.Session) error { return s.Zero(buffer.Span()) })
		o.add(buffer, pinned, event, transfer, graph, buffer.Span(), pinned.Span(), buffer.Range(1, 2), buffer.Range(8, 9))
		_ = transfer.Wait() // that of the closed session is nil
	}
	for range 2 {
		stream, err := s.NewStream()
		r.ok(err)
		o.add(stream)
	}
	for _, t := range []any{o.known[reflect.TypeFor[*gpu.Buffer]()][0], o.known[reflect.TypeFor[*gpu.Stream]()][0],
		o.known[reflect.TypeFor[*gpu.Event]()][0], o.known[reflect.TypeFor[*gpu.Graph]()][0], o.known[reflect.TypeFor[*gpu.HostBuffer]()][0]} {
		r.ok(t.(interface{ Close() error }).Close())
	}
	o.add(&gpu.Buffer{}, &gpu.HostBuffer{}, &gpu.Event{}, &gpu.Transfer{}, &gpu.Graph{}, &gpu.Stream{}, (*gpu.Stream)(nil), gpu.Span{})
	o.add(gpu.Float32, gpu.Float32, gpu.Int64, gpu.Bool, gpu.DType(0), gpu.DType(99), gpu.CPU, gpu.Backend(-1), uintptr(0))
	o.add("", filepath.Join(folder, "x.npy"), filepath.Join(folder, "x.safetensors"), filepath.Join(folder, "missing", "x.npz"))
	return o
}

func (o *oddities) tensor() *gpu.Tensor {
	return oneOf(o.random, o.known[reflect.TypeFor[*gpu.Tensor]()]...).(*gpu.Tensor)
}

// value returns a t. Tensors are often the one given, since few calls take two that differ at random.
func (o *oddities) value(t reflect.Type, usual *gpu.Tensor) reflect.Value {
	v, random := reflect.New(t).Elem(), o.random
	set := func(x any) {
		if x != nil {
			v.Set(reflect.ValueOf(x))
		}
	}
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[*gpu.Tensor]() && random.IntN(2) == 0:
		set(usual)
	case o.known[t] != nil:
		set(oneOf(random, o.known[t]...))
	case t == reflect.TypeFor[tensor.Expr]():
		set(oneOf(random, tensor.Expr{}, tensor.Lazy(usual), tensor.Lazy(usual).Add(o.tensor()), tensor.Where(o.tensor(), usual, 1)))
	case t == reflect.TypeFor[context.Context]():
		ended, cancel := context.WithCancel(context.Background())
		cancel()
		set(oneOf(random, nil, ended, context.Background()))
	case t == reflect.TypeFor[any]():
		set(oneOf[any](random, nil, 0, 1, 1, -1, math.MaxInt, math.MinInt, math.NaN(), math.Inf(1), true, "1", usual, o.tensor(), tensor.Expr{}))
	case random.IntN(3) == 0: // the zero value
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(oneOf[int64](random, 1, 1, 1, 2, 2, -1, -1, -2, 7, 1<<40, 1<<56, math.MaxInt, math.MinInt))
	case v.CanUint():
		v.SetUint(oneOf[uint64](random, 1, 2, math.MaxUint64))
	case v.CanFloat():
		v.SetFloat(oneOf(random, 1, 0.5, -1, math.NaN(), math.Inf(1), math.MaxFloat64))
	case kind == reflect.Slice || kind == reflect.Array:
		if length := oneOf(random, 1, 1, 2, 2, 8, 9, 16); kind == reflect.Slice {
			v.Set(reflect.MakeSlice(t, length, length))
		}
		for i := range v.Len() {
			v.Index(i).Set(o.value(t.Elem(), usual))
		}
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(t))
		v.SetMapIndex(o.value(t.Key(), usual), o.value(t.Elem(), usual))
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() && random.IntN(2) == 0 {
				field.Set(o.value(field.Type(), usual))
			}
		}
	case kind == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
	case kind == reflect.Func:
		v.Set(reflect.MakeFunc(t, func([]reflect.Value) []reflect.Value { return []reflect.Value{reflect.Zero(t.Out(0))} }))
	}
	return v
}

// call calls a method with odd arguments, and returns what it panicked with, here or in a host task.
func (o *oddities) call(receiver reflect.Value, name string, wait func() error) (complaint string) {
	method, usual := receiver.MethodByName(name), o.tensor()
	var args []reflect.Value
	for t := range method.Type().Ins() {
		args = append(args, o.value(t, usual))
	}
	defer func() {
		if cause := recover(); cause != nil {
			complaint = fmt.Sprintf("%v\n%s", cause, debug.Stack())
		}
		for i := 0; complaint != "" && i < len(args); i++ {
			if t, ok := args[i].Interface().(*gpu.Tensor); ok {
				complaint += "\n\t" + t.Describe()
			} else {
				complaint += fmt.Sprintf("\n\t%+v", args[i])
			}
		}
	}()
	call := method.Call
	if method.Type().IsVariadic() {
		call = method.CallSlice
	}
	outcomes := []any{}
	for _, result := range call(args) {
		outcomes = append(outcomes, result.Interface())
	}
	for _, outcome := range append(outcomes, wait()) {
		if err, ok := outcome.(error); ok && (strings.Contains(err.Error(), "runtime error") || strings.Contains(err.Error(), "%!")) {
			return err.Error()
		}
	}
	return ""
}

// callEveryMethod tries each method of a type. receiver returns a value of it, made through s.
func (r *rig) callEveryMethod(t reflect.Type, rounds int, vast bool, receiver func(s *gpu.Session, o *oddities) any) {
	other, closed, folder := r.fresh(), r.fresh(), r.TempDir()
	r.ok(closed.Close())
	s := r.fresh(gpu.WithMemoryLimit(1 << 20))
	for method := range t.Methods() {
		on := s
		if method.Name == "Close" || method.Name == "SetBackend" {
			on = r.fresh()
		}
		r.ok(on.Scope(func(s *gpu.Session) error {
			o := newOddities(r, s, other, closed, folder, vast)
			complaint := ""
			try := func(s *gpu.Session) error {
				complaint = o.call(reflect.ValueOf(receiver(s, o)), method.Name, s.Sync)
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

func (suite) NoArgumentPanics(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		if !r.full() {
			r.Skip("the calls that succeed would compile nearly every kernel")
		}
		const rounds = 150
		for _, vast := range []bool{false, true} {
			r.callEveryMethod(reflect.TypeFor[gpu.TensorOps](), rounds, vast, func(s *gpu.Session, _ *oddities) any { return s.Tensor() })
			r.callEveryMethod(reflect.TypeFor[gpu.MLOps](), 4*rounds, vast, func(s *gpu.Session, _ *oddities) any { return s.ML() })
			for _, r := range r.withQuickKernels() {
				r.callEveryMethod(reflect.TypeFor[gpu.CryptoOps](), rounds, vast, func(s *gpu.Session, _ *oddities) any { return s.Crypto() })
			}
		}
		for _, zero := range []any{gpu.TensorOps{}, gpu.MLOps{}, gpu.CryptoOps{}} {
			r.callEveryMethod(reflect.TypeOf(zero), 4, false, func(*gpu.Session, *oddities) any { return zero })
		}
		r.callEveryMethod(reflect.TypeFor[*gpu.Session](), rounds, true, func(s *gpu.Session, o *oddities) any {
			return oneOf(o.random, s, s, s, nil, &gpu.Session{})
		})
		for _, object := range []any{&gpu.Tensor{}, &gpu.Buffer{}, &gpu.HostBuffer{}, &gpu.Stream{}, &gpu.Event{}, &gpu.Graph{}, &gpu.Transfer{}, gpu.Span{}} {
			t := reflect.TypeOf(object)
			r.callEveryMethod(t, rounds/2, t.Kind() == reflect.Pointer, func(_ *gpu.Session, o *oddities) any { return oneOf(o.random, o.known[t]...) })
		}
	})
}
