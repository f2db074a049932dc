package cuda

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
)

// library is the driver or the runtime, with its functions looked up.
type library struct {
	procs    [functionCount]dl.Proc
	symbols  map[function]string
	describe func(*library, result) (name, description string)
}

// bind loads the first of the named libraries that loads.
func bind(names []string, symbols map[function]string, describe func(*library, result) (string, string)) (*library, error) {
	loaded, err := dl.Open(names...)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", driver.ErrBackendNotAvail, err)
	}
	l := &library{symbols: symbols, describe: describe}
	for _, f := range slices.Sorted(maps.Keys(symbols)) {
		if l.procs[f], err = loaded.Require(symbols[f]); err != nil {
			return nil, fmt.Errorf("%w: %w: it is too old, or not NVIDIA's", driver.ErrBackendNotAvail, err)
		}
	}
	return l, nil
}

// frame has room for the longest argument list, which is cuLaunchKernel's.
type frame [11]uintptr

// The arguments of Proc.Call escape, so a fresh list would cost an allocation.
var frames = sync.Pool{New: func() any { return new(frame) }}

// invoke calls f without allocating. Any Go memory that args point to is pinned.
func (l *library) invoke(f function, args ...uintptr) result {
	reused := frames.Get().(*frame)
	count := copy(reused[:], args)
	code := result(l.procs[f].Call(reused[:count]...))
	frames.Put(reused)
	return code
}

// call calls f. A Go pointer stays valid if it is converted in the argument list.
//
//go:uintptrescapes
func (l *library) call(f function, args ...uintptr) error {
	return l.check(f, l.invoke(f, args...))
}

// cString returns the text before the first NUL.
func cString(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(text)
}
