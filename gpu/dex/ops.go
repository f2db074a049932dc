// Package dex holds the arithmetic of exchanges that a session's DEX method returns: swaps on
// constant-product and concentrated-liquidity pools, average prices, order matching and settlement.
//
// It is integers only, exact to the last unit, and the same on every backend. Fees are in
// millionths, and a SqrtPrice is the root of token 1 per token 0, times 2⁹⁶.
//
// Most methods return a [Formula], which gives a result for each of a batch of requests:
//
//	amounts, err := s.DEX().AmountOut().Run(trades)
//
// Where a contract would revert, that result has an Err and is otherwise zero. The code has not been audited.
package dex

import (
	"errors"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/exchange"
)

// Ops is the exchange operations of one session. It is a small value, safe for concurrent use.
type Ops struct {
	queue device.Queue
}

// On returns the operations that work on a queue.
func On(q device.Queue) Ops { return Ops{q} }

// Why an item has no result. Each wraps ErrInvalidArgument.
var (
	ErrZeroAmount            = errs.Reason("the amount is zero")
	ErrEmptyPool             = errs.Reason("the pool is empty")
	ErrInsufficientLiquidity = errs.Reason("the pool cannot give that much")
	ErrOverflow              = errs.Reason("a number overflows")
	ErrInvalidFee            = errs.Reason("the fee is 100% or more")
	ErrTickOutOfRange        = errs.Reason("a tick is out of range")
	ErrPriceOutOfRange       = errs.Reason("a price is out of range")
	ErrEmptyRange            = errs.Reason("the range does not end after it starts")
	ErrInvalidLimit          = errs.Reason("the price limit is not between the pool's price and the end of the range")
	ErrUnknownIndex          = errs.Reason("the table has no such entry")
	ErrInvalidRoute          = errs.Reason("the route has no hops, or too many")
	ErrInvalidPool           = errs.Reason("the pool's ticks do not fit its price, its spacing or each other")
	ErrOutOfOrder            = errs.Reason("the timestamps are out of order")
	ErrNoPrice               = errs.Reason("the window starts before the first observation")
	ErrInvalidOrder          = errs.Reason("the order has no side, no price, or an unknown kind")
	ErrInvalidBook           = errs.Reason("the book is out of order or crossed")
	ErrOverdrawn             = errs.Reason("the balance would go below zero")
)

var statusErrors = [...]error{
	exchange.ZeroAmount:            ErrZeroAmount,
	exchange.EmptyPool:             ErrEmptyPool,
	exchange.InsufficientLiquidity: ErrInsufficientLiquidity,
	exchange.Overflow:              ErrOverflow,
	exchange.InvalidFee:            ErrInvalidFee,
	exchange.TickOutOfRange:        ErrTickOutOfRange,
	exchange.PriceOutOfRange:       ErrPriceOutOfRange,
	exchange.EmptyRange:            ErrEmptyRange,
	exchange.InvalidLimit:          ErrInvalidLimit,
	exchange.UnknownIndex:          ErrUnknownIndex,
	exchange.InvalidRoute:          ErrInvalidRoute,
	exchange.InvalidPool:           ErrInvalidPool,
	exchange.OutOfOrder:            ErrOutOfOrder,
	exchange.NoPrice:               ErrNoPrice,
	exchange.InvalidOrder:          ErrInvalidOrder,
	exchange.Unfinished:            errors.New("the swap did not finish"),
}

// Amount is a result of one number.
type Amount struct {
	Value uint256.Int
	Err   error
}

func decodeAmount(dst *Amount, raw *exchange.Single) {
	dst.Value, dst.Err = asInt(&raw.Value), statusErrors[raw.Status]
}
