package conformance

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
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
		r.fails(out.Launch(nil), "AmountOut", argument, "nil")
		b, err := out.Upload(trades)
		r.ok(err)
		r.fails(out.Read(amounts, b), "AmountOut", argument, "not been queued")
		_, err = r.s.RecordGraph(func(s *gpu.Session) error { return s.DEX().AmountOut().Launch(b) })
		r.ok(err)
		r.fails(out.Read(amounts, b), "AmountOut", argument, "not been replayed")
		r.fails(out.Read(nil, b), "AmountOut", shape)
		r.fails(r.fresh().DEX().AmountOut().Launch(b), "AmountOut", argument)
		r.ok(b.Close())
		r.fails(out.Launch(b), "AmountOut", gpu.ErrSessionClosed)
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
			r.ok(f.Launch(b))
			r.ok(d.UpdatePairs(table, []int{0}, pairOf(reserve+1)))
			if r.ok(f.Read(got, b)); got[599] != (dex.Amount{Value: uint256.Int{reserve}}) {
				r.Fatalf("got %+v, want %d", got[599], reserve)
			}
		}
	})
}

// A replay takes no lock of the table's, and still sees all of an update or none of it.
func (suite) DEXReplaysSeeWholeUpdates(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		const changed, apart, updates = 8, 2500, 40
		d, pairOf := r.s.DEX(), func(reserve uint64) []dex.Pair {
			return []dex.Pair{{Reserve0: uint256.Int{1}, Reserve1: uint256.Int{2 * reserve}}}
		}
		table, err := d.NewPairTable(slices.Repeat(pairOf(1), changed*apart+1))
		r.ok(err)
		var indices []int
		var routes []dex.Route
		for i := apart; i < table.Len(); i += apart {
			indices = append(indices, i)
		}
		untouched := []int{0, apart + 1, apart + apart/2}
		for _, i := range slices.Concat(indices, untouched) {
			routes = append(routes, dex.NewRoute(uint256.Int{1}, dex.Hop{Pair: uint32(i), ZeroForOne: true}))
		}
		f := d.RouteOut(table)
		b, err := f.Upload(routes)
		r.ok(err)
		graph, err := r.s.RecordGraph(func(s *gpu.Session) error { return s.DEX().RouteOut(table).Launch(b) })
		r.ok(err)

		var updater sync.WaitGroup
		var finished atomic.Bool
		defer updater.Wait()
		updater.Go(func() {
			defer finished.Store(true)
			for reserve := uint64(2); reserve <= updates; reserve++ {
				if err := d.UpdatePairs(table, indices, slices.Repeat(pairOf(reserve), changed)); err != nil {
					r.Errorf("an update beside replays: %v", err)
				}
			}
		})
		got := make([]dex.Amount, len(routes))
		for last := false; !last; {
			last = finished.Load()
			r.ok(r.s.Replay(graph))
			r.ok(f.Read(got, b))
			want := slices.Repeat([]dex.Amount{{Value: uint256.Int{1}}}, len(routes))
			for i := range changed {
				if want[i] = got[0]; last {
					want[i] = dex.Amount{Value: uint256.Int{updates}}
				}
			}
			if !slices.Equal(got, want) {
				r.Fatalf("a replay beside updates gave %v, want %v", got, want)
			}
		}
	})
}
