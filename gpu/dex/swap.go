package dex

import (
	"cmp"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/exchange"
	"github.com/puregpu/puregpu/internal/kernels/exchange/gen"
	"github.com/puregpu/puregpu/internal/parallel"
)

// Step is a swap within one range of liquidity, towards a target that also gives its direction.
type Step struct {
	SqrtPrice, SqrtPriceTarget, Liquidity uint256.Int
	// Amount is the most to sell, with the fee, or under ExactOutput the most to buy.
	Amount      uint256.Int
	Fee         uint32
	ExactOutput bool
}

// StepResult is where a step ends, and what it trades. The trader pays AmountIn plus FeeAmount.
type StepResult struct {
	SqrtPrice, AmountIn, AmountOut, FeeAmount uint256.Int
	Err                                       error
}

const stepCost = 8

// SwapStep takes each step as Uniswap v3 does: to its target, or as far as its amount goes.
func (o Ops) SwapStep() Formula[Step, StepResult] {
	return newFormula[Step](o.queue.For("SwapStep"), nil, stepCost,
		func(dst *exchange.StepResult, r *exchange.Step, _ [][]byte) { exchange.SwapStep(onHost{}, r, dst) },
		func(l launch) error {
			return gen.Steps(l.queue, l.grid, device.Slice[exchange.StepResult](l.results), device.Slice[exchange.Step](l.requests))
		},
		func(dst *StepResult, raw *exchange.StepResult) {
			dst.SqrtPrice, dst.AmountIn, dst.AmountOut = asInt(&raw.SqrtPrice), asInt(&raw.AmountIn), asInt(&raw.AmountOut)
			dst.FeeAmount, dst.Err = asInt(&raw.FeeAmount), statusErrors[raw.Status]
		})
}

// Tick is an initialised tick of a pool.
type Tick struct {
	// LiquidityNet is what the pool gains when the price rises past the tick: an int128, in two's complement of 256 bits.
	LiquidityNet uint256.Int
	Index        int32
}

// Pool is a pool of concentrated liquidity, as its contract holds it.
type Pool struct {
	SqrtPrice, Liquidity uint256.Int
	// Tick is that of the price, or one less if the price has just fallen to a tick's very own.
	Tick, TickSpacing int32
	Fee               uint32
	// Ticks ascend, and are multiples of the spacing.
	Ticks []Tick
}

const maxTickSpacing = 1<<15 - 1

func (p *Pool) check() exchange.Status {
	at := exchange.TickAtSqrtPrice(onHost{}, asWord(&p.SqrtPrice))
	switch {
	case at.Status != exchange.OK:
		return at.Status
	case p.Tick < MinTick || p.Tick > MaxTick:
		return exchange.TickOutOfRange
	case p.Fee >= exchange.WholeFee:
		return exchange.InvalidFee
	case p.Liquidity.BitLen() > 128:
		return exchange.Overflow
	case p.TickSpacing < 1 || p.TickSpacing > maxTickSpacing:
		return exchange.InvalidPool
	case p.Tick != at.Tick && (p.Tick+1 != at.Tick || exchange.SqrtPriceAtTick(onHost{}, at.Tick).Value != asWord(&p.SqrtPrice)):
		return exchange.InvalidPool
	}
	lastByteOfInt128 := uint256.NewInt(15)
	for i := range p.Ticks {
		var narrowed uint256.Int
		switch tick := &p.Ticks[i]; {
		case tick.Index < MinTick || tick.Index > MaxTick:
			return exchange.TickOutOfRange
		case !narrowed.ExtendSign(&tick.LiquidityNet, lastByteOfInt128).Eq(&tick.LiquidityNet):
			return exchange.Overflow
		case tick.Index%p.TickSpacing != 0 || i > 0 && tick.Index <= p.Ticks[i-1].Index:
			return exchange.InvalidPool
		}
	}
	return exchange.OK
}

// PoolTable is pools of concentrated liquidity that stay on the device.
type PoolTable struct {
	table     table
	mostSteps int
}

