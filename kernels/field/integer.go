package field

import "github.com/puregpu/puregpu/kernels/simt"

// Small returns a one-word number.
func Small[L simt.Limbs](value uint32) (n L) {
	n[0] = value
	return n
}

// IsZero reports whether n is 0.
func IsZero[L simt.Limbs](n L) bool {
	var bits uint32
	//simt:unroll
	for i := range len(n) {
		bits |= n[i]
	}
	return bits == 0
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
func ShiftLeft[L simt.Limbs](n L, bits uint32) L {
	//simt:unroll
	for i := len(n) - 1; i > 0; i-- {
		n[i] = n[i]<<bits | n[i-1]>>(32-bits)
	}
	n[0] <<= bits
	return n
}

// ShiftRight shifts by 1 to 31 bits.
func ShiftRight[L simt.Limbs](n L, bits uint32) L {
	//simt:unroll
	for i := range len(n) - 1 {
		n[i] = n[i]>>bits | n[i+1]<<(32-bits)
	}
	n[len(n)-1] >>= bits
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
		low, y = dropWords(low, 1), dropWords(y, 1)
		low[top], high = high[0], dropWords(high, 1)
		high[top] = uint32(carry)
	}
	return low, high
}

// FromBigEndian reads a number at any alignment.
func FromBigEndian[L simt.Limbs](data []byte, at int) (n L) {
	for i := range 4 * len(n) {
		n = ShiftLeft(n, 8)
		n[0] |= uint32(data[at+i])
	}
	return n
}

// FromLittleEndian reads a number at any alignment.
func FromLittleEndian[L simt.Limbs](data []byte, at int) (n L) {
	for i := range 4 * len(n) {
		n = ShiftRight(n, 8)
		n[len(n)-1] |= uint32(data[at+i]) << 24
	}
	return n
}

// PutBigEndian writes a number at any alignment.
func PutBigEndian[L simt.Limbs](data []byte, at int, n L) {
	for i := range 4 * len(n) {
		data[at+i], n = byte(n[len(n)-1]>>24), ShiftLeft(n, 8)
	}
}
