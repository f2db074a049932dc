// Package relay stands between a backend and a real Vulkan or OpenCL library. It
// counts calls and handles, and makes a chosen call fail. It is for tests alone.
package relay

import (
	_ "embed" // for the native source
	"fmt"
	"slices"
	"structs"
	"sync/atomic"
	"unsafe"

	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/standin"
)

//go:embed native/relay.cc
var source []byte

// function is a C function whose parameters are integers and pointers, and whose status is 0 for success.
type function struct {
	name string
	// status is the parameter that points to the status, inResult or none.
	status int
	// handles is what a success adds to their number.
	handles int
}

const inResult, none = -1, -2

// entry is Entry in native/relay.cc.
type entry struct {
	_                   structs.HostLayout
	target              uintptr
	calls, failAt, code atomic.Int64
}

// Relay is a library that a backend loads in place of the real one.
type Relay struct {
	library   *dl.Library
	functions []function
	entries   []entry
}

func start(target string, functions []function) (*Relay, error) {
	actual, err := dl.Open(target)
	if err != nil {
		return nil, err
	}
	var list []byte
	for i, f := range functions {
		list = fmt.Appendf(list, "FUNCTION(%d, %s, %d, %d)\n", i, f.name, f.status, f.handles)
	}
	path, err := standin.Build(standin.Sources{"relay.cc": source, "functions.h": list}, "relay.cc")
	if err != nil {
		return nil, err
	}
	library, err := standin.OpenCopy(path)
	if err != nil {
		return nil, err
	}
	r := &Relay{library, functions, unsafe.Slice((*entry)(dl.Pointer(uintptr(library.Lookup("relay_entries")))), len(functions))}
	for i, f := range functions {
		r.entries[i].target = uintptr(actual.Lookup(f.name))
	}
	return r, nil
}

// Name is what the backend loads.
func (r *Relay) Name() string { return r.library.Name }

// Functions lists those that can fail.
func (r *Relay) Functions() (names []string) {
	for _, f := range r.functions {
		if f.status != none {
			names = append(names, f.name)
		}
	}
	return names
}

func (r *Relay) entry(name string) *entry {
	return &r.entries[slices.IndexFunc(r.functions, func(f function) bool { return f.name == name })]
}

// Calls returns how often a function has been called.
func (r *Relay) Calls(function string) int { return int(r.entry(function).calls.Load()) }

// FailCall makes the nth call of a function from now, counted from 1, do nothing and give code.
func (r *Relay) FailCall(function string, nth, code int) {
	e := r.entry(function)
	e.code.Store(int64(code))
	e.failAt.Store(e.calls.Load() + int64(nth))
}

// Disarm forgets the failures that have not happened.
func (r *Relay) Disarm() {
	for i := range r.entries {
		r.entries[i].failAt.Store(0)
	}
}

// Handles counts the objects that have been made and not released.
func (r *Relay) Handles() int {
	return int((*atomic.Int64)(dl.Pointer(uintptr(r.library.Lookup("relay_handles")))).Load())
}
