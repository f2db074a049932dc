//go:build !nodlopen && (linux || darwin || windows) && (amd64 || arm64) && !android && !ios

package dl

import "github.com/ebitengine/purego"

// CallForFloat32 calls a function of one integer or pointer that returns a float. It is slow.
func (p Proc) CallForFloat32(arg uintptr) float32 {
	var function func(uintptr) float32
	purego.RegisterFunc(&function, uintptr(p))
	return function(arg)
}
