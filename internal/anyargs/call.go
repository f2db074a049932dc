package anyargs

import (
	"fmt"
	"io"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/puregpu/puregpu/internal/testenv"
)

const (
	// mostAllocated is far above what the arguments' own size accounts for.
	mostAllocated = 256 << 20
	// patience outlasts a software device's compiling on a loaded machine.
	patience = 4 * time.Minute
)

// Call calls a method, and then wait. A nil receiver stands for any of the pool's. It returns what is
// wrong with that, such as a panic here or in a host task, or "". A call that hangs ends the program.
func (p *Pool) Call(method reflect.Method, receiver any, wait func() error) (complaint string) {
	var given []reflect.Value
	if receiver != nil {
		given = valuesOf(receiver)
	}
	args, _ := p.arguments(method.Type, given)
	_, complaint = call(method.Name, method.Func, args, wait)
	return complaint
}

// arguments makes none of them unfit, one, or about half.
func (p *Pool) arguments(f reflect.Type, given []reflect.Value) (args []reflect.Value, allFit bool) {
	d, args, allFit := p.newDraw(), slices.Clone(given), true
	mode, one := p.random.IntN(4), len(given)+p.random.IntN(max(f.NumIn()-len(given), 1))
	for i := len(given); i < f.NumIn(); i++ {
		if mode == 1 && d.oneIn(2) || mode > 1 && i == one {
			args, allFit = append(args, d.unfitValue(f.In(i))), false
		} else {
			args = append(args, d.fitValue(f.In(i)))
		}
	}
	return args, allFit
}

func call(name string, f reflect.Value, args []reflect.Value, wait func() error) (results []reflect.Value, complaint string) {
	watchdog := time.AfterFunc(patience, func() {
		debug.SetTraceback("all")
		panic(name + " hangs on" + describe(args))
	})
	before := testenv.Allocated()
	defer func() {
		watchdog.Stop()
		if cause := recover(); cause != nil {
			_, stack, _ := strings.Cut(string(debug.Stack()), "\npanic(")
			stack, _, _ = strings.Cut(stack, "\nreflect.Value.call")
			complaint = fmt.Sprintf("%v\npanic(%s", cause, stack)
		} else if used := testenv.Allocated() - before; used > mostAllocated {
			complaint = fmt.Sprintf("it allocated %d bytes", used)
		}
		if complaint != "" {
			complaint += "\non" + describe(args)
		}
	}()
	if f.Type().IsVariadic() {
		results = f.CallSlice(args)
	} else {
		results = f.Call(args)
	}
	for _, err := range []error{errorOf(results), wait()} {
		if err != nil && !slices.ContainsFunc(args, isError) && (strings.Contains(err.Error(), "runtime error") || strings.Contains(err.Error(), "%!")) {
			complaint = err.Error()
		}
	}
	return results, complaint
}

func isError(v reflect.Value) bool { return v.Type().Implements(reflect.TypeFor[error]()) }

func errorOf(results []reflect.Value) error {
	if len(results) == 0 || !isError(results[len(results)-1]) {
		return nil
	}
	err, _ := results[len(results)-1].Interface().(error)
	return err
}

func describe(args []reflect.Value) (text string) {
	for _, arg := range args {
		shown := arg.Interface()
		if tensor, ok := shown.(interface{ Describe() string }); ok {
			shown = tensor.Describe()
		}
		text += fmt.Sprintf("\n\t%v %.200s", arg.Type(), fmt.Sprintf("%+v", shown))
	}
	return text
}

// closeAll closes what a constructor has made. A function that cannot fail gives a view, which stays open.
func closeAll(results []reflect.Value) {
	for _, result := range results {
		if closer, ok := result.Interface().(io.Closer); ok && isError(results[len(results)-1]) {
			_ = closer.Close() // it may belong to what is closed already
		}
	}
}
