package benchmark

import (
	"errors"
	"fmt"
	"slices"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu/dex"
	"github.com/puregpu/puregpu/internal/parallel"
)

func dexRows() []Row {
	return slices.Concat(
		formulaRows("dex-amount-out", dex.Ops.AmountOut, pairTrade, amountOutByHand),
		formulaRows("dex-swap-step", dex.Ops.SwapStep, swapStep, stepByHand),
		[]Row{matchRow("dex-match-1-book", 1), matchRow("dex-match-1000-books", 1000), matchRow("dex-match-100000-books", 100_000)})
}

func formulaRows[Q any, R comparable](name string, formula func(dex.Ops) dex.Formula[Q, R], draw func(*bench) Q, byHand func(*R, *Q)) []Row {
	onAllCores := func(results []R, requests []Q) {
		parallel.For(len(requests), 256, func(start, end int) {
			for i := start; i < end; i++ {
				byHand(&results[i], &requests[i])
			}
		})
	}
	// prepare returns how to run, and how to get the results.
	with := func(onGPU int, prepare func(f dex.Formula[Q, R], results []R, requests []Q) (run, finish func())) func(*bench) Work {
		return func(b *bench) Work {
			requests := make([]Q, sized(b, onGPU, 1<<18, 1<<13))
			for i := range requests {
				requests[i] = draw(b)
			}
			results := make([]R, len(requests))
			run, finish := prepare(formula(b.s.DEX()), results, requests)
			return Work{Shape: []int{len(requests)}, Amount: float64(len(requests)), run: run, check: func() {
				want := make([]R, len(requests))
				finish()
				if onAllCores(want, requests); !slices.Equal(results, want) {
					ok(errors.New("the results differ from uint256's"))
				}
			}}
		}
	}
	twin := with(1<<20, func(_ dex.Formula[Q, R], results []R, requests []Q) (run, finish func()) {
		return func() { onAllCores(results, requests) }, func() {}
	})
	onDevice := with(1<<22, func(f dex.Formula[Q, R], results []R, requests []Q) (run, finish func()) {
		batch := must(f.Upload(requests))
		return func() { ok(f.Launch(batch)) }, func() { ok(f.Read(results, batch)) }
	})
	fromSlices := with(1<<22, func(f dex.Formula[Q, R], results []R, requests []Q) (run, finish func()) {
		return func() { ok(f.RunInto(results, requests)) }, func() {}
	})
	return []Row{
		{Name: name + "-on-device", Unit: MillionsPerS, GPUOnly: true, prepare: onDevice, prepareTwin: twin},
		{Name: name + "-host-slices", Unit: MillionsPerS, prepare: fromSlices, prepareTwin: twin},
	}
}

// amount has between least and most bits, up to 128.
func (b *bench) amount(least, most int) uint256.Int {
	n := uint256.Int{b.random.Uint64(), b.random.Uint64() | 1<<63}
	return *n.Rsh(&n, uint(128-least-b.random.IntN(most-least+1)))
}

func pairTrade(b *bench) dex.PairTrade {
	return dex.PairTrade{Amount: b.amount(50, 80), ReserveIn: b.amount(70, 100), ReserveOut: b.amount(70, 100), Fee: 3000}
}

// amountOutByHand makes the contract's checks, as does stepByHand for the sizes that it is given.
func amountOutByHand(dst *dex.Amount, t *dex.PairTrade) {
	var kept, dividend, divisor uint256.Int
	_, first := kept.MulOverflow(&t.Amount, uint256.NewInt(uint64(1000-t.Fee/1000)))
	_, second := dividend.MulOverflow(&kept, &t.ReserveOut)
	_, third := divisor.MulOverflow(&t.ReserveIn, uint256.NewInt(1000))
	if _, fourth := divisor.AddOverflow(&divisor, &kept); first || second || third || fourth {
		*dst = dex.Amount{Err: dex.ErrOverflow}
		return
	}
	dst.Value.Div(&dividend, &divisor)
	dst.Err = nil
}

// swapStep sells either token, and reaches its target about half of the time.
func swapStep(b *bench) dex.Step {
	s := dex.Step{SqrtPrice: b.amount(90, 102), Liquidity: b.amount(70, 90), Amount: b.amount(55, 85), Fee: 3000}
	if s.SqrtPriceTarget.Add(&s.SqrtPrice, new(b.amount(82, 88))); b.random.IntN(2) == 0 {
		s.SqrtPrice, s.SqrtPriceTarget = s.SqrtPriceTarget, s.SqrtPrice
	}
	return s
}

