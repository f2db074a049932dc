package webgpu

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
)

// listener receives a callback's first two arguments, as far as it has them, and its message.
type listener func(first, second uintptr, message string)

// listeners holds those that wait for their one call, by the number that is their userdata.
var listeners struct {
	byNumber sync.Map
	last     atomic.Uintptr
}

func listen(callback uintptr, l listener) callbackInfo {
	number := listeners.last.Add(1)
	listeners.byNumber.Store(number, l)
	return callbackInfo{mode: callDuringPoll, callback: callback, userdata1: number}
}

func notify(number, first, second uintptr, message string) {
	if l, ok := listeners.byNumber.LoadAndDelete(number); ok {
		l.(listener)(first, second, message)
	}
}

// callbacks has one C function for each shape, as a process has room for few.
var callbacks = sync.OnceValue(func() (c struct{ status, statusAndMessage, twoAndMessage, failure uintptr }) {
	c.status = dl.NewCallback(func(status, number, _ uintptr) uintptr {
		notify(number, status, 0, "")
		return 0
	})
	c.statusAndMessage = dl.NewCallback(func(status, a, b, c uintptr) uintptr {
		message, number := messageAndUserdata(a, b, c)
		notify(number, status, 0, message)
		return 0
	})
	c.twoAndMessage = dl.NewCallback(func(first, second, a, b, c uintptr) uintptr {
		message, number := messageAndUserdata(a, b, c)
		notify(number, first, second, message)
		return 0
	})
	c.failure = dl.NewCallback(func(_, kind, a, b, c uintptr) uintptr {
		message, _ := messageAndUserdata(a, b, c)
		noteFailure(uint32(kind), message)
		return 0
	})
	return c
})

// messageAndUserdata reads the three words that start at a string view passed by
// value. Windows on amd64 passes its address, and the others its two members.
func messageAndUserdata(a, b, c uintptr) (string, uintptr) {
	if runtime.GOOS == "windows" && runtime.GOARCH == "amd64" {
		return (*libraryString)(dl.Pointer(a)).String(), b
	}
	return libraryString{a, b}.String(), c
}

// The library reports a failed call through a callback on the caller's thread. Its
// error scopes belong to the whole device, so they would mix up concurrent calls.
var failures struct {
	byThread sync.Map
	count    atomic.Int32
}

type failure struct {
	kind    uint32
	message string
}

var threadFunction = sync.OnceValues(func() (dl.Proc, error) {
	name, function := "libpthread.so.0", "pthread_self"
	switch runtime.GOOS {
	case "darwin":
		name = "/usr/lib/libSystem.B.dylib"
	case "windows":
		name, function = "kernel32.dll", "GetCurrentThreadId"
	}
	library, err := dl.Open(name)
	if err != nil {
		return 0, err
	}
	return library.Require(function)
})

func currentThread() uintptr {
	function, _ := threadFunction() // checked when the library was loaded
	if runtime.GOOS == "windows" {
		return uintptr(uint32(function.Call()))
	}
	return function.Call()
}

// noteFailure keeps a thread's first failure, which causes any others.
func noteFailure(kind uint32, message string) {
	if _, known := failures.byThread.LoadOrStore(currentThread(), failure{kind, message}); !known {
		failures.count.Add(1)
	}
}

// checked runs calls of the library, and returns the first failure among them. It
// wraps ErrOutOfMemory if that is the cause, or else kind. Uses do not nest.
func checked(kind error, calls func()) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if calls(); failures.count.Load() == 0 {
		return nil
	}
	noted, ok := failures.byThread.LoadAndDelete(currentThread())
	if !ok {
		return nil
	}
	failures.count.Add(-1)
	f := noted.(failure)
	if f.kind == errorOutOfMemory {
		kind = driver.ErrOutOfMemory
	}
	return fmt.Errorf("%w: %s", kind, strings.TrimSpace(f.message))
}
