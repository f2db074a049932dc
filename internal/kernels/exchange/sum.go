package exchange

import (
	"math/bits"

	"github.com/puregpu/puregpu/kernels/simt"
)

// Sum is a number of 320 bits that wraps. It holds any 2⁶³ words, each added or taken away.
type Sum struct {
	Low Word
	Top uint64
}

const sumLimbs = 10

// Plus returns s + other.
func (s Sum) Plus(other Sum) Sum {
	low, carry := s.Low.add(other.Low)
	return Sum{low, s.Top + other.Top + carry}
}

func (s Sum) minus(other Sum) Sum {
	low, borrow := s.Low.sub(other.Low)
	return Sum{low, s.Top - other.Top - borrow}
}

func (x Word) timesSmall(y uint64) (low Word, top uint64) {
	top, low.W0 = bits.Mul64(x.W0, y)
	top, low.W1 = mulAdd(x.W1, y, top)
	top, low.W2 = mulAdd(x.W2, y, top)
	top, low.W3 = mulAdd(x.W3, y, top)
	return low, top
}

func mulAdd(x, y, z uint64) (high, low uint64) {
	high, low = bits.Mul64(x, y)
	low, carry := bits.Add64(low, z, 0)
	return high + carry, low
}

// accumulate adds x to one of the Sums in memory, or takes it away. Each thread passes
// on the carries that it causes itself, so the total does not depend on their order.
func accumulate(sums []uint32, index int, x Word, takeAway bool) {
	rest, carry := x.limbs(), uint32(0)
	for at := index * sumLimbs; at < (index+1)*sumLimbs; at++ {
		term := rest[0] + carry
		if term != 0 {
			carry = 0
			if takeAway {
				if simt.AtomicAdd(&sums[at], -term) < term {
					carry = 1
				}
			} else if simt.AtomicAdd(&sums[at], term) > ^term {
				carry = 1
			}
		}
		rest = limbs{rest[1], rest[2], rest[3], rest[4], rest[5], rest[6], rest[7], 0}
	}
}
