// Package checked holds kernels that misbehave on request, generated as a checked build.
package checked

//go:generate go run ../../kernelgen -checked .

import "github.com/puregpu/puregpu/kernels/simt"

// Mistake is something that panics in Go for some numbers.
type Mistake int32

// The mistakes.
const (
	Read Mistake = iota
	Write
	WriteThroughPointer
	WriteInSubslice
	WriteLocal
	WriteShared
	ReadTable
	ReadArgument
	Atomic
	WideLoad
	WideStore
	Slice
	Divide
	Shift
	MovedIndex
	Search
)

var table = [4]int32{10, 11, 12, 13}

type tile [4]int32

// Alone makes a mistake with n, and then marks the last cell.
//
//simt:kernel group=1
func Alone(t *simt.Thread, cells []int32, mistake Mistake, n int, given [4]int32) {
	commit(t, cells, mistake, n, &given)
	cells[len(cells)-1] = -1
}

// Together is Alone in a group that goes on to meet at a barrier.
//
//simt:kernel group=4
func Together(t *simt.Thread, cells []int32, mistake Mistake, n int, given [4]int32) {
	if t.LocalX() == 1 {
		commit(t, cells, mistake, n, &given)
	}
	t.Barrier()
	if t.LocalX() == 0 {
		cells[len(cells)-1] = -1
	}
}

func commit(t *simt.Thread, cells []int32, mistake Mistake, n int, given *[4]int32) {
	switch mistake {
	case Read:
		cells[0] = cells[n]
	case Write:
		cells[n] = 77
	case WriteThroughPointer:
		set(&cells[n])
	case WriteInSubslice:
		cells[2:4][n] = 77
	case WriteLocal:
		local := [4]int32{cells[0]}
		set(&local[n])
		cells[0] = local[0]
	case WriteShared:
		shared := simt.Shared[tile](t)
		shared[0] = cells[0]
		shared[n] = 77
		cells[0] = shared[0]
	case ReadTable:
		cells[0] = table[n]
	case ReadArgument:
		cells[0] = given[n]
	case Atomic:
		simt.AtomicAdd(&cells[n], 77)
	case WideLoad:
		cells[0] = simt.Load[[4]int32](cells[:6], n)[3]
	case WideStore:
		simt.Store(cells[:6], n, [4]int32{77, 77, 77, 77})
	case Slice:
		rest := cells[n:]
		cells[0] = int32(len(rest))
	case Divide:
		cells[0] = 100 / int32(n)
	case Shift:
		cells[0] <<= n
	case MovedIndex:
		index := 0
		cells[index] = move(&index, n)
	case Search:
		i := 0
		for cells[i] != int32(n) {
			i++
		}
		cells[0] = int32(i)
	}
}

func set(cell *int32) { *cell = 77 }

func move(index *int, to int) int32 {
	*index = to
	return 1
}
