package testkernels

import (
	"math"
	"math/bits"

	"github.com/puregpu/puregpu/kernels/simt"
)

// Integers applies every operator at every width.
//
//simt:kernel group=1
func Integers(t *simt.Thread, traces []Trace, inputs []Input) {
	r, in := &traces[t.GlobalX()], inputs[t.GlobalX()]
	operators[int8](r, in)
	operators[uint8](r, in)
	operators[int16](r, in)
	operators[uint16](r, in)
	operators[int32](r, in)
	operators[uint32](r, in)
	operators[int](r, in)
	operators[uint64](r, in)
	integerConstants(r, in)
}

func operators[T integer](r *Trace, in Input) {
	x, y := T(in.A), T(in.B)
	note(r, x+y)
	note(r, x-y)
	note(r, x*y)
	note(r, -x)
	note(r, - -x)
	note(r, ^x)
	note(r, x&^y)
	note(r, x+y<<2&x|y^x*3-y>>1)
	note(r, (x+y)>>1)
	note(r, x*y/3)
	note(r, x%7)
	noteBool(r, x+1 > x)
	noteBool(r, x&y == x|y != (x <= y))
	note(r, min(x, y, 9)-max(x, y))
	if y != 0 {
		note(r, x/y)
		note(r, x%y)
	}
	note(r, x<<in.B)
	note(r, x>>in.B)
	note(r, x<<uint8(in.B))
	note(r, x>>(int16(in.B)&127))
	note(r, T(1)<<(in.B&63)>>1)
	note(r, int8(x))
	note(r, uint16(x))
	note(r, uint32(x))
	x++
	y--
	x <<= 3
	y *= x
	note(r, x^y)
}

func integerConstants(r *Trace, in Input) {
	note(r, int32(in.A)/-1)
	note(r, int64(in.A)%-1)
	note(r, int32(in.A)^math.MinInt32)
	note(r, int64(in.A)/math.MinInt64)
	note(r, in.A%math.MaxUint64)
	note(r, int(in.A&0xffff)<<33+1<<40)
	note(r, uint8(200)<<(in.B&7)>>4)
	note(r, fromConstants[uint64]())
	note(r, fromConstants[uint]())
	note(r, deadIndex([2]int32{3, 4}, in.A == 12345))
}

func fromConstants[T ~uint64 | ~uint]() T { return T(1e19)/T(3.0) + T(1<<62)>>1 - T(1)<<63 }

// deadIndex has a constant index out of range that Go's compiler cannot see, in a branch that never runs.
func deadIndex[A ~[2]int32 | ~[4]int32](cells A, never bool) int32 {
	if never {
		return cells[len(cells)-3]
	}
	return cells[1]
}

// Bits calls the functions of math/bits.
//
//simt:kernel group=1
func Bits(t *simt.Thread, traces []Trace, inputs []Input) {
	r, in := &traces[t.GlobalX()], inputs[t.GlobalX()]
	a, b := in.A, in.B
	x, y := uint32(a), uint32(b)
	for _, n := range [...]int{
		bits.Len(uint(a)), bits.Len8(uint8(a)), bits.Len16(uint16(a)), bits.Len32(x), bits.Len64(a),
		bits.LeadingZeros16(uint16(a)), bits.LeadingZeros32(x), bits.LeadingZeros64(a),
		bits.TrailingZeros8(uint8(a)), bits.TrailingZeros16(uint16(a)), bits.TrailingZeros32(x), bits.TrailingZeros64(a),
		bits.OnesCount8(uint8(a)), bits.OnesCount16(uint16(a)), bits.OnesCount32(x), bits.OnesCount64(a),
	} {
		note(r, n)
	}
	note(r, bits.Reverse8(uint8(a)))
	note(r, bits.Reverse16(uint16(a)))
	note(r, bits.Reverse32(x))
	note(r, bits.Reverse64(a))
	note(r, bits.ReverseBytes16(uint16(a)))
	note(r, bits.ReverseBytes32(x))
	note(r, bits.ReverseBytes64(a))
	note(r, bits.RotateLeft8(uint8(a), int(b)))
	note(r, bits.RotateLeft32(x, int(b)))
	note(r, bits.RotateLeft32(x, -7))
	note(r, bits.RotateLeft64(a, int(b)))
	notePair(r, pairOf(bits.Add32(x, y, x&1)))
	notePair(r, pairOf(bits.Sub32(x, y, x&1)))
	notePair(r, pairOf(bits.Mul32(x, y)))
	notePair(r, pairOf(bits.Add64(a, b, a&1)))
	notePair(r, pairOf(bits.Sub64(a, b, a&1)))
	notePair(r, pairOf(bits.Mul64(a, b)))
	if y != 0 {
		notePair(r, pairOf(bits.Div32(x%y, x, y)))
		notePair(r, pairOf(bits.Div64(a%b, ^a, b)))
	}
}

func pairOf[T integer](x, y T) [2]uint64 { return [2]uint64{uint64(x), uint64(y)} }

func notePair(r *Trace, pair [2]uint64) {
	note(r, pair[0])
	note(r, pair[1])
}
