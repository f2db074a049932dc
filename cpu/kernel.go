package cpu

import (
	"context"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/parallel"
)

// runner runs a whole launch.
type runner interface {
	run(buffers [][]byte, args []byte, groups [3]int) error
}

type sandboxed struct {
	driver.SandboxedKernel
	lifetime context.Context
}

func (k sandboxed) run(buffers [][]byte, args []byte, groups [3]int) error {
	return k.Run(k.lifetime, groups, buffers, args)
}

type kernel struct{ program *driver.Program }

func (kernel) Close() error { return nil }

func (s *stream) Launch(k driver.Kernel, l *driver.Launch) error {
	buffers := make([][]byte, len(l.Buffers))
	for i, r := range l.Buffers {
		buffers[i] = bytesOf(r)
	}
	args, groups := alignedCopy(l.Args), l.Groups
	s.enqueue(func() {
		if err := k.(runner).run(buffers, args, groups); s.fault == nil {
			s.fault = err
		}
	})
	return nil
}

// alignedCopy returns a copy of b that is aligned to 8 bytes.
func alignedCopy(b []byte) []byte {
	words := make([]uint64, (len(b)+7)/8)
	return append(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), len(b))[:0], b...)
}

// run gives up at the first failure.
func (k kernel) run(buffers [][]byte, args []byte, groups [3]int) error {
	var failure atomic.Pointer[error]
	parallel.For(groups[0]*groups[1]*groups[2], 1, func(first, last int) {
		if failure.Load() != nil {
			return
		}
		if err := k.runGroups(groups, buffers, args, first, last); err != nil {
			failure.CompareAndSwap(nil, new(err))
		}
	})
	if err := failure.Load(); err != nil {
		return fmt.Errorf("%w: %s: %w", driver.ErrKernelFailed, k.program.Name, *err)
	}
	return nil
}

func (k kernel) runGroups(groups [3]int, buffers [][]byte, args []byte, first, last int) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return k.program.Host(groups, buffers, args, first, last)
}
