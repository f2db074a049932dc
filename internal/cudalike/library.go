// Package cudalike is what the CUDA and ROCm backends share, since HIP follows
// CUDA's driver: memory, streams, events, launches, graphs and compiling at run
// time. Each backend adds its symbols, errors, devices and way of loading code.
package cudalike

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
)

// Symbols names a library's functions.
type Symbols map[Function]string

// Explain turns a failure of f into an error that wraps a sentinel of package driver.
type Explain func(l *Library, f Function, code Result) error

// Library is a vendor's library, with its functions looked up.
type Library struct {
	*dl.Library
	Symbols Symbols
	Procs   []dl.Proc // by Function
	explain Explain
}

// Bind loads the first of the named libraries that loads. Only the optional
// functions may be missing, and their Procs are then 0.
func Bind(names []string, symbols Symbols, explain Explain, optional ...Function) (*Library, error) {
	loaded, err := dl.Open(names...)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", driver.ErrBackendNotAvail, err)
	}
	functions := slices.Sorted(maps.Keys(symbols))
	l := &Library{loaded, symbols, make([]dl.Proc, slices.Max(functions)+1), explain}
	for _, f := range functions {
		if l.Procs[f], err = loaded.Require(symbols[f]); err != nil && !slices.Contains(optional, f) {
			return nil, fmt.Errorf("%w: %w: it is too old, or not the vendor's", driver.ErrBackendNotAvail, err)
		}
	}
	return l, nil
}

// MaxArgs is the length of the longest argument list, which is LaunchKernel's.
const MaxArgs = 11

type frame struct {
	args   [MaxArgs]uintptr
	answer int32
}

// The arguments of Proc.Call escape, so a fresh list would cost an allocation.
var frames = sync.Pool{New: func() any { return new(frame) }}

// Invoke calls f without allocating. Any Go memory that args point to is pinned.
func (l *Library) Invoke(f Function, args ...uintptr) Result {
	reused := frames.Get().(*frame)
	count := copy(reused.args[:], args)
	code := Result(l.Procs[f].Call(reused.args[:count]...))
	frames.Put(reused)
	return code
}

// Ask calls a function whose one parameter receives an int, without allocating.
func (l *Library) Ask(f Function) (int, error) {
	reused := frames.Get().(*frame)
	reused.args[0] = uintptr(unsafe.Pointer(&reused.answer))
	code := Result(l.Procs[f].Call(reused.args[:1]...))
	answer := int(reused.answer)
	frames.Put(reused)
	return answer, l.Check(f, code)
}

// Call calls f. A Go pointer stays valid if it is converted in the argument list.
//
//go:uintptrescapes
func (l *Library) Call(f Function, args ...uintptr) error { return l.Check(f, l.Invoke(f, args...)) }

// Check turns the result of f into an error.
func (l *Library) Check(f Function, code Result) error {
	if code == Success {
		return nil
	}
	return l.explain(l, f, code)
}

// UnlessLost filters the error of a release. A lost device refuses every call,
// frees its objects when it ends, and keeps reporting the loss to all other work.
func UnlessLost(err error) error {
	if errors.Is(err, driver.ErrDeviceLost) {
		return nil
	}
	return err
}

// CString returns the text before the first NUL.
func CString(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(text)
}
