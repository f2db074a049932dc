//go:build race

package simt

import "iter"

// pull is iter.Pull on a goroutine. The race detector never frees 6 KB of each coroutine, which is
// over a megabyte for a launch of a kernel with barriers. Of a goroutine it keeps a twentieth of that.
func pull(life iter.Seq[pause]) (resume func() (pause, bool), stop func()) {
	goOn, paused, ended := make(chan bool), make(chan pause), false
	var cause any
	go func() {
		defer close(paused)
		defer func() { cause = recover() }()
		if <-goOn {
			life(func(reason pause) bool {
				paused <- reason
				return <-goOn
			})
		}
	}()
	step := func(wanted bool) (reason pause, alive bool) {
		if ended {
			return reason, false
		}
		goOn <- wanted
		reason, alive = <-paused
		if ended = !alive; ended && cause != nil {
			panic(cause)
		}
		return reason, alive
	}
	return func() (pause, bool) { return step(true) }, func() {
		for !ended {
			step(false)
		}
	}
}
