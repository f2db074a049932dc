package conformance

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/dex"
	"github.com/puregpu/puregpu/internal/conformance/plain"
)

// wideNumber has any length up to bits. Its limbs are often all zeros or all ones, where carries and divisions go wrong.
func (r *rig) wideNumber(bits int) (n uint256.Int) {
	uniform := r.random.IntN(2) == 0
	for i := range 8 {
		limb := r.random.Uint32()
		if !uniform {
			limb = oneOf(r.random, limb, 0, 0, 1, 1<<31, math.MaxUint32, math.MaxUint32, math.MaxUint32-1)
		}
		n[i/2] |= uint64(limb) << (i % 2 * 32)
	}
	return *n.Rsh(&n, uint(256-oneOf(r.random, bits, r.random.IntN(bits+1), r.random.IntN(bits+1), r.random.IntN(bits+1))))
}

// mostlyWithin is a number that now and then has more bits than it should.
func (r *rig) mostlyWithin(bits int) uint256.Int {
	if r.random.IntN(24) == 0 {
		return r.wideNumber(oneOf(r.random, bits+1, 256))
	}
	return r.wideNumber(bits)
}

// nearPrice is often close to n, as the prices of a real range are.
func (r *rig) nearPrice(n uint256.Int) uint256.Int {
	if r.random.IntN(4) == 0 {
		return r.mostlyWithin(160)
	}
	return *n.Xor(&n, new(r.wideNumber(n.BitLen())))
}

func (r *rig) poolFee() uint32 {
	return oneOf(r.random, 3000, 3000, 500, 2500, 100, 0, 1, plain.Million-1, r.random.Uint32N(plain.Million), r.random.Uint32N(plain.Million), oneOf[uint32](r.random, plain.Million, math.MaxUint32, 10000))
}

func (r *rig) anyTick() int32 {
	if r.random.IntN(16) == 0 {
		return oneOf[int32](r.random, dex.MinTick, dex.MaxTick, dex.MinTick-1, dex.MaxTick+1, math.MinInt32, math.MaxInt32, 0)
	}
	return (r.random.Int32N(2*dex.MaxTick) + dex.MinTick) >> r.random.IntN(8)
}

func (r *rig) coinToss() bool { return r.random.IntN(2) == 0 }

func drawEach[T any](n int, draw func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = draw()
	}
	return values
}

// agreeOnDEX runs a formula on slices and on the device, and compares both with a reference
// that may revert. failed makes the result of a revert. Each of the reasons must come up, as must many successes.
func agreeOnDEX[Q any, R comparable](r *rig, f dex.Formula[Q, R], requests []Q, reference func(Q) R, failed func(error) R, reasons ...error) []R {
	r.Helper()
	before := r.s.Stats()
	got, err := f.Run(requests)
	r.ok(err)
	r.expectLaunchesOnly(before)
	b, err := f.Upload(requests)
	r.ok(err)
	resident := make([]R, b.Len())
	r.ok(f.Launch(b))
	r.ok(f.Read(resident, b))
	seen := map[error]int{}
	for i, request := range requests {
		var want R
		why := plain.Reverts(func() { want = reference(request) })
		if seen[why]++; why != nil {
			want = failed(why)
		}
		if got[i] != want || resident[i] != want {
			r.Fatalf("request %d, %+v:\n got %+v\n and %+v in a batch,\nwant %+v", i, request, got[i], resident[i], want)
		}
	}
	if seen[nil] < len(requests)/8 || slices.ContainsFunc(reasons, func(why error) bool { return seen[why] == 0 }) {
		r.Errorf("the cases are one-sided: %d successes of %d, and the outcomes %v", seen[nil], len(requests), slices.Collect(maps.Keys(seen)))
	}
	return got
}

func (r *rig) expectLaunchesOnly(before gpu.Stats) {
	r.Helper()
	if after := r.s.Stats(); r.s.Backend() != gpu.CPU && (after.Launches == before.Launches || after.HostCalls != before.HostCalls) {
		r.Error("the call did not run on the device")
	}
}

