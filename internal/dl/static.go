//go:build nodlopen || !(linux || darwin || windows) || !(amd64 || arm64) || android || ios

package dl

import "errors"

// Supported reports whether this build can load libraries.
const Supported = false

func open(string) (uintptr, error) { return 0, errors.ErrUnsupported }

func lookup(uintptr, string) uintptr { return 0 }

// Call is unreachable in this build, where no library opens.
func (Proc) Call(...uintptr) uintptr { panic("dl: call in a build without libraries") }

// NewCallback is unreachable in this build, where no library opens.
func NewCallback(any) uintptr { panic("dl: callback in a build without libraries") }
