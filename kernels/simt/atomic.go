package simt

import (
	"sync/atomic"
	"unsafe"
)

// Integer32 is a type with atomic operations. Each acts on a buffer or on
// shared memory, returns the value from before, and orders no other access.
type Integer32 interface {
	~int32 | ~uint32
}

// AtomicAdd adds value to *p and returns the old value.
func AtomicAdd[T Word](p *T, value T) T { return update(p, func(old T) T { return old + value }) }

// AtomicMin lowers *p to value and returns the old value.
func AtomicMin[T Integer32](p *T, value T) T {
	return update(p, func(old T) T { return min(old, value) })
}

// AtomicMax raises *p to value and returns the old value.
func AtomicMax[T Integer32](p *T, value T) T {
	return update(p, func(old T) T { return max(old, value) })
}

// AtomicAnd clears the bits of *p that value lacks and returns the old value.
func AtomicAnd[T Integer32](p *T, value T) T { return update(p, func(old T) T { return old & value }) }

// AtomicOr sets the bits of value in *p and returns the old value.
func AtomicOr[T Integer32](p *T, value T) T { return update(p, func(old T) T { return old | value }) }

// AtomicXor flips the bits of value in *p and returns the old value.
func AtomicXor[T Integer32](p *T, value T) T { return update(p, func(old T) T { return old ^ value }) }

// AtomicSwap stores value in *p and returns the old value.
func AtomicSwap[T Word](p *T, value T) T { return update(p, func(T) T { return value }) }

// AtomicCompareAndSwap stores value in *p if that holds expected. It returns the old value either way.
func AtomicCompareAndSwap[T Integer32](p *T, expected, value T) T {
	return update(p, func(old T) T {
		if old == expected {
			return value
		}
		return old
	})
}

func update[T Word](p *T, change func(old T) T) T {
	word := (*uint32)(unsafe.Pointer(p))
	for {
		old := atomic.LoadUint32(word)
		if atomic.CompareAndSwapUint32(word, old, BitCast[uint32](change(BitCast[T](old)))) {
			return BitCast[T](old)
		}
	}
}