func agreeOnAmounts[Q any](r *rig, f dex.Formula[Q, dex.Amount], requests []Q, reference func(Q) plain.Num, reasons ...error) []dex.Amount {
	r.Helper()
	return agreeOnDEX(r, f, requests, func(q Q) dex.Amount { return dex.Amount{Value: plain.U256(reference(q))} },
		func(why error) dex.Amount { return dex.Amount{Err: why} }, reasons...)
}

const dexCases = 8000

func (suite) DEXPairs(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		d := r.s.DEX()
		trades := drawEach(r.rounds(dexCases), func() dex.PairTrade {
			bits := oneOf(r.random, 112, 128, 256)
			return dex.PairTrade{Amount: r.wideNumber(bits), ReserveIn: r.wideNumber(bits), ReserveOut: r.wideNumber(bits), Fee: r.poolFee()}
		})
		// The largest inputs that the contract takes, the least that it refuses, and a cost of 2²⁵⁶.
		most, one := plain.U256(plain.Over(plain.Minus(plain.TwoTo(256), plain.Whole(1001)), plain.Whole(997), false)), *uint256.NewInt(1)
		trades = append(trades,
			dex.PairTrade{Amount: most, ReserveIn: one, ReserveOut: one, Fee: 3000},
			dex.PairTrade{Amount: plain.U256(plain.Plus(most.ToBig(), plain.Whole(1))), ReserveIn: one, ReserveOut: one, Fee: 3000},
			dex.PairTrade{Amount: one, ReserveIn: *new(uint256.Int).SetAllOne(), ReserveOut: *uint256.NewInt(2)})
		common := []error{dex.ErrZeroAmount, dex.ErrEmptyPool, dex.ErrOverflow}
		outs := agreeOnAmounts(r, d.AmountOut(), trades, plain.PairOut, append(common, dex.ErrInvalidFee)...)
		ins := agreeOnAmounts(r, d.AmountIn(), trades, plain.PairIn, append(common, dex.ErrInsufficientLiquidity)...)
		agreeOnAmounts(r, d.Quote(), trades, plain.PairQuote, common...)
		for i, trade := range trades {
			in, out := trade.ReserveIn.ToBig(), trade.ReserveOut.ToBig()
			falls := func(paid, got uint256.Int) bool {
				return plain.Below(plain.Times(plain.Plus(in, paid.ToBig()), plain.Minus(out, got.ToBig())), plain.Times(in, out))
			}
			if outs[i].Err == nil && falls(trade.Amount, outs[i].Value) || ins[i].Err == nil && falls(ins[i].Value, trade.Amount) {
				r.Fatalf("the product of the reserves falls in %+v", trade)
			}
		}
	})
}

func (suite) DEXRoutes(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		d := r.s.DEX()
		pair := func() dex.Pair {
			if r.random.IntN(16) == 0 {
				return dex.Pair{Reserve0: r.wideNumber(256), Reserve1: r.wideNumber(8), Fee: r.poolFee()}
			}
			return dex.Pair{Reserve0: uint256.Int{r.random.Uint64(), r.random.Uint64N(1 << 30)}, Reserve1: uint256.Int{0, r.random.Uint64N(1 << 30)}, Fee: r.random.Uint32N(10000)}
		}
		pairs := drawEach(3100, pair)
		table, err := d.NewPairTable(pairs)
		r.ok(err)
		routes := drawEach(r.rounds(dexCases/4), func() dex.Route {
			return dex.NewRoute(r.wideNumber(100), drawEach(r.random.IntN(dex.MaxHops+2), func() dex.Hop {
				return dex.Hop{Pair: r.random.Uint32N(3150), ZeroForOne: r.coinToss()}
			})...)
		})
		routes = append(routes, dex.Route{Length: -1}, dex.NewRoute(r.wideNumber(64), dex.Hop{Pair: 3100}), dex.NewRoute(r.wideNumber(64), dex.Hop{Pair: math.MaxUint32}))
		follow := func(step func(dex.PairTrade) plain.Num, backwards bool) func(dex.Route) plain.Num {
			return func(route dex.Route) plain.Num {
				plain.Require(route.Length > 0 && route.Length <= dex.MaxHops, dex.ErrInvalidRoute)
				hops, amount := route.Hops[:route.Length], route.Amount
				if backwards {
					slices.Reverse(hops)
				}
				for _, hop := range hops {
					plain.Require(int(hop.Pair) < len(pairs), dex.ErrUnknownIndex)
					p := pairs[hop.Pair]
					if !hop.ZeroForOne {
						p.Reserve0, p.Reserve1 = p.Reserve1, p.Reserve0
					}
					amount = plain.U256(step(dex.PairTrade{Amount: amount, ReserveIn: p.Reserve0, ReserveOut: p.Reserve1, Fee: p.Fee}))
				}
				return amount.ToBig()
			}
		}
		for _, indices := range [][]int{nil, slices.Concat([]int{3099, 3072, 5, 5}, r.random.Perm(1025))} {
			changed := drawEach(len(indices), pair)
			r.ok(d.UpdatePairs(table, indices, changed))
			for n, i := range indices {
				pairs[i] = changed[n]
			}
			agreeOnAmounts(r, d.RouteOut(table), routes, follow(plain.PairOut, false), dex.ErrInvalidRoute, dex.ErrUnknownIndex, dex.ErrZeroAmount)
			agreeOnAmounts(r, d.RouteIn(table), routes, follow(plain.PairIn, true), dex.ErrInsufficientLiquidity)
		}
	})
}

