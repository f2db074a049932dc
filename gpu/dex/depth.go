package dex

import (
	"context"
	"fmt"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/kernels/exchange"
	"github.com/puregpu/puregpu/internal/kernels/exchange/gen"
	"github.com/puregpu/puregpu/internal/parallel"
)

// Level is the orders at one price.
type Level struct {
	Price, Quantity uint256.Int
	Orders          int
}

// Depth is a book by price level, best first.
type Depth struct {
	Bids, Asks []Level
	// Err says what is wrong with the book, or that a level's quantity overflows. The rest is then zero.
	Err error
}

// Depth adds up each book's orders by price. Checking the books, and listing the device's sums, are host steps.
func (o Ops) Depth(books []Book) ([]Depth, error) {
	q, results := o.queue.For("Depth"), make([]Depth, len(books))
	lenOf := func(i int) int { return books[i].len() }
	if err := checkBookSizes(len(books), lenOf); err != nil {
		return nil, q.Fail(err)
	}
	onCores, total := cutBooks(len(books), hostOrders, lenOf)
	err := batch.Route(q, batch.Workload{Op: q.Op(), Items: total}, func(ctx context.Context) error {
		parallel.For(len(onCores)-1, 1, func(start, end int) {
			for run := start; run < end && ctx.Err() == nil; run++ {
				listLevels(results[onCores[run]:], books[onCores[run]:onCores[run+1]], sumLevel)
			}
		})
		return ctx.Err()
	}, func(q device.Queue) (err error) {
		bounds, _ := cutBooks(len(books), deviceOrders, lenOf)
		for run := 0; run < len(bounds)-1 && err == nil; run++ {
			err = depthOnDevice(q, results[bounds[run]:], books[bounds[run]:bounds[run+1]])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// leveller returns the level that starts orders, whose position among those of all the books is at.
type leveller func(orders []Order, at int) (level Level, fits bool)

func sumLevel(orders []Order, _ int) (level Level, fits bool) {
	level.Price, fits = orders[0].Price, true
	for ; level.Orders < len(orders) && orders[level.Orders].Price.Eq(&level.Price); level.Orders++ {
		_, overflows := level.Quantity.AddOverflow(&level.Quantity, &orders[level.Orders].Quantity)
		fits = fits && !overflows
	}
	return level, fits
}

func listLevels(dst []Depth, books []Book, levelOf leveller) {
	slab, at := make([]Level, countLevels(books)), 0
	for i := range books {
		depth := Depth{Err: books[i].check()}
		list := func(orders []Order) []Level {
			n := 0
			for first := 0; first < len(orders) && depth.Err == nil; n++ {
				var fits bool
				if slab[n], fits = levelOf(orders[first:], at+first); !fits {
					depth.Err = fmt.Errorf("the quantity at the price %s: %w", slab[n].Price.Dec(), ErrOverflow)
				}
				first += slab[n].Orders
			}
			at += len(orders)
			return take(&slab, n)
		}
		if bids, asks := list(books[i].Bids), list(books[i].Asks); depth.Err == nil {
			depth.Bids, depth.Asks = bids, asks
		}
		dst[i] = depth
	}
}

func countLevels(books []Book) (n int) {
	for i := range books {
		for _, side := range [...][]Order{books[i].Bids, books[i].Asks} {
			for j := range side {
				if j == 0 || !side[j].Price.Eq(&side[j-1].Price) {
					n++
				}
			}
		}
	}
	return n
}

func depthOnDevice(q device.Queue, dst []Depth, books []Book) error {
	total := 0
	for i := range books {
		total += books[i].len()
	}
	resting := make([]exchange.Resting, 0, total)
	for i := range books {
		for _, side := range [...][]Order{books[i].Bids, books[i].Asks} {
			first := len(resting)
			for j := range side {
				resting = append(resting, exchange.Resting{Price: asWord(&side[j].Price), Quantity: asWord(&side[j].Quantity), First: first})
			}
		}
	}
	w := batch.Begin(q)
	defer w.End()
	orders, quantitiesOn, countsOn := uploaded(w, resting), zeros[exchange.Sum](w, total), zeros[uint32](w, total)
	w.Do(func(q device.Queue) error {
		return gen.Depth(q, cover(total), device.Slice[uint32](quantitiesOn), countsOn, orders)
	})
	quantities, counts := make([]exchange.Sum, total), make([]uint32, total)
	read(w, quantities, quantitiesOn)
	if read(w, counts, countsOn); w.Err != nil {
		return w.Err
	}
	listLevels(dst, books, func(orders []Order, at int) (Level, bool) {
		return Level{orders[0].Price, asInt(&quantities[at].Low), int(counts[at])}, quantities[at].Top == 0
	})
	return nil
}
