// Package plain states the exchanges' formulas in big integers, as the tests' reference.
// Where a contract would revert, they panic with the reason, which [Reverts] gives back.
package plain

import (
	"math/big"
	"sort"
	"sync"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu/dex"
)

// Num is an integer of any size.
type Num = *big.Int

type revert struct{ why error }

// Require reverts unless a condition holds.
func Require(condition bool, why error) {
	if !condition {
		panic(revert{why})
	}
}

// Reverts runs a formula, and returns why it reverted, or nil.
func Reverts(formula func()) (why error) {
	defer func() {
		if cause := recover(); cause != nil {
			why = cause.(revert).why
		}
	}()
	formula()
	return nil
}

// Whole returns n.
func Whole(n int64) Num { return big.NewInt(n) }

// TwoTo returns 2^n.
func TwoTo(n int) Num { return new(big.Int).Lsh(Whole(1), uint(n)) }

// Plus returns x + y.
func Plus(x, y Num) Num { return new(big.Int).Add(x, y) }

// Minus returns x - y.
func Minus(x, y Num) Num { return new(big.Int).Sub(x, y) }

// Times returns x·y.
func Times(x, y Num) Num { return new(big.Int).Mul(x, y) }

// Below reports whether x < y.
func Below(x, y Num) bool { return x.Cmp(y) < 0 }

// Over returns x/y.
func Over(x, y Num, roundUp bool) Num {
	quotient, remainder := new(big.Int).QuoRem(x, y, new(big.Int))
	if roundUp && remainder.Sign() != 0 {
		return Plus(quotient, Whole(1))
	}
	return quotient
}

// Smaller returns the lesser of two.
func Smaller(x, y Num) Num {
	if Below(y, x) {
		return y
	}
	return x
}

// Fitting returns x, or reverts if it is no unsigned number of so many bits.
func Fitting(bits int, x Num) Num {
	Require(x.Sign() >= 0 && x.BitLen() <= bits, dex.ErrOverflow)
	return x
}

// Wrapped returns x modulo 2²⁵⁶.
func Wrapped(x Num) Num { return new(big.Int).Mod(x, TwoTo(256)) }

// U256 returns x, or reverts if it does not fit.
func U256(x Num) uint256.Int { return *uint256.MustFromBig(Fitting(256, x)) }

func checkedPair(t dex.PairTrade) (amount, in, out Num) {
	Require(!t.Amount.IsZero(), dex.ErrZeroAmount)
	Require(!t.ReserveIn.IsZero() && !t.ReserveOut.IsZero(), dex.ErrEmptyPool)
	return t.Amount.ToBig(), t.ReserveIn.ToBig(), t.ReserveOut.ToBig()
}

// Million is a whole fee.
const Million = 1_000_000

// feeTerms gives 997 and 1000 for a fee of 3000.
func feeTerms(fee uint32) (kept, all Num) {
	Require(fee < Million, dex.ErrInvalidFee)
	unit := uint32(Million)
	for fee%unit != 0 {
		unit /= 10
	}
	return Whole(int64((Million - fee) / unit)), Whole(int64(Million / unit))
}

// PairOut is what an amount buys from a constant-product pool.
func PairOut(t dex.PairTrade) Num {
	amount, in, out := checkedPair(t)
	kept, all := feeTerms(t.Fee)
	return Over(Fitting(256, Times(Times(amount, kept), out)), Fitting(256, Plus(Times(in, all), Times(amount, kept))), false)
}

// PairIn is what an amount costs there.
func PairIn(t dex.PairTrade) Num {
	amount, in, out := checkedPair(t)
	kept, all := feeTerms(t.Fee)
	Require(Below(amount, out), dex.ErrInsufficientLiquidity)
	return Plus(Over(Fitting(256, Times(Times(in, amount), all)), Fitting(256, Times(Minus(out, amount), kept)), false), Whole(1))
}

// PairQuote is the worth of an amount at the ratio of the reserves.
func PairQuote(t dex.PairTrade) Num {
	amount, in, out := checkedPair(t)
	return Over(Fitting(256, Times(amount, out)), in, false)
}

// inverseRoots holds 2¹²⁸/√1.0001^(2^i), each to the nearest integer.
var inverseRoots = sync.OnceValue(func() (factors []Num) {
	const precision = 512
	x := Over(Times(TwoTo(2*precision), Whole(10000)), Whole(10001), false)
	for x.Sqrt(x); len(factors) < 20; x = Over(Times(x, x), TwoTo(precision), false) {
		factors = append(factors, Over(Plus(x, TwoTo(precision-129)), TwoTo(precision-128), false))
	}
	return factors
})

