package exchange

import "github.com/puregpu/puregpu/kernels/simt"

// The sides of an order.
const (
	Buy = 1 + iota
	Sell
)

// The kinds of order.
const (
	Limit = iota
	Market
	ImmediateOrCancel
	FillOrKill
)

// Order is a resting or an arriving order. Matching lowers its quantity.
type Order struct {
	Price, Quantity Word
	ID              uint64
	Account         uint32
	Side, Kind      uint8
}

// Fill is a trade between the orders at two positions.
type Fill struct {
	Quantity, Cost Word
	Maker, Taker   int32
}

// Queue is one side of a book: the orders that it began with from Next to End, which are in
// order already, and a binary heap of those that have come to rest since. So the work
// grows with the logarithm of the arrivals, and only in proportion to the book.
type Queue struct {
	Next, End      int32
	HeapAt, Heaped int32
	Side           int32
}

// Book is the state of one book's matching, which can stop after any step. Its orders lie in a
// table from First to End: bids, asks, and arrivals. A position there is also the order's time.
// Each fill uses up an order, so its fills and its ranking fit the same range of their tables.
type Book struct {
	Bids, Asks Queue
	// Wanted and Probe are how far the search for a fill-or-kill order's quantity has come.
	// Probe counts through the queue's sorted orders from its End back, negative, and then through its heap.
	Wanted                    Word
	Probe                     int32
	First, Arriving, End      int32
	Phase                     int32
	Fills, Ranked, RankedBids int32
}

const (
	admitting = iota
	probing
	trading
)

// NewBook returns the state of a book whose orders start at first. Its heaps take twice its range of theirs.
func NewBook(first, bids, asks, arrivals int32) Book {
	arriving := first + bids + asks
	return Book{
		Bids:  Queue{Next: first, End: first + bids, HeapAt: 2 * first, Side: Buy},
		Asks:  Queue{Next: first + bids, End: arriving, HeapAt: 2*first + arrivals, Side: Sell},
		First: first, Arriving: arriving, End: arriving + arrivals,
	}
}

func (q *Queue) isEmpty() bool { return q.Next == q.End && q.Heaped == 0 }

// precedes compares two orders by price, and then by time.
func (q *Queue) precedes(orders []Order, i, j int32) bool {
	x, y := orders[i].Price, orders[j].Price
	if x == y {
		return i < j
	}
	return x.less(y) == (q.Side == Sell)
}

// best returns the first order of a queue that is not empty.
func (q *Queue) best(orders []Order, heaps []int32) int32 {
	if q.Next == q.End || q.Heaped > 0 && q.precedes(orders, heaps[q.HeapAt], q.Next) {
		return heaps[q.HeapAt]
	}
	return q.Next
}

func (q *Queue) removeBest(orders []Order, heaps []int32, best int32) {
	if best < q.End {
		q.Next++
		return
	}
	q.Heaped--
	last, hole := heaps[q.HeapAt+q.Heaped], int32(0)
	for child := int32(1); child < q.Heaped; child = 2*hole + 1 {
		if child+1 < q.Heaped && q.precedes(orders, heaps[q.HeapAt+child+1], heaps[q.HeapAt+child]) {
			child++
		}
		if q.precedes(orders, last, heaps[q.HeapAt+child]) {
			break
		}
		heaps[q.HeapAt+hole], hole = heaps[q.HeapAt+child], child
	}
	heaps[q.HeapAt+hole] = last
}

func (q *Queue) insert(orders []Order, heaps []int32, order int32) {
	hole := q.Heaped
	for q.Heaped++; hole > 0 && q.precedes(orders, order, heaps[q.HeapAt+(hole-1)>>1]); hole = (hole - 1) >> 1 {
		heaps[q.HeapAt+hole] = heaps[q.HeapAt+(hole-1)>>1]
	}
	heaps[q.HeapAt+hole] = order
}

func (o *Order) accepts(price Word) bool {
	return o.Kind == Market || price == o.Price || price.less(o.Price) == (o.Side == Buy)
}

// CheckResting returns what keeps an order out of a book. Its cost must fit, and so that of every fill does.
func CheckResting[A Arithmetic](a A, price, quantity Word) Status {
	switch {
	case price.isZero():
		return InvalidOrder
	case quantity.isZero():
		return ZeroAmount
	case price.fits128() && quantity.fits128():
		return OK
	}
	_, fits := a.Mul(price, quantity)
	return overflowUnless(fits)
}

func checkArrival[A Arithmetic](a A, o *Order) Status {
	if o.Side != Buy && o.Side != Sell || o.Kind > FillOrKill {
		return InvalidOrder
	}
	price := o.Price
	if o.Kind == Market || o.Kind != Limit && !price.isZero() {
		price = small(1) // it never rests, and so never sets a fill's price
	}
	return CheckResting(a, price, o.Quantity)
}