func (suite) DEXTicks(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		d := r.s.DEX()
		agreeOnAmounts(r, d.SqrtPriceAtTick(), drawEach(dexCases, r.anyTick), plain.PriceOfTick, dex.ErrTickOutOfRange)
		edges := []uint256.Int{dex.MinSqrtPrice(), dex.MaxSqrtPrice(), plain.U256(plain.Minus(plain.PriceOfTick(dex.MinTick), plain.Whole(1))), plain.U256(plain.Minus(plain.PriceOfTick(dex.MaxTick), plain.Whole(1)))}
		agreeOnDEX(r, d.TickAtSqrtPrice(), append(edges, drawEach(dexCases/8, func() uint256.Int { return r.mostlyWithin(160) })...),
			func(price uint256.Int) dex.TickResult { return dex.TickResult{Tick: plain.TickOfPrice(price.ToBig())} },
			func(why error) dex.TickResult { return dex.TickResult{Err: why} }, dex.ErrPriceOutOfRange)
	})
}

func (suite) DEXEveryTick(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		d, next := r.s.DEX(), int32(dex.MinTick-1)
		ticks := drawEach(2*dex.MaxTick+1, func() int32 { next++; return next })
		results, err := d.SqrtPriceAtTick().Run(ticks)
		r.ok(err)
		// Each tick's own price, but for the last's, and the one just below the next tick's.
		prices, want := make([]uint256.Int, 0, 2*len(ticks)), make([]int32, 0, 2*len(ticks))
		for i, tick := range ticks[:len(ticks)-1] {
			if i%61 == 0 && results[i].Value != plain.U256(plain.PriceOfTick(tick)) {
				r.Fatalf("the price at tick %d is %v", tick, results[i])
			}
			if prices, want = append(prices, results[i].Value), append(want, tick); !r.emulated() || i%16 == 0 {
				prices, want = append(prices, *new(uint256.Int).SubUint64(&results[i+1].Value, 1)), append(want, tick)
			}
		}
		back, err := d.TickAtSqrtPrice().Run(prices)
		r.ok(err)
		for i, got := range back {
			if got != (dex.TickResult{Tick: want[i]}) {
				r.Fatalf("the price %s has the tick %+v, want %d", prices[i].Dec(), got, want[i])
			}
		}
	})
}

