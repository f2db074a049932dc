package simt

// Limbs is a long unsigned integer, least significant word first.
type Limbs interface {
	~[2]uint32 | ~[4]uint32 | ~[6]uint32 | ~[8]uint32 | ~[10]uint32 | ~[12]uint32
}

// AddChain returns x + y and the carry out of the top word.
//
//simt:intrinsic
func AddChain[L Limbs](x, y L) (sum L, carry uint32) {
	//simt:unroll
	for i := range len(x) {
		wide := uint64(x[i]) + uint64(y[i]) + uint64(carry)
		sum[i], carry = uint32(wide), uint32(wide>>32)
	}
	return sum, carry
}

// SubChain returns x - y and the borrow, 0 or 1, out of the top word.
//
//simt:intrinsic
func SubChain[L Limbs](x, y L) (difference L, borrow uint32) {
	//simt:unroll
	for i := range len(x) {
		wide := uint64(x[i]) - uint64(y[i]) - uint64(borrow)
		difference[i], borrow = uint32(wide), uint32(wide>>63)
	}
	return difference, borrow
}

// MulAddChain adds to acc the product of y and the even-numbered words of x,
// and returns the carry out of the top word. Those products do not overlap, so
// one chain of carries takes them all; a second, a word higher, takes the odd ones.
//
//simt:intrinsic
func MulAddChain[L Limbs](acc, x L, y uint32) (sum L, carry uint32) {
	//simt:unroll
	for i := 0; i < len(x); i += 2 {
		low := uint64(x[i])*uint64(y) + uint64(acc[i]) + uint64(carry)
		high := low>>32 + uint64(acc[i+1])
		sum[i], sum[i+1], carry = uint32(low), uint32(high), uint32(high>>32)
	}
	return sum, carry
}
