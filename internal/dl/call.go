//go:build !nodlopen && (linux || darwin || windows) && (amd64 || arm64) && !android && !ios

package dl

import "github.com/ebitengine/purego"

// Supported reports whether this build can load libraries.
const Supported = true

// Call calls the function with integer and pointer arguments, and returns the
// whole result register, which the caller truncates to the C type. A Go pointer
// stays valid only if uintptr(unsafe.Pointer(p)) is written in the argument list.
//
//go:uintptrescapes
func (p Proc) Call(args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(uintptr(p), args...)
	return result
}

// NewCallback returns a C function pointer to fn, whose parameters and one
// result are uintptr. A process has room for few, and none is ever freed.
func NewCallback(fn any) uintptr { return purego.NewCallback(fn) }
