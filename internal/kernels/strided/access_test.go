package strided_test

import (
	"bytes"
	"encoding/binary"
	"testing"
	"unsafe"

	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// numberedBytes returns memory that starts at a multiple of 16.
func numberedBytes() []byte {
	backing := make([]byte, 256)
	memory := backing[-uintptr(unsafe.Pointer(&backing[0]))%16:][:200]
	for i := range memory {
		memory[i] = byte(i + 1)
	}
	return memory
}

func TestRunsTouchTheirElementsAlone(t *testing.T) {
	var runs []strided.Run
	for i := range 5 * 3 * 5 {
		runs = append(runs, strided.Run{Position: 8 + i%5, Stride: []int{1, 3, -2}[i/5%3], Count: int32(i / 15)})
	}
	for _, typ := range []dtype.Type{dtype.Uint8, dtype.Uint16, dtype.Uint32, dtype.Uint64} {
		size, format := typ.Size(), strided.NewFormat(typ)
		for _, run := range runs {
			memory, after := numberedBytes(), numberedBytes()
			var held, inverted [4]uint64
			for i := range int(run.Count) {
				element := after[(run.Position+i*run.Stride)*size:][:size]
				held[i] = binary.LittleEndian.Uint64(append(bytes.Clone(element), make([]byte, 8)...))
				inverted[i] = held[i] ^ (1<<(8*size) - 1)
				copy(element, binary.LittleEndian.AppendUint64(nil, inverted[i]))
			}
			if got := strided.LoadBits(memory, format, run); got != held {
				t.Fatalf("%s, %+v: loaded %x, want %x", typ, run, got, held)
			}
			if strided.StoreBits(memory, format, run, inverted); !bytes.Equal(memory, after) {
				t.Fatalf("%s, %+v: stored %x, want %x", typ, run, memory, after)
			}
		}
	}
}
