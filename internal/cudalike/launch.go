package cudalike

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// paramBlock is a kernel's parameters in the one buffer that LaunchKernel
// copies. It has room for any kernel's, so the library never reads past it.
// Each stream reuses its own.
type paramBlock struct {
	options [5]uintptr
	size    uintptr
	bytes   [maxParamsSize]byte
}

// fill lays out a launch, and returns the list of options that describes it, or
// 0 for a kernel without parameters. The block is pinned.
func (p *paramBlock) fill(k *Kernel, l *driver.Launch) uintptr {
	if k.paramsSize == 0 {
		return 0
	}
	for i, buffer := range l.Buffers {
		binary.LittleEndian.PutUint64(p.bytes[k.addresses[i]:], uint64(deviceAddress(buffer)))
	}
	for _, value := range k.values {
		copy(p.bytes[value.to:], l.Args[value.from:value.from+value.size])
	}
	p.size = uintptr(k.paramsSize)
	p.options = [...]uintptr{ // HIP takes them in this order alone
		launchParamBuffer, uintptr(unsafe.Pointer(&p.bytes)),
		launchParamBufferSize, uintptr(unsafe.Pointer(&p.size)),
		k.endOfOptions,
	}
	return uintptr(unsafe.Pointer(&p.options))
}

func (s *stream) Launch(loaded driver.Kernel, l *driver.Launch) error {
	k := loaded.(*Kernel)
	if len(l.Buffers) != len(k.addresses) || len(l.Args) != k.argsSize {
		return errs.BadArgument("%s takes %d buffers and %d bytes of arguments, not %d and %d", k.name, len(k.addresses), k.argsSize, len(l.Buffers), len(l.Args))
	}
	if s.params == nil {
		s.params = new(paramBlock)
	}
	// Pinning for good would turn a stream that is never closed into a panic of the collector.
	var pinner runtime.Pinner
	pinner.Pin(s.params)
	err := s.context.Invoke(LaunchKernel, k.Function,
		uintptr(l.Groups[0]), uintptr(l.Groups[1]), uintptr(l.Groups[2]),
		uintptr(k.groupSize[0]), uintptr(k.groupSize[1]), uintptr(k.groupSize[2]),
		uintptr(k.dynamicShared), s.handle, 0, s.params.fill(k, l))
	pinner.Unpin()
	if err != nil {
		return fmt.Errorf("launching %s: %w", k.name, err)
	}
	return nil
}