func mulDivByHand(z, x, y, d *uint256.Int, roundUp bool) *uint256.Int {
	var remainder uint256.Int
	if roundUp {
		remainder.MulMod(x, y, d)
	}
	if z.MulDivOverflow(x, y, d); !remainder.IsZero() {
		z.AddUint64(z, 1)
	}
	return z
}

func deltaByHand(z, low, high, liquidity *uint256.Int, ofToken0, roundUp bool) {
	if high.Lt(low) {
		low, high = high, low
	}
	var scaled, remainder uint256.Int
	if z.Sub(high, low); !ofToken0 {
		mulDivByHand(z, z, liquidity, &uint256.Int{1: 1 << 32}, roundUp)
		return
	}
	mulDivByHand(&scaled, scaled.Lsh(liquidity, 96), z, high, roundUp)
	if z.DivMod(&scaled, low, &remainder); roundUp && !remainder.IsZero() {
		z.AddUint64(z, 1)
	}
}

func stepByHand(dst *dex.StepResult, s *dex.Step) {
	var usable, scaled, change uint256.Int
	down, kept := !s.SqrtPrice.Lt(&s.SqrtPriceTarget), uint256.NewInt(uint64(1e6-s.Fee))
	mulDivByHand(&usable, &s.Amount, kept, uint256.NewInt(1e6), false)
	deltaByHand(&dst.AmountIn, &s.SqrtPrice, &s.SqrtPriceTarget, &s.Liquidity, down, true)
	if usable.Lt(&dst.AmountIn) {
		if down {
			scaled.Lsh(&s.Liquidity, 96)
			change.MulOverflow(&usable, &s.SqrtPrice)
			mulDivByHand(&dst.SqrtPrice, &scaled, &s.SqrtPrice, change.Add(&change, &scaled), true)
		} else {
			dst.SqrtPrice.Add(&s.SqrtPrice, change.Div(change.Lsh(&usable, 96), &s.Liquidity))
		}
		deltaByHand(&dst.AmountIn, &s.SqrtPrice, &dst.SqrtPrice, &s.Liquidity, down, true)
		dst.FeeAmount.Sub(&s.Amount, &dst.AmountIn)
	} else {
		dst.SqrtPrice = s.SqrtPriceTarget
		mulDivByHand(&dst.FeeAmount, &dst.AmountIn, uint256.NewInt(uint64(s.Fee)), kept, true)
	}
	deltaByHand(&dst.AmountOut, &s.SqrtPrice, &dst.SqrtPrice, &s.Liquidity, !down, false)
}

// matchRow counts orders, of which each book gets as many: up to 100,000, and about a million in all.
func matchRow(name string, count int) Row {
	return Row{Name: name, Unit: MillionsPerS, prepare: func(b *bench) Work {
		books := make([]dex.Book, sized(b, count, count, min(count, 4000)))
		each := min(sized(b, 1_000_000, 1_000_000, 40_000)/len(books), 100_000)
		orders := make([][]dex.Order, len(books))
		for i := range orders {
			orders[i] = make([]dex.Order, each)
			for n := range orders[i] {
				orders[i][n] = dex.Order{
					Price: uint256.Int{1e9 + b.random.Uint64N(200)}, Quantity: b.amount(58, 62), ID: uint64(n),
					Side: dex.Buy + dex.Side(b.random.IntN(2)), Kind: dex.Kind(max(b.random.IntN(16)-12, 0)),
				}
			}
		}
		var results []dex.Matched
		return Work{
			Shape: []int{len(books), each}, Amount: float64(len(books) * each),
			run: func() { results = must(b.s.DEX().Match(books, orders)) }, check: func() { checkMatched(results) },
		}
	}}
}

// checkMatched takes books that began empty, so that each trade fills two of their arrivals.
func checkMatched(results []dex.Matched) {
	trades := 0
	for i, m := range results {
		var balance uint256.Int
		for _, report := range m.Reports {
			ok(report.Err)
			balance.Add(&balance, &report.Filled)
		}
		for _, trade := range m.Trades {
			balance.Sub(balance.Sub(&balance, &trade.Quantity), &trade.Quantity)
		}
		ok(m.Err)
		if trades += len(m.Trades); !balance.IsZero() || len(m.Book.Bids) > 0 && len(m.Book.Asks) > 0 && !m.Book.Bids[0].Price.Lt(&m.Book.Asks[0].Price) {
			ok(fmt.Errorf("book %d is crossed, or its fills differ from its trades", i))
		}
	}
	if trades == 0 {
		ok(errors.New("nothing traded"))
	}
}
