package exchange

import "github.com/puregpu/puregpu/kernels/simt"

// Pool is a pool of concentrated liquidity. Its initialised ticks are those of a table from First to End.
type Pool struct {
	SqrtPrice, Liquidity Word
	First, End           int
	Tick, TickSpacing    int32
	Fee                  uint32
	// Status is what is wrong with it.
	Status Status
}

// Tick is an initialised tick.
type Tick struct {
	LiquidityNet Word
	Index        int32
}

// Swap is a trade on a pool of a table.
type Swap struct {
	Amount, SqrtPriceLimit  Word
	Pool                    uint32
	ZeroForOne, ExactOutput bool
}

// SwapResult is what a swap has traded so far, and where the pool stands.
type SwapResult struct {
	AmountIn, AmountOut, FeeAmount, FeeGrowth, SqrtPrice, Liquidity Word
	Tick                                                            int32
	Status                                                          Status
}

// wordTicks is the usable ticks in a word of the contract's bitmap. A step ends at each word's
// edge, and is rounded there, so a swap that is to agree with the contract must stop there too.
const wordTicks = 256

// MostSteps bounds the steps of any swap on a sound pool.
func (p *Pool) MostSteps() int { return p.End - p.First + 2*MaxTick/(wordTicks*int(p.TickSpacing)) + 4 }

func (r *Swap) limit() Word {
	switch {
	case !r.SqrtPriceLimit.isZero():
		return r.SqrtPriceLimit
	case r.ZeroForOne:
		return MinSqrtPrice().plus(small(1))
	}
	return MaxSqrtPrice().minus(small(1))
}

// BeginSwap returns a swap that is Unfinished, or why there is none.
func BeginSwap(r *Swap, pools []Pool) SwapResult {
	if int(r.Pool) >= len(pools) {
		return SwapResult{Status: UnknownIndex}
	}
	pool := pools[clamped(r.Pool, len(pools))]
	below, above, limit := pool.SqrtPrice, MaxSqrtPrice(), r.limit()
	if r.ZeroForOne {
		below, above = MinSqrtPrice(), pool.SqrtPrice
	}
	switch {
	case pool.Status != OK:
		return SwapResult{Status: pool.Status}
	case r.Amount.isZero():
		return SwapResult{Status: ZeroAmount}
	case !fitsSigned(r.Amount, r.ExactOutput):
		return SwapResult{Status: Overflow}
	case !below.less(limit) || !limit.less(above):
		return SwapResult{Status: InvalidLimit}
	}
	return SwapResult{SqrtPrice: pool.SqrtPrice, Liquidity: pool.Liquidity, Tick: pool.Tick, Status: Unfinished}
}

// firstAbove returns the position of the pool's first initialised tick above a tick, or End.
func (p *Pool) firstAbove(ticks []Tick, tick int32) int {
	low, high := p.First, p.End
	for low < high {
		if middle := (low + high) >> 1; ticks[middle].Index > tick {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

// nextStop returns the tick at which a step ends, and its position if it is initialised, or else -1.
func (p *Pool) nextStop(ticks []Tick, tick int32, downwards bool) (stop int32, position int) {
	usable := tick / p.TickSpacing
	if usable*p.TickSpacing > tick {
		usable--
	}
	position = p.firstAbove(ticks, tick)
	if downwards {
		stop, position = max(usable&^(wordTicks-1)*p.TickSpacing, -MaxTick), position-1
		if position >= p.First && ticks[position].Index >= stop {
			return ticks[position].Index, position
		}
		return stop, -1
	}
	stop = min(((usable+1)|(wordTicks-1))*p.TickSpacing, MaxTick)
	if position < p.End && ticks[position].Index <= stop {
		return ticks[position].Index, position
	}
	return stop, -1
}

// ContinueSwap takes an Unfinished swap at most so many steps further.
func ContinueSwap[A Arithmetic](a A, r *Swap, s *SwapResult, pools []Pool, ticks []Tick, steps int) {
	pool, limit := pools[clamped(r.Pool, len(pools))], r.limit()
	for ; steps > 0 && s.Status == Unfinished; steps-- {
		stop, position := pool.nextStop(ticks, s.Tick, r.ZeroForOne)
		atStop := sqrtPriceAt(a, stop)
		step, taken := Step{s.SqrtPrice, atStop, s.Liquidity, r.remaining(s), pool.Fee, r.ExactOutput}, StepResult{}
		if atStop.less(limit) == r.ZeroForOne {
			step.SqrtPriceTarget = limit
		}
		status := takeStep(a, &step, &taken)
		if status != OK {
			*s = SwapResult{Status: status}
			return
		}
		record(a, s, &taken)
		if taken.SqrtPrice == atStop {
			if s.Tick = stop; r.ZeroForOne {
				s.Tick--
			}
			if position >= 0 {
				s.cross(ticks[position].LiquidityNet, r.ZeroForOne)
			}
		} else if taken.SqrtPrice != step.SqrtPrice {
			s.Tick = tickAt(a, taken.SqrtPrice)
		}
		if !s.Liquidity.fits128() {
			*s = SwapResult{Status: Overflow}
		} else if s.SqrtPrice == limit || r.remaining(s).isZero() {
			s.Status = OK
		}
	}
}

func (r *Swap) remaining(s *SwapResult) Word {
	if r.ExactOutput {
		return r.Amount.minus(s.AmountOut)
	}
	return r.Amount.minus(s.AmountIn)
}

func record[A Arithmetic](a A, s *SwapResult, step *StepResult) {
	s.SqrtPrice, s.AmountIn = step.SqrtPrice, s.AmountIn.plus(step.AmountIn).plus(step.FeeAmount)
	s.AmountOut, s.FeeAmount = s.AmountOut.plus(step.AmountOut), s.FeeAmount.plus(step.FeeAmount)
	if !s.Liquidity.isZero() {
		growth, _ := a.MulDiv(step.FeeAmount, Word{W2: 1}, s.Liquidity, false) // a fee is under 2⁸⁵ times the liquidity
		s.FeeGrowth = s.FeeGrowth.plus(growth)
	}
}

func (s *SwapResult) cross(liquidityNet Word, downwards bool) {
	if downwards {
		liquidityNet = Word{}.minus(liquidityNet)
	}
	s.Liquidity = s.Liquidity.plus(liquidityNet)
}

// Swaps begins each swap, or resumes it from its result, and takes at most so many steps.
//
//simt:kernel group=128
func Swaps(t *simt.Thread, results []SwapResult, requests []Swap, pools []Pool, ticks []Tick, resume bool, steps int) {
	i := t.GlobalX()
	if i >= len(results) || resume && results[i].Status != Unfinished {
		return
	}
	request, result := requests[i], SwapResult{}
	if resume {
		result = results[i]
	} else {
		result = BeginSwap(&request, pools)
	}
	if result.Status == Unfinished {
		ContinueSwap(Limbs{}, &request, &result, pools, ticks, steps)
	}
	results[i] = result
}
