package conformance

import (
	"errors"
	"reflect"
	"slices"
	"sort"
	"testing"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/dex"
	"github.com/puregpu/puregpu/internal/conformance/plain"
)

func refusalOf(o dex.Order) error {
	return plain.Reverts(func() {
		plain.Require((o.Side == dex.Buy || o.Side == dex.Sell) && o.Kind <= dex.FillOrKill && (o.Kind == dex.Market || !o.Price.IsZero()), dex.ErrInvalidOrder)
		plain.Require(!o.Quantity.IsZero(), dex.ErrZeroAmount)
		plain.Require(o.Kind != dex.Limit || plain.Times(o.Price.ToBig(), o.Quantity.ToBig()).BitLen() <= 256, dex.ErrOverflow)
	})
}

// plainMatch keeps each side as a sorted list. IDs are unique.
func plainMatch(book dex.Book, orders []dex.Order) (m dex.Matched) {
	sides := map[dex.Side][]dex.Order{dex.Buy: slices.Clone(book.Bids), dex.Sell: slices.Clone(book.Asks)}
	filled := map[uint64]uint256.Int{}
	for _, taker := range orders {
		if m.Reports = append(m.Reports, dex.Report{Err: refusalOf(taker)}); m.Reports[len(m.Reports)-1].Err != nil {
			continue
		}
		other, worse := dex.Sell, 1
		if taker.Side == dex.Sell {
			other, worse = dex.Buy, -1
		}
		makers, wanted := sides[other], taker.Quantity.ToBig()
		acceptable := sort.Search(len(makers), func(i int) bool { return taker.Kind != dex.Market && makers[i].Price.Cmp(&taker.Price) == worse })
		offered := plain.Whole(0)
		for i := 0; i < acceptable && plain.Below(offered, wanted); i++ {
			offered = plain.Plus(offered, makers[i].Quantity.ToBig())
		}
		if taker.Kind == dex.FillOrKill && plain.Below(offered, wanted) {
			continue
		}
		for ; acceptable > 0 && wanted.Sign() > 0; acceptable-- {
			maker, quantity := &makers[0], plain.Smaller(wanted, makers[0].Quantity.ToBig())
			accounts := map[dex.Side]uint32{taker.Side: taker.Account, other: maker.Account}
			m.Trades = append(m.Trades, dex.Trade{
				Price: maker.Price, Quantity: plain.U256(quantity), Cost: plain.U256(plain.Times(quantity, maker.Price.ToBig())), Maker: maker.ID, Taker: taker.ID,
				Buyer: accounts[dex.Buy], Seller: accounts[dex.Sell], Base: book.Base, Quote: book.Quote, TakerSide: taker.Side,
			})
			for _, id := range []uint64{maker.ID, taker.ID} {
				filled[id] = plain.U256(plain.Plus(new(filled[id]).ToBig(), quantity))
			}
			if wanted, maker.Quantity = plain.Minus(wanted, quantity), plain.U256(plain.Minus(maker.Quantity.ToBig(), quantity)); maker.Quantity.IsZero() {
				makers = makers[1:]
			}
		}
		if sides[other], taker.Quantity = makers, plain.U256(wanted); taker.Kind == dex.Limit && wanted.Sign() > 0 {
			own := sides[taker.Side]
			sides[taker.Side] = slices.Insert(own, sort.Search(len(own), func(i int) bool { return own[i].Price.Cmp(&taker.Price) == -worse }), taker)
		}
	}
	for i, order := range orders {
		m.Reports[i].Filled = filled[order.ID]
	}
	m.Book = dex.Book{Base: book.Base, Quote: book.Quote, Bids: sides[dex.Buy], Asks: sides[dex.Sell]}
	return m
}

const tradingAccounts, tradedAssets = 50, 4

