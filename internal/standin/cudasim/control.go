package cudasim

import (
	"structs"
	"unsafe"
)

// Poison fills fresh device, pinned and shared memory. It is a NaN in every float type.
const Poison = 0xff

// Some of CUDA's error codes, for FailCall and FailKernel.
const (
	InvalidValue      = 1
	OutOfMemory       = 2
	NoDevice          = 100
	InvalidPTX        = 218
	IllegalAddress    = 700
	LaunchTimeout     = 702
	MisalignedAddress = 716
	LaunchFailed      = 719
	Unknown           = 999
)

// symbol resolves a function's name as cuda.h does. A name that the stand-in
// lacks panics, since a count of 0 or a failure never injected would mislead.
func (s *Sim) symbol(function string) *byte {
	for _, name := range []string{function, function + "_v2"} {
		if s.library.Lookup(name) != 0 {
			return cString(name)
		}
	}
	panic("cudasim: the stand-in has no function " + function)
}

// FailCall makes the nth call of a function from now, counted from 1, do nothing
// and return code. The name is as in C source, such as "cuMemAlloc".
func (s *Sim) FailCall(function string, nth, code int) { s.inject(s.symbol(function), nth, code) }

// FailKernel makes the nth launch from now, counted from 1, be accepted and then
// fault with code when its turn comes. As on a GPU, the device is lost for good.
func (s *Sim) FailKernel(nth, code int) { s.inject(cString("kernel"), nth, code) }

func (s *Sim) inject(name *byte, nth, code int) {
	s.library.Lookup("cudasim_inject").Call(uintptr(unsafe.Pointer(name)), uintptr(nth), uintptr(code))
}

// Pause keeps queued work from starting until Resume, so that waits block.
func (s *Sim) Pause() { s.library.Lookup("cudasim_pause").Call(1) }

// Resume ends a Pause.
func (s *Sim) Resume() { s.library.Lookup("cudasim_pause").Call(0) }

// Calls returns how often a function, named as in C source, has been called.
func (s *Sim) Calls(function string) int {
	return int(s.library.Lookup("cudasim_calls").Call(uintptr(unsafe.Pointer(s.symbol(function)))))
}

// Live counts what has not been released, over all devices.
type Live struct {
	_               structs.HostLayout
	Contexts        int64 // references to primary contexts
	Allocations     int64
	HostAllocations int64
	Streams         int64
	Events          int64
	Modules         int64
	Graphs          int64
	Bytes           int64 // in Allocations
}

// Live returns the current counts.
func (s *Sim) Live() Live {
	var live Live
	s.library.Lookup("cudasim_live").Call(uintptr(unsafe.Pointer(&live)))
	return live
}

// TakeViolations returns and forgets the breaches of CUDA's rules so far: misused
// calls, releases of what queued work uses, objects that outlive their context,
// and faults in kernels. Injected failures and exhausted memory are not among them.
func (s *Sim) TakeViolations() []string {
	take := s.library.Lookup("cudasim_take_violation")
	var violations []string
	for text := make([]byte, 1024); ; {
		length := take.Call(uintptr(unsafe.Pointer(&text[0])), uintptr(len(text)))
		if length == 0 {
			return violations
		}
		violations = append(violations, string(text[:length]))
	}
}