// probe counts one more maker towards a fill-or-kill order, and goes on to trade once they are enough, or to the next order.
func (b *Book) probe(makers *Queue, orders []Order, heaps []int32) {
	maker := int32(-1)
	if b.Probe < 0 {
		maker = makers.End + b.Probe
	} else if b.Probe < makers.Heaped {
		maker = heaps[makers.HeapAt+b.Probe]
	}
	switch {
	case maker >= 0 && orders[b.Arriving].accepts(orders[maker].Price):
		if !orders[maker].Quantity.less(b.Wanted) {
			b.Phase = trading
		}
		b.Wanted = b.Wanted.minus(orders[maker].Quantity)
		b.Probe += max(b.Probe, 0) + 1 // the next in line, or the left child
	case b.Probe < 0:
		b.Probe = 0
	default:
		// Nothing below this node is priced better: go on to the nearest right sibling on the way up.
		for b.Probe > 0 && b.Probe&1 == 0 {
			b.Probe = (b.Probe - 1) >> 1
		}
		if b.Probe++; b.Probe == 1 {
			b.finishOrder()
		}
	}
}

func (b *Book) finishOrder() { b.Arriving, b.Phase = b.Arriving+1, admitting }

// trade makes the arriving order's next fill, or finishes with it.
func trade[A Arithmetic](a A, b *Book, makers, own *Queue, orders []Order, heaps []int32, fills []Fill) {
	taker, best := &orders[b.Arriving], int32(-1)
	if !makers.isEmpty() {
		best = makers.best(orders, heaps)
	}
	if best < 0 || !taker.accepts(orders[best].Price) {
		if taker.Kind == Limit {
			own.insert(orders, heaps, b.Arriving)
		}
		b.finishOrder()
		return
	}
	maker := &orders[best]
	quantity := lesser(maker.Quantity, taker.Quantity)
	cost, _ := a.Mul(maker.Price, quantity)
	fills[b.First+b.Fills] = Fill{quantity, cost, best, b.Arriving}
	b.Fills++
	if maker.Quantity = maker.Quantity.minus(quantity); maker.Quantity.isZero() {
		makers.removeBest(orders, heaps, best)
	}
	if taker.Quantity = taker.Quantity.minus(quantity); taker.Quantity.isZero() {
		b.finishOrder()
	}
}

// IsDone reports whether every order has been matched, and those that remain ranked.
func (b *Book) IsDone() bool { return b.Arriving == b.End && b.Bids.isEmpty() && b.Asks.isEmpty() }

// Advance takes at most so many steps, each of at most logarithmic work. statuses gets one for each arrival,
// and ranking the positions of the bids and then of the asks that remain, best first.
func Advance[A Arithmetic](a A, b *Book, orders []Order, heaps, ranking []int32, statuses []Status, fills []Fill, steps int) {
	for ; steps > 0 && !b.IsDone(); steps-- {
		// Copies, since a device cannot point at either of two variables; and both sides then share their code.
		fromBids := !b.Bids.isEmpty()
		if b.Arriving < b.End {
			fromBids = orders[b.Arriving].Side == Sell
		}
		makers, own := b.Asks, b.Bids
		if fromBids {
			makers, own = own, makers
		}
		switch {
		case b.Arriving == b.End:
			best := makers.best(orders, heaps)
			makers.removeBest(orders, heaps, best)
			ranking[b.First+b.Ranked] = best
			if b.Ranked++; fromBids {
				b.RankedBids++
			}
		case b.Phase == admitting:
			order := &orders[b.Arriving]
			if statuses[b.Arriving] = checkArrival(a, order); statuses[b.Arriving] != OK {
				b.finishOrder()
			} else if b.Phase = trading; order.Kind == FillOrKill {
				b.Phase, b.Wanted, b.Probe = probing, order.Quantity, makers.Next-makers.End
			}
		case b.Phase == probing:
			b.probe(&makers, orders, heaps)
		default:
			trade(a, b, &makers, &own, orders, heaps, fills)
		}
		if b.Asks, b.Bids = makers, own; fromBids {
			b.Asks, b.Bids = own, makers
		}
	}
}

// Match is Advance for each book. It counts those that are not done.
//
//simt:kernel group=32
func Match(t *simt.Thread, books []Book, orders []Order, heaps, ranking []int32, statuses []Status, fills []Fill, unfinished []uint32, steps int) {
	i := t.GlobalX()
	if i >= len(books) {
		return
	}
	book := books[i]
	Advance(Limbs{}, &book, orders, heaps, ranking, statuses, fills, steps)
	if books[i] = book; !book.IsDone() {
		simt.AtomicAdd(&unfinished[0], 1)
	}
}

// MatchGroupSize is small, so that few books still spread over many multiprocessors.
const MatchGroupSize = 32
