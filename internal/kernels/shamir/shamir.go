// Package shamir holds the kernel of secret sharing. Splitting and combining are
// both sums of secret rows under public weights, in GF(2^8) modulo x^8+x^4+x^3+x+1.
package shamir

import "github.com/puregpu/puregpu/kernels/simt"

// GroupSize is the threads in a group.
const GroupSize = 256

// Sum describes the result's words from To on, as far as the next sum's To.
type Sum struct {
	To uint32
	// The Terms rows follow each other from the word From on, and have Width words each.
	From, Width, Terms uint32
	// Weights is where the rows' weights start.
	Weights uint32
}

// Mix computes a word of the result in each thread. The sums are in order, and the first goes to 0.
//
//simt:kernel group=256
func Mix(t *simt.Thread, result, rows []uint64, weights []byte, sums []Sum) {
	if i := t.GlobalX(); i < len(result) {
		sum := sums[Find(sums, uint32(i))]
		result[i] = sum.Word(rows, weights, uint32(i))
	}
}

// Find returns the sum that gives a word of the result.
func Find(sums []Sum, word uint32) int32 {
	low, high := int32(0), int32(len(sums))
	for high-low > 1 {
		if middle := (low + high) >> 1; sums[middle].To <= word {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// Word returns eight bytes of the result. No branch and no address depends on the rows.
func (s *Sum) Word(rows []uint64, weights []byte, word uint32) (total uint64) {
	for term := range s.Terms {
		multiple := rows[s.From+term*s.Width+word-s.To]
		for weight := uint64(weights[s.Weights+term]); weight != 0; weight >>= 1 {
			total ^= multiple & -(weight & 1)
			multiple = Double(multiple)
		}
	}
	return total
}

// Double multiplies each of eight elements by x.
func Double(elements uint64) uint64 {
	const topBits = 0x8080808080808080
	top := elements & topBits
	return (elements^top)<<1 ^ (top-top>>7)&0x1b1b1b1b1b1b1b1b
}