// PriceOfTick is √1.0001^tick in Q64.96.
func PriceOfTick(tick int32) Num {
	Require(dex.MinTick <= tick && tick <= dex.MaxTick, dex.ErrTickOutOfRange)
	ratio := TwoTo(128)
	for i, factor := range inverseRoots() {
		if max(tick, -tick)>>i&1 != 0 {
			ratio.Rsh(ratio.Mul(ratio, factor), 128)
		}
	}
	if tick > 0 {
		ratio = Over(Minus(TwoTo(256), Whole(1)), ratio, false)
	}
	return Over(ratio, TwoTo(32), true)
}

// TickOfPrice searches for the last tick whose price is not above the one given.
func TickOfPrice(price Num) int32 {
	Require(!Below(price, PriceOfTick(dex.MinTick)) && Below(price, PriceOfTick(dex.MaxTick)), dex.ErrPriceOutOfRange)
	return int32(sort.Search(2*dex.MaxTick, func(i int) bool { return Below(price, PriceOfTick(int32(dex.MinTick+i+1))) }) + dex.MinTick)
}

// RequirePrices reverts on a price of over 160 bits.
func RequirePrices(prices ...uint256.Int) {
	for _, price := range prices {
		Require(price.BitLen() <= 160, dex.ErrPriceOutOfRange)
	}
}

func ascending(x, y Num) (low, high Num) {
	if Below(y, x) {
		return y, x
	}
	return x, y
}

// Delta is the amount of a token between two prices.
func Delta(ofToken0 bool, x, y, liquidity Num, roundUp bool) Num {
	low, high := ascending(x, y)
	product := Times(liquidity, Minus(high, low))
	if !ofToken0 {
		return Over(product, TwoTo(96), roundUp)
	}
	Require(low.Sign() > 0, dex.ErrPriceOutOfRange)
	return Over(Times(product, TwoTo(96)), Times(low, high), roundUp)
}

// NextPrice is the price after an amount has entered or left a range.
func NextPrice(price, liquidity, amount Num, zeroForOne, exactOutput bool) Num {
	Require(price.Sign() > 0, dex.ErrPriceOutOfRange)
	Require(liquidity.Sign() > 0, dex.ErrEmptyPool)
	scaled, product := Times(liquidity, TwoTo(96)), Times(amount, price)
	switch {
	case zeroForOne && exactOutput:
		next := Minus(price, Over(Times(amount, TwoTo(96)), liquidity, true))
		Require(next.Sign() > 0, dex.ErrInsufficientLiquidity)
		return next
	case exactOutput:
		Require(Below(product, scaled), dex.ErrInsufficientLiquidity)
		return Fitting(160, Over(Times(scaled, price), Minus(scaled, product), true))
	case !zeroForOne:
		return Fitting(160, Plus(price, Over(Times(amount, TwoTo(96)), liquidity, false)))
	case Plus(scaled, product).BitLen() > 256:
		return Over(scaled, Fitting(256, Plus(Over(scaled, price, false), amount)), true)
	}
	return Over(Times(scaled, price), Plus(scaled, product), true)
}

// SignedAmount is negative for an exact output.
func SignedAmount(amount uint256.Int, exactOutput bool) Num {
	if exactOutput {
		Require(!Below(TwoTo(255), amount.ToBig()), dex.ErrOverflow)
		return Minus(Whole(0), amount.ToBig())
	}
	return Fitting(255, amount.ToBig())
}

// SwapStep is a swap within one range.
func SwapStep(price, target, liquidity, remaining Num, feePips uint32) (next, in, out, fee Num) {
	zeroForOne, exactOutput, kept := !Below(price, target), remaining.Sign() < 0, Whole(int64(Million-feePips))
	usable, needed := Over(Times(remaining, kept), Whole(Million), false), Delta(zeroForOne, price, target, liquidity, true)
	if exactOutput {
		usable, needed = Minus(Whole(0), remaining), Delta(!zeroForOne, price, target, liquidity, false)
	}
	if next = target; Below(usable, needed) {
		next = NextPrice(price, liquidity, usable, zeroForOne, exactOutput)
	}
	in, out = Delta(zeroForOne, price, next, liquidity, true), Delta(!zeroForOne, price, next, liquidity, false)
	if exactOutput {
		out = Smaller(out, usable)
	} else if next.Cmp(target) != 0 {
		return next, in, out, Minus(remaining, in)
	}
	return next, in, out, Over(Times(in, Whole(int64(feePips))), kept, true)
}

func signed(n uint256.Int) Num {
	if n.Sign() < 0 {
		return Minus(n.ToBig(), TwoTo(256))
	}
	return n.ToBig()
}

