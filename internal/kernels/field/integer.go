package field

import (
	"math/bits"

	"github.com/puregpu/puregpu/kernels/simt"
)

// Small returns a one-word number.
func Small[L simt.Limbs](value uint32) (n L) {
	n[0] = value
	return n
}

// IsZero reports whether n is 0.
func IsZero[L simt.Limbs](n L) bool {
	var set uint32
	//simt:unroll
	for i := range len(n) {
		set |= n[i]
	}
	return set == 0
}

// Less reports whether x < y.
func Less[L simt.Limbs](x, y L) bool {
	_, borrow := simt.SubChain(x, y)
	return borrow != 0
}

// Select chooses word by word, which compilers do without a branch.
func Select[L simt.Limbs](condition bool, ifTrue, ifFalse L) L {
	//simt:unroll
	for i := range len(ifTrue) {
		if condition {
			ifFalse[i] = ifTrue[i]
		}
	}
	return ifFalse
}

// ShiftLeft shifts by 1 to 31 bits.
func ShiftLeft[L simt.Limbs](n L, count uint32) L {
	//simt:unroll
	for i := len(n) - 1; i > 0; i-- {
		n[i] = n[i]<<count | n[i-1]>>(32-count)
	}
	n[0] <<= count
	return n
}

// ShiftRight shifts by 1 to 31 bits.
func ShiftRight[L simt.Limbs](n L, count uint32) L {
	//simt:unroll
	for i := range len(n) - 1 {
		n[i] = n[i]>>count | n[i+1]<<(32-count)
	}
	n[len(n)-1] >>= count
	return n
}

// MulWide returns the whole product, in little code and for occasional use.
func MulWide[L simt.Limbs](x, y L) (low, high L) {
	top := len(x) - 1
	for range len(y) {
		var carry uint64
		//simt:unroll
		for i := range len(x) {
			carry += uint64(x[i])*uint64(y[0]) + uint64(high[i])
			high[i], carry = uint32(carry), carry>>32
		}
		low, y = dropWord(low), dropWord(y)
		low[top], high = high[0], dropWord(high)
		high[top] = uint32(carry)
	}
	return low, high
}

// FromBigEndian reads a number at any alignment.
func FromBigEndian[L simt.Limbs](data []byte, at int) (n L) {
	for i := range len(n) {
		n = pushWord(n, bits.ReverseBytes32(wordAt(data, at+4*i)))
	}
	return n
}

// FromLittleEndian reads a number at any alignment.
func FromLittleEndian[L simt.Limbs](data []byte, at int) (n L) {
	for i := range len(n) {
		n = pushWord(n, wordAt(data, at+4*(len(n)-1-i)))
	}
	return n
}

func wordAt(data []byte, at int) uint32 {
	return uint32(data[at]) | uint32(data[at+1])<<8 | uint32(data[at+2])<<16 | uint32(data[at+3])<<24
}

// PutBigEndian writes a number at any alignment.
func PutBigEndian[L simt.Limbs](data []byte, at int, n L) {
	for i := range len(n) {
		word, to := n[0], at+4*(len(n)-1-i)
		data[to], data[to+1], data[to+2], data[to+3] = byte(word>>24), byte(word>>16), byte(word>>8), byte(word)
		n = dropWord(n)
	}
}
