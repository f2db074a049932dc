package exchange

import "github.com/puregpu/puregpu/kernels/simt"

// Within a range of liquidity L, at a root price √P, a pool trades as if it held L/√P of token 0 and L·√P of token 1.
// Root prices have 96 bits of fraction. Every rounding favours the pool.

func q96() Word { return Word{W1: 1 << 32} }

// checkPrices takes what the contracts' types can hold: prices of 160 bits and a liquidity of 128.
func checkPrices(x, y, liquidity Word) Status {
	if !x.fits160() || !y.fits160() {
		return PriceOutOfRange
	}
	return overflowUnless(liquidity.fits128())
}

// amount0Between is L/low - L/high, for a low above 0.
//
//simt:noinline
func amount0Between[A Arithmetic](a A, low, high, liquidity Word, roundUp bool) Word {
	scaled, _ := a.MulDiv(liquidity.times2to96(), high.minus(low), high, roundUp)
	return a.Div(scaled, low, roundUp)
}

// amount1Between is L·(high - low), from the whole and the fractional part of the difference.
//
//simt:noinline
func amount1Between[A Arithmetic](a A, low, high, liquidity Word, roundUp bool) Word {
	difference := high.minus(low)
	amount, _ := a.Mul(liquidity, difference.low96())
	if roundUp {
		amount = amount.plus(q96().minus(small(1)))
	}
	amount = amount.over2to96()
	if whole := difference.over2to96(); !whole.isZero() {
		more, _ := a.Mul(liquidity, whole)
		amount = amount.plus(more)
	}
	return amount
}

func amountBetween[A Arithmetic](a A, x, y, liquidity Word, ofToken0, roundUp bool) Word {
	low, high := ordered(x, y)
	if ofToken0 {
		return amount0Between(a, low, high, liquidity, roundUp)
	}
	return amount1Between(a, low, high, liquidity, roundUp)
}

// PriceRange is liquidity between two prices.
type PriceRange struct {
	SqrtPriceA, SqrtPriceB, Liquidity Word
	RoundUp                           bool
}

// AmountDelta is the amount of one token that takes the price across a range.
func AmountDelta[A Arithmetic](a A, r *PriceRange, ofToken0 bool) Single {
	if status := checkPrices(r.SqrtPriceA, r.SqrtPriceB, r.Liquidity); status != OK {
		return Single{Status: status}
	}
	if ofToken0 && (r.SqrtPriceA.isZero() || r.SqrtPriceB.isZero()) {
		return Single{Status: PriceOutOfRange}
	}
	return Single{Value: amountBetween(a, r.SqrtPriceA, r.SqrtPriceB, r.Liquidity, ofToken0, r.RoundUp)}
}

// PriceMove is an amount that enters or leaves a range.
type PriceMove struct {
	SqrtPrice, Liquidity, Amount Word
	ZeroForOne, ExactOutput      bool
}

// priceAfter0 is L·√P/(L ± amount·√P).
func priceAfter0[A Arithmetic](a A, sqrtPrice, liquidity, amount Word, leaves bool) (Word, Status) {
	scaled := liquidity.times2to96()
	change, fits := a.Mul(amount, sqrtPrice)
	divisor, carry := scaled.add(change)
	factor := sqrtPrice
	if leaves {
		if !fits || !change.less(scaled) {
			return Word{}, InsufficientLiquidity
		}
		divisor = scaled.minus(change)
	} else if !fits || carry != 0 {
		// The contract turns to L/(L/√P + amount), which rounds differently.
		if divisor, carry = a.Div(scaled, sqrtPrice, false).add(amount); carry != 0 {
			return Word{}, Overflow
		}
		factor = small(1)
	}
	next, fits := a.MulDiv(scaled, factor, divisor, true)
	return next, overflowUnless(fits && next.fits160())
}

// priceAfter1 is √P ± amount/L.
func priceAfter1[A Arithmetic](a A, sqrtPrice, liquidity, amount Word, leaves bool) (Word, Status) {
	change, fits := a.MulDiv(amount, q96(), liquidity, leaves)
	switch {
	case !leaves:
		next := sqrtPrice.plus(change)
		return next, overflowUnless(fits && change.fits160() && next.fits160())
	case !fits || !change.less(sqrtPrice):
		return Word{}, InsufficientLiquidity
	}
	return sqrtPrice.minus(change), OK
}

func priceAfter[A Arithmetic](a A, sqrtPrice, liquidity, amount Word, zeroForOne, exactOutput bool) (Word, Status) {
	if zeroForOne != exactOutput {
		return priceAfter0(a, sqrtPrice, liquidity, amount, exactOutput)
	}
	return priceAfter1(a, sqrtPrice, liquidity, amount, exactOutput)
}

// NextSqrtPrice is the price after a move.
func NextSqrtPrice[A Arithmetic](a A, r *PriceMove) Single {
	switch status := checkPrices(r.SqrtPrice, r.SqrtPrice, r.Liquidity); {
	case status != OK:
		return Single{Status: status}
	case r.SqrtPrice.isZero():
		return Single{Status: PriceOutOfRange}
	case r.Liquidity.isZero():
		return Single{Status: EmptyPool}
	}
	return single(priceAfter(a, r.SqrtPrice, r.Liquidity, r.Amount, r.ZeroForOne, r.ExactOutput))
}

// Prices answers whichever of the lists of requests is not empty.
//
//simt:kernel group=128
func Prices(t *simt.Thread, results []Single, ticks []int32, sqrtPrices []Word, moves []PriceMove, ranges []PriceRange, ofToken0 bool) {
	switch i := t.GlobalX(); {
	case i < len(ticks):
		results[i] = SqrtPriceAtTick(Limbs{}, ticks[i])
	case i < len(sqrtPrices):
		results[i] = TickAtSqrtPrice(Limbs{}, sqrtPrices[i])
	case i < len(moves):
		request := moves[i]
		results[i] = NextSqrtPrice(Limbs{}, &request)
	case i < len(ranges):
		request := ranges[i]
		results[i] = AmountDelta(Limbs{}, &request, ofToken0)
	}
}
