package dex

import (
	"fmt"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/exchange"
)

// Side is whether an order buys or sells the base asset. The zero value is neither.
type Side uint8

// The sides.
const (
	Buy  Side = exchange.Buy
	Sell Side = exchange.Sell
)

// Kind says what becomes of an order that cannot be filled at once.
type Kind uint8

// The kinds of order.
const (
	// Limit trades at its price or better, and leaves the rest in the book.
	Limit Kind = exchange.Limit
	// Market trades at any price, and drops the rest.
	Market Kind = exchange.Market
	// ImmediateOrCancel trades at its price or better, and drops the rest.
	ImmediateOrCancel Kind = exchange.ImmediateOrCancel
	// FillOrKill trades all of its quantity at its price or better, or none.
	FillOrKill Kind = exchange.FillOrKill
)

// Order is an offer to trade.
type Order struct {
	// Price is in units of the quote asset for one of the base asset, in which Quantity is.
	Price, Quantity uint256.Int
	// ID is the caller's, and only passed on.
	ID      uint64
	Account uint32
	Side    Side
	Kind    Kind
}

// Book is the resting orders of one market. Each side is best first, and oldest first at one price.
// Their Side and Kind are not read.
type Book struct {
	// Base and Quote are the two assets, which its trades name.
	Base, Quote uint32
	Bids, Asks  []Order
}

func (b *Book) len() int { return len(b.Bids) + len(b.Asks) }

func (b *Book) check() error {
	if err := checkSide(b.Bids, "bid", -1); err != nil {
		return err
	}
	if len(b.Bids) > 0 && len(b.Asks) > 0 && !b.Bids[0].Price.Lt(&b.Asks[0].Price) {
		return fmt.Errorf("%w: the best bid is not below the best ask", ErrInvalidBook)
	}
	return checkSide(b.Asks, "ask", +1)
}

// checkSide takes the sign of the prices' steps.
func checkSide(orders []Order, noun string, direction int) error {
	for i := range orders {
		order := &orders[i]
		if i > 0 && order.Price.Cmp(&orders[i-1].Price) == -direction {
			return fmt.Errorf("%w: %s %d has a better price than the one before", ErrInvalidBook, noun, i)
		}
		if status := exchange.CheckResting(onHost{}, asWord(&order.Price), asWord(&order.Quantity)); status != exchange.OK {
			return fmt.Errorf("%s %d: %w", noun, i, statusErrors[status])
		}
	}
	return nil
}

// maxBookLen keeps twice a position within 31 bits.
const maxBookLen = 1 << 29

func checkBookSizes(count int, lenOf func(i int) int) error {
	for i := range count {
		if n := lenOf(i); n > maxBookLen {
			return errs.BadShape("book %d has %d orders, and the most is %d", i, n, maxBookLen)
		}
	}
	return nil
}

// cutBooks returns the bounds of runs of books that hold at most limit orders, or one book. A book itself counts as one.
func cutBooks(count, limit int, lenOf func(i int) int) (bounds []int, total int) {
	bounds = []int{0}
	for i, held := 0, 0; i < count; i++ {
		n := 1 + lenOf(i)
		if held > 0 && held+n > limit {
			bounds, held = append(bounds, i), 0
		}
		held, total = held+n, total+n
	}
	return append(bounds, count), total
}

const (
	// deviceOrders bounds the orders that are on the device at a time, and hostOrders those that one core takes.
	deviceOrders = 1 << 19
	hostOrders   = 1 << 11
)
