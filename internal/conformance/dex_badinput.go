package conformance

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/dex"
)

func (suite) DEXRefusesBadCalls(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		d, argument, shape := r.s.DEX(), gpu.ErrInvalidArgument, gpu.ErrInvalidShape
		out, trades, amounts := d.AmountOut(), make([]dex.PairTrade, 2), make([]dex.Amount, 2)
		r.fails(out.RunInto(amounts[:1], trades), "AmountOut", shape)
		r.fails(out.Queue(nil), "AmountOut", argument, "nil")
		b, err := out.Upload(trades)
		r.ok(err)
		r.fails(out.Read(amounts, b), "AmountOut", argument, "not been queued")
		r.fails(out.Read(nil, b), "AmountOut", shape)
		r.fails(r.fresh().DEX().AmountOut().Queue(b), "AmountOut", argument)
		r.ok(b.Close())
		r.fails(out.Queue(b), "AmountOut", gpu.ErrSessionClosed)
		r.fails(errOf(d.RouteOut(nil).Run(nil)), "RouteOut", argument, "table")
		r.fails(errOf(d.Swap(&dex.PoolTable{}).Run(nil)), "Swap", argument, "table")
		r.fails(errOf(d.Match(make([]dex.Book, 1), nil)), "Match", shape)

		table, err := d.NewPairTable(nil)
		r.ok(err)
		routes := []dex.Route{dex.NewRoute(uint256.Int{1}, dex.Hop{})}
		if r.ok(d.RouteOut(table).RunInto(amounts[:1], routes)); amounts[0] != (dex.Amount{Err: dex.ErrUnknownIndex}) {
			r.Errorf("a route over no pairs gave %+v", amounts[0])
		}
		r.fails(d.UpdatePairs(table, []int{0}, make([]dex.Pair, 1)), "UpdatePairs", argument, "no pair 0")
		r.fails(d.UpdatePairs(table, nil, make([]dex.Pair, 1)), "UpdatePairs", shape)
		r.ok(table.Close())
		r.fails(errOf(d.RouteOut(table).Run(routes)), "RouteOut", gpu.ErrSessionClosed)

		r.ok(errOf(out.Run(nil)))
		r.ok(errOf(d.Match(nil, nil)))
		r.ok(errOf(d.Match(make([]dex.Book, 2), make([][]dex.Order, 2))))
		r.ok(errOf(d.Depth(nil)))
		r.ok(d.Settle(nil, 1, nil))

		ctx, cancel := context.WithCancel(r.Context())
		cancel()
		ended, balances := r.s.WithContext(ctx).DEX(), []uint256.Int{{1}, {}}
		r.fails(errOf(ended.AmountOut().Run(trades)), "AmountOut", context.Canceled)
		r.fails(errOf(ended.Match(make([]dex.Book, 1), make([][]dex.Order, 1))), "Match", context.Canceled)
		r.fails(errOf(ended.Depth(nil)), "Depth", context.Canceled)
		if r.fails(ended.Settle(balances, 1, []dex.Trade{{Quantity: uint256.Int{1}, Buyer: 1}}), "Settle", context.Canceled); balances[0].IsZero() {
			r.Error("a cancelled settlement changed a balance")
		}
	})
}

func (suite) DEXTakesAnyArguments(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		r.callEveryMethod(reflect.TypeFor[gpu.DEXOps](), 30, false, func(s *gpu.Session, o *oddities) any { return oneOf(o.random, s.DEX(), s.DEX(), gpu.DEXOps{}) })
		r.callEveryMethod(reflect.TypeFor[dex.Formula[dex.Route, dex.Amount]](), 30, false, func(s *gpu.Session, o *oddities) any {
			table, _ := s.DEX().NewPairTable(make([]dex.Pair, 2))
			return oneOf(o.random, s.DEX().RouteIn(table), s.DEX().RouteIn(table), s.DEX().RouteIn(nil), dex.Formula[dex.Route, dex.Amount]{})
		})
		for _, zero := range []any{&dex.PairTable{}, &dex.PoolTable{}, &dex.SeriesTable{}, &dex.Batch[dex.Route, dex.Amount]{}} {
			t := reflect.TypeOf(zero)
			r.callEveryMethod(t, 8, false, func(_ *gpu.Session, o *oddities) any { return oneOf(o.random, zero, reflect.Zero(t).Interface()) })
		}
	})
}

// A batch keeps to the stream's order around an update, and calls at once see whole updates.
func (suite) DEXTablesChangeInOrder(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		d, pairOf := r.s.DEX(), func(reserve uint64) []dex.Pair {
			return []dex.Pair{{Reserve0: uint256.Int{1}, Reserve1: uint256.Int{2 * reserve}}}
		}
		table, err := d.NewPairTable(pairOf(1))
		r.ok(err)
		f, routes := d.RouteOut(table), slices.Repeat([]dex.Route{dex.NewRoute(uint256.Int{1}, dex.Hop{ZeroForOne: true})}, 600)
		b, err := f.Upload(routes)
		r.ok(err)
		var others sync.WaitGroup
		defer others.Wait()
		for range 3 {
			others.Go(func() {
				if got, err := f.Run(routes); err != nil || got[0].Err != nil || len(slices.Compact(got)) != 1 {
					r.Errorf("a call beside updates gave differing results, or %v", err)
				}
			})
		}
		got := make([]dex.Amount, b.Len())
		for reserve := uint64(1); reserve < 6; reserve++ {
			r.ok(f.Queue(b))
			r.ok(d.UpdatePairs(table, []int{0}, pairOf(reserve+1)))
			if r.ok(f.Read(got, b)); got[599] != (dex.Amount{Value: uint256.Int{reserve}}) {
				r.Fatalf("got %+v, want %d", got[599], reserve)
			}
		}
	})
}
