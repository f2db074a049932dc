package dex

import (
	"context"
	"slices"
	"sync"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/exchange"
	"github.com/puregpu/puregpu/internal/kernels/exchange/gen"
	"github.com/puregpu/puregpu/internal/parallel"
)

// Trade moves Quantity of the base asset to the buyer, and Cost of the quote asset to the seller.
type Trade struct {
	// Price is the maker's, and Cost is Price times Quantity.
	Price, Quantity, Cost uint256.Int
	// Maker and Taker are the IDs of the resting and the arriving order.
	Maker, Taker               uint64
	Buyer, Seller, Base, Quote uint32
	TakerSide                  Side
}

// Report is what became of an arriving order.
type Report struct {
	// Filled is the quantity that traded, as taker or later as maker.
	Filled uint256.Int
	// Err is why it was refused. It is nil for one that was merely dropped.
	Err error
}

// Matched is one book after its orders.
type Matched struct {
	Book    Book
	Trades  []Trade
	Reports []Report
	// Err says what is wrong with the book that was given. The rest is then zero.
	Err error
}

// Match lets orders[i] arrive at books[i] one after another. Each trades with the best price and then the oldest
// order, at the maker's price, also with its own account. The arguments are not changed.
// Checking the books, and laying out the results from the device's fills and ranking, are host steps.
func (o Ops) Match(books []Book, orders [][]Order) ([]Matched, error) {
	q := o.queue.For("Match")
	if len(books) != len(orders) {
		return nil, q.Fail(errs.BadShape("there are %d books and %d lists of orders", len(books), len(orders)))
	}
	call := &matchCall{books, orders, make([]Matched, len(books))}
	if err := checkBookSizes(len(books), call.lenOf); err != nil {
		return nil, q.Fail(err)
	}
	onCores, total := cutBooks(len(books), hostOrders, call.lenOf)
	// A thread takes a book, so the number of books says whether a device could be busy.
	err := batch.Route(q, batch.Workload{Op: q.Op(), Items: len(books), Bytes: total},
		func(ctx context.Context) error { return call.onHost(ctx, onCores) }, call.onDevice)
	if err != nil {
		return nil, err
	}
	return call.results, nil
}

type matchCall struct {
	books   []Book
	orders  [][]Order
	results []Matched
}

func (c *matchCall) lenOf(i int) int { return c.books[i].len() + len(c.orders[i]) }

// matching is the tables of exchange.Advance for a run of books.
type matching struct {
	first    int
	books    []exchange.Book
	orders   []Order
	heaps    []int32
	ranking  []int32
	statuses []exchange.Status
	fills    []exchange.Fill
}

var matchings = sync.Pool{New: func() any { return new(matching) }}

func resize[T any](values *[]T, n int) { *values = slices.Grow((*values)[:0], n)[:n] }

// pack lays out the books from first to end. One that is unsound gets its error, and no orders.
func (c *matchCall) pack(m *matching, first, end int) {
	m.first = first
	resize(&m.books, end-first)
	total := 0
	for i := range m.books {
		m.books[i].First = int32(total)
		total += c.lenOf(first + i)
	}
	resize(&m.orders, total)
	resize(&m.ranking, total)
	resize(&m.statuses, total)
	resize(&m.fills, total)
	m.eachBook(func(from, to int) {
		for i := from; i < to; i++ {
			book, arrivals, at := &c.books[first+i], c.orders[first+i], m.books[i].First
			if c.results[first+i].Err = book.check(); c.results[first+i].Err != nil {
				book, arrivals = &Book{}, nil
			}
			m.books[i] = exchange.NewBook(at, int32(len(book.Bids)), int32(len(book.Asks)), int32(len(arrivals)))
			copy(m.orders[at:], book.Bids)
			copy(m.orders[m.books[i].Asks.Next:], book.Asks)
			copy(m.orders[m.books[i].Arriving:], arrivals)
		}
	})
}

// eachBook spreads a device's run of books over the cores. One core's own run stays with it.
func (m *matching) eachBook(body func(from, to int)) {
	parallel.For(len(m.books), 1+hostOrders*len(m.books)/max(len(m.orders), 1), body)
}