func (suite) DEXPrices(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		d := r.s.DEX()
		moves := drawEach(dexCases, func() dex.PriceMove {
			return dex.PriceMove{SqrtPrice: r.mostlyWithin(160), Liquidity: r.mostlyWithin(128), Amount: r.wideNumber(oneOf(r.random, 128, 256)), ZeroForOne: r.coinToss(), ExactOutput: r.coinToss()}
		})
		agreeOnAmounts(r, d.NextSqrtPrice(), moves, func(m dex.PriceMove) plain.Num {
			plain.RequirePrices(m.SqrtPrice)
			return plain.NextPrice(m.SqrtPrice.ToBig(), plain.Fitting(128, m.Liquidity.ToBig()), m.Amount.ToBig(), m.ZeroForOne, m.ExactOutput)
		}, dex.ErrPriceOutOfRange, dex.ErrEmptyPool, dex.ErrOverflow, dex.ErrInsufficientLiquidity)

		ranges := drawEach(dexCases, func() dex.PriceRange {
			price := r.mostlyWithin(160)
			return dex.PriceRange{SqrtPriceA: price, SqrtPriceB: r.nearPrice(price), Liquidity: r.mostlyWithin(128), RoundUp: r.coinToss()}
		})
		for token, f := range []dex.Formula[dex.PriceRange, dex.Amount]{d.Amount0Delta(), d.Amount1Delta()} {
			agreeOnAmounts(r, f, ranges, func(p dex.PriceRange) plain.Num {
				plain.RequirePrices(p.SqrtPriceA, p.SqrtPriceB)
				return plain.Delta(token == 0, p.SqrtPriceA.ToBig(), p.SqrtPriceB.ToBig(), plain.Fitting(128, p.Liquidity.ToBig()), p.RoundUp)
			}, dex.ErrPriceOutOfRange, dex.ErrOverflow)
		}
	})
}

func (suite) DEXSwapStep(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		steps := drawEach(2*dexCases, func() dex.Step {
			price := r.mostlyWithin(160)
			return dex.Step{
				SqrtPrice: price, SqrtPriceTarget: r.nearPrice(price), Liquidity: r.mostlyWithin(128),
				Amount: oneOf(r.random, r.wideNumber(64), r.wideNumber(128), r.wideNumber(128), r.wideNumber(256)), Fee: r.poolFee(), ExactOutput: r.coinToss(),
			}
		})
		for i := range 20 {
			steps[i].Amount = plain.U256(plain.Plus(plain.TwoTo(255), plain.Whole(int64(i%3-1))))
		}
		agreeOnDEX(r, r.s.DEX().SwapStep(), steps, func(s dex.Step) dex.StepResult {
			plain.RequirePrices(s.SqrtPrice, s.SqrtPriceTarget)
			liquidity := plain.Fitting(128, s.Liquidity.ToBig())
			plain.Require(!s.SqrtPrice.IsZero() && !s.SqrtPriceTarget.IsZero(), dex.ErrPriceOutOfRange)
			plain.Require(s.Fee < plain.Million, dex.ErrInvalidFee)
			next, in, out, fee := plain.SwapStep(s.SqrtPrice.ToBig(), s.SqrtPriceTarget.ToBig(), liquidity, plain.SignedAmount(s.Amount, s.ExactOutput), s.Fee)
			if !s.ExactOutput && plain.Below(s.Amount.ToBig(), plain.Plus(in, fee)) {
				r.Fatalf("%+v takes more than it is given", s)
			}
			return dex.StepResult{SqrtPrice: plain.U256(next), AmountIn: plain.U256(in), AmountOut: plain.U256(out), FeeAmount: plain.U256(fee)}
		}, func(why error) dex.StepResult { return dex.StepResult{Err: why} }, dex.ErrPriceOutOfRange, dex.ErrOverflow, dex.ErrInvalidFee)
	})
}

// randomPool has positions about its price, of which some end on the edges of the bitmap's words.
func (r *rig) randomPool(spacing int32, positions int) dex.Pool {
	p := dex.Pool{Tick: r.random.Int32N(2*dex.MaxTick-1) + dex.MinTick, TickSpacing: spacing, Fee: r.poolFee() % plain.Million}
	p.SqrtPrice = plain.U256(plain.Plus(plain.PriceOfTick(p.Tick), plain.Whole(oneOf[int64](r.random, 0, 1, 1000))))
	if p.SqrtPrice == plain.U256(plain.PriceOfTick(p.Tick)) && p.Tick > dex.MinTick && r.coinToss() {
		p.Tick--
	}
	bound := func() int32 {
		usable := p.Tick/spacing + (r.random.Int32N(1200)-600)>>r.random.IntN(6)
		usable = oneOf(r.random, usable, usable, usable, usable&^255, usable|255)
		return min(max(usable, dex.MinTick/spacing), dex.MaxTick/spacing) * spacing
	}
	nets, bits := map[int32]uint256.Int{}, oneOf(r.random, 20, 70, 118)
	for range positions {
		a, b, liquidity := bound(), bound(), r.wideNumber(bits)
		lower, upper := min(a, b), max(a, b)
		nets[lower] = *new(uint256.Int).Add(new(nets[lower]), &liquidity)
		nets[upper] = *new(uint256.Int).Sub(new(nets[upper]), &liquidity)
		if lower <= p.Tick && p.Tick < upper {
			p.Liquidity.Add(&p.Liquidity, &liquidity)
		}
	}
	for _, index := range slices.Sorted(maps.Keys(nets)) {
		p.Ticks = append(p.Ticks, dex.Tick{Index: index, LiquidityNet: nets[index]})
	}
	return p
}

