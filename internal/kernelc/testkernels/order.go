package testkernels

import (
	"math"

	"github.com/puregpu/puregpu/kernels/simt"
)

// Order probes when and how often operands are evaluated.
//
//simt:kernel group=1
func Order(t *simt.Thread, traces []Trace, inputs []Input) {
	r, in := &traces[t.GlobalX()], inputs[t.GlobalX()]
	a, b := uint32(in.A), uint32(in.B)
	shortCircuits(r, a&1 != 0, a&2 != 0, b&1 != 0)
	operandOrder(r, a, b)
	callsBeforeCalls(r, a, b)
	switchOrder(r, a%5, b%5)
	parallelAssignment(r, a, b)
}

func shortCircuits(r *Trace, p, q, s bool) {
	noteBool(r, notedBool(r, 10, p) && notedBool(r, 11, q))
	noteBool(r, notedBool(r, 12, p) || notedBool(r, 13, q))
	noteBool(r, p && notedBool(r, 14, q) || notedBool(r, 15, s) && !notedBool(r, 16, q))
	noteBool(r, (p || notedBool(r, 17, q)) == (s && notedBool(r, 18, p)))
	for i := 0; i < 3 && notedBool(r, 19, p); i++ {
		p = q
	}
	if p {
		note(r, 20)
	} else if notedBool(r, 21, q) {
		note(r, 22)
	}
}

func operandOrder(r *Trace, a, b uint32) {
	note(r, noted(r, a)-noted(r, b)*noted(r, a+1)<<noted(r, b&3))
	note(r, max(noted(r, a), noted(r, b), noted(r, a^b)))
	table := [4]uint32{3: noted(r, a), 0: noted(r, b)}
	table[noted(r, a&3)] += noted(r, b)
	table[noted(r, b&3)]++
	for _, x := range table[noted(r, a&1):noted(r, 2+b&1)] {
		note(r, x)
	}
	for i := range noted(r, a&3) {
		note(r, i)
	}
}

func increment[T integer](p *T) T {
	*p++
	return *p
}

// callsBeforeCalls uses functions that have no call in a translation, but are ordered as calls in Go.
func callsBeforeCalls(r *Trace, a, b uint32) {
	note(r, min(a, b)+3*increment(&a))
	note(r, max(a, b)+3*increment(&b))
	note(r, uint32(simt.BitCast[int32](a))+3*increment(&a))
	x := float32(a & 0xff)
	note(r, math.Float32bits(x)+double(&x))
	note(r, 0)
	last := r.Values[r.Count-1:]
	note(r, simt.Load[uint32](last, 0)+uint32(increment(&last[0])))
}

func double(x *float32) uint32 {
	*x *= 2
	return 1
}

func switchOrder(r *Trace, a, b uint32) {
	switch noted(r, a) {
	case noted(r, b), noted(r, b+1):
		note(r, 30)
		fallthrough
	default:
		note(r, 31)
		fallthrough
	case noted(r, uint32(3)):
		note(r, 32)
	case noted(r, uint32(4)):
	}
	switch tag := a; tag {
	case increment(&tag):
		note(r, 33)
	case a:
		note(r, tag)
	}
}

func parallelAssignment(r *Trace, a, b uint32) {
	a, b = b, a
	a, b = a+b, a-b
	i, cells := int(a&1), [3]uint32{a, b, 7}
	i, cells[i] = 2, uint32(i)+100
	cells[0], cells[1], cells[2] = cells[2], cells[0], cells[1]
	cells = [3]uint32{cells[1], cells[0], cells[0] + cells[2]}
	cells[i], cells[i] = 1, cells[i]+1
	p := &cells[0]
	p, *p = &cells[1], *p+5
	note(r, *p)
	for i, cells[i] = range cells {
		note(r, i)
	}
	for _, x := range cells {
		note(r, x)
	}
}