// unpack makes the results, each range of them from three allocations.
func (c *matchCall) unpack(m *matching) {
	m.eachBook(func(from, to int) {
		var fills, ranked, arrivals int
		for i := from; i < to; i++ {
			fills, ranked, arrivals = fills+int(m.books[i].Fills), ranked+int(m.books[i].Ranked), arrivals+len(c.orders[m.first+i])
		}
		trades, resting, reports := make([]Trade, fills), make([]Order, ranked), make([]Report, arrivals)
		for i := from; i < to; i++ {
			state, book, result := &m.books[i], &c.books[m.first+i], &c.results[m.first+i]
			if result.Err != nil {
				continue
			}
			result.Book = Book{book.Base, book.Quote, take(&resting, int(state.RankedBids)), take(&resting, int(state.Ranked-state.RankedBids))}
			result.Trades, result.Reports = take(&trades, int(state.Fills)), take(&reports, len(c.orders[m.first+i]))
			m.listSide(result.Book.Bids, Buy, m.ranking[state.First:])
			m.listSide(result.Book.Asks, Sell, m.ranking[state.First+state.RankedBids:])
			m.listTrades(result.Trades, book, m.fills[state.First:])
			for n := range result.Reports {
				at := int(state.First) + book.len() + n
				result.Reports[n].Filled.Sub(&c.orders[m.first+i][n].Quantity, &m.orders[at].Quantity)
				result.Reports[n].Err = statusErrors[m.statuses[at]]
			}
		}
	})
}

// take cuts n values off a slab, with no room for an append to reach the next ones.
func take[T any](slab *[]T, n int) (values []T) {
	if n > 0 {
		values, *slab = (*slab)[:n:n], (*slab)[n:]
	}
	return values
}

func (m *matching) listSide(dst []Order, side Side, ranking []int32) {
	for i := range dst {
		dst[i] = m.orders[ranking[i]]
		dst[i].Side, dst[i].Kind = side, Limit
	}
}

func (m *matching) listTrades(dst []Trade, book *Book, fills []exchange.Fill) {
	for i := range dst {
		trade, fill := &dst[i], &fills[i]
		maker, taker := &m.orders[fill.Maker], &m.orders[fill.Taker]
		trade.Price, trade.Quantity, trade.Cost = maker.Price, asInt(&fill.Quantity), asInt(&fill.Cost)
		trade.Maker, trade.Taker, trade.Base, trade.Quote, trade.TakerSide = maker.ID, taker.ID, book.Base, book.Quote, taker.Side
		if trade.Buyer, trade.Seller = taker.Account, maker.Account; taker.Side == Sell {
			trade.Buyer, trade.Seller = maker.Account, taker.Account
		}
	}
}

// matchSteps is how far a book goes in one launch, or before the CPU looks at its context.
const matchSteps = 1 << 13

func (c *matchCall) onHost(ctx context.Context, bounds []int) error {
	parallel.For(len(bounds)-1, 1, func(start, end int) {
		m := matchings.Get().(*matching)
		defer matchings.Put(m)
		for run := start; run < end; run++ {
			c.pack(m, bounds[run], bounds[run+1])
			resize(&m.heaps, 2*len(m.orders))
			for i := range m.books {
				for book := &m.books[i]; !book.IsDone(); {
					if ctx.Err() != nil {
						return
					}
					exchange.Advance(onHost{}, book, view[exchange.Order](m.orders), m.heaps, m.ranking, m.statuses, m.fills, matchSteps)
				}
			}
			c.unpack(m)
		}
	})
	return ctx.Err()
}

func (c *matchCall) onDevice(q device.Queue) error {
	m := matchings.Get().(*matching)
	defer matchings.Put(m)
	bounds, _ := cutBooks(len(c.books), deviceOrders, c.lenOf)
	for run := range len(bounds) - 1 {
		c.pack(m, bounds[run], bounds[run+1])
		if err := m.advanceOn(q); err != nil {
			return err
		}
		c.unpack(m)
	}
	return nil
}

func (m *matching) advanceOn(q device.Queue) error {
	w := batch.Begin(q)
	defer w.End()
	n, left := len(m.orders), []uint32{uint32(min(len(m.orders), 1))}
	books, orders, unfinished := uploaded(w, m.books), uploaded(w, view[exchange.Order](m.orders)), scratch[uint32](w, 1)
	heaps, ranking, statuses, fills := scratch[int32](w, 2*n), scratch[int32](w, n), scratch[exchange.Status](w, n), scratch[exchange.Fill](w, n)
	for left[0] > 0 && w.Err == nil {
		w.Do(func(q device.Queue) error { return q.Zero(unfinished.Span()) })
		w.Do(func(q device.Queue) error {
			grid := device.Cover(len(m.books), exchange.MatchGroupSize)
			const orderCost = 256
			return gen.Match(q.WithCost(min(len(m.books)*matchSteps, 2*n)*orderCost), grid, books, orders, heaps, ranking, statuses, fills, unfinished, matchSteps)
		})
		read(w, left, unfinished)
	}
	read(w, m.books, books)
	read(w, view[exchange.Order](m.orders), orders)
	read(w, m.ranking, ranking)
	read(w, m.statuses, statuses)
	read(w, m.fills, fills)
	return w.Err
}
