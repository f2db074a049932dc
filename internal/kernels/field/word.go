package field

import (
	"math/bits"

	"github.com/puregpu/puregpu/kernels/simt"
)

// Mod64 is the field of any odd prime below 2⁶⁴.
type Mod64 struct {
	p, one, inverse, rSquared uint64
}

// Mod64 returns the arithmetic of 8-byte elements.
func (m Modulus) Mod64() Mod64 {
	return Mod64{Mod64{}.FromWords(m.P), Mod64{}.FromWords(m.One), -m.NegatedInverse, m.RSquared}
}

// One returns 1.
func (m Mod64) One() uint64 { return m.one }

// IsZero reports whether x is 0.
func (Mod64) IsZero(x uint64) bool { return x == 0 }

// FromWords returns the element that starts w.
func (Mod64) FromWords(w Words) uint64 { return uint64(w[1])<<32 | uint64(w[0]) }

// Len returns the number of elements in memory.
func (Mod64) Len(memory []uint32) int { return len(memory) >> 1 }

// Load returns element i.
func (Mod64) Load(memory []uint32, i int) uint64 { return simt.Load[uint64](memory, 2*i) }

// Store sets element i.
func (Mod64) Store(memory []uint32, i int, x uint64) { simt.Store(memory, 2*i, x) }

// Add returns x + y, whose plain sum could overflow.
func (m Mod64) Add(x, y uint64) uint64 { return subtract(x, m.p-y, m.p) }

// Sub returns x - y.
func (m Mod64) Sub(x, y uint64) uint64 { return subtract(x, y, m.p) }

// Mul returns x·y.
func (m Mod64) Mul(x, y uint64) uint64 {
	product := m.montgomery(x, y)
	if m.rSquared != 0 {
		product = m.montgomery(product, m.rSquared)
	}
	return product
}

// montgomery subtracts the multiple of p that has the product's low half, so that nothing overflows.
func (m Mod64) montgomery(x, y uint64) uint64 {
	high, low := bits.Mul64(x, y)
	multiple, _ := bits.Mul64(low*m.inverse, m.p)
	return subtract(high, multiple, m.p)
}

// Mod32 is the field of an odd prime below 2³², in Montgomery form.
type Mod32 struct {
	p, one, inverse uint32
}

// Mod32 returns the arithmetic of 4-byte elements.
func (m Modulus) Mod32() Mod32 { return Mod32{m.P[0], m.One[0], -uint32(m.NegatedInverse)} }

// One returns 1.
func (m Mod32) One() uint32 { return m.one }

// IsZero reports whether x is 0.
func (Mod32) IsZero(x uint32) bool { return x == 0 }

// FromWords returns the element that starts w.
func (Mod32) FromWords(w Words) uint32 { return w[0] }

// Len returns the number of elements in memory.
func (Mod32) Len(memory []uint32) int { return len(memory) }

// Load returns element i.
func (Mod32) Load(memory []uint32, i int) uint32 { return memory[i] }

// Store sets element i.
func (Mod32) Store(memory []uint32, i int, x uint32) { memory[i] = x }

// Add returns x + y.
func (m Mod32) Add(x, y uint32) uint32 { return subtract(x, m.p-y, m.p) }

// Sub returns x - y.
func (m Mod32) Sub(x, y uint32) uint32 { return subtract(x, y, m.p) }

// Mul returns x·y.
func (m Mod32) Mul(x, y uint32) uint32 {
	product := uint64(x) * uint64(y)
	multiple := uint64(uint32(product)*m.inverse) * uint64(m.p)
	return subtract(uint32(product>>32), uint32(multiple>>32), m.p)
}

func subtract[W uint32 | uint64](x, y, p W) W {
	difference := x - y
	if x < y {
		difference += p
	}
	return difference
}
