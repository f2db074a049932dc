package dex

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/exchange"
	"github.com/puregpu/puregpu/internal/kernels/exchange/gen"
	"github.com/puregpu/puregpu/internal/parallel"
)

// SettlementError names the first balance, by account and then asset, that stops a settlement.
type SettlementError struct {
	Account, Asset uint32
	// Err is ErrOverdrawn or ErrOverflow.
	Err error
}

func (e *SettlementError) Error() string {
	if e == nil {
		return "<nil>"
	}
	return fmt.Sprintf("account %d, asset %d: %v", e.Account, e.Asset, e.Err)
}

func (e *SettlementError) Unwrap() error { return cmp.Or(e, &SettlementError{}).Err }

// maxBalances keeps twice an index within 32 bits.
const maxBalances = 1 << 30

// Settle applies trades to balances, in which that of an account and an asset is at account·assets + asset.
// It moves each trade's Quantity and Cost, and reads no Price. The trades are netted: only the balances after
// all of them count, and so their order does not. If one would go below zero or overflow, the error wraps a
// [*SettlementError]. After any error the balances are as they were. Checking the trades' indices is a host step.
func (o Ops) Settle(balances []uint256.Int, assets int, trades []Trade) error {
	q, s := o.queue.For("Settle"), &settlement{balances: balances, assets: assets, trades: trades}
	if err := s.check(); err != nil || len(trades) == 0 {
		return q.Fail(cmp.Or(q.Err(), err))
	}
	if err := batch.Route(q, batch.Workload{Op: q.Op(), Items: len(trades), Bytes: len(balances)}, s.onHost, s.onDevice); err != nil {
		return err
	}
	return q.Fail(s.refusal)
}

type settlement struct {
	balances []uint256.Int
	assets   int
	trades   []Trade
	refusal  error
}

func (s *settlement) check() error {
	if s.assets < 1 || len(s.balances)%s.assets != 0 || len(s.balances) > maxBalances {
		return errs.BadShape("%d balances are not whole rows of %d assets, at most %d in all", len(s.balances), s.assets, maxBalances)
	}
	accounts := len(s.balances) / s.assets
	for i := range s.trades {
		if t := &s.trades[i]; int(max(t.Buyer, t.Seller)) >= accounts {
			return errs.BadArgument("trade %d names account %d of %d", i, max(t.Buyer, t.Seller), accounts)
		} else if int(max(t.Base, t.Quote)) >= s.assets {
			return errs.BadArgument("trade %d names asset %d of %d", i, max(t.Base, t.Quote), s.assets)
		}
	}
	return nil
}

func (s *settlement) refuse(index int, overflows bool) {
	refusal := &SettlementError{uint32(index / s.assets), uint32(index % s.assets), ErrOverdrawn}
	if overflows {
		refusal.Err = ErrOverflow
	}
	s.refusal = refusal
}

// shardTrades is about the trades that are worth another core's reading them all.
const shardTrades = 1 << 13

// onHost takes time for the trades and none for the other balances: it changes them in place,
// modulo 2²⁵⁶, and takes the changes back if one ends up wrapped. Each core has a range of accounts.
func (s *settlement) onHost(ctx context.Context) error {
	accounts, shards := len(s.balances)/s.assets, min(parallel.Workers(), 1+len(s.trades)/shardTrades)
	wraps := make([]map[int]int, shards)
	post := func(undo bool) {
		parallel.For(shards, 1, func(start, end int) {
			for shard := start; shard < end; shard++ {
				wraps[shard] = s.post(uint32(accounts*shard/shards), uint32(accounts*(shard+1)/shards), undo)
			}
		})
	}
	post(false)
	for _, wrapped := range wraps {
		if len(wrapped) > 0 {
			first := slices.Min(slices.Collect(maps.Keys(wrapped)))
			s.refuse(first, wrapped[first] > 0)
			break
		}
	}
	err := ctx.Err()
	if err != nil || s.refusal != nil {
		post(true)
	}
	return err
}

// post applies the trades, or their opposites, to a range of accounts. It returns
// how often each balance has wrapped upwards, less downwards, where that is not 0.
func (s *settlement) post(first, end uint32, undo bool) map[int]int {
	wraps := map[int]int{}
	move := func(account, asset uint32, amount *uint256.Int, credit bool) {
		var wrapped bool
		index, direction := int(account)*s.assets+int(asset), 1
		if balance := &s.balances[index]; credit != undo {
			_, wrapped = balance.AddOverflow(balance, amount)
		} else {
			_, wrapped = balance.SubOverflow(balance, amount)
			direction = -1
		}
		if wrapped {
			if wraps[index] += direction; wraps[index] == 0 {
				delete(wraps, index)
			}
		}
	}
	for i := range s.trades {
		t := &s.trades[i]
		if first <= t.Buyer && t.Buyer < end {
			move(t.Buyer, t.Base, &t.Quantity, true)
			move(t.Buyer, t.Quote, &t.Cost, false)
		}
		if first <= t.Seller && t.Seller < end {
			move(t.Seller, t.Base, &t.Quantity, false)
			move(t.Seller, t.Quote, &t.Cost, true)
		}
	}
	return wraps
}

func (s *settlement) onDevice(q device.Queue) error {
	w := batch.Begin(q)
	defer w.End()
	changes, worst := device.Slice[uint32](zeros[exchange.Sum](w, len(s.balances))), zeros[uint32](w, 1)
	for deals := range slices.Chunk(view[exchange.Deal](s.trades), batch.JobSize/sizeOf[Trade]()) {
		w.Do(func(q device.Queue) error {
			return batch.Job{
				Size:   len(deals) * sizeOf[Trade](),
				Upload: func(in device.Span) error { return q.Write(in, device.Bytes(deals)) },
				Launch: func(out, in device.Span) error {
					return gen.Settle(q, cover(len(deals)), device.Slice[uint32](out), device.Slice[exchange.Deal](in), none[word](), none[uint32](), s.assets)
				},
			}.Run(q, changes.Span())
		})
	}
	balances, verdict := uploaded(w, view[word](s.balances)), []uint32{0}
	w.Do(func(q device.Queue) error {
		return gen.Settle(q, cover(len(s.balances)), changes, none[exchange.Deal](), balances, worst, s.assets)
	})
	if read(w, verdict, worst); w.Err != nil {
		return w.Err
	}
	if verdict[0] != 0 {
		s.refuse(int(^verdict[0]>>1), ^verdict[0]&1 != 0)
		return nil
	}
	after := make([]word, len(s.balances)) // so that a read that fails halfway changes nothing
	if read(w, after, balances); w.Err == nil {
		parallel.Copy(device.Bytes(s.balances), device.Bytes(after))
	}
	return w.Err
}
