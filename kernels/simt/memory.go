package simt

import "unsafe"

// Shared returns the group's one value of type T in shared memory. Give each
// use a type of its own. Its contents are undefined until a thread writes them.
func Shared[T any](t *Thread) *T {
	for _, existing := range t.team.shared {
		if value, ok := existing.(*T); ok {
			return value
		}
	}
	// Wide loads need the alignment, and the filler shows up a read before a write.
	var zero T
	backing := make([]byte, unsafe.Sizeof(zero)+widestAccess)
	for i := range backing {
		backing[i] = 0xff
	}
	padding := -uintptr(unsafe.Pointer(&backing[0])) % widestAccess
	value := (*T)(unsafe.Pointer(&backing[padding]))
	t.team.shared = append(t.team.shared, value)
	return value
}

const widestAccess = 16

// Load reads a T from the bytes that start at memory[index], in as few accesses
// as possible. The address must be aligned to the largest power of two, up to
// 16, that divides T's size. memory is a buffer or lies in shared memory.
func Load[T, E any](memory []E, index int) T { return *reinterpret[T](memory, index) }

// Store writes value to the bytes that start at memory[index], under the rules of [Load].
func Store[T, E any](memory []E, index int, value T) { *reinterpret[T](memory, index) = value }

func reinterpret[T, E any](memory []E, index int) *T {
	var value T
	start, size := unsafe.Pointer(&memory[index]), unsafe.Sizeof(value)
	if size > uintptr(len(memory)-index)*unsafe.Sizeof(memory[0]) {
		panic("simt: a wide access reaches past the end of its slice")
	}
	if uintptr(start)%min(size&-size, widestAccess) != 0 {
		panic("simt: a wide access is not aligned")
	}
	return (*T)(start)
}

// Number is an integer or floating-point type.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// BitCast returns the number of type To that has the bits of x, which is as wide.
func BitCast[To, From Number](x From) To {
	if unsafe.Sizeof(To(0)) != unsafe.Sizeof(x) {
		panic("simt: BitCast between types of different sizes")
	}
	return *(*To)(unsafe.Pointer(&x))
}
