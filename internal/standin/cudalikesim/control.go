package cudalikesim

import (
	"structs"
	"unsafe"
)

// symbol resolves a function's name as the vendor's header does. A name that the stand-in
// lacks panics, since a count of 0 or a failure never injected would mislead.
func (s *Core) symbol(function string) *byte {
	for _, name := range []string{function, function + "_v2"} {
		if s.library.Lookup(name) != 0 {
			return CString(name)
		}
	}
	panic("the stand-in has no function " + function)
}

// FailCall makes the nth call of a function from now, counted from 1, do nothing
// and return code. The name is as in C source, such as "cuMemAlloc".
func (s *Core) FailCall(function string, nth, code int) { s.inject(s.symbol(function), nth, code) }

// FailKernel makes the nth launch from now, counted from 1, be accepted and then
// fault with code when its turn comes. As on a GPU, the device is lost for good.
func (s *Core) FailKernel(nth, code int) { s.inject(CString("kernel"), nth, code) }

func (s *Core) inject(name *byte, nth, code int) {
	s.library.Lookup("sim_inject").Call(uintptr(unsafe.Pointer(name)), uintptr(nth), uintptr(code))
}

// Disarm forgets the failures that have not happened.
func (s *Core) Disarm() { s.library.Lookup("sim_disarm").Call() }

// Pause keeps queued work from starting until Resume, so that waits block.
func (s *Core) Pause() { s.library.Lookup("sim_pause").Call(1) }

// Resume ends a Pause.
func (s *Core) Resume() { s.library.Lookup("sim_pause").Call(0) }

// Calls returns how often a function, named as in C source, has been called.
func (s *Core) Calls(function string) int {
	return int(s.library.Lookup("sim_calls").Call(uintptr(unsafe.Pointer(s.symbol(function)))))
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
func (s *Core) Live() Live {
	var live Live
	s.library.Lookup("sim_live").Call(uintptr(unsafe.Pointer(&live)))
	return live
}

// TakeViolations returns and forgets the breaches of the vendor's rules so far: misused
// calls, releases of what queued work uses, objects that outlive their context,
// and faults in kernels. Injected failures and exhausted memory are not among them.
func (s *Core) TakeViolations() []string {
	take := s.library.Lookup("sim_take_violation")
	var violations []string
	for text := make([]byte, 1024); ; {
		length := take.Call(uintptr(unsafe.Pointer(&text[0])), uintptr(len(text)))
		if length == 0 {
			return violations
		}
		violations = append(violations, string(text[:length]))
	}
}
