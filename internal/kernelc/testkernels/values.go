package testkernels

import (
	"encoding/binary"

	"github.com/puregpu/puregpu/kernels/simt"
)

// Small has padding, and fields narrower than a word.
type Small struct {
	Flag  bool
	Byte  int8
	Short int16
	Tail  uint8
}

// Record has a field of each alignment.
type Record struct {
	Small
	Halves [3]uint16
	Empty  struct{}
	Wide   int64
	Real   float32
	Pairs  [2]Small
}

func (s *Small) bump(by int8) { s.Byte, s.Flag = s.Byte+by, !s.Flag }

// sum changes its receiver, which is a copy.
func (s Small) sum() int32 {
	s.Short += int16(s.Byte)
	if s.Flag {
		s.Tail++
	}
	return int32(s.Short) + int32(s.Tail)<<16
}

func newRecord(in Input) Record {
	small := Small{in.A&1 != 0, int8(in.A >> 1), int16(in.B), uint8(in.B >> 3)}
	return Record{Small: small, Halves: [3]uint16{1: uint16(in.A), 2: 0xffff}, Wide: int64(in.B), Real: -1.5, Pairs: [2]Small{1: small}}
}

func noteRecord(r *Trace, record *Record) {
	note(r, record.sum())
	for _, half := range record.Halves {
		note(r, half)
	}
	note(r, record.Wide)
	noteFloat32(r, record.Real)
	for i := range record.Pairs {
		note(r, record.Pairs[i].sum())
	}
}

// Values probes aggregates, pointers, slices, methods, generics and tables.
//
//simt:kernel group=1
func Values(t *simt.Thread, traces []Trace, inputs []Input) {
	r, in := &traces[t.GlobalX()], inputs[t.GlobalX()]
	copies(r, in)
	aliases(r, int32(in.A), in.B&1)
	slicesOfLocals(r, in)
	generics(r, in)
	tables(r, in)
}

func copies(r *Trace, in Input) {
	record := newRecord(in)
	twin := record
	noteBool(r, twin == record)
	twin.bump(3)
	twin.Pairs[in.A&1].bump(int8(in.B))
	noteBool(r, twin != record)
	noteBool(r, twin.Halves == record.Halves)
	noteBool(r, twin.Pairs[0] == Small{})
	noteRecord(r, &record)
	noteRecord(r, &twin)
	note(r, newRecord(in).Halves[in.B%3])
	quotient, _, odd := divide(in.A, 10)
	note(r, quotient)
	noteBool(r, odd)
}

func divide(n, by uint64) (quotient, remainder uint64, odd bool) {
	quotient, remainder = n/by, n%by
	if remainder > 4 {
		return remainder, quotient, true
	}
	return
}

func interleave(p, q *int32) int32 {
	*p += 3
	*q *= 5
	return *p
}

func forward(p, q *int32) int32 { return interleave(q, p) }

func wholeAndPart(whole *[2]int32, part *int32) int32 {
	*part += 7
	whole[0] ^= whole[1]
	return *part
}

func moveIndex(cell *int32, index *uint64) {
	*index ^= 1
	*cell += 9
}

func aliases(r *Trace, x int32, i uint64) {
	y := x + 1
	cells := [2]int32{x, y}
	note(r, interleave(&x, &x))
	note(r, interleave(&x, &y))
	note(r, forward(&y, &y))
	note(r, forward(&cells[0], &cells[i]))
	note(r, wholeAndPart(&cells, &cells[i]))
	p := &cells[i]
	moveIndex(&cells[i], &i)
	*p += 11
	for _, n := range [...]int32{x, y, cells[0], cells[1]} {
		note(r, n)
	}
}

type row []uint8

func (w row) addFrom(other row) {
	for i := range w {
		w[i] += other[i]
	}
}

func slicesOfLocals(r *Trace, in Input) {
	var grid [2][8]uint8
	binary.LittleEndian.PutUint64(grid[0][:], in.A)
	binary.BigEndian.PutUint32(grid[1][in.A&3:], uint32(in.B))
	line := row(grid[in.B&1][1:4])
	line.addFrom(grid[0][:])
	line = line[1:5] // past its length, within its capacity
	line[3]++
	for len(line) > 1 {
		line = line[1:]
		line[0] ^= uint8(len(line))
	}
	note(r, binary.LittleEndian.Uint64(grid[0][:]))
	note(r, binary.BigEndian.Uint64(grid[1][:]))
}

type stack[T any] struct {
	items [3]T
	depth int8
}

func (s *stack[T]) push(item T) {
	s.items[s.depth] = item
	s.depth++
}

func (s *stack[T]) pop() T {
	s.depth--
	return s.items[s.depth]
}

type summer interface{ sum() int32 }

func sumOf[S summer](s S) int32 { return s.sum() }

func bumpTwice[T any, P interface {
	*T
	bump(by int8)
}](p P) {
	p.bump(100)
	p.bump(100)
}

func generics(r *Trace, in Input) {
	var bytes stack[uint8]
	var records stack[Record]
	bytes.push(uint8(in.A))
	bytes.push(uint8(in.B))
	records.push(newRecord(in))
	note(r, bytes.pop()-bytes.pop())
	record := records.pop()
	bumpTwice(&record)
	bumpTwice(&record.Pairs[1])
	note(r, sumOf(record))
	note(r, sumOf(record.Pairs[1]))
}

var (
	primes  = [...]int16{2, 3, 5, 7, -11, 7: 13}
	presets = [2]Record{1: {Small: Small{Flag: true, Byte: -128}, Wide: -1 << 63, Real: 0.1}}
	unset   [3]uint64
	scale   = uint8(200)
	twins   = [2][8]int16{primes, {1}}
)

const digits = "0123456789abcde\xff"

func total(numbers []int16) (sum int16) {
	for _, n := range numbers {
		sum += n
	}
	return sum
}

func tables(r *Trace, in Input) {
	note(r, primes[in.A&7])
	note(r, total(primes[in.A&3:]))
	note(r, total(twins[in.B&1][:5]))
	noteRecord(r, &presets[in.B&1])
	note(r, unset[in.A%3])
	note(r, scale*uint8(in.A))
	note(r, digits[in.A&15])
	private := primes
	private[in.B&7] = 0
	note(r, total(private[:])+primes[in.B&7])
}
