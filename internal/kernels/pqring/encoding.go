package pqring

import (
	"math/bits"

	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Form says which coefficient a packed number v stands for.
type Form uint32

// The forms.
const (
	Plain      Form = iota // v×2^Parameter, which is below 2q
	Compressed             // v×q/2^Bits, rounded
	Centered               // Parameter - v
	Binomial               // the ones in the low half of v, less those in the high half
)

// Encoding is a way to pack a polynomial into 8×Bits words.
type Encoding struct {
	Form            Form
	Bits, Parameter uint32
}

// Words returns the size of a polynomial.
func (c Encoding) Words() uint32 { return c.Bits * (pq.Degree / 32) }

func (c Encoding) unpack(memory []uint32, at, i uint32) uint32 {
	bit := i * c.Bits
	v := memory[at+bit/32] >> (bit % 32)
	if bit%32+c.Bits > 32 {
		v |= memory[at+bit/32+1] << (-bit % 32)
	}
	return v & (1<<c.Bits - 1)
}

func (r *Ring) coefficient(c Encoding, v uint32) uint32 {
	switch c.Form {
	case Plain:
		return r.Reduce(v << c.Parameter)
	case Compressed:
		return (v*r.Q + 1<<c.Bits>>1) >> c.Bits
	case Centered:
		return r.Sub(c.Parameter, v)
	}
	high := uint32(bits.OnesCount32(v >> (c.Bits / 2)))
	return r.Sub(uint32(bits.OnesCount32(v))-high, high)
}

// Decode returns a lane's Spread coefficients of a packed polynomial.
func (r *Ring) Decode(memory []uint32, at, lane uint32, c Encoding) (x Quad) {
	for j := range uint32(len(x)) {
		x = Quad{x[1], x[2], x[3], r.coefficient(c, c.unpack(memory, at, Index(lane, Spread, j)))}
	}
	return x
}

// Pack stores the group's numbers, which have the given width.
func (e *Exchange) Pack(t *simt.Thread, memory []uint32, at uint32, x Quad, distance, width uint32) {
	lane := uint32(t.LocalX())
	t.Barrier()
	e.put(lane, distance, x)
	t.Barrier()
	for word := lane; word < width*(pq.Degree/32); word += GroupSize {
		i := 32 * word / width
		packed := e[slot(i)] >> (32*word - i*width)
		for i++; i*width < 32*(word+1); i++ {
			packed |= e[slot(i)] << (i * width % 32)
		}
		memory[at+word] = packed
	}
}

// Expansion describes the unpacking of polynomials that are evenly spaced in From.
type Expansion struct {
	To, From pq.Field
	Encoding Encoding
	// Transformed marks polynomials that were packed in the transformed form.
	Transformed bool
	// An item's word of Faults, if that is present, is set when a packed number is not within Least and Most.
	Faults      pq.Field
	Least, Most uint32
}

// Expand gives the transformed form of packed polynomials, a group to each.
//
//simt:kernel group=64
func Expand(t *simt.Thread, memory, roots []uint32, r Ring, p Expansion) {
	each := p.To.Words / pq.Degree
	item, n, lane := Place(t, each)
	from, distance := p.From.At(memory, item)+n*(p.From.Words/each), uint32(Spread)
	if p.Transformed {
		distance = Adjacent
	}
	var x Quad
	var outside uint32
	//simt:unroll
	for j := range uint32(len(x)) {
		v := p.Encoding.unpack(memory, from, Index(lane, distance, j))
		x[j], outside = r.coefficient(p.Encoding, v), outside|(v-p.Least)|(p.Most-v)
	}
	if p.Faults.Words != 0 && outside>>31 != 0 { // never taken for a key that is accepted
		simt.AtomicOr(&memory[p.Faults.At(memory, item)], 1)
	}
	if !p.Transformed {
		x = r.Forward(t, simt.Shared[Exchange](t), roots, x)
	}
	Store(memory, p.To.At(memory, item)+n*pq.Degree, lane, x)
}
