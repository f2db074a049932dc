package dex

import (
	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/exchange"
	"github.com/puregpu/puregpu/internal/kernels/exchange/gen"
)

// positionRequests has one list that is not empty.
type positionRequests struct {
	deposits, holdings, positions, growths device.Span
}

func (r positionRequests) launch(l launch) error {
	return gen.Positions(l.queue, l.grid, device.Slice[exchange.Triple](l.results), device.Slice[exchange.Deposit](r.deposits),
		device.Slice[exchange.Holding](r.holdings), device.Slice[exchange.Position](r.positions), device.Slice[exchange.FeeGrowth](r.growths))
}

// Deposit is the most of each token to put between two prices, in either order, while the pool is at SqrtPrice.
type Deposit struct {
	SqrtPrice, SqrtPriceA, SqrtPriceB, Amount0, Amount1 uint256.Int
}

// LiquidityForAmounts gives the most liquidity that each deposit pays for, as Uniswap v3 rounds it.
func (o Ops) LiquidityForAmounts() Formula[Deposit, Amount] {
	return newFormula[Deposit](o.queue.For("LiquidityForAmounts"), nil, 3,
		func(dst *exchange.Triple, r *exchange.Deposit, _ [][]byte) {
			*dst = exchange.LiquidityForAmounts(onHost{}, r)
		},
		func(l launch) error { return positionRequests{deposits: l.requests}.launch(l) },
		func(dst *Amount, raw *exchange.Triple) { *dst = Amount{asInt(&raw.First), statusErrors[raw.Status]} })
}

// Holding is liquidity between two prices, in either order, while the pool is at SqrtPrice.
type Holding struct {
	SqrtPrice, SqrtPriceA, SqrtPriceB, Liquidity uint256.Int
}

// Amounts is an amount of each token.
type Amounts struct {
	Amount0, Amount1 uint256.Int
	Err              error
}

// AmountsForLiquidity gives what each holding could be withdrawn for, rounded down.
func (o Ops) AmountsForLiquidity() Formula[Holding, Amounts] {
	return newFormula[Holding](o.queue.For("AmountsForLiquidity"), nil, 3,
		func(dst *exchange.Triple, r *exchange.Holding, _ [][]byte) {
			*dst = exchange.AmountsForLiquidity(onHost{}, r)
		},
		func(l launch) error { return positionRequests{holdings: l.requests}.launch(l) },
		func(dst *Amounts, raw *exchange.Triple) {
			*dst = Amounts{asInt(&raw.First), asInt(&raw.Second), statusErrors[raw.Status]}
		})
}

// Position is liquidity between two ticks, while the pool is at SqrtPrice.
type Position struct {
	SqrtPrice, Liquidity uint256.Int
	// Owed0 and Owed1 are tokens, such as fees, that it has yet to collect.
	Owed0, Owed1         uint256.Int
	TickLower, TickUpper int32
}

// Value is what a position holds and is owed.
type Value struct {
	Amount0, Amount1 uint256.Int
	// InToken1 is Amount1, plus Amount0 at the pool's price, rounded down once.
	InToken1 uint256.Int
	Err      error
}

// PositionValue gives the value of each position.
func (o Ops) PositionValue() Formula[Position, Value] {
	return newFormula[Position](o.queue.For("PositionValue"), nil, 2*tickCost+5,
		func(dst *exchange.Triple, r *exchange.Position, _ [][]byte) {
			*dst = exchange.PositionValue(onHost{}, r)
		},
		func(l launch) error { return positionRequests{positions: l.requests}.launch(l) },
		func(dst *Value, raw *exchange.Triple) {
			*dst = Value{asInt(&raw.First), asInt(&raw.Second), asInt(&raw.Third), statusErrors[raw.Status]}
		})
}

// FeeGrowth is one token's accumulators of fees for each unit of liquidity, times 2¹²⁸, which wrap.
type FeeGrowth struct {
	// Global is the pool's, OutsideLower and OutsideUpper the two ticks', and InsideLast the position's.
	Global, OutsideLower, OutsideUpper, InsideLast uint256.Int
	Liquidity                                      uint256.Int
	// Tick is the pool's.
	Tick, TickLower, TickUpper int32
}

// Fees is what a position has earned in one token.
type Fees struct {
	// Owed is whole. A Uniswap v3 pool credits only its lower 128 bits.
	Owed uint256.Int
	// Inside is the position's next InsideLast.
	Inside uint256.Int
	Err    error
}

// FeesOwed gives what each position has earned since InsideLast, rounded down.
func (o Ops) FeesOwed() Formula[FeeGrowth, Fees] {
	return newFormula[FeeGrowth](o.queue.For("FeesOwed"), nil, 1,
		func(dst *exchange.Triple, r *exchange.FeeGrowth, _ [][]byte) { *dst = exchange.FeesOwed(onHost{}, r) },
		func(l launch) error { return positionRequests{growths: l.requests}.launch(l) },
		func(dst *Fees, raw *exchange.Triple) {
			*dst = Fees{asInt(&raw.First), asInt(&raw.Second), statusErrors[raw.Status]}
		})
}