func (suite) DEXSwaps(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		pools := drawEach(40, func() dex.Pool {
			return r.randomPool(oneOf[int32](r.random, 60, 60, 200, 2000, 16383), r.random.IntN(40))
		})
		pools[0].Liquidity.Clear() // so that a crossing takes it below zero
		sound, broken := len(pools), map[uint32]error{}
		for _, c := range []struct {
			why   error
			spoil func(p *dex.Pool)
		}{
			{dex.ErrPriceOutOfRange, func(p *dex.Pool) { *p = dex.Pool{} }},
			{dex.ErrTickOutOfRange, func(p *dex.Pool) { p.Ticks[0].Index = dex.MinTick - 8 }},
			{dex.ErrInvalidFee, func(p *dex.Pool) { p.Fee = plain.Million }},
			{dex.ErrOverflow, func(p *dex.Pool) { p.Liquidity[2] = 1 }},
			{dex.ErrOverflow, func(p *dex.Pool) { p.Ticks[0].LiquidityNet[3] = 1 }},
			{dex.ErrOverflow, func(p *dex.Pool) { p.Ticks[0].LiquidityNet = uint256.Int{1: 1 << 63} }},
			{dex.ErrInvalidPool, func(p *dex.Pool) { p.TickSpacing = 0 }},
			{dex.ErrInvalidPool, func(p *dex.Pool) { p.Tick += 2 }},
			{dex.ErrInvalidPool, func(p *dex.Pool) { p.Ticks[0].Index++ }},
			{dex.ErrInvalidPool, func(p *dex.Pool) { slices.Reverse(p.Ticks) }},
		} {
			broken[uint32(len(pools))], pools = c.why, append(pools, r.randomPool(10, 5))
			c.spoil(&pools[len(pools)-1])
		}
		swaps := drawEach(1000, func() dex.Swap {
			s := dex.Swap{Amount: r.wideNumber(oneOf(r.random, 24, 64, 128, 128, 256)), Pool: r.random.Uint32N(uint32(sound)), ZeroForOne: r.coinToss(), ExactOutput: r.coinToss()}
			if p := pools[s.Pool]; r.random.IntN(4) > 0 {
				offset := (r.random.Int32N(700) - 20) * p.TickSpacing
				if s.ZeroForOne {
					offset = -offset
				}
				tick := min(max(p.Tick/p.TickSpacing*p.TickSpacing+offset, dex.MinTick), dex.MaxTick)
				s.SqrtPriceLimit = plain.U256(plain.Plus(plain.PriceOfTick(tick), plain.Whole(r.random.Int64N(3)-1)))
			}
			return s
		})
		// At a spacing of 1, a swap to the end of the range outlasts several launches.
		pools = append(pools, r.randomPool(1, 30))
		for i := sound; i <= len(pools); i++ {
			swaps = append(swaps, dex.Swap{Amount: plain.U256(plain.TwoTo(250)), Pool: uint32(i)}, dex.Swap{Amount: plain.U256(plain.TwoTo(255)), Pool: uint32(i), ZeroForOne: true, ExactOutput: true})
		}
		table, err := r.s.DEX().NewPoolTable(pools)
		r.ok(err)
		agreeOnDEX(r, r.s.DEX().Swap(table), swaps, func(s dex.Swap) dex.SwapResult {
			plain.Require(int(s.Pool) < len(pools), dex.ErrUnknownIndex)
			plain.Require(broken[s.Pool] == nil, broken[s.Pool])
			return plain.WholeSwap(pools[s.Pool], s)
		}, func(why error) dex.SwapResult { return dex.SwapResult{Err: why} }, dex.ErrZeroAmount, dex.ErrOverflow, dex.ErrInvalidLimit)
	})
}

