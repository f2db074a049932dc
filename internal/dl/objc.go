package dl

import (
	"runtime"
	"unsafe"
)

// Object is an Objective-C object or class, or 0 for nil.
type Object = uintptr

// Selector is the registered name of a method.
type Selector uintptr

// ObjC is the Objective-C runtime. It catches no exception, so a caller checks
// its arguments first, and sends only what a receiver responds to.
type ObjC struct {
	send, getClass, registerName, pushPool, popPool Proc
	sendForFloat                                    func(receiver, selector uintptr) float64
}

// BindObjC finds the runtime's functions in its library.
func BindObjC(library *Library) (_ *ObjC, err error) {
	r := new(ObjC)
	for _, function := range []struct {
		proc *Proc
		name string
	}{
		{&r.send, "objc_msgSend"}, {&r.getClass, "objc_getClass"}, {&r.registerName, "sel_registerName"},
		{&r.pushPool, "objc_autoreleasePoolPush"}, {&r.popPool, "objc_autoreleasePoolPop"},
	} {
		if *function.proc, err = library.Require(function.name); err != nil {
			return nil, err
		}
	}
	r.sendForFloat = returningFloat(r.send)
	return r, nil
}

// Class returns the named class, or 0.
func (r *ObjC) Class(name string) Object {
	return r.getClass.Call(uintptr(unsafe.Pointer(unsafe.StringData(name + "\x00"))))
}

// Selector registers a method's name.
func (r *ObjC) Selector(name string) Selector {
	return Selector(r.registerName.Call(uintptr(unsafe.Pointer(unsafe.StringData(name + "\x00")))))
}

// Pooled runs work inside an autorelease pool, which belongs to one OS thread.
func (r *ObjC) Pooled(work func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer r.popPool.Call(r.pushPool.Call())
	work()
}

// Send sends a message whose arguments and result are words, under the rules of [Proc.Call].
//
//go:uintptrescapes
func (r *ObjC) Send(receiver Object, selector Selector, args ...uintptr) uintptr {
	return r.send.Call(append([]uintptr{receiver, uintptr(selector)}, args...)...)
}

// Ask sends a message that returns a BOOL, which fills only the low byte of its register.
func (r *ObjC) Ask(receiver Object, selector Selector, args ...uintptr) bool {
	return uint8(r.Send(receiver, selector, args...)) != 0
}

// Float sends a message that returns a double.
func (r *ObjC) Float(receiver Object, selector Selector) float64 {
	return r.sendForFloat(receiver, uintptr(selector))
}

// Messenger sends messages without allocating, for one goroutine at a time.
type Messenger struct {
	send    Proc
	words   [12]uintptr
	triples [2][3]uintptr
}

// NewMessenger returns a messenger, which is on the heap and so never moves.
//
//go:noinline
func (r *ObjC) NewMessenger() *Messenger { return &Messenger{send: r.send} }

// Send is [ObjC.Send], but the caller keeps any Go memory in args alive and on the heap.
func (m *Messenger) Send(receiver Object, selector Selector, args ...uintptr) uintptr {
	m.words[0], m.words[1] = receiver, uintptr(selector)
	return m.send.Call(m.words[:2+copy(m.words[2:], args)]...)
}

// SendTriples sends a message whose arguments are two structs of three words, such as MTLSize.
func (m *Messenger) SendTriples(receiver Object, selector Selector, a, b [3]int) {
	for i := range a {
		m.triples[0][i], m.triples[1][i] = uintptr(a[i]), uintptr(b[i])
	}
	first, second := &m.triples[0], &m.triples[1]
	if runtime.GOARCH == "arm64" { // a struct of over 16 bytes travels as a pointer to a copy
		m.Send(receiver, selector, uintptr(unsafe.Pointer(first)), uintptr(unsafe.Pointer(second)))
	} else { // it travels on the stack, which arguments reach once the four other registers are full
		m.Send(receiver, selector, 0, 0, 0, 0, first[0], first[1], first[2], second[0], second[1], second[2])
	}
}
