// Package dl loads shared libraries and calls C functions without cgo. It is
// the only importer of purego. With the build tag nodlopen, and on platforms
// that purego does not serve, Open always fails.
package dl

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"
)

// Library is a loaded shared library. It is never unloaded, because drivers
// leave threads and exit handlers behind.
type Library struct {
	Name   string
	handle uintptr
}

// Proc is the address of a C function, or 0 for one that is missing.
type Proc uintptr

// Open loads the first of the named libraries that loads.
func Open(names ...string) (*Library, error) {
	if !Supported {
		return nil, errors.New("this build cannot load shared libraries (tag nodlopen, or a CPU-only platform)")
	}
	if len(names) == 0 {
		return nil, errors.New("there is no library for this platform")
	}
	reasons := make([]string, len(names))
	for i, name := range names {
		handle, err := open(name)
		if err == nil {
			return &Library{Name: name, handle: handle}, nil
		}
		reasons[i] = err.Error()
	}
	return nil, errors.New(strings.Join(reasons, "; "))
}

// Lookup returns the named function, or 0 if the library lacks it.
func (l *Library) Lookup(name string) Proc { return Proc(lookup(l.handle, name)) }

// Require returns the named function, or an error that names it.
func (l *Library) Require(name string) (Proc, error) {
	if p := l.Lookup(name); p != 0 {
		return p, nil
	}
	return 0, fmt.Errorf("%s has no function %s", l.Name, name)
}

// Pointer converts the address of memory that C owns.
func Pointer(address uintptr) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

// String copies the NUL-terminated string that C holds at address.
func String(address uintptr) string {
	if address == 0 {
		return ""
	}
	start, length := Pointer(address), 0
	for *(*byte)(unsafe.Add(start, length)) != 0 {
		length++
	}
	return string(unsafe.Slice((*byte)(start), length))
}
