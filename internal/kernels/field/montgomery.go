package field

import "github.com/puregpu/puregpu/kernels/simt"

// montgomery returns x·y/R modulo p, for x below p and any y.
//
// The running sum is pending + even + odd·2³². The products of one word with every
// other word of x do not overlap, so each half takes them in one chain of carries.
// Dividing by 2³² swaps the halves, and leaves the word between them pending.
//
// As a call it costs a few moves, and a kernel loads ten times faster and stays in the instruction cache.
//
//simt:noinline
func montgomery[P Prime[L], L simt.Limbs](x, y L) L {
	var prime P
	var even, odd L
	var pending uint64
	p, top := prime.modulus(), len(x)-1
	oddOfX, oddOfP := dropWord(x), dropWord(p)
	//simt:unroll
	for range len(y) {
		low, lowCarry := simt.MulAddChain(even, x, y[0])
		high, highCarry := simt.MulAddChain(odd, oddOfX, y[0])
		m := (low[0] + uint32(pending)) * prime.negatedInverse()
		low, moreLow := simt.MulAddChain(low, p, m)
		high, moreHigh := simt.MulAddChain(high, oddOfP, m)

		pending = (pending+uint64(low[0]))>>32 + uint64(low[1])
		even, odd, y = high, dropWord(dropWord(low)), dropWord(y)
		odd[top-1], odd[top] = lowCarry+moreLow, highCarry+moreHigh
	}

	sum, carry := simt.AddChain(even, pushWord(odd, uint32(pending)))
	sum, more := simt.AddChain(sum, pushWord(Small[L](uint32(pending>>32)), 0))
	return reduceOnce[P](sum, odd[top]+carry+more)
}

// reduceOnce returns low + top·R, which is below 2p, modulo p.
func reduceOnce[P Prime[L], L simt.Limbs](low L, top uint32) L {
	var prime P
	reduced, borrow := simt.SubChain(low, prime.modulus())
	return Select(borrow > top, low, reduced)
}

// pushWord shifts left by a word, and puts low in its place.
func pushWord[L simt.Limbs](x L, low uint32) (shifted L) {
	//simt:unroll
	for i := range len(x) - 1 {
		shifted[i+1] = x[i]
	}
	shifted[0] = low
	return shifted
}

// dropWord shifts right by a word. With a count as an argument, nvcc would not unroll it.
func dropWord[L simt.Limbs](x L) (shifted L) {
	//simt:unroll
	for i := range len(x) - 1 {
		shifted[i] = x[i+1]
	}
	return shifted
}
