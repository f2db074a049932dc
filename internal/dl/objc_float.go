//go:build !nodlopen && (linux || darwin || windows) && (amd64 || arm64) && !android && !ios

package dl

import "github.com/ebitengine/purego"

// returningFloat binds a function whose result is in a float register, which Call cannot read.
func returningFloat(p Proc) (call func(a, b uintptr) float64) {
	purego.RegisterFunc(&call, uintptr(p))
	return call
}
