package algebra

import "math/big"

// grain is the self-shrinking shift register from which the Poseidon paper draws its constants.
type grain struct {
	bits   [80]uint8
	oldest int
}

func newGrain(fieldBits, width, fullRounds, partialRounds int) *grain {
	const primeField, powerSBox = 1, 0
	g, filled := &grain{}, 0
	for _, part := range []struct{ value, bits int }{
		{primeField, 2}, {powerSBox, 4}, {fieldBits, 12}, {width, 12}, {fullRounds, 10}, {partialRounds, 10}, {1<<30 - 1, 30},
	} {
		for bit := part.bits - 1; bit >= 0; bit, filled = bit-1, filled+1 {
			g.bits[filled] = uint8(part.value >> bit & 1)
		}
	}
	for range 2 * len(g.bits) {
		g.step()
	}
	return g
}

func (g *grain) step() (bit uint8) {
	for _, tap := range [...]int{0, 13, 23, 38, 51, 62} {
		bit ^= g.bits[(g.oldest+tap)%len(g.bits)]
	}
	g.bits[g.oldest], g.oldest = bit, (g.oldest+1)%len(g.bits)
	return bit
}

// number draws bits from the highest down. Of each pair, the first says whether the second counts.
func (g *grain) number(bits int) *big.Int {
	n := new(big.Int)
	for bits > 0 {
		if counts, bit := g.step(), g.step(); counts == 1 {
			bits--
			n.SetBit(n, bits, uint(bit))
		}
	}
	return n
}
