package exchange

import "github.com/puregpu/puregpu/kernels/simt"

// Triple is a result of up to three numbers.
type Triple struct {
	First, Second, Third Word
	Status               Status
}

// Deposit is the most of each token to put into a range.
type Deposit struct {
	SqrtPrice, SqrtPriceA, SqrtPriceB, Amount0, Amount1 Word
}

// within returns the point of a range that is nearest to a price. Token 0 covers the range above it, and token 1 that below.
func within(sqrtPrice, low, high Word) Word {
	if sqrtPrice.less(low) {
		return low
	}
	return lesser(sqrtPrice, high)
}

// LiquidityForAmounts gives the most liquidity that both amounts pay for.
func LiquidityForAmounts[A Arithmetic](a A, r *Deposit) Triple {
	low, high := ordered(r.SqrtPriceA, r.SqrtPriceB)
	switch {
	case !r.SqrtPrice.fits160() || !high.fits160():
		return Triple{Status: PriceOutOfRange}
	case low == high:
		return Triple{Status: EmptyRange}
	}
	split, least := within(r.SqrtPrice, low, high), Word{W2: 1}
	for token := range 2 {
		amount, factor, width := r.Amount1, q96(), split.minus(low)
		if token == 0 {
			factor, _ = a.MulDiv(split, high, q96(), false)
			amount, width = r.Amount0, high.minus(split)
		}
		if width.isZero() {
			continue
		}
		liquidity, fits := a.MulDiv(amount, factor, width, false)
		if !fits || !liquidity.fits128() {
			return Triple{Status: Overflow}
		}
		least = lesser(least, liquidity)
	}
	return Triple{First: least}
}

// Holding is liquidity in a range, at a price.
type Holding struct {
	SqrtPrice, SqrtPriceA, SqrtPriceB, Liquidity Word
}

// AmountsForLiquidity gives the two amounts that a holding stands for.
func AmountsForLiquidity[A Arithmetic](a A, r *Holding) Triple {
	low, high := ordered(r.SqrtPriceA, r.SqrtPriceB)
	if status := checkPrices(r.SqrtPrice, high, r.Liquidity); status != OK {
		return Triple{Status: status}
	}
	if low.isZero() && r.SqrtPrice.isZero() {
		return Triple{Status: PriceOutOfRange}
	}
	split := within(r.SqrtPrice, low, high)
	amounts := Triple{Second: amount1Between(a, low, split, r.Liquidity, false)}
	if split != high {
		amounts.First = amount0Between(a, split, high, r.Liquidity, false)
	}
	return amounts
}

// Position is liquidity between two ticks, with the tokens that it is owed.
type Position struct {
	SqrtPrice, Liquidity, Owed0, Owed1 Word
	TickLower, TickUpper               int32
}

func checkTicks(lower, upper int32) Status {
	switch {
	case !isTick(lower) || !isTick(upper):
		return TickOutOfRange
	case lower >= upper:
		return EmptyRange
	}
	return OK
}

// PositionValue gives the two amounts, and the worth of both in token 1.
func PositionValue[A Arithmetic](a A, r *Position) Triple {
	if status := checkTicks(r.TickLower, r.TickUpper); status != OK {
		return Triple{Status: status}
	}
	holding := Holding{r.SqrtPrice, sqrtPriceAt(a, r.TickLower), sqrtPriceAt(a, r.TickUpper), r.Liquidity}
	principal := AmountsForLiquidity(a, &holding)
	if principal.Status != OK {
		return principal
	}
	amount0, carry0 := principal.First.add(r.Owed0)
	amount1, carry1 := principal.Second.add(r.Owed1)

	// The price has 320 bits, so its whole and fractional parts are taken apart.
	q192 := Word{W3: 1}
	whole, _ := a.MulDiv(r.SqrtPrice, r.SqrtPrice, q192, false)
	fraction, _ := a.Mul(r.SqrtPrice, r.SqrtPrice)
	fraction.W3 = 0
	ofWhole, fits := a.Mul(amount0, whole)
	ofFraction, _ := a.MulDiv(amount0, fraction, q192, false)
	worth0, carry2 := ofWhole.add(ofFraction)
	worth, carry3 := worth0.add(amount1)
	if !fits || carry0|carry1|carry2|carry3 != 0 {
		return Triple{Status: Overflow}
	}
	return Triple{amount0, amount1, worth, OK}
}

// FeeGrowth is the accumulators of one token that bear on a position.
type FeeGrowth struct {
	Global, OutsideLower, OutsideUpper, InsideLast, Liquidity Word
	Tick, TickLower, TickUpper                                int32
}

// FeesOwed gives the fees, and the growth inside the range. Accumulators wrap by design.
func FeesOwed[A Arithmetic](a A, r *FeeGrowth) Triple {
	switch status := checkTicks(r.TickLower, r.TickUpper); {
	case !isTick(r.Tick):
		return Triple{Status: TickOutOfRange}
	case status != OK:
		return Triple{Status: status}
	case !r.Liquidity.fits128():
		return Triple{Status: Overflow}
	}
	// A tick's accumulator counts the side of it that the price is not on.
	inside := r.Global.minus(r.OutsideLower).minus(r.OutsideUpper)
	if r.Tick < r.TickLower {
		inside = r.OutsideLower.minus(r.OutsideUpper)
	} else if r.Tick >= r.TickUpper {
		inside = r.OutsideUpper.minus(r.OutsideLower)
	}
	owed, _ := a.MulDiv(inside.minus(r.InsideLast), r.Liquidity, Word{W2: 1}, false)
	return Triple{First: owed, Second: inside}
}

// Positions answers whichever of the lists of requests is not empty.
//
//simt:kernel group=128
func Positions(t *simt.Thread, results []Triple, deposits []Deposit, holdings []Holding, positions []Position, growths []FeeGrowth) {
	switch i := t.GlobalX(); {
	case i < len(deposits):
		results[i] = LiquidityForAmounts(Limbs{}, &deposits[i])
	case i < len(holdings):
		results[i] = AmountsForLiquidity(Limbs{}, &holdings[i])
	case i < len(positions):
		results[i] = PositionValue(Limbs{}, &positions[i])
	case i < len(growths):
		results[i] = FeesOwed(Limbs{}, &growths[i])
	}
}
