//go:build !nodlopen && (linux || darwin) && (amd64 || arm64) && !android && !ios

package dl

import (
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// classicSignals is how many signals, from 1 on, every Unix has.
const classicSignals = 31

// action has room for a struct sigaction on any platform. It is only ever handed back.
type action [32]uint64

var signalGuard struct {
	sync.Mutex
	calls int
	saved [classicSignals]action
}

var sigaction = sync.OnceValue(func() Proc { return Proc(lookup(purego.RTLD_DEFAULT, "sigaction")) })

// KeepSignalHandlers runs call, and then puts back the handlers from before it.
// Some drivers install their own, without the alternate stack that Go needs, which
// turns a nil dereference anywhere in the program from a panic into a crash.
func KeepSignalHandlers(call func()) {
	guard := &signalGuard
	guard.Lock()
	if guard.calls++; guard.calls == 1 { // an overlapping call could save a driver's handlers
		for i := range guard.saved {
			sigaction().Call(uintptr(i+1), 0, uintptr(unsafe.Pointer(&guard.saved[i])))
		}
	}
	guard.Unlock()
	defer func() {
		guard.Lock()
		defer guard.Unlock()
		guard.calls--
		for i := range guard.saved { // it fails, harmlessly, for the signals that cannot be caught
			sigaction().Call(uintptr(i+1), uintptr(unsafe.Pointer(&guard.saved[i])), 0)
		}
	}()
	call()
}