func requireRange(lower, upper int32) (low, high plain.Num) {
	low, high = plain.PriceOfTick(lower), plain.PriceOfTick(upper)
	plain.Require(lower < upper, dex.ErrEmptyRange)
	return low, high
}

func (r *rig) tickRange() (lower, upper int32) {
	if lower, upper = r.anyTick(), r.anyTick(); r.random.IntN(16) == 0 {
		return lower, oneOf(r.random, lower, upper)
	}
	return min(lower, upper), max(lower, upper)
}

func (suite) DEXPositions(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		d := r.s.DEX()
		deposits := drawEach(dexCases, func() dex.Deposit {
			price, bits := r.mostlyWithin(160), oneOf(r.random, 64, 128, 256)
			return dex.Deposit{SqrtPrice: price, SqrtPriceA: r.nearPrice(price), SqrtPriceB: r.nearPrice(price), Amount0: r.wideNumber(bits), Amount1: r.wideNumber(bits)}
		})
		liquidities := agreeOnAmounts(r, d.LiquidityForAmounts(), deposits, plain.LiquidityOf, dex.ErrPriceOutOfRange, dex.ErrEmptyRange, dex.ErrOverflow)

		holdings := make([]dex.Holding, 2*len(deposits))
		for i := range holdings {
			deposit := deposits[i%len(deposits)]
			holdings[i] = dex.Holding{SqrtPrice: deposit.SqrtPrice, SqrtPriceA: deposit.SqrtPriceA, SqrtPriceB: deposit.SqrtPriceB, Liquidity: r.mostlyWithin(128)}
			if i < len(deposits) {
				holdings[i].Liquidity = liquidities[i].Value
			}
		}
		amounts := agreeOnDEX(r, d.AmountsForLiquidity(), holdings, func(h dex.Holding) dex.Amounts {
			amount0, amount1 := plain.AmountsOf(h)
			return dex.Amounts{Amount0: plain.U256(amount0), Amount1: plain.U256(amount1)}
		}, func(why error) dex.Amounts { return dex.Amounts{Err: why} }, dex.ErrPriceOutOfRange, dex.ErrOverflow)
		for i, deposit := range deposits {
			if amounts[i].Amount0.Gt(&deposit.Amount0) || amounts[i].Amount1.Gt(&deposit.Amount1) {
				r.Fatalf("%+v can be withdrawn for %+v", deposit, amounts[i])
			}
		}

		positions := drawEach(dexCases/2, func() dex.Position {
			p := dex.Position{SqrtPrice: r.mostlyWithin(160), Liquidity: r.mostlyWithin(128), Owed0: r.wideNumber(oneOf(r.random, 0, 128, 256)), Owed1: r.wideNumber(oneOf(r.random, 0, 128, 256))}
			p.TickLower, p.TickUpper = r.tickRange()
			return p
		})
		agreeOnDEX(r, d.PositionValue(), positions, func(p dex.Position) dex.Value {
			low, high := requireRange(p.TickLower, p.TickUpper)
			amount0, amount1 := plain.AmountsOf(dex.Holding{SqrtPrice: p.SqrtPrice, SqrtPriceA: plain.U256(low), SqrtPriceB: plain.U256(high), Liquidity: p.Liquidity})
			amount0, amount1 = plain.Plus(amount0, p.Owed0.ToBig()), plain.Plus(amount1, p.Owed1.ToBig())
			worth := plain.Over(plain.Times(amount0, plain.Times(p.SqrtPrice.ToBig(), p.SqrtPrice.ToBig())), plain.TwoTo(192), false)
			return dex.Value{Amount0: plain.U256(amount0), Amount1: plain.U256(amount1), InToken1: plain.U256(plain.Plus(worth, amount1))}
		}, func(why error) dex.Value { return dex.Value{Err: why} }, dex.ErrTickOutOfRange, dex.ErrEmptyRange, dex.ErrPriceOutOfRange, dex.ErrOverflow)

		growths := drawEach(dexCases/2, func() dex.FeeGrowth {
			g := dex.FeeGrowth{Global: r.wideNumber(256), OutsideLower: r.wideNumber(256), OutsideUpper: r.wideNumber(256), InsideLast: r.wideNumber(256), Liquidity: r.mostlyWithin(128)}
			g.TickLower, g.TickUpper = r.tickRange()
			g.Tick = oneOf(r.random, r.anyTick(), r.anyTick(), g.TickLower, g.TickUpper)
			return g
		})
		agreeOnDEX(r, d.FeesOwed(), growths, func(g dex.FeeGrowth) dex.Fees {
			plain.Require(dex.MinTick <= g.Tick && g.Tick <= dex.MaxTick, dex.ErrTickOutOfRange)
			requireRange(g.TickLower, g.TickUpper)
			global, under, above := g.Global.ToBig(), g.OutsideLower.ToBig(), g.OutsideUpper.ToBig()
			if g.Tick < g.TickLower {
				under = plain.Minus(global, under)
			}
			if g.Tick >= g.TickUpper {
				above = plain.Minus(global, above)
			}
			inside := plain.Wrapped(plain.Minus(global, plain.Plus(under, above)))
			earned := plain.Times(plain.Wrapped(plain.Minus(inside, g.InsideLast.ToBig())), plain.Fitting(128, g.Liquidity.ToBig()))
			return dex.Fees{Owed: plain.U256(plain.Over(earned, plain.TwoTo(128), false)), Inside: plain.U256(inside)}
		}, func(why error) dex.Fees { return dex.Fees{Err: why} }, dex.ErrTickOutOfRange, dex.ErrEmptyRange, dex.ErrOverflow)
	})
}

