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

func (x Word) timesSmall(y uint64) Sum {
	high0, low0 := bits.Mul64(x.W0, y)
	high1, low1 := bits.Mul64(x.W1, y)
	high2, low2 := bits.Mul64(x.W2, y)
	high3, low3 := bits.Mul64(x.W3, y)
	return Sum{Low: Word{low0, low1, low2, low3}}.Plus(Sum{Word{0, high0, high1, high2}, high3})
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
