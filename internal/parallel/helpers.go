package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

// spinTime is how long a goroutine polls before it sleeps or ends. Waking a
// thread takes about as long, and loops tend to come in quick succession.
const spinTime = 50 * time.Microsecond

var (
	// idle counts the helpers that poll handoff and have not been promised a loop.
	idle    atomic.Int32
	handoff = make(chan *loop, 256)
)

// recruit sets count helpers to work on l, starting those that are not idle already.
func recruit(l *loop, count int) {
	for range count {
		if takeIdle() {
			handoff <- l
		} else {
			go help(l)
		}
	}
}

func takeIdle() bool {
	for n := idle.Load(); n > 0; n = idle.Load() {
		if idle.CompareAndSwap(n, n-1) {
			return true
		}
	}
	return false
}

func help(l *loop) {
	for ; l != nil; l = nextLoop() {
		l.work()
	}
}

// nextLoop waits briefly for more work, and returns nil when the helper should end.
func nextLoop() (l *loop) {
	received := func() bool {
		select {
		case l = <-handoff:
		default:
		}
		return l != nil
	}
	if needed := int(idle.Add(1)) < Workers(); needed && spinUntil(received) {
		return l
	}
	// While every idle helper has been promised a loop, one is on its way. A helper
	// that comes later may receive it, so this one must not block.
	for !takeIdle() && !received() {
		runtime.Gosched()
	}
	return l
}

// spinUntil polls done for up to spinTime, and returns its last answer.
func spinUntil(done func() bool) bool {
	for start := time.Now(); !done(); {
		if time.Since(start) > spinTime {
			return false
		}
	}
	return true
}
