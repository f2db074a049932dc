package field

import (
	"math/big"

	"github.com/puregpu/puregpu/kernels/simt"
)

// Words holds an element of any [Ring], or an exponent, as a kernel's argument.
type Words = [8]uint32

// Ring is arithmetic on elements that lie in buffers of words. Unlike [Element] it
// is a value, so that one kernel serves every prime of a width.
type Ring[E any] interface {
	Add(x, y E) E
	Sub(x, y E) E
	Mul(x, y E) E
	// Len, Load and Store count in elements.
	Len(memory []uint32) int
	Load(memory []uint32, i int) E
	Store(memory []uint32, i int, x E)
}

// Finite is a [Ring] modulo a prime.
type Finite[E any] interface {
	Ring[E]
	FromWords(Words) E
	One() E
	IsZero(x E) bool
}

// Modulus is an odd prime as a kernel's argument.
type Modulus struct {
	P, One         Words
	NegatedInverse uint64 // -1/p modulo 2⁶⁴
	// RSquared is 0 where elements are in Montgomery form, and 2¹²⁸ modulo p where they are plain 64-bit numbers.
	RSquared uint64
}

// NewModulus describes p for elements that are held as x·2^shift. It is for the host.
func NewModulus(p *big.Int, shift uint) Modulus {
	power := func(n uint) *big.Int { return new(big.Int).Lsh(big.NewInt(1), n) }
	m := Modulus{
		P: FromBig[Words](p), One: FromBig[Words](new(big.Int).Mod(power(shift), p)),
		NegatedInverse: -new(big.Int).ModInverse(p, power(64)).Uint64(),
	}
	if shift == 0 {
		m.RSquared = new(big.Int).Mod(power(128), p).Uint64()
	}
	return m
}

// Mod256 is the field of a prime below 2²⁵⁵, in Montgomery form.
type Mod256 struct {
	p, one         Words
	negatedInverse uint32
}

// Mod256 returns the arithmetic of 32-byte elements.
func (m Modulus) Mod256() Mod256 { return Mod256{m.P, m.One, uint32(m.NegatedInverse)} }

// One returns 1.
func (m Mod256) One() Words { return m.one }

// IsZero reports whether x is 0.
func (Mod256) IsZero(x Words) bool { return IsZero(x) }

// FromWords returns the element that starts w.
func (Mod256) FromWords(w Words) Words { return w }

// Len returns the number of elements in memory.
func (Mod256) Len(memory []uint32) int { return len(memory) >> 3 }

// Load returns element i.
func (Mod256) Load(memory []uint32, i int) Words { return simt.Load[Words](memory, 8*i) }

// Store sets element i.
func (Mod256) Store(memory []uint32, i int, x Words) { simt.Store(memory, 8*i, x) }

// Add returns x + y.
func (m Mod256) Add(x, y Words) Words {
	sum, _ := simt.AddChain(x, y)
	return below(sum, m.p)
}

// Sub returns x - y.
func (m Mod256) Sub(x, y Words) Words {
	difference, borrow := simt.SubChain(x, y)
	wrapped, _ := simt.AddChain(difference, m.p)
	return Select(borrow != 0, wrapped, difference)
}

// Mul returns x·y.
func (m Mod256) Mul(x, y Words) Words { return montgomerySpare(x, y, m.p, m.negatedInverse) }

// montgomerySpare is [montgomery] for a p that leaves the top bit spare, so that nothing carries out of the odd half.
//
//simt:noinline
func montgomerySpare(x, y, p Words, negatedInverse uint32) Words {
	var even, odd Words
	var pending uint64
	oddOfX, oddOfP := dropWord(x), dropWord(p)
	//simt:unroll
	for range len(y) {
		low, carry := simt.MulAddChain(even, x, y[0])
		high, _ := simt.MulAddChain(odd, oddOfX, y[0])
		m := (low[0] + uint32(pending)) * negatedInverse
		low, more := simt.MulAddChain(low, p, m)
		high, _ = simt.MulAddChain(high, oddOfP, m)

		pending = (pending+uint64(low[0]))>>32 + uint64(low[1])
		even, odd, y = high, dropWord(dropWord(low)), dropWord(y)
		odd[len(odd)-2] = carry + more
	}
	sum, _ := simt.AddChain(even, pushWord(odd, uint32(pending)))
	sum, _ = simt.AddChain(sum, Words{1: uint32(pending >> 32)})
	return below(sum, p)
}

// below returns x, which is under 2p, modulo p.
func below(x, p Words) Words {
	reduced, borrow := simt.SubChain(x, p)
	return Select(borrow != 0, x, reduced)
}
