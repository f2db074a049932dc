package dex

import (
	"cmp"
	"context"
	"slices"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/exchange"
	"github.com/puregpu/puregpu/internal/kernels/exchange/gen"
)

type singles = device.Slice[exchange.Single]

// PairTrade is an amount, and a constant-product pool as the trader sees it.
type PairTrade struct {
	Amount, ReserveIn, ReserveOut uint256.Int
	// Fee is the millionths of the input that the pool keeps: 3000 in Uniswap v2.
	Fee uint32
}

// AmountOut gives the most that each Amount buys, as Uniswap v2 rounds it.
func (o Ops) AmountOut() Formula[PairTrade, Amount] {
	return onPairs(o.queue.For("AmountOut"), exchange.AmountOut)
}

// AmountIn gives what it costs to buy each Amount: as in Uniswap v2, one more than the quotient rounded down.
func (o Ops) AmountIn() Formula[PairTrade, Amount] {
	return onPairs(o.queue.For("AmountIn"), exchange.AmountIn)
}

// Quote gives Amount·ReserveOut/ReserveIn rounded down, with no fee and no price impact.
func (o Ops) Quote() Formula[PairTrade, Amount] { return onPairs(o.queue.For("Quote"), exchange.Quote) }

func onPairs(q device.Queue, op exchange.PairOp) Formula[PairTrade, Amount] {
	return newFormula[PairTrade](q, nil, 1,
		func(dst *exchange.Single, r *exchange.PairTrade, _ [][]byte) {
			dst.Value, dst.Status = exchange.Trade(onHost{}, r, op)
		},
		func(l launch) error {
			return gen.Pairs(l.queue, l.grid, singles(l.results), device.Slice[exchange.PairTrade](l.requests), none[exchange.Route](), none[exchange.Pair](), op)
		}, decodeAmount)
}

// Pair is a constant-product pool.
type Pair struct {
	Reserve0, Reserve1 uint256.Int
	Fee                uint32
}

// PairTable is constant-product pools that stay on the device.
type PairTable struct{ table table }

// NewPairTable returns a copy of pairs on the device.
func (o Ops) NewPairTable(pairs []Pair) (*PairTable, error) {
	t, list := &PairTable{}, make([]Pair, len(pairs)+1)
	copy(list, pairs)
	if err := t.table.fill(o.queue.For("NewPairTable"), len(pairs), device.Bytes(list)); err != nil {
		return nil, err
	}
	return t, nil
}

// pagePairs is the pairs that are sent when one of them has changed.
const pagePairs = 1024

// UpdatePairs sets the pair at each index, after the work that is queued on the table.
// If the device fails partway, it closes the table.
func (o Ops) UpdatePairs(t *PairTable, indices []int, pairs []Pair) error {
	q, table := o.queue.For("UpdatePairs").InPlace(), t.parts()
	err := cmp.Or(q.Err(), table.check(q), sameLength(len(indices), len(pairs)))
	for _, i := range indices {
		if err == nil && (i < 0 || i >= table.count) {
			err = errs.BadArgument("there is no pair %d among %d", i, table.count)
		}
	}
	if err == nil && q.IsRecording() {
		err = errs.BadArgument("a graph cannot record an update")
	}
	if err != nil || len(indices) == 0 {
		return q.Fail(err)
	}
	table.mu.Lock()
	defer table.mu.Unlock()
	list, size := entries[Pair](table.copies()), sizeOf[Pair]()
	start, end := slices.Min(indices)/pagePairs*pagePairs, min((slices.Max(indices)/pagePairs+1)*pagePairs, len(list))
	live := table.buffers[0].Range(start*size, (end-start)*size)
	draft := live
	if table.recorded.Load() { // a replay takes no lock, so the pages have to arrive in one command
		buffer, err := q.WithScope(nil).Scratch(live.Size())
		if err != nil {
			return err
		}
		defer batch.Free(buffer)
		draft = buffer.Span()
		if err := q.Copy(draft, live); err != nil {
			return err
		}
	}
	changed := make([]bool, (end-start)/pagePairs+2)
	for n, i := range indices {
		list[i], changed[(i-start)/pagePairs] = pairs[n], true
	}
	q = q.WithContext(context.WithoutCancel(q.Context())) // half an update would leave the two copies apart
	if err = writePages(q, draft, list[start:end], changed); err == nil && draft != live {
		err = q.Copy(live, draft)
	}
	if err != nil {
		return cmp.Or(err, table.close())
	}
	return nil
}

// writePages sends each run of the list's pages that have changed. The last of changed is false.
func writePages(q device.Queue, dst device.Span, list []Pair, changed []bool) (err error) {
	for page := 0; page < len(changed) && err == nil; page++ {
		first := page
		for changed[page] {
			page++
		}
		if page > first {
			run := device.Bytes(list[first*pagePairs : min(page*pagePairs, len(list))])
			err = q.Write(dst.Range(first*pagePairs*sizeOf[Pair](), len(run)), run)
		}
	}
	return err
}

func (t *PairTable) parts() *table { return &cmp.Or(t, &PairTable{}).table }

// Len returns the number of pairs.
func (t *PairTable) Len() int { return t.parts().count }

// Keep marks the table to outlive the scope that it was made in, and returns it.
func (t *PairTable) Keep() *PairTable {
	t.parts().keep()
	return t
}

// Close frees the table after the work that is queued on it. Closing twice does nothing.
func (t *PairTable) Close() error { return t.parts().close() }

// MaxHops is the most pools on a route.
const MaxHops = exchange.MaxHops

// Hop is a pair of a table, and the way through it.
type Hop struct {
	Pair uint32
	// ZeroForOne sells token 0, and otherwise token 1.
	ZeroForOne bool
}

// Route is an amount, and the first Length of Hops that it passes, from the input to the output.
type Route struct {
	Amount uint256.Int
	Hops   [MaxHops]Hop
	Length int
}

// NewRoute returns a route over hops. With more than MaxHops, its result will be ErrInvalidRoute.
func NewRoute(amount uint256.Int, hops ...Hop) Route {
	route := Route{Amount: amount, Length: len(hops)}
	copy(route.Hops[:], hops)
	return route
}

// RouteOut gives what each route's Amount buys at its end. As in Uniswap's
// router, every hop sees the table's reserves, also on a pair that the route has passed before.
func (o Ops) RouteOut(t *PairTable) Formula[Route, Amount] {
	return onRoutes(o.queue.For("RouteOut"), t, exchange.AmountOut)
}

// RouteIn gives what it costs at each route's start to buy its Amount at the end.
func (o Ops) RouteIn(t *PairTable) Formula[Route, Amount] {
	return onRoutes(o.queue.For("RouteIn"), t, exchange.AmountIn)
}

func onRoutes(q device.Queue, t *PairTable, op exchange.PairOp) Formula[Route, Amount] {
	return newFormula[Route](q, t.parts(), MaxHops,
		func(dst *exchange.Single, r *exchange.Route, tables [][]byte) {
			dst.Value, dst.Status = exchange.Follow(onHost{}, r, entries[exchange.Pair](tables), op)
		},
		func(l launch) error {
			return gen.Pairs(l.queue, l.grid, singles(l.results), none[exchange.PairTrade](), device.Slice[exchange.Route](l.requests), entriesOn[exchange.Pair](l.tables), op)
		}, decodeAmount)
}
