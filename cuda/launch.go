package cuda

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
)

const (
	addressSize = 8
	// maxParamsSize is the most that every supported GPU passes to a kernel.
	maxParamsSize = 4096
)

// paramBlock is a kernel's parameters in the one buffer that cuLaunchKernel
// copies. Unlike a list of pointers it has a size, so the driver never reads
// past it. Each stream reuses its own.
type paramBlock struct {
	options [5]uintptr
	size    uintptr
	bytes   [maxParamsSize]byte
}

func paramsSize(buffers, argsSize int) int { return buffers*addressSize + argsSize }

// fill lays out a launch, and returns the list of options that describes it.
// The block is pinned.
func (p *paramBlock) fill(l *driver.Launch) uintptr {
	rest := p.bytes[:]
	for _, buffer := range l.Buffers {
		binary.LittleEndian.PutUint64(rest, uint64(deviceAddress(buffer)))
		rest = rest[addressSize:]
	}
	copy(rest, l.Args)
	p.size = uintptr(paramsSize(len(l.Buffers), len(l.Args)))
	p.options = [...]uintptr{
		launchParamBuffer, uintptr(unsafe.Pointer(&p.bytes)),
		launchParamBufferSize, uintptr(unsafe.Pointer(&p.size)),
		launchParamEnd,
	}
	return uintptr(unsafe.Pointer(&p.options))
}

func (s *stream) Launch(loaded driver.Kernel, l *driver.Launch) error {
	k := loaded.(*kernel)
	if len(l.Buffers) != k.buffers || len(l.Args) != k.argsSize {
		return fmt.Errorf("%w: %s takes %d buffers and %d bytes of arguments, not %d and %d",
			driver.ErrInvalidArgument, k.name, k.buffers, k.argsSize, len(l.Buffers), len(l.Args))
	}
	if s.params == nil {
		s.params = new(paramBlock)
	}
	// Pinning for good would turn a stream that is never closed into a panic of the collector.
	var pinner runtime.Pinner
	pinner.Pin(s.params)
	err := s.context.invoke(cuLaunchKernel, k.function,
		uintptr(l.Groups[0]), uintptr(l.Groups[1]), uintptr(l.Groups[2]),
		uintptr(k.groupSize[0]), uintptr(k.groupSize[1]), uintptr(k.groupSize[2]),
		uintptr(k.dynamicShared), s.handle, 0, s.params.fill(l))
	pinner.Unpin()
	if err != nil {
		return fmt.Errorf("launching %s: %w", k.name, err)
	}
	return nil
}