// NewPoolTable returns a copy of pools on the device. Checking them is a host
// step, and what is wrong with one is the error of each swap on it.
func (o Ops) NewPoolTable(pools []Pool) (*PoolTable, error) {
	t, list, end := &PoolTable{}, make([]exchange.Pool, len(pools)+1), 0
	for i := range pools {
		p := &pools[i]
		list[i] = exchange.Pool{
			SqrtPrice: asWord(&p.SqrtPrice), Liquidity: asWord(&p.Liquidity), First: end, End: end + len(p.Ticks),
			Tick: p.Tick, TickSpacing: p.TickSpacing, Fee: p.Fee,
		}
		end += len(p.Ticks)
	}
	ticks := make([]Tick, end+1)
	parallel.For(len(pools), grainCost/tickCost, func(start, end int) {
		for i := start; i < end; i++ {
			list[i].Status = pools[i].check()
			copy(ticks[list[i].First:], pools[i].Ticks)
		}
	})
	for i := range pools {
		if list[i].Status == exchange.OK {
			t.mostSteps = max(t.mostSteps, list[i].MostSteps())
		}
	}
	if err := t.table.fill(o.queue.For("NewPoolTable"), len(pools), device.Bytes(list), device.Bytes(ticks)); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *PoolTable) parts() *table { return &cmp.Or(t, &PoolTable{}).table }

// Len returns the number of pools.
func (t *PoolTable) Len() int { return t.parts().count }

// Keep marks the table to outlive the scope that it was made in, and returns it.
func (t *PoolTable) Keep() *PoolTable {
	t.parts().keep()
	return t
}

// Close frees the table after the work that is queued on it. Closing twice does nothing.
func (t *PoolTable) Close() error { return t.parts().close() }

// Swap is a trade on a pool of a table.
type Swap struct {
	// Amount is the most to sell, with the fee, or under ExactOutput the most to buy.
	Amount uint256.Int
	// SqrtPriceLimit ends the swap early. 0 stands for the end of the range.
	SqrtPriceLimit uint256.Int
	Pool           uint32
	// ZeroForOne sells token 0, which lowers the price.
	ZeroForOne, ExactOutput bool
}

// SwapResult is what a swap trades, which is less than was asked if it reaches its limit, and the pool after it.
type SwapResult struct {
	// AmountIn includes FeeAmount.
	AmountIn, AmountOut, FeeAmount uint256.Int
	// FeeGrowth is what the input token's global accumulator gains, with no protocol fee.
	FeeGrowth            uint256.Int
	SqrtPrice, Liquidity uint256.Int
	Tick                 int32
	Err                  error
}

const (
	// A launch takes each of its swaps between so many steps further: the fewer swaps, the more steps.
	fewestLaunchSteps, mostLaunchSteps = 32, 1024
	swapCost                           = fewestLaunchSteps * stepCost
)

// Swap follows each swap across ticks, as Uniswap v3 does. It changes no pool, so each swap sees the table as it was made.
func (o Ops) Swap(t *PoolTable) Formula[Swap, SwapResult] {
	return newFormula[Swap](o.queue.For("Swap"), t.parts(), swapCost,
		func(dst *exchange.SwapResult, r *exchange.Swap, tables [][]byte) {
			pools := entries[exchange.Pool](tables)
			if *dst = exchange.BeginSwap(r, pools); dst.Status == exchange.Unfinished {
				exchange.ContinueSwap(onHost{}, r, dst, pools, device.Elements[exchange.Tick](tables[1]), t.mostSteps)
			}
		},
		func(l launch) (err error) {
			// Nothing is read back, so there are launches enough for the longest swap. A finished one costs a load.
			steps := min(launchCost/stepCost/l.count, mostLaunchSteps)
			for taken := 0; taken <= t.mostSteps && err == nil; taken += steps {
				err = gen.Swaps(l.queue.WithCost(l.count*steps*stepCost*divisionCost), l.grid, device.Slice[exchange.SwapResult](l.results), device.Slice[exchange.Swap](l.requests),
					entriesOn[exchange.Pool](l.tables), device.Slice[exchange.Tick](l.tables[1]), taken > 0, steps)
			}
			return err
		},
		func(dst *SwapResult, raw *exchange.SwapResult) {
			*dst = SwapResult{
				asInt(&raw.AmountIn), asInt(&raw.AmountOut), asInt(&raw.FeeAmount), asInt(&raw.FeeGrowth),
				asInt(&raw.SqrtPrice), asInt(&raw.Liquidity), raw.Tick, statusErrors[raw.Status],
			}
		})
}
