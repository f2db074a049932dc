package dex

import (
	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/exchange"
	"github.com/puregpu/puregpu/internal/kernels/exchange/gen"
)

// The range of ticks. The price at a tick is 1.0001 to its power.
const (
	MinTick = -MaxTick
	MaxTick = exchange.MaxTick
)

// MinSqrtPrice returns that of MinTick.
func MinSqrtPrice() uint256.Int { return asInt(new(exchange.MinSqrtPrice())) }

// MaxSqrtPrice returns that of MaxTick. A pool's is always below it.
func MaxSqrtPrice() uint256.Int { return asInt(new(exchange.MaxSqrtPrice())) }

// tickCost is that of converting a tick.
const tickCost = 4

// priceRequests has one list that is not empty.
type priceRequests struct {
	ticks, sqrtPrices, moves, ranges device.Span
	ofToken0                         bool
}

func (r priceRequests) launch(l launch) error {
	return gen.Prices(l.queue, l.grid, singles(l.results), device.Slice[int32](r.ticks), device.Slice[word](r.sqrtPrices),
		device.Slice[exchange.PriceMove](r.moves), device.Slice[exchange.PriceRange](r.ranges), r.ofToken0)
}

// SqrtPriceAtTick gives each tick's SqrtPrice, as Uniswap v3 rounds it.
func (o Ops) SqrtPriceAtTick() Formula[int32, Amount] {
	return newFormula[int32](o.queue.For("SqrtPriceAtTick"), nil, tickCost,
		func(dst *exchange.Single, tick *int32, _ [][]byte) { *dst = exchange.SqrtPriceAtTick(onHost{}, *tick) },
		func(l launch) error { return priceRequests{ticks: l.requests}.launch(l) }, decodeAmount)
}

// TickResult is the tick of a price.
type TickResult struct {
	Tick int32
	Err  error
}

// TickAtSqrtPrice gives the last tick whose SqrtPrice is not above each one.
func (o Ops) TickAtSqrtPrice() Formula[uint256.Int, TickResult] {
	return newFormula[uint256.Int](o.queue.For("TickAtSqrtPrice"), nil, tickCost,
		func(dst *exchange.Single, price *word, _ [][]byte) { *dst = exchange.TickAtSqrtPrice(onHost{}, *price) },
		func(l launch) error { return priceRequests{sqrtPrices: l.requests}.launch(l) },
		func(dst *TickResult, raw *exchange.Single) { *dst = TickResult{raw.Tick, statusErrors[raw.Status]} })
}

// PriceMove is an amount that a range of liquidity takes or gives.
type PriceMove struct {
	SqrtPrice, Liquidity, Amount uint256.Int
	// ZeroForOne sells token 0, which lowers the price. ExactOutput makes Amount what is bought, and not what is sold.
	ZeroForOne, ExactOutput bool
}

// NextSqrtPrice gives the SqrtPrice after each move, rounded in the pool's favour.
func (o Ops) NextSqrtPrice() Formula[PriceMove, Amount] {
	return newFormula[PriceMove](o.queue.For("NextSqrtPrice"), nil, 2,
		func(dst *exchange.Single, r *exchange.PriceMove, _ [][]byte) {
			*dst = exchange.NextSqrtPrice(onHost{}, r)
		},
		func(l launch) error { return priceRequests{moves: l.requests}.launch(l) }, decodeAmount)
}

// PriceRange is liquidity between two prices, in either order.
type PriceRange struct {
	SqrtPriceA, SqrtPriceB, Liquidity uint256.Int
	// RoundUp is for what a pool is to be paid.
	RoundUp bool
}

// Amount0Delta gives the amount of token 0 that takes the price across each range.
func (o Ops) Amount0Delta() Formula[PriceRange, Amount] {
	return amountDelta(o.queue.For("Amount0Delta"), true)
}

// Amount1Delta gives that of token 1.
func (o Ops) Amount1Delta() Formula[PriceRange, Amount] {
	return amountDelta(o.queue.For("Amount1Delta"), false)
}

func amountDelta(q device.Queue, ofToken0 bool) Formula[PriceRange, Amount] {
	return newFormula[PriceRange](q, nil, 2,
		func(dst *exchange.Single, r *exchange.PriceRange, _ [][]byte) {
			*dst = exchange.AmountDelta(onHost{}, r, ofToken0)
		},
		func(l launch) error { return priceRequests{ranges: l.requests, ofToken0: ofToken0}.launch(l) }, decodeAmount)
}