// randomOrders have prices on a few levels, scaled by 2^shift. Some are to be refused.
func (r *rig) randomOrders(n int, shift uint) []dex.Order {
	return drawEach(n, func() dex.Order {
		o := dex.Order{
			Price: *uint256.NewInt(100 + r.random.Uint64N(24)), Quantity: *uint256.NewInt(1 + r.random.Uint64N(12)), ID: r.random.Uint64(),
			Account: r.random.Uint32N(tradingAccounts), Side: oneOf(r.random, dex.Buy, dex.Sell),
			Kind: oneOf(r.random, dex.Limit, dex.Limit, dex.Limit, dex.Limit, dex.Limit, dex.Limit, dex.Limit, dex.Limit, dex.Market, dex.ImmediateOrCancel, dex.FillOrKill, dex.FillOrKill),
		}
		if o.Kind == dex.FillOrKill {
			o.Quantity[0] *= 1 + r.random.Uint64N(12)
		} else if o.Side == dex.Sell {
			o.Price[0] += 14
		}
		o.Price.Lsh(&o.Price, shift)
		o.Quantity.Lsh(&o.Quantity, (220-shift)*min(shift, 1))
		switch r.random.IntN(160) {
		case 0:
			o.Side = oneOf[dex.Side](r.random, 0, 3)
		case 1:
			o.Kind = dex.FillOrKill + 1
		case 2:
			o.Price.Clear()
		case 3:
			o.Quantity.Clear()
		case 4:
			o.Quantity.SetAllOne()
		}
		return o
	})
}

func (r *rig) booksAndOrders(count, longest int) (books []dex.Book, orders [][]dex.Order) {
	for i := range count {
		n, shift := r.random.IntN(120)>>r.random.IntN(6), oneOf[uint](r.random, 0, 0, 60, 125, 190)
		if i == count/2 {
			n = longest
		}
		empty := dex.Book{Base: r.random.Uint32N(tradedAssets), Quote: r.random.Uint32N(tradedAssets)}
		books, orders = append(books, plainMatch(empty, r.randomOrders(r.random.IntN(n+1), shift)).Book), append(orders, r.randomOrders(n, shift))
	}
	return books, orders
}

// unsoundBooks returns books with what is wrong with each.
func unsoundBooks() ([]dex.Book, []error) {
	at := func(prices ...uint64) (orders []dex.Order) {
		for _, price := range prices {
			orders = append(orders, dex.Order{Price: *uint256.NewInt(price), Quantity: *uint256.NewInt(1)})
		}
		return orders
	}
	return []dex.Book{
			{Bids: at(5, 6, 5)}, {Asks: at(7, 7, 6)}, {Bids: at(5), Asks: at(5)}, {Bids: at(0)},
			{Asks: []dex.Order{{Price: uint256.Int{1}}}}, {Bids: []dex.Order{{Price: uint256.Int{2: 1}, Quantity: uint256.Int{2: 1}}}},
		},
		[]error{dex.ErrInvalidBook, dex.ErrInvalidBook, dex.ErrInvalidBook, dex.ErrInvalidOrder, dex.ErrZeroAmount, dex.ErrOverflow}
}

func sameBook(a, b dex.Book) bool {
	return a.Base == b.Base && a.Quote == b.Quote && slices.Equal(a.Bids, b.Bids) && slices.Equal(a.Asks, b.Asks)
}

func totalQuantity(orders []dex.Order) plain.Num {
	total := plain.Whole(0)
	for _, order := range orders {
		total = plain.Plus(total, order.Quantity.ToBig())
	}
	return total
}

// checkMatched tests what must hold whatever the reference says.
func (r *rig) checkMatched(before dex.Book, orders []dex.Order, m dex.Matched) {
	if len(m.Book.Bids) > 0 && len(m.Book.Asks) > 0 && !m.Book.Bids[0].Price.Lt(&m.Book.Asks[0].Price) {
		r.Fatal("a book is left crossed")
	}
	entered := map[dex.Side]plain.Num{dex.Buy: totalQuantity(before.Bids), dex.Sell: totalQuantity(before.Asks)}
	for i, order := range orders {
		if report := m.Reports[i]; report.Err == nil {
			if order.Kind == dex.FillOrKill && !report.Filled.IsZero() && report.Filled != order.Quantity {
				r.Fatalf("the fill-or-kill order %+v has %+v", order, report)
			} else if order.Kind != dex.Limit {
				order.Quantity = report.Filled
			}
			entered[order.Side] = plain.Plus(entered[order.Side], order.Quantity.ToBig())
		}
	}
	traded := plain.Whole(0)
	for _, trade := range m.Trades {
		traded = plain.Plus(traded, trade.Quantity.ToBig())
	}
	if entered[dex.Buy].Cmp(plain.Plus(traded, totalQuantity(m.Book.Bids))) != 0 || entered[dex.Sell].Cmp(plain.Plus(traded, totalQuantity(m.Book.Asks))) != 0 {
		r.Fatal("a book has lost or gained quantity")
	}
}

