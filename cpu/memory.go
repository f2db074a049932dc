package cpu

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

const (
	alignment = 64
	// mapThreshold is the least size taken from the operating system, which
	// unlike the Go heap can refuse a request and takes memory back at once.
	mapThreshold = 256 << 10

	// unknown stands for an amount of memory that the system does not report.
	unknown = math.MaxUint64
	// assumedMemory is the total in that case: what WebAssembly can address, less room for Go.
	assumedMemory = 3 << 30
)

// budget refuses what the machine cannot hold. Systems that overcommit would
// grant it, and kill the process when the pages are touched.
type budget struct {
	total uint64
	used  atomic.Uint64
}

// processBudget is shared by every open device, since they share the memory.
var processBudget = sync.OnceValue(func() *budget {
	total, _ := systemMemory()
	if total == unknown {
		total = assumedMemory
	}
	return &budget{total: total}
})

func (b *budget) reserve(size uint64) error {
	for {
		used := b.used.Load()
		if size > b.total-used {
			return fmt.Errorf("%w: %d bytes asked for, with %d of %d in use", driver.ErrOutOfMemory, size, used, b.total)
		}
		if b.used.CompareAndSwap(used, used+size) {
			return nil
		}
	}
}

func (b *budget) release(size uint64) { b.used.Add(-size) }

func (b *budget) allocate(size int) (driver.HostMemory, error) {
	if err := b.reserve(uint64(size)); err != nil {
		return nil, err
	}
	if !canMap || size < mapThreshold {
		block := make([]byte, size+alignment-1)
		skip := int(-addressOf(block) % alignment)
		return &memory{bytes: block[skip : skip+size : skip+size], budget: b}, nil
	}
	block, err := mapPages(size)
	if err != nil {
		b.release(uint64(size))
		return nil, fmt.Errorf("%w: mapping %d bytes: %w", driver.ErrOutOfMemory, size, err)
	}
	return &memory{bytes: block, budget: b, mapped: true}, nil
}

// WrapMemory takes an address in this process. Its owner keeps it valid and in place.
func (*device) WrapMemory(address uint64, size int) (driver.Memory, error) {
	const firstPage, addressLimit = 4096, 1 << 57
	if address < firstPage || address >= addressLimit || size <= 0 || uint64(size) > addressLimit-address {
		return nil, errs.BadArgument("%d bytes at %#x are not a range of host memory", size, address)
	}
	return &memory{bytes: bytesAt(uintptr(address), size)}, nil
}

type memory struct {
	bytes  []byte
	budget *budget // nil for memory that another library owns
	mapped bool
}

func (m *memory) Bytes() []byte { return m.bytes }

func (m *memory) Address() uint64 { return addressOf(m.bytes) }

func (m *memory) Free() error {
	block := m.bytes
	m.bytes = nil
	if m.budget != nil {
		defer m.budget.release(uint64(len(block)))
	}
	if m.mapped {
		if err := unmapPages(block); err != nil {
			return errs.BadArgument("unmapping %d bytes: %w", len(block), err)
		}
	}
	return nil
}

func addressOf(b []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) }

// bytesAt views memory that the garbage collector need not know about.
func bytesAt(address uintptr, size int) []byte {
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size)
}

func bytesOf(r driver.Range) []byte {
	if r.Memory == nil {
		return nil
	}
	end := r.Offset + r.Size
	return r.Memory.(*memory).bytes[r.Offset:end:end]
}