func (suite) DEXTWAP(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		var series [][]dex.Observation
		for _, n := range []int{0, 1, 2, 31, 33, 100, 100, 40_000, 0, 50, 7} {
			times := drawEach(n, func() uint64 { return r.random.Uint64() >> (len(series) % 3 * 29) })
			slices.Sort(times)
			list := make([]dex.Observation, n)
			for i, time := range times {
				list[i] = dex.Observation{Price: r.wideNumber(256), Time: time}
			}
			series = append(series, list)
		}
		const disordered, long = 9, 7
		series[disordered][49].Time = series[disordered][48].Time - 1
		for i := range series[3] {
			series[3][i].Price.SetAllOne()
		}
		windows := drawEach(2000, func() dex.Window {
			w := dex.Window{Series: r.random.Uint32N(uint32(len(series) + 1))}
			list := series[min(int(w.Series), len(series)-1)]
			at := r.random.IntN(len(list) + 1)
			time := func() uint64 {
				if i := at + r.random.IntN(60); i < len(list) {
					return list[i].Time + r.random.Uint64N(3) - 1
				}
				return oneOf(r.random, math.MaxUint64, r.random.Uint64(), r.random.Uint64N(100))
			}
			a, b := time(), time()
			w.Start, w.End = min(a, b), max(a, b)
			return w
		})
		windows = append(windows, dex.Window{Series: long, Start: series[long][0].Time, End: math.MaxUint64}, dex.Window{Series: 1, Start: 2, End: 1})
		table, err := r.s.DEX().NewSeriesTable(series)
		r.ok(err)
		agreeOnAmounts(r, r.s.DEX().TWAP(table), windows, func(w dex.Window) plain.Num {
			plain.Require(int(w.Series) < len(series), dex.ErrUnknownIndex)
			plain.Require(w.Series != disordered, dex.ErrOutOfOrder)
			plain.Require(w.Start < w.End, dex.ErrEmptyRange)
			list, area := series[w.Series], plain.Whole(0)
			plain.Require(len(list) > 0 && list[0].Time <= w.Start, dex.ErrNoPrice)
			for i := range list {
				from, to := max(list[i].Time, w.Start), w.End
				if i+1 < len(list) {
					to = min(to, list[i+1].Time)
				}
				if from < to {
					area = plain.Plus(area, plain.Times(list[i].Price.ToBig(), plain.Whole(0).SetUint64(to-from)))
				}
			}
			return plain.Over(area, plain.Whole(0).SetUint64(w.End-w.Start), false)
		}, dex.ErrUnknownIndex, dex.ErrOutOfOrder, dex.ErrEmptyRange, dex.ErrNoPrice)
	})
}