func (suite) DEXMatching(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		books, reasons := unsoundBooks()
		orders := drawEach(len(books), func() []dex.Order { return r.randomOrders(3, 0) })
		sound, arriving := r.booksAndOrders(600, 9000) // which outlasts a launch
		books, orders = append(books, sound...), append(orders, arriving...)
		before := r.s.Stats()
		results, err := r.s.DEX().Match(books, orders)
		r.ok(err)
		r.expectLaunchesOnly(before)
		for i, got := range results {
			if i < len(reasons) {
				if !errors.Is(got.Err, reasons[i]) || !reflect.DeepEqual(got, dex.Matched{Err: got.Err}) {
					r.Errorf("the unsound book %d gave %+v, want %v", i, got, reasons[i])
				}
				continue
			}
			r.ok(got.Err)
			want := plainMatch(books[i], orders[i])
			if !slices.Equal(got.Trades, want.Trades) || !slices.Equal(got.Reports, want.Reports) || !sameBook(got.Book, want.Book) {
				r.Fatalf("book %d, with %d orders, differs from the reference: %d trades, want %d", i, len(orders[i]), len(got.Trades), len(want.Trades))
			}
			r.checkMatched(books[i], orders[i], got)
		}
	})
}

func plainLevels(orders []dex.Order) (levels []dex.Level) {
	for len(orders) > 0 {
		n := sort.Search(len(orders), func(i int) bool { return orders[i].Price != orders[0].Price })
		levels, orders = append(levels, dex.Level{Price: orders[0].Price, Quantity: plain.U256(totalQuantity(orders[:n])), Orders: n}), orders[n:]
	}
	return levels
}

func (suite) DEXDepth(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		books, reasons := unsoundBooks()
		half := dex.Order{Price: uint256.Int{1}, Quantity: plain.U256(plain.TwoTo(255))}
		sound, _ := r.booksAndOrders(200, 3000)
		carrying := drawEach(500, func() dex.Order {
			return dex.Order{Price: uint256.Int{1}, Quantity: *new(uint256.Int).AddUint64(new(r.wideNumber(240)), 1)}
		})
		books, reasons = slices.Concat(books, []dex.Book{{Asks: []dex.Order{half, half}}, {Bids: carrying}}, sound), append(reasons, dex.ErrOverflow)
		before := r.s.Stats()
		results, err := r.s.DEX().Depth(books)
		r.ok(err)
		r.expectLaunchesOnly(before)
		for i, got := range results {
			if i < len(reasons) {
				if !errors.Is(got.Err, reasons[i]) || got.Bids != nil || got.Asks != nil {
					r.Errorf("the unsound book %d gave %+v, want %v", i, got, reasons[i])
				}
			} else if got.Err != nil || !slices.Equal(got.Bids, plainLevels(books[i].Bids)) || !slices.Equal(got.Asks, plainLevels(books[i].Asks)) {
				r.Fatalf("book %d has the depth %+v", i, got)
			}
		}
	})
}

// More books than a device takes at a time, each with one trade that tells it apart.
func (suite) DEXManyBooks(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		const count = 180_000
		books, orders, all := make([]dex.Book, count), make([][]dex.Order, count), make([]dex.Order, 2*count)
		for i := range books {
			all[2*i] = dex.Order{Price: uint256.Int{uint64(i + 1)}, Quantity: uint256.Int{5}}
			all[2*i+1] = dex.Order{Quantity: uint256.Int{2}, Side: dex.Buy, Kind: dex.Market}
			books[i].Asks, orders[i] = all[2*i:][:1], all[2*i+1:][:1]
		}
		results, err := r.s.DEX().Match(books, orders)
		r.ok(err)
		for i, m := range results {
			if len(m.Trades) != 1 || m.Trades[0].Cost != (uint256.Int{2 * uint64(i+1)}) || len(m.Book.Asks) != 1 || m.Book.Asks[0].Quantity[0] != 3 {
				r.Fatalf("book %d gave %+v", i, m)
			}
		}
	})
}