// WholeSwap looks for each step's end one usable tick at a time, up to the edge of its word of 256.
func WholeSwap(pool dex.Pool, s dex.Swap) dex.SwapResult {
	Require(!s.Amount.IsZero(), dex.ErrZeroAmount)
	remaining, limit, price := SignedAmount(s.Amount, s.ExactOutput), s.SqrtPriceLimit.ToBig(), pool.SqrtPrice.ToBig()
	direction, end := int32(1), PriceOfTick(dex.MaxTick)
	if s.ZeroForOne {
		direction, end = -1, PriceOfTick(dex.MinTick)
	}
	if limit.Sign() == 0 {
		limit = Minus(end, Whole(int64(direction)))
	}
	Require(limit.Cmp(price) == int(direction) && end.Cmp(limit) == int(direction), dex.ErrInvalidLimit)
	nets := map[int32]Num{}
	for _, tick := range pool.Ticks {
		nets[tick.Index/pool.TickSpacing] = signed(tick.LiquidityNet)
	}
	paid, got, fees, growth, liquidity, tick := Whole(0), Whole(0), Whole(0), Whole(0), pool.Liquidity.ToBig(), pool.Tick
	for remaining.Sign() != 0 && price.Cmp(limit) != 0 {
		usable, edge := int32(new(big.Int).Div(Whole(int64(tick)), Whole(int64(pool.TickSpacing))).Int64()), uint8(0)
		if !s.ZeroForOne {
			usable, edge = usable+1, 255
		}
		for nets[usable] == nil && uint8(usable) != edge {
			usable += direction
		}
		stop := min(max(usable*pool.TickSpacing, dex.MinTick), dex.MaxTick)
		atStop := PriceOfTick(stop)
		target := atStop
		if target.Cmp(limit) == int(direction) {
			target = limit
		}
		next, in, out, fee := SwapStep(price, target, liquidity, remaining, pool.Fee)
		paid, got, fees = Plus(paid, Plus(in, fee)), Plus(got, out), Plus(fees, fee)
		if s.ExactOutput {
			remaining = Plus(remaining, out)
		} else {
			remaining = Minus(remaining, Plus(in, fee))
		}
		if liquidity.Sign() > 0 {
			growth = Plus(growth, Over(Times(fee, TwoTo(128)), liquidity, false))
		}
		if next.Cmp(atStop) == 0 {
			if tick = stop + min(direction, 0); nets[usable] != nil {
				liquidity = Fitting(128, Plus(liquidity, Times(nets[usable], Whole(int64(direction)))))
			}
		} else if next.Cmp(price) != 0 {
			tick = TickOfPrice(next)
		}
		price = next
	}
	return dex.SwapResult{
		AmountIn: U256(paid), AmountOut: U256(got), FeeAmount: U256(fees), FeeGrowth: U256(Wrapped(growth)),
		SqrtPrice: U256(price), Liquidity: U256(liquidity), Tick: tick,
	}
}

// LiquidityOf is the most liquidity that a deposit pays for.
func LiquidityOf(d dex.Deposit) Num {
	RequirePrices(d.SqrtPrice, d.SqrtPriceA, d.SqrtPriceB)
	price := d.SqrtPrice.ToBig()
	low, high := ascending(d.SqrtPriceA.ToBig(), d.SqrtPriceB.ToBig())
	Require(Below(low, high), dex.ErrEmptyRange)
	of0 := func(from Num) Num {
		return Fitting(128, Over(Times(d.Amount0.ToBig(), Over(Times(from, high), TwoTo(96), false)), Minus(high, from), false))
	}
	of1 := func(to Num) Num {
		return Fitting(128, Over(Times(d.Amount1.ToBig(), TwoTo(96)), Minus(to, low), false))
	}
	switch {
	case !Below(low, price):
		return of0(low)
	case Below(price, high):
		return Smaller(of0(price), of1(price))
	}
	return of1(high)
}

// AmountsOf is what a holding can be withdrawn for.
func AmountsOf(h dex.Holding) (amount0, amount1 Num) {
	RequirePrices(h.SqrtPrice, h.SqrtPriceA, h.SqrtPriceB)
	price, liquidity := h.SqrtPrice.ToBig(), Fitting(128, h.Liquidity.ToBig())
	low, high := ascending(h.SqrtPriceA.ToBig(), h.SqrtPriceB.ToBig())
	switch {
	case !Below(low, price):
		return Delta(true, low, high, liquidity, false), Whole(0)
	case Below(price, high):
		return Delta(true, price, high, liquidity, false), Delta(false, low, price, liquidity, false)
	}
	return Whole(0), Delta(false, low, high, liquidity, false)
}
