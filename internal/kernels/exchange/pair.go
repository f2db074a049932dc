package exchange

import "github.com/puregpu/puregpu/kernels/simt"

// WholeFee is a fee of 100%.
const WholeFee = 1_000_000

// PairOp is a question about a constant-product pool.
type PairOp int32

// The questions.
const (
	AmountOut PairOp = iota
	AmountIn
	Quote
)

// PairTrade is an amount and a constant-product pool.
type PairTrade struct {
	Amount, ReserveIn, ReserveOut Word
	Fee                           uint32
}

// keptShare is what the fee leaves, over the least power of ten. The contracts write 997/1000, and overflow accordingly.
func keptShare(fee uint32) (kept, whole uint64) {
	numerator, denominator := WholeFee-fee, uint32(WholeFee)
	for numerator%10 == 0 {
		numerator, denominator = numerator/10, denominator/10
	}
	return uint64(numerator), uint64(denominator)
}

// Trade answers a question about one pool.
func Trade[A Arithmetic](a A, r *PairTrade, op PairOp) (Word, Status) {
	switch {
	case r.Amount.isZero():
		return Word{}, ZeroAmount
	case r.ReserveIn.isZero() || r.ReserveOut.isZero():
		return Word{}, EmptyPool
	case op != Quote && r.Fee >= WholeFee:
		return Word{}, InvalidFee
	case op == AmountIn && !r.Amount.less(r.ReserveOut):
		return Word{}, InsufficientLiquidity
	}
	// Each answer is amount·reserve/divisor, with the amount and the divisor weighted by the fee's two terms.
	amount, reserve, divisor, fits := r.Amount, r.ReserveOut, r.ReserveIn, true
	if op != Quote {
		ofAmount, ofDivisor := keptShare(r.Fee)
		if op == AmountIn {
			reserve, divisor, ofAmount, ofDivisor = r.ReserveIn, r.ReserveOut.minus(amount), ofDivisor, ofAmount
		}
		var top, divisorTop uint64
		amount, top = amount.timesSmall(ofAmount)
		divisor, divisorTop = divisor.timesSmall(ofDivisor)
		fits = top|divisorTop == 0
	}
	var carry uint64
	if op == AmountOut {
		divisor, carry = divisor.add(amount)
	}
	dividend, dividendFits := a.Mul(amount, reserve)
	if !fits || !dividendFits || carry != 0 {
		return Word{}, Overflow
	}
	answer := a.Div(dividend, divisor, false)
	if op == AmountIn {
		answer, carry = answer.add(small(1))
	}
	return answer, overflowUnless(carry == 0) // what wraps is 0
}

// Pair is a constant-product pool.
type Pair struct {
	Reserve0, Reserve1 Word
	Fee                uint32
}

// MaxHops is the most pools on a route.
const MaxHops = 8

// Hop is a pool of a table, and the way through it.
type Hop struct {
	Pair       uint32
	ZeroForOne bool
}

// Route is an amount and the pools that it passes.
type Route struct {
	Amount Word
	Hops   [MaxHops]Hop
	Length int
}

// Follow takes an input forwards along a route, or an output backwards.
func Follow[A Arithmetic](a A, r *Route, pairs []Pair, op PairOp) (Word, Status) {
	if r.Length < 1 || r.Length > MaxHops {
		return Word{}, InvalidRoute
	}
	amount, status := r.Amount, OK
	for i := 0; i < r.Length && status == OK; i++ {
		at := i
		if op == AmountIn {
			at = r.Length - 1 - i
		}
		hop := r.Hops[at]
		if int(hop.Pair) >= len(pairs) {
			return Word{}, UnknownIndex
		}
		pair := pairs[clamped(hop.Pair, len(pairs))]
		trade := PairTrade{amount, pair.Reserve1, pair.Reserve0, pair.Fee}
		if hop.ZeroForOne {
			trade.ReserveIn, trade.ReserveOut = pair.Reserve0, pair.Reserve1
		}
		amount, status = Trade(a, &trade, op)
	}
	return amount, status
}

// clamped is for an index that has been tested already: lavapipe may load for threads that have returned.
func clamped(index uint32, length int) int { return max(min(int(index), length-1), 0) }

// Pairs answers whichever of trades and routes is not empty.
//
//simt:kernel group=128
func Pairs(t *simt.Thread, results []Single, trades []PairTrade, routes []Route, pairs []Pair, op PairOp) {
	switch i := t.GlobalX(); {
	case i < len(trades):
		request := trades[i]
		results[i] = single(Trade(Limbs{}, &request, op))
	case i < len(routes):
		results[i] = single(Follow(Limbs{}, &routes[i], pairs, op))
	}
}
