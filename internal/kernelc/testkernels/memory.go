package testkernels

import "github.com/puregpu/puregpu/kernels/simt"

// Layouts reads narrow and padded data from arguments and buffers, and writes
// some back beside what neighbouring threads write.
//
//simt:kernel group=8
func Layouts(t *simt.Thread, traces []Trace, records []Record, flags []bool, triples [][3]int8,
	flag bool, tiny int8, short uint16, given Record, bytes [5]uint8,
) {
	i := t.GlobalX()
	r := &traces[i]
	noteBool(r, flag)
	note(r, tiny)
	note(r, short)
	note(r, bytes[i%5])
	note(r, len(records)+len(flags)<<16+len(triples)<<32)
	noteRecord(r, &given)
	noteRecord(r, &records[i])

	if flags[i] {
		records[i] = given
	}
	records[i].Pairs[i&1].bump(tiny)
	records[i].Halves[i%3] += short
	flags[i] = records[i].Small == given.Pairs[1] != flag
	triples[i][i%3] >>= 1
	triples[i] = [3]int8{triples[i][2], triples[i][0], triples[i][1]}
}

// OwnArguments changes its arguments, of which each thread has a copy.
//
//simt:kernel group=8
func OwnArguments(t *simt.Thread, traces []Trace, given Record, count int16) {
	i := t.GlobalX()
	traces = traces[i:]
	given.Pairs[i&1].bump(int8(i))
	count += int16(i)
	noteRecord(&traces[0], &given)
	note(&traces[0], count)
}

type staging [4 * 16]uint32

// WideAccesses moves 64 bytes for each thread, in accesses of every size, directly and through shared memory.
//
//simt:kernel group=16
func WideAccesses(t *simt.Thread, dst, src []byte) {
	in, out := src[64*t.GlobalX():], dst[64*t.GlobalX():]
	stage := simt.Shared[staging](t)[:]
	simt.Store(stage, 4*t.LocalX(), simt.Load[[4]uint32](in, 16))
	t.Barrier()
	other := 4 * (15 - t.LocalX())
	simt.Store(out, 0, simt.Load[[2]uint64](stage, other))
	simt.Store(out, 16, simt.Load[[16]int8](in, 48))
	simt.Store(out, 32, simt.Load[[2]int32](stage, other+2))
	simt.Store(out, 40, simt.Load[[3]uint32](in, 4))
	simt.Store(out, 52, simt.Load[[3]int16](in, 34))
	simt.Store(out, 58, simt.Load[int16](stage, other+1)>>3)
	simt.Store(out, 61, simt.Load[[3]uint8](in, 1))
}

// Place is where a thread finds itself, along each axis.
type Place struct {
	Global, Local, Group, Groups [3]int32
	// Mirror comes through shared memory from the thread at the opposite corner of the group.
	Mirror Small
}

type mailboxes [2][3][4]Small

// Places writes each thread's Place in row-major order.
//
//simt:kernel group=4x3x2
func Places(t *simt.Thread, places []Place) {
	x, y, z := t.LocalX(), t.LocalY(), t.LocalZ()
	boxes := simt.Shared[mailboxes](t)
	boxes[z][y][x] = Small{Short: int16(-t.GlobalX()), Tail: uint8(t.GlobalY())}
	boxes[z][y][x].bump(int8(t.GlobalZ()))
	t.Barrier()
	places[(t.GlobalZ()*3*t.GroupsY()+t.GlobalY())*4*t.GroupsX()+t.GlobalX()] = Place{
		Global: [3]int32{int32(t.GlobalX()), int32(t.GlobalY()), int32(t.GlobalZ())},
		Local:  [3]int32{int32(x), int32(y), int32(z)},
		Group:  [3]int32{int32(t.GroupX()), int32(t.GroupY()), int32(t.GroupZ())},
		Groups: [3]int32{int32(t.GroupsX()), int32(t.GroupsY()), int32(t.GroupsZ())},
		Mirror: boxes[1-z][2-y][3-x],
	}
}

// Scan makes each group's values their running sum, passing them through the buffer itself.
//
//simt:kernel group=32
func Scan(t *simt.Thread, values []int64) {
	mine := values[32*t.GroupX():]
	for distance := 1; distance < 32; distance *= 2 {
		var earlier int64
		if t.LocalX() >= distance {
			earlier = mine[t.LocalX()-distance]
		}
		t.Barrier()
		mine[t.LocalX()] += earlier
		t.Barrier()
	}
}

// Panics marks each thread's cell unless it panics first, which it does below
// two calls if its index is failing.
//
//simt:kernel group=1
func Panics(t *simt.Thread, cells []int32, failing int) {
	i := t.GlobalX()
	if failing < 0 {
		panic("failing is negative")
	}
	cells[vetted(i, failing)] = 1
}

func vetted(i, failing int) int {
	for range 2 {
		vet(i, failing)
	}
	return i
}

//simt:noinline
func vet(i, failing int) {
	if i == failing {
		panic("this thread fails")
	}
}

// Echo is written in CUDA C, and copies its arguments and its macros to values.
//
//simt:cuda source=echo.cu group=32 arch=70 shared=64 writes=values define=ANSWER=42
type Echo func(t *simt.Thread, flag bool, values []int64, given Record, last int8)