// expectSettlement compares with sums of big integers, and reports whether the trades settled.
func (r *rig) expectSettlement(balances []uint256.Int, trades []dex.Trade) bool {
	r.Helper()
	sums, want := make([]plain.Num, len(balances)), slices.Clone(balances)
	for i := range sums {
		sums[i] = balances[i].ToBig()
	}
	move := func(asset, from, to uint32, amount uint256.Int) {
		sums[from*tradedAssets+asset].Sub(sums[from*tradedAssets+asset], amount.ToBig())
		sums[to*tradedAssets+asset].Add(sums[to*tradedAssets+asset], amount.ToBig())
	}
	for _, trade := range trades {
		move(trade.Base, trade.Seller, trade.Buyer, trade.Quantity)
		move(trade.Quote, trade.Buyer, trade.Seller, trade.Cost)
	}
	totals := func() (totals [tradedAssets]uint256.Int) {
		for i := range balances {
			totals[i%tradedAssets].Add(&totals[i%tradedAssets], &balances[i])
		}
		return totals
	}
	totalsBefore, before := totals(), r.s.Stats()
	err := r.s.DEX().Settle(balances, tradedAssets, trades)
	r.expectLaunchesOnly(before)
	bad := slices.IndexFunc(sums, func(sum plain.Num) bool { return sum.Sign() < 0 || sum.BitLen() > 256 })
	if bad < 0 {
		r.ok(err)
		for i, sum := range sums {
			want[i] = plain.U256(sum)
		}
	} else {
		refusal := dex.SettlementError{Account: uint32(bad / tradedAssets), Asset: uint32(bad % tradedAssets), Err: dex.ErrOverflow}
		if sums[bad].Sign() < 0 {
			refusal.Err = dex.ErrOverdrawn
		}
		r.fails(err, "Settle", refusal.Err, refusal.Error())
		if got, ok := errors.AsType[*dex.SettlementError](err); !ok || *got != refusal {
			r.Fatalf("got %v, want %v", err, &refusal)
		}
	}
	if !slices.Equal(balances, want) || totals() != totalsBefore {
		r.Fatalf("after the error %v, the balances are wrong", err)
	}
	return bad < 0
}

func (suite) DEXSettlement(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		filled := func(bits int) []uint256.Int {
			return slices.Repeat([]uint256.Int{plain.U256(plain.TwoTo(bits))}, tradingAccounts*tradedAssets)
		}
		trades := func(n, bits int) []dex.Trade {
			return drawEach(n, func() dex.Trade {
				return dex.Trade{
					Quantity: r.wideNumber(bits), Cost: r.wideNumber(bits), Buyer: r.random.Uint32N(tradingAccounts), Seller: r.random.Uint32N(tradingAccounts),
					Base: r.random.Uint32N(tradedAssets), Quote: r.random.Uint32N(tradedAssets),
				}
			})
		}
		// Trades of any size, and their opposites: the sums wrap many times on their way back to 0.
		cancelling := trades(3000, 256)
		for _, trade := range slices.Clone(cancelling) {
			trade.Buyer, trade.Seller = trade.Seller, trade.Buyer
			cancelling = append(cancelling, trade)
		}
		var matched []dex.Trade
		books, orders := r.booksAndOrders(40, 500)
		for i := range books {
			matched = append(matched, plainMatch(books[i], orders[i]).Trades...)
		}
		many, everything := trades(40_000, 240), dex.Trade{Quantity: plain.U256(plain.TwoTo(8)), Buyer: 1, Seller: 49, Base: 3}
		oneMore := dex.Trade{Cost: uint256.Int{1}, Buyer: 49, Seller: 2, Quote: 3}
		for i, c := range []struct {
			bits    int
			trades  []dex.Trade
			settles bool
		}{
			{255, many, true}, {241, many, false}, {0, cancelling, true}, {0, cancelling[1:], false}, {250, matched, true}, {3, matched, false},
			{8, []dex.Trade{everything}, true}, {8, []dex.Trade{everything, oneMore}, false},
			{255, []dex.Trade{{Quantity: plain.U256(plain.TwoTo(255)), Buyer: 7, Seller: 8}}, false},
		} {
			if r.expectSettlement(filled(c.bits), c.trades) != c.settles {
				r.Errorf("case %d was meant to settle: %t", i, c.settles)
			}
		}

		balances, one := filled(8), []dex.Trade{everything}
		d, argument, shape := r.s.DEX(), gpu.ErrInvalidArgument, gpu.ErrInvalidShape
		r.fails(d.Settle(balances, 0, one), "Settle", shape)
		r.fails(d.Settle(balances[1:], tradedAssets, one), "Settle", shape)
		r.fails(d.Settle(balances, tradedAssets, append(one, dex.Trade{Seller: tradingAccounts})), "Settle", argument, "trade 1", "account 50")
		r.fails(d.Settle(balances, tradedAssets, append(one, dex.Trade{Quote: tradedAssets})), "Settle", argument, "trade 1", "asset 4")
		if !slices.Equal(balances, filled(8)) {
			r.Error("a refused call changed the balances")
		}
	})
}
